//! Tests of `hexnap::radio`.
