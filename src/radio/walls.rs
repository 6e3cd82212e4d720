//! What stops movement in a world of triangles: its walls, and the doors that have stayed shut.

use super::entity::Entity;
use super::timing::Timing;
use super::update::{Motion, Move};
use crate::world::Doors;
use crate::world::level::{Region, Search};
use crate::world::{Aabb, Map};

/// For this long after an entity went through a wall, it is expected to again. Most often its eye
/// has only poked through a low ceiling, and will come back.
const IGNORES_WALLS_MS: f64 = 5000.0;
/// A step is lengthened by this share of the smallest gap, to catch an eye that stops on a surface.
const TOUCH: f32 = 1.0 / 64.0;

/// When each door was last open. An entity that has not reported since may have gone through it.
#[derive(Default)]
pub(super) struct DoorHistory {
    /// Infinite for a door that is open now.
    open_until_ms: Vec<f64>,
}

impl DoorHistory {
    pub fn note(&mut self, world: &Map, now_ms: f64) {
        let doors = world.doors();
        self.open_until_ms
            .resize(world.level().map_or(0, |_| doors.names().len()), f64::NEG_INFINITY);
        for (door, until_ms) in (0..=u16::MAX).zip(&mut self.open_until_ms) {
            *until_ms = if doors.is_shut(door) { until_ms.min(now_ms) } else { f64::INFINITY };
        }
    }

    /// Sets `doors` so that only those that have been shut ever since a time are.
    pub fn shut_since(&self, since_ms: f64, doors: &mut Doors) {
        for (door, &until_ms) in (0..=u16::MAX).zip(&self.open_until_ms) {
            doors.set_shut(door, until_ms < since_ms);
        }
    }
}

/// Tells a move round a wall from a move through it.
pub(super) struct WallWatch {
    motion: Motion,
    timing: Timing,
    search: Search,
    regions: [Region; 2],
    doors: Doors,
}

impl WallWatch {
    pub fn new(motion: Motion, timing: Timing) -> Self {
        let (search, regions, doors) = Default::default();
        Self { motion, timing, search, regions, doors }
    }

    /// Makes a jump of an unmarked move that went through a wall, and says whether it did.
    pub fn observe(
        &mut self,
        world: &Map,
        history: &DoorHistory,
        entity: &mut Entity,
        step: &mut Move,
    ) -> bool {
        let is_marked = step.is_jump && step.breach.is_none();
        let has_crossed = !is_marked
            && step.from != entity.position
            && !self.is_passable(world, history, entity, step);
        if has_crossed {
            (step.is_jump, entity.velocity, entity.crossed_ms) = (true, None, entity.reported_ms);
        } else if is_marked {
            entity.crossed_ms = f64::NEG_INFINITY;
        }
        // In one tick, a line through a wall is likelier than a dash round it, even where one
        // exists.
        let [from, to] = [step.from, entity.position].map(|end| entity.shape.eye(end));
        let is_one_step = !is_marked && from != to && step.elapsed_ms < 1.5 * self.timing.tick_ms;
        let beyond = (to - from).normalize_or_zero() * world.smallest_gap().unwrap_or(0.0) * TOUCH;
        if is_one_step && world.line_is_clear_3d(from - beyond, to + beyond) == Some(false) {
            entity.crossed_ms = entity.reported_ms;
        }
        entity.shape.ignores_walls = entity.reported_ms - entity.crossed_ms < IGNORES_WALLS_MS;
        has_crossed
    }

    fn is_passable(
        &mut self,
        world: &Map,
        history: &DoorHistory,
        entity: &Entity,
        step: &Move,
    ) -> bool {
        let Some(level) = world.level() else { return true };
        let Self { search, regions: [reached, arrived], doors, .. } = self;
        let [from, to] = [step.from, entity.position].map(|end| entity.shape.eye(end));
        let unseen_ms = step.elapsed_ms + self.timing.ms(entity.leg_ticks);
        history.shut_since(entity.reported_ms - unseen_ms, doors);
        level.reach(to, Aabb { min: to, max: to }, 0.0, doors, search, arrived);
        // Most moves are straight, and a ball as large as the move is quicker to flood.
        [from.distance(to), self.motion.reach(unseen_ms)].into_iter().any(|radius| {
            level.reach(from, Aabb { min: from, max: from }, radius, doors, search, reached);
            reached.may_overlap(arrived)
        })
    }
}
