//! What a server may ask between two ticks.

use glam::Vec3;

use super::{Scheduler, Stats};
use crate::Result;
use crate::error::{check_range, ensure};
use crate::radio::context::TickContext;
use crate::radio::decision::{Aggressiveness, Explanation};
use crate::radio::earshot::Sound;
use crate::radio::interest::Changes;
use crate::radio::paper::FIELD_OF_VIEW;

impl Scheduler {
    /// The ids that a client should be told about, as of the last tick.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn relevant(&self, id: u32) -> Result<impl Iterator<Item = u32>> {
        Ok(self.interest.relevant(self.table.slot(id)?))
    }

    /// What entered and left a client's set in the last tick. A quiet client's changes wait, and
    /// come as one net change when it is back.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn changes(&self, id: u32) -> Result<Changes<'_>> {
        Ok(self.interest.changes(self.table.slot(id)?))
    }

    /// The clients that had changes in the last tick.
    pub fn changed_clients(&self) -> impl Iterator<Item = u32> {
        self.interest.changed_clients().iter().copied().filter(|&id| self.table.find(id).is_some())
    }

    /// The ids of the clients within `radius` of a place, in rising order. A quiet client counts if
    /// it may have moved within earshot. Unless `through_walls`, it also needs a clear line.
    ///
    /// # Errors
    /// If the place is not finite, or the radius is negative.
    pub fn clients_near(
        &mut self,
        place: Vec3,
        radius: f32,
        through_walls: bool,
    ) -> Result<&[u32]> {
        ensure!(place.is_finite(), InvalidArgument, "a place's x, y and z must be finite");
        check_range("radius", radius.into(), 0.0, f64::INFINITY)?;
        let ctx = TickContext {
            doors: &self.long_shut,
            world: self.world.map(),
            entities: &self.table.entities,
            nearby: &self.nearby,
            interest: &self.interest,
            timing: &self.timing,
            motion: self.updater.motion,
            now_ms: self.last_tick_ms,
        };
        let place = self.world.axes().to_map(place);
        Ok(self.earshot.hearers(&ctx, Sound { place, radius, passes_walls: through_walls }))
    }

    /// Whether the server should send this client nothing in the last tick. False in the tick of a
    /// grant, which goes out with that tick's update.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn is_quiet(&self, id: u32) -> Result<bool> {
        Ok(self.is_slot_quiet(self.table.slot(id)?))
    }

    /// The latest decision about a client.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn explain(&self, id: u32) -> Result<Explanation> {
        let slot = self.table.slot(id)?;
        let (entity, decision) = (&self.table.entities[slot], self.decisions[slot]);
        Ok(Explanation {
            rule: decision.rule,
            sleep_ms: self.timing.ms(decision.ticks),
            leash: decision.leash,
            critical: decision.critical,
            limited_by: decision.limited_by,
            vision_radius: entity.vision_radius,
            rings: self.policy.ring_radii(entity, decision.rings),
            field_of_view: FIELD_OF_VIEW,
            aggressiveness: Aggressiveness::from_battery(entity.battery_level),
        })
    }

    /// Running totals.
    pub fn stats(&self) -> Stats {
        Stats {
            cut_sets: self.interest.cut_sets,
            wall_crossed: self.policy.wall_crossed || self.stats.wall_crossings > 0,
            misplacement: self.position_check.finding,
            ..self.stats
        }
    }

    /// Says, once, how the positions failed to fit the world. See [`Stats::misplacement`].
    pub fn take_warning(&mut self) -> Option<String> {
        self.position_check.warning.take()
    }
}
