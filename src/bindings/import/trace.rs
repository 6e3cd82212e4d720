//! Hands a recorded match to JavaScript as typed arrays.

use wasm_bindgen::prelude::*;

use crate::import::trace::read_trace;
use crate::radio::AreaReport;
use crate::{Result, Trace};

#[wasm_bindgen]
pub struct RawTrace(Trace);

#[wasm_bindgen]
impl RawTrace {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Self> {
        read_trace(file).map(Self)
    }

    pub fn tick_ms(&self) -> f64 {
        self.0.tick_ms
    }

    pub fn names(&self) -> Vec<String> {
        self.0.names.clone()
    }

    pub fn positions(&self) -> Vec<f32> {
        self.0.samples.iter().flat_map(|sample| sample.position.to_array()).collect()
    }

    pub fn heading(&self) -> Option<Vec<f32>> {
        self.0.samples.iter().map(|sample| sample.heading).collect()
    }

    pub fn area(&self) -> Option<Vec<i32>> {
        let areas = self.0.samples.iter().map(|sample| match sample.area {
            AreaReport::FromPosition => None,
            AreaReport::Unknown => Some(-1),
            AreaReport::In(area) => Some(area as i32),
        });
        areas.collect()
    }

    pub fn jumped(&self) -> Option<Vec<u8>> {
        let jumps = self.0.samples.iter().map(|sample| sample.jumped);
        jumps.clone().any(|jumped| jumped).then(|| jumps.map(u8::from).collect())
    }
}
