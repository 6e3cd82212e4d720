//! Bindings for whole-match simulation.

use std::sync::Arc;

use glam::Vec3;
use wasm_bindgen::prelude::*;

use super::seed_or_random;
use crate::bindings::{from_js, to_js};
use crate::error::ensure;
use crate::radio::{AreaReport, Policy, RadioModel, SchedulerOptions};
use crate::sim::matches::{Players, Simulation};
use crate::world::World;
use crate::{Result, Sample, Trace};

#[wasm_bindgen]
pub struct RawPlayers(Players);

#[wasm_bindgen]
impl RawPlayers {
    pub fn bots(
        movement: JsValue,
        count: u32,
        duration_ms: f64,
        seed: Option<u32>,
    ) -> Result<Self> {
        let (movement, seed) = (from_js("movement", movement)?, seed_or_random(seed)?);
        Ok(Self(Players::Bots { movement, count, duration_ms, seed }))
    }

    pub fn recorded(
        tick_ms: f64,
        names: Vec<String>,
        positions: &[f32],
        heading: Option<Vec<f32>>,
        area: Option<Vec<i32>>,
        jumped: Option<Vec<u8>>,
    ) -> Result<Self> {
        let (count, numbers) = (positions.len() / 3, positions.len());
        ensure!(
            count > 0 && numbers.is_multiple_of(3 * names.len()),
            InvalidArgument,
            "trace.positions needs x, y and z for each of {} names in each tick, got {numbers} numbers",
            names.len()
        );
        for (name, length) in [
            ("heading", heading.as_ref().map(Vec::len)),
            ("area", area.as_ref().map(Vec::len)),
            ("jumped", jumped.as_ref().map(Vec::len)),
        ] {
            let length = length.unwrap_or(count);
            ensure!(
                length == count,
                InvalidArgument,
                "trace.{name} needs an entry for each of {count} positions, got {length}"
            );
        }
        let least = area.iter().flatten().min().copied().unwrap_or_default();
        ensure!(least >= -1, InvalidArgument, "trace.area must be -1 or more, got {least}");
        let sample = |index: usize| Sample {
            position: Vec3::from_slice(&positions[3 * index..]),
            heading: heading.as_ref().map(|heading| heading[index]),
            area: area.as_ref().map_or(AreaReport::FromPosition, |area| {
                u32::try_from(area[index]).map_or(AreaReport::Unknown, AreaReport::In)
            }),
            jumped: jumped.as_ref().is_some_and(|jumped| jumped[index] != 0),
        };
        let samples = (0..count).map(sample).collect();
        Ok(Self(Players::Recorded(Trace { tick_ms, names, samples })))
    }
}

#[wasm_bindgen]
pub struct RawSimulation {
    simulation: Simulation,
    radios: Vec<RadioModel>,
}

#[wasm_bindgen]
impl RawSimulation {
    /// With `estimate_speed`, a trace's top speed stands in for the scheduler's.
    #[wasm_bindgen(constructor)]
    pub fn new(
        players: RawPlayers,
        world: &[u8],
        scheduler: JsValue,
        estimate_speed: bool,
        policies: JsValue,
        radios: Vec<JsValue>,
    ) -> Result<Self> {
        let mut options: SchedulerOptions = from_js("scheduler", scheduler)?;
        if let (Players::Recorded(trace), true) = (&players.0, estimate_speed) {
            options.max_speed = trace.top_speed();
            ensure!(
                options.max_speed > 0.0 && options.max_speed.is_finite(),
                InvalidArgument,
                "the trace has no top speed: nobody moves, or a position or tickMs is not valid; \
                 mend it, or give maxSpeed"
            );
        }
        let policies: Vec<Policy> = from_js("policies", policies)?;
        let radios = radios.into_iter().map(radio_model).collect::<Result<_>>()?;
        let world = Arc::new(World::from_bytes(world)?);
        Ok(Self { simulation: Simulation::new(world, players.0, &options, &policies)?, radios })
    }

    pub fn advance(&mut self) -> Result<f64> {
        self.simulation.advance()
    }

    pub fn report(self) -> Result<JsValue> {
        to_js(&self.simulation.report(&self.radios)?)
    }
}

/// Checked now, so that a bad model is not found only after the whole match.
fn radio_model(value: JsValue) -> Result<RadioModel> {
    let model = match value.as_string() {
        Some(name) => RadioModel::named(&name)?,
        None => from_js("radio model", value)?,
    };
    model.check().map(|()| model)
}
