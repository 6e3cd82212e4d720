//! Hands a map of any format to JavaScript.

use js_sys::{Array, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::areas::area_arrays;
use crate::Result;
use crate::bindings::{from_js, to_js};
use crate::import::{self, GridMap, MapFile, MapOptions};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    ignore_missing: bool,
    walls: Option<Vec<String>>,
    invert: bool,
    cells_per_tile: Option<u32>,
}

/// The kind of answer, then its parts. `names` and `contents` are those of the other files.
#[wasm_bindgen]
pub fn read_map(
    file: &[u8],
    names: Vec<String>,
    contents: Vec<Uint8Array>,
    settings: JsValue,
) -> Result<Array> {
    let Settings { ignore_missing, walls, invert, cells_per_tile } = from_js("readMap", settings)?;
    let files: Vec<_> = names.into_iter().zip(contents.iter().map(Uint8Array::to_vec)).collect();
    let walls = walls.as_deref();
    let options = MapOptions { files: &files, ignore_missing, walls, invert, cells_per_tile };
    Ok(match import::read_map(file, &options)? {
        MapFile::Grid(GridMap { grid, origin, layers, walls, notes }) => Array::of4(
            &"grid".into(),
            &Uint8Array::from(grid.blocked()),
            &to_js(&(grid.width(), grid.height(), grid.cell_size()))?,
            &to_js(&(origin, layers, walls, notes))?,
        ),
        MapFile::Areas(map) => Array::of2(&"areas".into(), &area_arrays(map)),
        MapFile::Unclear(layers) => Array::of2(&"unclear".into(), &to_js(&layers)?),
        MapFile::Incomplete(missing) => Array::of2(&"incomplete".into(), &to_js(&missing)?),
    })
}

#[wasm_bindgen]
pub fn map_format(file: &[u8]) -> Result<JsValue> {
    to_js(&import::map_format(file))
}
