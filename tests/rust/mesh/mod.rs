//! Tests of `hexnap::mesh`.
