//! The mesh module.
