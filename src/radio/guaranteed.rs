//! The policy that never sleeps through a contact. `docs/guarantee.md` has the argument.
//!
//! It keeps one invariant: until the earliest tick in which a quiet client could be back, nowhere
//! inside its leash is in contact with anywhere that another entity can reach.

use glam::Vec3Swizzles;

use super::decision::{Decision, Rule};
use super::entity::{Entity, Kind, Life};
use super::reach;
use super::scene::Scene;
use super::sight::{Ball, Sight};

/// How much of its room a leash takes. The rest lets others approach without a wake call.
const ROOM_SHARE: f32 = 0.7;

#[derive(Default)]
pub(super) struct Guaranteed {
    sight: Sight,
    /// How far from its last position any entity can be now.
    farthest_stray: f32,
    scratch: Vec<u32>,
    others: Vec<usize>,
}

impl Guaranteed {
    pub fn begin_tick(&mut self, scene: &Scene) {
        self.sight.begin_tick();
        let (mut oldest_ms, mut leg_ticks) = (0.0_f64, 0);
        for entity in scene.entities {
            if entity.kind == Kind::Client && entity.life == Life::Placed {
                oldest_ms = oldest_ms.max(reach::age_ms(scene, entity));
                leg_ticks = leg_ticks.max(entity.leg_ticks);
            }
        }
        let timing = scene.timing;
        let oldest_ms = oldest_ms.min(timing.ms(timing.max_ticks + 1 + 2 * leg_ticks));
        self.farthest_stray = scene.motion.reach(oldest_ms + timing.ms(leg_ticks));
    }

    pub fn must_wake(&mut self, scene: &Scene, slot: usize) -> bool {
        let ahead_ms = scene.timing.ms(scene.timing.wake_ticks.unwrap_or(0));
        let own = reach::while_quiet(scene, slot, ahead_ms);
        self.gather(scene, own, ahead_ms);
        self.first_threat(scene, own, ahead_ms).is_some()
    }

    pub fn decide(&mut self, scene: &Scene, slot: usize) -> Decision {
        let (client, timing) = (&scene.entities[slot], scene.timing);
        let nearest = scene.interest.nearest(slot).map(|other| &scene.entities[other]);
        let critical = nearest.is_some();
        let awake = |rule, by: Option<u32>| Decision { critical, ..Decision::awake(rule, by) };
        // Most clients in a busy world stop here.
        if let Some(other) = nearest
            && scene.world.line_is_clear(client.position.xy(), other.position.xy()) != Some(false)
        {
            return awake(Rule::Contact, Some(other.id));
        }
        if timing.max_ticks < timing.min_ticks {
            return awake(Rule::Reach, None);
        }

        // A window no longer than a wake call takes must be safe as it stands. A longer one need
        // only be safe for that long, since it is checked again in every tick.
        let watched = timing.wake_ticks.unwrap_or(u32::MAX).max(timing.min_ticks);
        let last = watched.min(timing.max_ticks);
        let pace = Pace::of(scene, client);
        let own = |radius| Ball::around(slot, client, radius);
        self.gather(scene, own(pace.leash_for(timing.max_ticks) / ROOM_SHARE), timing.ms(last));

        let mut threat = self.first_threat(scene, own(pace.least()), timing.ms(timing.min_ticks));
        if let Some(other) = threat {
            return awake(Rule::Reach, Some(scene.entities[other].id));
        }
        let (mut safe, mut unsafe_) = (timing.min_ticks, last + 1);
        while unsafe_ - safe > 1 {
            let ticks = safe.midpoint(unsafe_);
            match self.first_threat(scene, own(pace.leash_for(ticks)), timing.ms(ticks)) {
                None => safe = ticks,
                found => (unsafe_, threat) = (ticks, found),
            }
        }

        let ticks = if safe == watched { timing.max_ticks } else { safe };
        let wanted = pace.leash_for(ticks);
        let mut room = wanted / ROOM_SHARE;
        for &other in &self.others {
            let ball = other_ball(scene, slot, other, timing.ms(safe));
            let left = self.sight.room(scene, own(room), ball);
            if left < room {
                (room, threat) = (left, Some(other));
            }
        }
        let needed = if safe > timing.min_ticks { pace.leash_for(safe) } else { pace.least() };
        let leash = (room * ROOM_SHARE).max(needed).min(wanted);
        let limited_by = threat.map(|other| scene.entities[other].id);
        Decision { rule: Rule::Reach, ticks, leash, limited_by, rings: 0, critical }
    }

    /// Lists the entities that could come into contact with `own` within `ahead_ms`.
    fn gather(&mut self, scene: &Scene, own: Ball, ahead_ms: f64) {
        let client = &scene.entities[own.slot];
        let radius = scene.world.vision_radius() * 1.001
            + own.center.distance(client.position)
            + own.radius
            + self.farthest_stray
            + scene.motion.reach(ahead_ms + scene.timing.ms(client.leg_ticks));
        self.others.clear();
        self.others.extend(scene.others_near(own.slot, radius, &mut self.scratch));
    }

    fn first_threat(&mut self, scene: &Scene, own: Ball, ahead_ms: f64) -> Option<usize> {
        self.others.iter().copied().find(|&other| {
            self.sight.may_meet(scene, own, other_ball(scene, own.slot, other, ahead_ms))
        })
    }
}

/// Where another entity can be until a packet sent `ahead_ms` from now would reach the client.
fn other_ball(scene: &Scene, client: usize, other: usize, ahead_ms: f64) -> Ball {
    reach::of_other(scene, other, ahead_ms + scene.timing.ms(scene.entities[client].leg_ticks))
}

/// A guess at how fast a client will move, which sizes its leash. A wrong guess costs quiet only.
struct Pace {
    /// Distance a tick.
    step: f32,
    /// Ticks that it has moved, unseen, by the time that the grant reaches it.
    lag_ticks: f32,
    min_ticks: u32,
}

impl Pace {
    fn of(scene: &Scene, client: &Entity) -> Self {
        let top_step = scene.motion.reach(scene.timing.tick_ms);
        let seconds = (scene.timing.tick_ms / 1000.0) as f32;
        let step = client.velocity.map_or(top_step, |velocity| velocity.length() * seconds);
        let step = (step * 1.1).clamp(top_step * 0.2, top_step);
        let lag_ticks = 2.0 * client.leg_ticks as f32
            + (reach::age_ms(scene, client) / scene.timing.tick_ms) as f32;
        Self { step, lag_ticks, min_ticks: scene.timing.min_ticks }
    }

    fn leash_for(&self, ticks: u32) -> f32 {
        self.step * (ticks as f32 + self.lag_ticks)
    }

    /// The shortest leash that is worth a grant.
    fn least(&self) -> f32 {
        self.leash_for(self.min_ticks) * 0.7
    }
}
