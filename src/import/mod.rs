//! Readers that turn map and model files into plain data.

pub mod moving_ai;
pub mod ply;
