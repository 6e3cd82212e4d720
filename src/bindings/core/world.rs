//! Bindings for world.
