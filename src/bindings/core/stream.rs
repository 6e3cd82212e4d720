//! Bindings for stream.
