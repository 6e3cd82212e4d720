//! Bindings for generated scenery.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::bindings::to_js;
use crate::sim::scenery::{self, ACTIVITIES, KINDS};

#[derive(Serialize)]
struct Scenery {
    objects: Vec<NamedObject>,
    #[serde(serialize_with = "as_tables")]
    importance: [(&'static str, [f64; 6]); 3],
}

#[derive(Serialize)]
struct NamedObject {
    id: u32,
    kind: &'static str,
    bytes: f64,
    x: f64,
    y: f64,
}

fn as_tables<S: Serializer>(
    activities: &[(&str, [f64; 6])],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(
        activities
            .iter()
            .map(|(name, weights)| (name, KINDS.iter().zip(weights).collect::<BTreeMap<_, _>>())),
    )
}

#[wasm_bindgen(js_name = generateScenery)]
pub fn generate_scenery(
    width: usize,
    height: usize,
    blocked: &[u8],
    cell_size: f64,
    count: usize,
    seed: u32,
) -> Result<JsValue> {
    let objects = scenery::generate(width, height, blocked, cell_size, count, seed.into())?
        .into_iter()
        .map(|object| NamedObject {
            id: object.id,
            kind: KINDS[object.kind as usize],
            bytes: object.bytes,
            x: object.x,
            y: object.y,
        })
        .collect();
    to_js(&Scenery { objects, importance: ACTIVITIES })
}
