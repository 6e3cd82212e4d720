//! The govern module.
