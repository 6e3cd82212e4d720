//! Bindings for the dungeon generator.

use wasm_bindgen::prelude::*;

use super::seed_or_random;
use crate::Result;
use crate::sim::dungeon;

/// The cells, row by row.
#[wasm_bindgen]
pub fn generate_dungeon(width: u32, height: u32, seed: Option<u32>) -> Result<Vec<u8>> {
    Ok(dungeon::generate_dungeon(width, height, seed_or_random(seed)?)?.blocked().to_vec())
}
