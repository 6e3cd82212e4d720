//! Could two entities see each other, when each is only known to be somewhere in a ball?
//!
//! Every answer errs toward yes, because a false no would be a miss.
//! Range comes first, with the camera's rectangle or the longest vision radius in either ball. A
//! body widens its ball.

mod areas;
mod grid;
mod level;
mod walking;

use glam::{Vec3, Vec3Swizzles};

use super::context::TickContext;
use super::entity::{Entity, Kind, NO_AREA};
use super::range::{Outlook, ROUNDING};
use crate::world::Map;
use areas::AreaSight;
pub(super) use grid::Sweep;
pub(super) use level::LevelSight;
use walking::Walking;

/// Bisection steps for the free radius. Five come within 3% of the radius asked for.
const BISECTIONS: u32 = 5;
/// How often a region of a level is halved before a contact is taken to be possible. More
/// cost much time, and gain little quiet.
const SPLITS: u32 = 2;

/// Where one entity may be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub slot: usize,
    pub center: Vec3,
    pub radius: f32,
}

impl Ball {
    pub fn around(slot: usize, entity: &Entity, radius: f32) -> Self {
        Self { slot, center: entity.position, radius }
    }
}

pub(super) struct Sight {
    areas: AreaSight,
    sweep: Sweep,
    level: LevelSight,
}

impl Sight {
    /// `step` is the farthest that an entity goes in a tick.
    pub fn new(world: &Map, are_walls_solid: bool, step: f32) -> Self {
        Self {
            areas: AreaSight::new(Walking::new(world, are_walls_solid, step)),
            sweep: Sweep::default(),
            level: LevelSight::new(are_walls_solid, SPLITS),
        }
    }

    pub fn walking(&mut self) -> &mut Walking {
        &mut self.areas.walking
    }

    pub fn begin_tick(&mut self) {
        self.areas.clear();
        self.level.clear();
    }

    /// Whether some point of one ball may be in contact with some point of the other.
    pub fn may_meet(&mut self, ctx: &TickContext, own: Ball, other: Ball) -> bool {
        let room = RoomByRange::new(ctx, own, other);
        if room.over_walls <= own.radius {
            return true;
        }
        if room.behind_walls > own.radius {
            return false;
        }
        if let Some(level) = ctx.world.level() {
            let is_client = ctx.entities[other.slot].kind == Kind::Client;
            let [own, other] = [own, other].map(|ball| (ball, ctx.entities[ball.slot].shape));
            return self.level.may_see(level, ctx.doors, own, other)
                || (is_client && self.level.may_see(level, ctx.doors, other, own));
        }
        if is_placeless(ctx, own) || is_placeless(ctx, other) {
            return true;
        }
        let (own, other) = (with_body(ctx, own), with_body(ctx, other));
        match ctx.world.grid() {
            Some(grid) => {
                let disc = |ball: Ball| (ball.center.xy(), ball.radius);
                self.sweep.discs_may_see(grid, disc(own), disc(other))
            }
            None => self.areas.room(ctx, own, other) <= own.radius,
        }
    }

    /// The largest radius, up to its own, at which `own` cannot meet `other`. Zero or less if none.
    pub fn room(&mut self, ctx: &TickContext, own: Ball, other: Ball) -> f32 {
        if !self.may_meet(ctx, own, other) {
            return own.radius;
        }
        let just_inside = |room: f32| room * 0.999 - ctx.motion.rounding;
        let room = RoomByRange::new(ctx, own, other);
        let by_range = just_inside(room.over_walls.min(room.behind_walls));
        if ctx.world.level().is_none() {
            if is_placeless(ctx, own) || is_placeless(ctx, other) {
                return by_range;
            }
            if ctx.world.grid().is_none() {
                let by_walls = self.areas.room(ctx, with_body(ctx, own), with_body(ctx, other))
                    - ctx.entities[own.slot].shape.radius();
                return by_range.max(just_inside(by_walls.min(room.over_walls)));
            }
        }
        let (mut safe, mut too_large) = (by_range.max(0.0), own.radius);
        for _ in 0..BISECTIONS {
            let radius = safe.midpoint(too_large);
            if self.may_meet(ctx, Ball { radius, ..own }, other) {
                too_large = radius;
            } else {
                safe = radius;
            }
        }
        safe
    }
}

/// Whether the entity is outside every area, where no wall is known to hide it.
fn is_placeless(ctx: &TickContext, ball: Ball) -> bool {
    ctx.entities[ball.slot].area == NO_AREA
}

fn with_body(ctx: &TickContext, ball: Ball) -> Ball {
    Ball { radius: ball.radius + ctx.entities[ball.slot].shape.radius(), ..ball }
}

/// How far one entity can go before either of two could have the other in range.
struct RoomByRange {
    /// For sight that walls do not stop. Infinite if there is none.
    over_walls: f32,
    behind_walls: f32,
}

impl RoomByRange {
    #[inline]
    fn new(ctx: &TickContext, own: Ball, other: Ball) -> Self {
        let mut room = Self { over_walls: f32::INFINITY, behind_walls: f32::INFINITY };
        let mut weigh = |viewer: Ball, target: Ball| {
            let outlook = Outlook::new(ctx.world, &ctx.entities[viewer.slot], viewer.center)
                .within(ctx.world, viewer.radius);
            let gap = outlook.gap_to(&ctx.entities[target.slot], target.center, ROUNDING);
            let least =
                if outlook.is_over_walls() { &mut room.over_walls } else { &mut room.behind_walls };
            *least = least.min(gap - other.radius);
        };
        weigh(own, other);
        // Being seen counts too: another client would be shown a stale position.
        if ctx.entities[other.slot].kind == Kind::Client {
            weigh(other, own);
        }
        room
    }
}
