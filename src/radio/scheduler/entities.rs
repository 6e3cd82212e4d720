//! Adds, moves and removes entities, and changes a client's settings.

use super::{Scheduler, check_time};
use crate::Result;
use crate::error::{check_range, ensure};
use crate::radio::body::Shape;
use crate::radio::decision::{Decision, Rule};
use crate::radio::entity::{Entity, EntityOptions, EntityState, Kind};
use crate::radio::options::UNMEASURED_ROUND_TRIP_MS;
use crate::radio::range::{Camera, View};

impl Scheduler {
    /// Adds an entity. Until its first update it is in a set only if it is always relevant, and
    /// its own set holds only such entities.
    ///
    /// # Errors
    /// If the id is in use, the options contradict each other, or the scheduler is full.
    pub fn add(&mut self, id: u32, options: &EntityOptions) -> Result<()> {
        check_range("range", options.range.unwrap_or(0.0).into(), 0.0, f64::INFINITY)?;
        ensure!(
            !(options.still && options.client == Some(true)),
            InvalidArgument,
            "entity {id} cannot be both still and a client"
        );
        let eye_height = options.eye_height.unwrap_or(self.shape.eye_height);
        let shape = Shape::new(eye_height, options.body.or(self.shape.body))?;
        let mut entity = Entity::new(id, options, shape);
        if entity.kind == Kind::Client {
            entity.camera = self.camera(options.view.or(self.view).as_ref())?;
            entity.set_round_trip(self.round_trip_ms, &self.timing);
            // Tiles and areas have room to spare of their own, so there a mere bound widens no set.
            if self.round_trip_ms == UNMEASURED_ROUND_TRIP_MS && self.world.map().level().is_none()
            {
                entity.lead_ticks = 0;
            }
        } else {
            ensure!(
                options.view.is_none(),
                InvalidArgument,
                "entity {id} has a view but is not a client"
            );
        }
        let slot = self.table.add(entity)?;
        self.admit(slot);
        Ok(())
    }

    /// Removes an entity. Clients that know it hear so from the next tick.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn remove(&mut self, id: u32) -> Result<()> {
        let slot = self.table.slot(id)?;
        self.table.retire(slot);
        self.interest.retire(slot);
        Ok(())
    }

    /// Takes an entity's position. A still entity is sent again after each update.
    ///
    /// # Errors
    /// If the id or area is unknown, a number is not finite, or time has run backwards.
    pub fn update(&mut self, id: u32, state: &EntityState, now_ms: f64) -> Result<()> {
        self.update_many(&[id], |_| *state, now_ms)
    }

    /// As [`Self::update`], with `state_of(i)` for `ids[i]`. All are taken, or none.
    ///
    /// # Errors
    /// As [`Self::update`].
    pub fn update_many(
        &mut self,
        ids: &[u32],
        state_of: impl Fn(usize) -> EntityState,
        now_ms: f64,
    ) -> Result<()> {
        check_time(now_ms, self.last_tick_ms)?;
        self.batch.clear();
        let mut guess = 0;
        for (index, &id) in ids.iter().enumerate() {
            let slot = self.table.slot_near(id, guess)?;
            check_time(now_ms, self.table.entities[slot].reported_ms)?;
            self.updater.check(id, &state_of(index))?;
            self.batch.push(slot as u32);
            guess = slot + 1;
        }
        for (index, &id) in ids.iter().enumerate() {
            let mut slot = self.batch[index] as usize;
            if self.table.entities[slot].kind == Kind::Still {
                slot = self.reissue_still(id)?;
            }
            let (entity, mut state) = (&mut self.table.entities[slot], state_of(index));
            state.position = self.world.axes().to_map(state.position);
            let mut step = self.updater.apply(self.world.map(), entity, &state, now_ms);
            if let Some(watch) = &mut self.wall_watch {
                let has_crossed =
                    watch.observe(self.world.map(), &self.door_history, entity, &mut step);
                self.stats.wall_crossings += u64::from(has_crossed);
            }
            self.policy.observe(self.world.map(), slot, entity, &step);
            self.earshot.observe(slot, entity, &step, &self.timing);
            entity.reported = state_of(index).position;
            entity.jumps = entity.jumps.wrapping_add(step.is_jump.into());
            if let Some(speed) = step.breach {
                self.stats.speed_breaches += 1;
                self.stats.fastest_breach = self.stats.fastest_breach.max(speed);
                self.stats.last_breach_id = Some(id);
            }
        }
        self.last_update_ms = self.last_update_ms.max(now_ms);
        Ok(())
    }

    /// Sets a client's battery level, from 0 to 1, which picks the paper policies' aggressiveness.
    ///
    /// # Errors
    /// If the id is not a client's, or the level is out of range.
    pub fn set_battery_level(&mut self, id: u32, level: f32) -> Result<()> {
        check_range("the battery level", level.into(), 0.0, 1.0)?;
        self.client_mut(id)?.battery_level = level;
        Ok(())
    }

    /// Sets an upper bound on a client's round trip.
    ///
    /// # Errors
    /// If the id is not a client's, or the time is negative or over a minute.
    pub fn set_round_trip(&mut self, id: u32, round_trip_ms: f64) -> Result<()> {
        check_range("roundTripMs", round_trip_ms, 0.0, 60_000.0)?;
        let timing = self.timing;
        self.client_mut(id)?.set_round_trip(round_trip_ms, &timing);
        Ok(())
    }

    /// Gives a client a camera in place of its vision radius, or takes it away. A view that shows
    /// more than the last counts as a jump.
    ///
    /// # Errors
    /// If the id is not a client's, or the view's size is out of range.
    pub fn set_view(&mut self, id: u32, view: Option<&View>) -> Result<()> {
        self.client_mut(id)?.camera = self.camera(view)?;
        Ok(())
    }

    /// Calls a quiet client back in the next tick, for damage or chat, and grants it no window in
    /// that tick or for `hold_ms` after it.
    ///
    /// # Errors
    /// If the id is not a client's, or `hold_ms` is negative.
    pub fn wake(&mut self, id: u32, hold_ms: f64) -> Result<()> {
        check_range("holdMs", hold_ms, 0.0, f64::INFINITY)?;
        let hold_ticks = self.timing.ticks_covering(hold_ms).saturating_add(1);
        let client = self.client_mut(id)?;
        client.held_ticks = client.held_ticks.max(hold_ticks);
        Ok(())
    }

    fn camera(&self, view: Option<&View>) -> Result<Option<Box<Camera>>> {
        view.map(|view| Camera::new(view, self.world.map()).map(Box::new)).transpose()
    }

    fn admit(&mut self, slot: usize) {
        let undecided = Decision::awake(Rule::NoUpdate, None);
        self.decisions.resize(self.table.entities.len(), undecided);
        self.decisions[slot] = undecided;
        self.interest.admit(slot, &self.table.entities[slot], self.world.map());
        self.policy.admit(slot);
    }

    /// The slot for a still entity's new state: a new one if any client holds the old.
    pub(super) fn reissue_still(&mut self, id: u32) -> Result<usize> {
        let slot = self.table.slot(id)?;
        if !self.interest.is_held(slot) {
            return Ok(slot);
        }
        let successor = self.table.reissue(slot);
        self.interest.retire(slot);
        self.admit(successor);
        Ok(successor)
    }

    fn client_mut(&mut self, id: u32) -> Result<&mut Entity> {
        let slot = self.table.slot(id)?;
        let entity = &mut self.table.entities[slot];
        ensure!(entity.kind == Kind::Client, InvalidArgument, "entity {id} is not a client");
        Ok(entity)
    }
}
