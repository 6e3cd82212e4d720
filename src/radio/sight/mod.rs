//! Could two entities see each other, when each is only known to be somewhere in a ball?
//!
//! Every answer errs toward yes.

mod areas;
mod grid;
mod walking;

use glam::{Vec3, Vec3Swizzles};

use super::entity::{Entity, Kind, NO_AREA};
use super::scene::Scene;
use crate::world::{World, ZoneShape};
use areas::AreaSight;
pub(super) use walking::Walking;

/// Halvings in the search for the room on a grid: within 3% of the most that was asked for.
const BISECTIONS: u32 = 5;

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
    sweep: grid::Sweep,
}

impl Sight {
    pub fn new(walking: Walking) -> Self {
        Self { areas: AreaSight::new(walking), sweep: grid::Sweep::default() }
    }

    pub fn walking(&mut self) -> &mut Walking {
        &mut self.areas.walking
    }

    pub fn begin_tick(&mut self) {
        self.areas.clear();
    }

    /// Whether some point of one ball may be in contact with some point of the other.
    pub fn may_meet(&mut self, scene: &Scene, own: Ball, other: Ball) -> bool {
        if room_by_range(scene, own, other) > own.radius {
            return false;
        }
        if is_placeless(scene, own) || is_placeless(scene, other) {
            return true;
        }
        match scene.world.grid() {
            Some(grid) => {
                let disc = |ball: Ball| (ball.center.xy(), ball.radius);
                self.sweep.discs_may_see(grid, disc(own), disc(other))
            }
            None => self.areas.room(scene, own, other) <= own.radius,
        }
    }

    /// The largest radius, up to its own, at which `own` cannot meet `other`. Zero or less if none.
    pub fn room(&mut self, scene: &Scene, own: Ball, other: Ball) -> f32 {
        if !self.may_meet(scene, own, other) {
            return own.radius;
        }
        let just_inside = |room: f32| room * 0.999 - scene.motion.rounding;
        let by_range = just_inside(room_by_range(scene, own, other));
        if is_placeless(scene, own) || is_placeless(scene, other) {
            return by_range;
        }
        if scene.world.grid().is_none() {
            return by_range.max(just_inside(self.areas.room(scene, own, other)));
        }
        let (mut safe, mut unsafe_) = (by_range.max(0.0), own.radius);
        for _ in 0..BISECTIONS {
            let radius = safe.midpoint(unsafe_);
            if self.may_meet(scene, Ball { radius, ..own }, other) {
                unsafe_ = radius;
            } else {
                safe = radius;
            }
        }
        safe
    }
}

/// Outside every area, walls are not known to hide it.
fn is_placeless(scene: &Scene, ball: Ball) -> bool {
    scene.entities[ball.slot].area == NO_AREA
}

/// How far `own` can go before it could be within range of `other`.
fn room_by_range(scene: &Scene, own: Ball, other: Ball) -> f32 {
    let vision = |ball: Ball| longest_vision(scene.world, ball);
    let range_of = |ball: Ball| scene.entities[ball.slot].range.unwrap_or(f32::INFINITY);
    let mut range = vision(own).min(range_of(other));
    // Being seen counts too: another client would be shown a stale position.
    if scene.entities[other.slot].kind == Kind::Client {
        range = range.max(vision(other).min(range_of(own)));
    }
    scene.offset(own.center, other.center).length() - other.radius - range * 1.000_01
}

/// The longest vision radius anywhere in the ball.
fn longest_vision(world: &World, ball: Ball) -> f32 {
    let center = ball.center.xy();
    let mut longest = 0.0_f32;
    for zone in world.zones().iter().rev() {
        // Negative inside the zone.
        let to_edge = match zone.shape {
            ZoneShape::Circle { center: middle, radius } => center.distance(middle) - radius,
            ZoneShape::Box { min, max } => (min - center).max(center - max).max_element(),
        };
        if to_edge <= ball.radius {
            longest = longest.max(zone.vision_radius);
        }
        if to_edge < -ball.radius {
            return longest;
        }
    }
    // No zone holds a point that is nowhere, which leaves the world's own radius.
    longest.max(world.vision_radius_at(Vec3::NAN))
}
