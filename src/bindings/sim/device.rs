//! The simulated device.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::bindings::from_js;
use crate::sim::device::{Device, DeviceOptions};

/// Options to change. An infinite rate is no vsync, or no cap.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    fixed_ms: Option<f64>,
    detail_ms: Option<f64>,
    exponent: Option<f64>,
    noise: Option<f64>,
    refresh_hz: Option<f64>,
    queued: Option<bool>,
    cap_fps: Option<f64>,
    jitter_ms: Option<f64>,
    load: Option<f64>,
}

fn changed(old: DeviceOptions, changes: JsValue) -> Result<DeviceOptions> {
    let new: Changes = from_js("Device", changes)?;
    let rate = |new: Option<f64>, old: Option<f64>| new.or(old).filter(|&hz| hz != f64::INFINITY);
    Ok(DeviceOptions {
        fixed_ms: new.fixed_ms.unwrap_or(old.fixed_ms),
        detail_ms: new.detail_ms.unwrap_or(old.detail_ms),
        exponent: new.exponent.unwrap_or(old.exponent),
        noise: new.noise.unwrap_or(old.noise),
        refresh_hz: rate(new.refresh_hz, old.refresh_hz),
        queued: new.queued.unwrap_or(old.queued),
        cap_fps: rate(new.cap_fps, old.cap_fps),
        jitter_ms: new.jitter_ms.unwrap_or(old.jitter_ms),
        load: new.load.unwrap_or(old.load),
        seed: old.seed,
    })
}

#[wasm_bindgen]
pub struct RawDevice(Device);

#[wasm_bindgen]
impl RawDevice {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, seed: u32) -> Result<Self> {
        let defaults = DeviceOptions { seed: seed.into(), ..DeviceOptions::default() };
        Device::new(changed(defaults, options)?).map(Self)
    }

    pub fn set(&mut self, changes: JsValue) -> Result<()> {
        self.0.set_options(changed(self.0.options(), changes)?)
    }

    pub fn pause(&mut self, duration_ms: f64) -> Result<()> {
        self.0.pause(duration_ms)
    }

    pub fn frame(&mut self, quality: f64) -> Result<Vec<f64>> {
        let frame = self.0.frame(quality)?;
        Ok(vec![frame.now_ms, frame.interval_ms, frame.work_ms])
    }

    pub fn best_quality(&self, budget_ms: f64) -> f64 {
        self.0.best_quality(budget_ms)
    }
}
