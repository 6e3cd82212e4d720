//! Hands a generated model to JavaScript as typed arrays.

use js_sys::{Array, Float32Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::sim::shapes;

/// Positions, indices and colours.
#[wasm_bindgen(js_name = generateShape)]
pub fn generate_shape(triangles: u32, seed: u32) -> Result<Array> {
    let shape = shapes::generate_shape(triangles, seed.into())?;
    Ok(Array::of3(
        &Float32Array::from(&shape.positions[..]),
        &Uint32Array::from(&shape.indices[..]),
        &Float32Array::from(&shape.colors[..]),
    ))
}
