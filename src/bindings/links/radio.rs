//! Bindings for the scheduler.

use glam::Vec3;
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use super::world::{RawWorld, SharedWorld};
use crate::Result;
use crate::bindings::{from_js, to_js};
use crate::error::ensure;
use crate::radio::{AreaReport, EntityOptions, EntityState, Scheduler, View};

#[wasm_bindgen]
pub struct RawScheduler {
    pub(super) scheduler: Scheduler,
    world: SharedWorld,
    /// The revision of the world that the scheduler has.
    revision: u64,
    /// A buffer that is reused for each array that goes to JavaScript.
    words: Vec<u32>,
}

fn area_report(area: Option<i32>) -> AreaReport {
    match area {
        None => AreaReport::FromPosition,
        Some(-1) => AreaReport::Unknown,
        Some(area) => AreaReport::In(area as u32),
    }
}

#[wasm_bindgen]
impl RawScheduler {
    #[wasm_bindgen(constructor)]
    pub fn new(world: &RawWorld, options: JsValue) -> Result<RawScheduler> {
        let options = from_js("Scheduler options", options)?;
        let (world, snapshot) = (world.world.clone(), world.world.snapshot());
        let revision = snapshot.revision();
        Ok(Self {
            scheduler: Scheduler::new(snapshot, &options)?,
            world,
            revision,
            words: Vec::new(),
        })
    }

    /// `looks` holds the eye height, body and view. Most entities have none, and so cross quickly.
    #[expect(clippy::too_many_arguments, reason = "numbers cross with no allocation")]
    pub fn add(
        &mut self,
        id: u32,
        client: Option<bool>,
        team: Option<u32>,
        always_relevant: bool,
        range: Option<f32>,
        still: bool,
        looks: JsValue,
    ) -> Result<()> {
        let looks = from_js::<Option<EntityOptions>>("add options", looks)?.unwrap_or_default();
        self.scheduler
            .add(id, &EntityOptions { client, team, always_relevant, range, still, ..looks })
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        self.scheduler.remove(id)
    }

    #[expect(clippy::too_many_arguments, reason = "numbers cross with no allocation")]
    pub fn update(
        &mut self,
        id: u32,
        x: f32,
        y: f32,
        z: f32,
        heading: Option<f32>,
        area: Option<i32>,
        jumped: bool,
        after_window: Option<u32>,
        now_ms: f64,
    ) -> Result<()> {
        self.follow_world()?;
        let (position, area) = (Vec3::new(x, y, z), area_report(area));
        self.scheduler.update(
            id,
            &EntityState { position, heading, area, jumped, after_window },
            now_ms,
        )
    }

    #[expect(clippy::too_many_arguments, reason = "one array for each field")]
    pub fn update_many(
        &mut self,
        ids: &[u32],
        xy: &[f32],
        z: Option<Vec<f32>>,
        heading: Option<Vec<f32>>,
        area: Option<Vec<i32>>,
        jumped: Option<Vec<u8>>,
        after_window: Option<Vec<u32>>,
        now_ms: f64,
    ) -> Result<()> {
        let count = ids.len();
        for (name, each, length) in [
            ("xy", 2, Some(xy.len())),
            ("z", 1, z.as_ref().map(Vec::len)),
            ("heading", 1, heading.as_ref().map(Vec::len)),
            ("area", 1, area.as_ref().map(Vec::len)),
            ("jumped", 1, jumped.as_ref().map(Vec::len)),
            ("afterWindow", 1, after_window.as_ref().map(Vec::len)),
        ] {
            let (wanted, length) = (each * count, length.unwrap_or(each * count));
            ensure!(
                length == wanted,
                InvalidArgument,
                "{name} must hold {wanted} numbers for {count} ids, got {length}"
            );
        }
        let state_of = |i: usize| EntityState {
            position: Vec3::new(xy[2 * i], xy[2 * i + 1], z.as_ref().map_or(0.0, |z| z[i])),
            heading: heading.as_ref().map(|heading| heading[i]),
            area: area_report(area.as_ref().map(|area| area[i])),
            jumped: jumped.as_ref().is_some_and(|jumped| jumped[i] != 0),
            after_window: after_window.as_ref().map(|known| known[i]),
        };
        self.follow_world()?;
        self.scheduler.update_many(ids, state_of, now_ms)
    }

    /// The number of grants; their ids, numbers, durations, leashes and origins, with floats as
    /// bits; then the ids to wake.
    pub fn tick(&mut self, now_ms: f64) -> Result<Uint32Array> {
        self.follow_world()?;
        let result = self.scheduler.tick(now_ms)?;
        let grants = result.grants.iter();
        self.words.clear();
        self.words.push(grants.len() as u32);
        self.words.extend(grants.clone().map(|grant| grant.id));
        self.words.extend(grants.clone().map(|grant| grant.window));
        self.words.extend(grants.clone().map(|grant| grant.duration_ms.to_bits()));
        self.words.extend(grants.clone().map(|grant| grant.leash.to_bits()));
        self.words.extend(grants.flat_map(|grant| grant.from.to_array().map(f32::to_bits)));
        self.words.extend(&result.wake);
        Ok(self.words.as_slice().into())
    }

    pub fn relevant(&mut self, id: u32) -> Result<Uint32Array> {
        self.words.clear();
        self.words.extend(self.scheduler.relevant(id)?);
        Ok(self.words.as_slice().into())
    }

    /// How many entered and how many left, then the entered, left and removed ids.
    pub fn changes(&mut self, id: u32) -> Result<Uint32Array> {
        let changes = self.scheduler.changes(id)?;
        self.words.clear();
        self.words.extend([changes.entered.len() as u32, changes.left.len() as u32]);
        for ids in [changes.entered, changes.left, changes.removed] {
            self.words.extend_from_slice(ids);
        }
        Ok(self.words.as_slice().into())
    }

    pub fn changed_clients(&self) -> Vec<u32> {
        self.scheduler.changed_clients().collect()
    }

    pub fn clients_near(
        &mut self,
        x: f32,
        y: f32,
        z: f32,
        radius: f32,
        through_walls: bool,
    ) -> Result<Uint32Array> {
        self.follow_world()?;
        Ok(self.scheduler.clients_near(Vec3::new(x, y, z), radius, through_walls)?.into())
    }

    pub fn is_quiet(&self, id: u32) -> Result<bool> {
        self.scheduler.is_quiet(id)
    }

    pub fn wake(&mut self, id: u32, hold_ms: f64) -> Result<()> {
        self.scheduler.wake(id, hold_ms)
    }

    pub fn set_battery_level(&mut self, id: u32, level: f32) -> Result<()> {
        self.scheduler.set_battery_level(id, level)
    }

    pub fn set_round_trip(&mut self, id: u32, round_trip_ms: f64) -> Result<()> {
        self.scheduler.set_round_trip(id, round_trip_ms)
    }

    pub fn set_view(&mut self, id: u32, view: JsValue) -> Result<()> {
        self.scheduler.set_view(id, from_js::<Option<View>>("view", view)?.as_ref())
    }

    pub fn announce_door(&mut self, name: &str, for_ms: f64) -> Result<()> {
        self.scheduler.announce_door(name, for_ms)
    }

    pub fn announce_cell(&mut self, column: u32, row: u32, for_ms: f64) -> Result<()> {
        self.scheduler.announce_cell(column, row, for_ms)
    }

    pub fn take_warning(&mut self) -> Option<String> {
        self.scheduler.take_warning()
    }

    pub fn explain(&self, id: u32) -> Result<JsValue> {
        to_js(&self.scheduler.explain(id)?)
    }

    pub fn stats(&self) -> Result<JsValue> {
        to_js(&self.scheduler.stats())
    }
}

impl RawScheduler {
    /// Updates follow the world too, since an entity may go through a door in the tick that it
    /// opens.
    fn follow_world(&mut self) -> Result<()> {
        let world = self.world.snapshot();
        if world.revision() != self.revision {
            self.scheduler.set_world(&world)?;
            self.revision = world.revision();
        }
        Ok(())
    }
}
