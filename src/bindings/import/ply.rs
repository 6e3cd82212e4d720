//! Hands a PLY mesh to JavaScript as typed arrays.

use js_sys::{Array, Float32Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::import::ply;

/// Positions, indices, normals, colours and UVs; `undefined` for those that the file lacks.
#[wasm_bindgen(js_name = readPly)]
pub fn read_ply(bytes: &[u8]) -> Result<Array> {
    let mesh = ply::read_ply(bytes)?;
    let floats = |values: Option<Vec<f32>>| {
        JsValue::from(values.map(|values| Float32Array::from(&values[..])))
    };
    Ok(Array::of5(
        &floats(Some(mesh.positions)),
        &Uint32Array::from(&mesh.indices[..]),
        &floats(mesh.normals),
        &floats(mesh.colors),
        &floats(mesh.uvs),
    ))
}
