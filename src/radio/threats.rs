//! Finds who could come into contact with a client, and how much room that leaves it.

use glam::Vec3Swizzles;

use super::entity::{Kind, Life};
use super::reach;
use super::scene::Scene;
use super::sight::{Ball, Sight};

/// With this many in its PVS a client almost surely sees one, so no line is tested.
const BUSY_COMPANY: u32 = 3;

pub(super) struct Threats {
    pub sight: Sight,
    /// For how long any entity may have moved since the position that the server has.
    longest_unheard_ms: f64,
    scratch: Vec<u32>,
    /// The slots that [`Self::gather`] found.
    pub others: Vec<usize>,
}

impl Threats {
    pub fn new(sight: Sight) -> Self {
        Self { sight, longest_unheard_ms: 0.0, scratch: Vec::new(), others: Vec::new() }
    }

    pub fn begin_tick(&mut self, scene: &Scene) {
        self.sight.begin_tick();
        let (mut oldest_ms, mut leg_ticks) = (scene.now_ms, 0);
        for entity in scene.entities {
            if entity.kind == Kind::Client && entity.life == Life::Placed {
                oldest_ms =
                    if entity.reported_ms < oldest_ms { entity.reported_ms } else { oldest_ms };
                leg_ticks = leg_ticks.max(entity.leg_ticks);
            }
        }
        let timing = scene.timing;
        let age_ms =
            (scene.now_ms - oldest_ms).min(timing.ms(timing.max_ticks + 1 + 2 * leg_ticks));
        // A leash's origin can lie a round trip behind the last position.
        self.longest_unheard_ms = age_ms + timing.ms(3 * leg_ticks);
    }

    /// Lists the entities that could come into contact with `own` within `ahead_ms`.
    pub fn gather(&mut self, scene: &Scene, own: Ball, ahead_ms: f64) {
        let client = &scene.entities[own.slot];
        let radius = scene.world.vision_radius() * 1.001
            + own.center.distance(client.position)
            + own.radius
            + scene.motion.reach(self.longest_unheard_ms)
            + scene.motion.reach(ahead_ms + scene.timing.ms(client.leg_ticks));
        self.others.clear();
        self.others.extend(scene.others_near(own.slot, radius, &mut self.scratch));
    }

    /// The first gathered entity that could meet `own` within `ahead_ms`.
    pub fn first(&mut self, scene: &Scene, own: Ball, ahead_ms: f64) -> Option<usize> {
        self.others.iter().copied().find(|&other| {
            self.sight.may_meet(scene, own, reach::of_other(scene, own.slot, other, ahead_ms))
        })
    }

    /// The largest radius, up to its own, at which `own` meets none of them, and who limits it.
    pub fn room(&mut self, scene: &Scene, mut own: Ball, ahead_ms: f64) -> (f32, Option<usize>) {
        let mut limited_by = None;
        for &other in &self.others {
            let room =
                self.sight.room(scene, own, reach::of_other(scene, own.slot, other, ahead_ms));
            if room < own.radius {
                (own.radius, limited_by) = (room.max(0.0), Some(other));
            }
        }
        (own.radius, limited_by)
    }
}

/// The id of the nearest entity in a client's set, if the client is plainly in contact. This spares
/// most clients in a busy world any further thought.
pub(super) fn in_plain_sight(scene: &Scene, slot: usize) -> Option<u32> {
    let company = scene.interest.company(slot);
    let other = company.nearest as usize;
    let is_clear = || {
        let [from, to] = [slot, other].map(|slot| scene.entities[slot].position.xy());
        scene.world.line_is_clear(from, to) != Some(false)
    };
    (company.count >= BUSY_COMPANY || (company.count > 0 && is_clear()))
        .then(|| scene.interest.id_of(other))
}
