//! The JavaScript boundary: conversions and nothing else. The documented API is in `pkg/src`.

#![allow(clippy::needless_pass_by_value, reason = "wasm-bindgen hands over owned values")]

#[cfg(feature = "wasm-governor")]
mod govern;
#[cfg(any(feature = "wasm-reader", feature = "wasm-builder"))]
mod heap;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "wasm-world")]
mod links;
#[cfg(any(feature = "wasm-reader", feature = "wasm-builder"))]
mod mesh;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "sim")]
mod sim;
#[cfg(feature = "wasm-planner")]
mod stream;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error::refusal;
use crate::{Error, ErrorCode, Result};

#[wasm_bindgen(raw_module = "../runtime/errors.js")]
extern "C" {
    type HexnapError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> HexnapError;
}

#[cfg(feature = "core")]
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String)]
    pub(crate) fn number_to_string(number: f64) -> String;
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        HexnapError::new(error.code().as_str(), error.message()).into()
    }
}

/// Reads options. Not for data that crosses every tick or frame.
#[allow(dead_code, reason = "each entry point uses what it needs")]
fn from_js<T: DeserializeOwned>(what: &str, value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| {
        let cause = cause.to_string();
        let cause = cause.trim_start_matches("Error: ");
        refusal!(InvalidArgument, "{what}: {cause}")
    })
}

/// Writes a report as plain objects. Not for data that crosses every tick or frame.
#[allow(dead_code, reason = "each entry point uses what it needs")]
fn to_js<T: Serialize + ?Sized>(value: &T) -> Result<JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value
        .serialize(&serializer)
        .map_err(|cause| Error::new(ErrorCode::LimitExceeded, cause.to_string()))
}
