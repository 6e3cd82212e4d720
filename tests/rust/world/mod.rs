//! Tests of `hexnap::world`.
