//! Bindings for mesh.
