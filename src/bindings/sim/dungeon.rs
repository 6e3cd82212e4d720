//! Bindings for the dungeon generator.

use wasm_bindgen::prelude::*;

use crate::sim::dungeon;
use crate::{Error, ErrorCode, Result};

/// The cells, row by row.
#[wasm_bindgen]
pub fn generate_dungeon(width: u32, height: u32, seed: Option<u32>) -> Result<Vec<u8>> {
    let seed = seed.map_or_else(getrandom::u32, Ok).map_err(|_| {
        Error::new(ErrorCode::Unsupported, "this platform has no random numbers; pass a seed")
    })?;
    Ok(dungeon::generate_dungeon(width, height, seed.into())?.blocked().to_vec())
}
