//! Bindings for simulated matches.

use std::sync::Arc;

use glam::Vec3;
use wasm_bindgen::prelude::*;

use super::seed_or_random;
use super::trace::RawRecording;
use crate::Result;
use crate::bindings::{from_js, to_js};
use crate::sim::matches::{BotOptions, Match, Start};
use crate::world::{Up, World};

#[wasm_bindgen]
pub struct RawMatch(Match);

#[wasm_bindgen]
impl RawMatch {
    #[wasm_bindgen(constructor)]
    pub fn new(
        world: &[u8],
        scheduler: JsValue,
        movement: JsValue,
        players: u32,
        seed: Option<u32>,
        eye_height: f32,
        starts: JsValue,
    ) -> Result<RawMatch> {
        let (options, movement) =
            (from_js("scheduler", scheduler)?, from_js("movement", movement)?);
        let world = Arc::new(World::from_bytes(world)?);
        let starts: Vec<Start> = from_js("starts", starts)?;
        let bots = BotOptions { movement, count: players, seed: seed_or_random(seed)?, eye_height };
        Match::new(world, &options, &bots, &starts).map(Self)
    }

    pub fn replay(trace: RawRecording, world: &[u8], scheduler: JsValue) -> Result<RawMatch> {
        let options = from_js("scheduler", scheduler)?;
        Match::replay(Arc::new(World::from_bytes(world)?), &options, trace.0).map(Self)
    }

    pub fn has_ended(&self) -> bool {
        self.0.has_ended()
    }

    pub fn duration_ms(&self) -> f64 {
        self.0.duration_ms()
    }

    pub fn tick_ms(&self) -> f64 {
        self.0.tick_ms()
    }

    pub fn step(&mut self) -> Result<()> {
        self.0.step()
    }

    pub fn now_ms(&self) -> f64 {
        self.0.now_ms()
    }

    pub fn xy(&self) -> Vec<f32> {
        self.0.samples().iter().flat_map(|sample| [sample.position.x, sample.position.y]).collect()
    }

    /// False for bots on a grid with z up, which all have the same z.
    pub fn uses_z(&self) -> bool {
        let world = self.0.world();
        self.0.duration_ms().is_finite() || world.grid().is_none() || world.axes().up == Up::Y
    }

    pub fn z(&self) -> Vec<f32> {
        self.0.samples().iter().map(|sample| sample.position.z).collect()
    }

    pub fn area(&self) -> Option<Vec<i32>> {
        let areas = self.0.areas().iter().map(|area| area.map_or(-1, u32::cast_signed));
        (areas.len() > 0).then(|| areas.collect())
    }

    pub fn heading(&self) -> Vec<f32> {
        self.0.samples().iter().map(|sample| sample.heading.unwrap_or_default()).collect()
    }

    pub fn link(&self) -> Vec<u8> {
        self.0.links().iter().map(|&state| state as u8).collect()
    }

    pub fn in_contact(&self) -> Vec<u8> {
        self.0.in_contact().map(u8::from).collect()
    }

    pub fn replicate(&mut self, precision: f64) -> Result<()> {
        self.0.replicate(precision)
    }

    pub fn sent_bytes(&self) -> Option<Vec<u32>> {
        self.0.sent_bytes().map(<[u32]>::to_vec)
    }

    pub fn hold(&mut self, id: u32, x: f32, y: f32, z: f32) -> Result<()> {
        self.0.hold(id, Some(Vec3::new(x, y, z)))
    }

    pub fn set_door(&mut self, name: &str, is_open: bool) -> Result<()> {
        self.0.set_door(name, is_open)
    }

    pub fn set_blocked(&mut self, column: u32, row: u32, is_blocked: bool) -> Result<()> {
        self.0.set_blocked(column, row, is_blocked)
    }

    pub fn release(&mut self, id: u32) -> Result<()> {
        self.0.hold(id, None)
    }

    pub fn set_scheduler(&mut self, options: JsValue) -> Result<()> {
        self.0.set_scheduler(&from_js("scheduler", options)?)
    }

    pub fn set_battery_level(&mut self, id: u32, level: f32) -> Result<()> {
        self.0.set_battery_level(id, level)
    }

    pub fn explain(&self, id: u32) -> Result<JsValue> {
        to_js(&self.0.explain(id)?)
    }

    pub fn score(&self) -> Result<JsValue> {
        to_js(&self.0.score())
    }
}
