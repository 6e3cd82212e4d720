//! Readers that turn maps, models and recorded matches into plain data.

pub mod areas;
pub mod moving_ai;
mod number;
pub mod ply;
mod rows;
mod table;
mod text;
pub mod trace;
