//! Hands a level's objects to JavaScript as plain objects.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::bindings::to_js;
use crate::import::catalogue;

#[wasm_bindgen]
pub fn read_catalogue(file: &[u8]) -> Result<JsValue> {
    to_js(&catalogue::read_catalogue(file)?)
}
