//! Bindings for govern.
