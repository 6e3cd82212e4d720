//! Bindings for radio.
