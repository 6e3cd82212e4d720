//! Hands an engine's areas to JavaScript.

use js_sys::{Array, Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::import::areas;
use crate::world::AreaMap;

#[wasm_bindgen]
pub fn read_areas(file: &[u8]) -> Result<Array> {
    areas::read_areas(file).map(area_arrays)
}

/// Six numbers for each area, the PVS, three for each spawn, and nine for each teleport.
pub(super) fn area_arrays(map: AreaMap) -> Array {
    let floats = |points: Vec<glam::Vec3>| {
        Float32Array::from(&points.iter().flat_map(glam::Vec3::to_array).collect::<Vec<_>>()[..])
    };
    Array::of4(
        &floats(map.areas.iter().flat_map(|area| [area.min, area.max]).collect()),
        &Uint8Array::from(&map.visible[..]),
        &floats(map.spawns),
        &floats(map.teleports.iter().flat_map(|it| [it.from.min, it.from.max, it.to]).collect()),
    )
}
