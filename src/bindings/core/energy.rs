//! Bindings for the radio models.
//!
//! A model crosses as plain numbers, which takes far less code than an object: its own four
//! figures, then four for each stage, in the order of their fields.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::radio::{RadioModel, SleepStage};

fn unpack(figures: &[f64]) -> RadioModel {
    let mut rows = figures.as_chunks().0.iter().copied();
    let [send_mw, receive_mw, awake_mw, packet_ms] = rows.next().unwrap_or_default();
    let stage = |[after_ms, power_mw, wake_mj, min_gap_ms]: [f64; 4]| SleepStage {
        after_ms,
        power_mw,
        wake_mj,
        min_gap_ms,
    };
    RadioModel { send_mw, receive_mw, awake_mw, packet_ms, stages: rows.map(stage).collect() }
}

#[wasm_bindgen(js_name = namedRadio)]
pub fn named_radio(name: &str) -> Result<Vec<f64>> {
    let model = RadioModel::named(name)?;
    let mut figures = vec![model.send_mw, model.receive_mw, model.awake_mw, model.packet_ms];
    for stage in model.stages {
        figures.extend([stage.after_ms, stage.power_mw, stage.wake_mj, stage.min_gap_ms]);
    }
    Ok(figures)
}

#[wasm_bindgen(js_name = radioEnergy)]
pub fn radio_energy(
    figures: &[f64],
    sent_ms: &[f64],
    received_ms: &[f64],
    duration_ms: f64,
) -> Result<f64> {
    unpack(figures).energy_mj(sent_ms, received_ms, duration_ms)
}

#[wasm_bindgen(js_name = usefulSleep)]
pub fn useful_sleep(figures: &[f64], tick_ms: f64) -> Result<f64> {
    unpack(figures).shortest_useful_sleep_ms(tick_ms)
}
