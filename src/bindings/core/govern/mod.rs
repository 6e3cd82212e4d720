//! Bindings for the manager and the governor.

mod manager;
