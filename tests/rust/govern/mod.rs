//! Tests of `hexnap::govern`.
