//! Finds who could come into contact with a client, and how much room that leaves it.

use super::context::TickContext;
use super::entity::{Entity, Kind, Status};
use super::range::Outlook;
use super::reach;
use super::sight::{Ball, Sight};
use super::timing::Timing;

/// With this many entities in its PVS a client almost surely sees one, so no line is tested.
const BUSY_COUNT: u32 = 3;

pub(super) struct Threats {
    pub sight: Sight,
    /// For how long any entity may have moved since the position that the server has.
    pub longest_unheard_ms: f64,
    scratch: Vec<u32>,
    /// The slots that [`Self::gather`] found.
    pub others: Vec<usize>,
}

impl Threats {
    pub fn new(sight: Sight) -> Self {
        Self { sight, longest_unheard_ms: 0.0, scratch: Vec::new(), others: Vec::new() }
    }

    pub fn begin_tick(&mut self, entities: &[Entity], timing: &Timing, now_ms: f64) {
        self.sight.begin_tick();
        let (mut oldest_ms, mut leg_ticks) = (now_ms, 0);
        for entity in entities {
            if entity.kind == Kind::Client && entity.status == Status::Placed {
                oldest_ms = oldest_ms.min(entity.reported_ms);
                leg_ticks = leg_ticks.max(entity.leg_ticks);
            }
        }
        let age_ms = (now_ms - oldest_ms).min(timing.ms(timing.max_ticks + 1 + 2 * leg_ticks));
        // A leash's origin can lie a round trip behind the last position.
        self.longest_unheard_ms = age_ms + timing.ms(3 * leg_ticks);
    }

    /// Lists the entities that could come into contact with `own` within `ahead_ms`.
    pub fn gather(&mut self, ctx: &TickContext, own: Ball, ahead_ms: f64) {
        let client = &ctx.entities[own.slot];
        let largest = ctx.nearby.largest;
        let radius = ctx.world.vision_radius().max(largest.camera_reach) * 1.001
            + largest.body_radius
            + own.center.distance(client.position)
            + own.radius
            + ctx.motion.reach(self.longest_unheard_ms)
            + ctx.motion.reach(ahead_ms + ctx.timing.ms(client.leg_ticks));
        self.others.clear();
        self.others.extend(ctx.others_near(own.slot, radius, &mut self.scratch));
    }

    /// The first gathered entity that could meet `own` within `ahead_ms`.
    pub fn first(&mut self, ctx: &TickContext, own: Ball, ahead_ms: f64) -> Option<usize> {
        self.others.iter().copied().find(|&other| {
            self.sight.may_meet(ctx, own, reach::of_other(ctx, own.slot, other, ahead_ms))
        })
    }

    /// The largest radius, up to its own, at which `own` meets no gathered entity, and who limits
    /// it.
    pub fn room(
        &mut self,
        ctx: &TickContext,
        mut own: Ball,
        ahead_ms: f64,
    ) -> (f32, Option<usize>) {
        let mut limited_by = None;
        for &other in &self.others {
            let room = self.sight.room(ctx, own, reach::of_other(ctx, own.slot, other, ahead_ms));
            if room < own.radius {
                (own.radius, limited_by) = (room.max(0.0), Some(other));
            }
        }
        (own.radius, limited_by)
    }
}

/// The id of the nearest entity in a client's set, if the client is plainly in contact. Most
/// clients in a busy world need no further test.
pub(super) fn in_plain_sight(ctx: &TickContext, slot: usize) -> Option<u32> {
    let in_sight = ctx.interest.in_sight(slot);
    let other = in_sight.nearest as usize;
    let is_clear = || {
        let [client, other] = [slot, other].map(|slot| &ctx.entities[slot]);
        let [from, to] = [client, other].map(|entity| entity.shape.eye(entity.position));
        Outlook::new(ctx.world, client, client.position).is_over_walls()
            || ctx.world.line_is_clear_3d(from, to) != Some(false)
    };
    // In a level, the count takes in those who are only about to be seen.
    let is_busy = in_sight.count >= BUSY_COUNT && ctx.world.level().is_none();
    (is_busy || (in_sight.count > 0 && is_clear())).then(|| ctx.interest.id_of(other))
}
