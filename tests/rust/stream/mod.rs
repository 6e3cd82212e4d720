//! Tests of `hexnap::stream`.
