//! The radio module.
