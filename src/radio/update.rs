//! Checks an update and applies it: the entity's area, its velocity, and breaches of the top speed.

use glam::Vec3;

use super::entity::{AreaReport, Entity, EntityState, Kind, NO_AREA, Status};
use super::options::SchedulerOptions;
use super::timing::Timing;
use crate::Result;
use crate::error::{Shown, ensure};
use crate::world::Map;

/// Squared distances between coordinates this large still fit an `f32`.
const MAX_COORDINATE: f32 = 1e15;

/// How far an entity can get in a given time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub max_speed: f32,
    /// What rounding to `f32` can add to a distance in this world.
    pub rounding: f32,
}

impl Motion {
    pub fn new(world: &Map, max_speed: f32) -> Self {
        let bounds = world.bounds();
        let extent = bounds.min.abs().max(bounds.max.abs()).max_element();
        Self { max_speed, rounding: 4.0 * f32::EPSILON * extent }
    }

    /// The longest move in this time that is not a breach.
    pub fn reach(self, elapsed_ms: f64) -> f32 {
        self.max_speed * 1.0001 * (elapsed_ms / 1000.0) as f32 + self.rounding
    }
}

/// What one update changed.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: Vec3,
    pub from_area: u32,
    pub from_heading: Option<f32>,
    /// The time since the update before, and at least a tick.
    pub elapsed_ms: f64,
    /// Whether the move was marked as a jump, was too fast, or was the entity's first.
    pub is_jump: bool,
    /// The speed, if it was too fast and not marked.
    pub breach: Option<f32>,
    pub ended_window: bool,
}

pub(super) struct Updater {
    pub motion: Motion,
    timing: Timing,
    /// The number of the engine's areas; `None` on other worlds, where reported areas are ignored.
    engine_areas: Option<u32>,
}

impl Updater {
    pub fn new(world: &Map, options: &SchedulerOptions, timing: Timing) -> Self {
        let engine_areas = (!world.area_boxes().is_empty()).then(|| world.area_count());
        Self { motion: Motion::new(world, options.max_speed), timing, engine_areas }
    }

    #[inline]
    pub fn check(&self, id: u32, state: &EntityState) -> Result<()> {
        let [x, y, z] = state.position.to_array();
        ensure!(
            [x, y, z].iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE),
            InvalidArgument,
            "entity {id}: x, y and z must be finite and within 1e15 of 0, got {}, {}, {}",
            Shown(x.into()),
            Shown(y.into()),
            Shown(z.into())
        );
        let heading = f64::from(state.heading.unwrap_or(0.0));
        ensure!(
            heading.is_finite(),
            InvalidArgument,
            "entity {id}: heading must be finite, got {}",
            Shown(heading)
        );
        if let (AreaReport::In(area), Some(count)) = (state.area, self.engine_areas) {
            ensure!(
                area < count,
                InvalidArgument,
                "entity {id}: area must be -1 or below {count}, got {}",
                area as i32
            );
        }
        Ok(())
    }

    /// Applies a checked update.
    #[inline]
    pub fn apply(
        &self,
        world: &Map,
        entity: &mut Entity,
        state: &EntityState,
        now_ms: f64,
    ) -> Move {
        let is_first = entity.status == Status::Unplaced;
        let elapsed_ms = (now_ms - entity.reported_ms).max(self.timing.tick_ms);
        let step = state.position - entity.position;
        let moved = step.length();
        let declared = is_first || state.jumped || entity.kind == Kind::Still;
        // A delayed update followed by a prompt one looks faster than it was.
        let allowed_ms = elapsed_ms + self.timing.ms(entity.leg_ticks);
        let is_breach = !declared && moved > self.motion.reach(allowed_ms);
        let per_second = 1000.0 / elapsed_ms as f32;

        let ends_window = entity.window_is_ended_by(state, now_ms, &self.timing);
        let ended = entity.window.take_if(|_| ends_window);
        let made = Move {
            from: entity.position,
            from_area: entity.area,
            from_heading: entity.heading,
            elapsed_ms,
            is_jump: declared || is_breach,
            breach: is_breach.then_some(moved * per_second),
            ended_window: ends_window,
        };
        entity.broke_leash =
            ended.is_some_and(|window| window.from.distance(state.position) > window.leash);
        self.place(world, entity, state, moved, elapsed_ms);
        entity.velocity = (!declared).then(|| step * per_second);
        entity.position = state.position;
        entity.heading = state.heading.or(entity.heading);
        entity.vision_radius = world.vision_radius_at(state.position);
        entity.reported_ms = now_ms;
        entity.fresh = true;
        entity.status = Status::Placed;
        made
    }

    fn place(
        &self,
        world: &Map,
        entity: &mut Entity,
        state: &EntityState,
        moved: f32,
        elapsed_ms: f64,
    ) {
        let area = match (self.engine_areas, state.area) {
            // A level has regions in place of areas, which sight finds for itself.
            (None, _) if world.level().is_some() => Some(NO_AREA),
            (None, _) => Some(world.area_at(state.position).unwrap_or(NO_AREA)),
            (Some(_), AreaReport::FromPosition) => world.area_at(state.position),
            (Some(_), AreaReport::In(area)) => Some(area),
            (Some(_), AreaReport::Unknown) => None,
        };
        if let Some(area) = area {
            (entity.area, entity.area_doubt) = (area, 0.0);
        } else if entity.area != NO_AREA {
            // Its last area stands, but it may have entered others while it was not reporting.
            let was_unseen = entity.kind == Kind::Client && elapsed_ms > 1.5 * self.timing.tick_ms;
            if was_unseen {
                entity.area_doubt += moved + self.motion.reach(elapsed_ms);
            } else if entity.area_doubt > 0.0 {
                entity.area_doubt += moved;
            }
        }
    }
}
