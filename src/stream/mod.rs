//! The stream module.
