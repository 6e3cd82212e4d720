//! Reads and writes plain objects a field at a time, in a tenth of the code that serde takes.
//! TypeScript has checked each field's type.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::error::refusal;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Object, typescript_type = "object")]
    pub type Fields;

    #[wasm_bindgen(constructor, js_class = "Object")]
    pub fn new() -> Fields;

    #[wasm_bindgen(method, indexing_getter)]
    pub fn number(this: &Fields, key: &str) -> Option<f64>;

    #[wasm_bindgen(method, indexing_getter)]
    pub fn object(this: &Fields, key: &str) -> Fields;

    #[wasm_bindgen(method, indexing_getter)]
    fn text(this: &Fields, key: &str) -> Option<String>;

    #[wasm_bindgen(method, indexing_setter)]
    fn set_value(this: &Fields, key: &str, value: JsValue);
}

impl Fields {
    #[inline(never)]
    pub fn number_or(&self, key: &str, default: f64) -> f64 {
        self.number(key).unwrap_or(default)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.number(key).map(|number| number != 0.0)
    }

    /// Which of `names` a field holds.
    pub fn choice(&self, key: &str, names: &[&str]) -> Result<Option<usize>> {
        let Some(name) = self.text(key) else { return Ok(None) };
        match names.iter().position(|known| *known == name) {
            None => {
                let known = names.join(", ");
                Err(refusal!(InvalidArgument, "{key} must be one of {known}, got \"{name}\""))
            }
            place => Ok(place),
        }
    }

    #[inline(never)]
    pub fn set(&self, key: &str, value: impl Into<JsValue>) {
        self.set_value(key, value.into());
    }
}
