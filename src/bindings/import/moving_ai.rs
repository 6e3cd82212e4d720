//! Bindings for the Moving AI reader.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::import::moving_ai;

#[wasm_bindgen(getter_with_clone)]
pub struct RawGrid {
    #[wasm_bindgen(readonly)]
    pub width: u32,
    #[wasm_bindgen(readonly)]
    pub height: u32,
    #[wasm_bindgen(readonly)]
    pub blocked: Vec<u8>,
}

#[wasm_bindgen]
pub fn read_moving_ai(file: &[u8]) -> Result<RawGrid> {
    let grid = moving_ai::read_moving_ai(file)?;
    Ok(RawGrid { width: grid.width(), height: grid.height(), blocked: grid.blocked().to_vec() })
}
