//! Tests of the public Rust API, in one binary so that it links once.

mod fuzz;
mod govern;
mod mesh;
mod radio;
mod stream;
mod support;
mod world;
