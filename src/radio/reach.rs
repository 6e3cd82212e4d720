//! Where an entity can be, given what the server has heard and what it has not.

use super::entity::{Entity, Kind};
use super::scene::Scene;
use super::sight::Ball;

/// Everywhere that another entity can be until a packet sent `ahead_ms` from now would
/// reach the client.
///
/// Its leash bounds where it is, not where it will be: it may leave in the next tick.
pub(super) fn of_other(scene: &Scene, client: usize, other: usize, ahead_ms: f64) -> Ball {
    let entity = &scene.entities[other];
    let mut ball = last_heard(scene, other);
    if entity.kind != Kind::Still {
        ball.radius += scene
            .motion
            .reach(ahead_ms + scene.timing.ms(entity.leg_ticks + scene.entities[client].leg_ticks));
    }
    ball
}

/// Everywhere that a quiet client can be, and still be quiet, until a packet sent `ahead_ms` from
/// now would reach it. Outside its leash it is awake, so it misses nothing there.
pub(super) fn while_quiet(scene: &Scene, slot: usize, ahead_ms: f64) -> Ball {
    let client = &scene.entities[slot];
    let unheard_ms = age_ms(scene, client) + ahead_ms + scene.timing.ms(2 * client.leg_ticks);
    let by_speed = Ball::around(slot, client, scene.motion.reach(unheard_ms));
    match client.window {
        Some(window) if window.leash < by_speed.radius => {
            Ball { center: window.from, radius: window.leash, ..by_speed }
        }
        _ => by_speed,
    }
}

/// Where an entity was at the latest moment from which an update could have arrived.
fn last_heard(scene: &Scene, slot: usize) -> Ball {
    let (entity, timing) = (&scene.entities[slot], scene.timing);
    if entity.kind != Kind::Client {
        return Ball::around(slot, entity, 0.0);
    }
    // A client that has dropped out must not keep the whole world awake.
    let round_trip_ms = timing.ms(2 * entity.leg_ticks);
    let longest_ms = timing.ms(timing.max_ticks + 1) + round_trip_ms;
    let by_speed = scene.motion.reach(age_ms(scene, entity).min(longest_ms));
    let by_speed = Ball::around(slot, entity, by_speed);

    // Silence proves that it kept to its leash, once the grant has had time to reach it and the
    // news of a break has had time to come back.
    let Some(window) = entity.window else { return by_speed };
    let since_grant_ms = scene.now_ms - window.granted_ms + timing.tick_ms / 2.0;
    let overdue_ms = (scene.now_ms - window.last_quiet_ms - round_trip_ms).max(0.0);
    let by_leash = window.leash + scene.motion.reach(overdue_ms);
    if since_grant_ms >= round_trip_ms && by_leash < by_speed.radius {
        Ball { center: window.from, radius: by_leash, ..by_speed }
    } else {
        by_speed
    }
}

pub(super) fn age_ms(scene: &Scene, entity: &Entity) -> f64 {
    (scene.now_ms - entity.reported_ms).max(0.0)
}
