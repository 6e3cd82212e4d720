//! What a scheduler does when a game has told it nothing but the top speed.

use std::sync::Arc;

use hexnap::Vec3;
use hexnap::radio::{AreaReport, EntityState, Policy, SchedulerOptions};
use hexnap::world::{Aabb, AreaMap, AreaOptions, World};

use super::{Game, SPEED, VISION, at, options};

#[test]
fn a_client_that_nobody_has_timed_is_given_half_a_second() {
    let sleeps_at = |gap: f32, round_trip_ms: Option<f64>| {
        let mut game = Game::new(&SchedulerOptions::new(SPEED), 2);
        for id in 0..2 {
            if let Some(round_trip_ms) = round_trip_ms {
                game.scheduler.set_round_trip(id, round_trip_ms).unwrap();
            }
        }
        game.tick(&[(0, at(10.0, 50.0)), (1, at(10.0 + VISION + gap, 50.0))]).sleep_ms(0) > 0.0
    };
    // In half a second, the other player alone can close a gap of 5.
    assert!(!sleeps_at(5.0, None));
    assert!(sleeps_at(5.0, Some(0.0)));
    for gap in 0..30 {
        assert_eq!(sleeps_at(gap as f32, None), sleeps_at(gap as f32, Some(500.0)), "gap {gap}");
    }
    assert!(sleeps_at(30.0, None));
}

/// Three rooms in a row, 10 wide. The first two are open to each other, and a wall shuts off the
/// third.
fn rooms() -> Arc<World> {
    let corner = |room: u8| Vec3::new(f32::from(room) * 10.0, 0.0, -5.0);
    let areas = (0..3).map(|room| Aabb { min: corner(room), max: corner(room) + 10.0 }).collect();
    let map = AreaMap { areas, visible: vec![0b011, 0b011, 0b100], ..AreaMap::default() };
    Arc::new(World::from_areas(map, &AreaOptions::default()).unwrap())
}

fn in_rooms(x: f32) -> EntityState {
    let mut state = at(x, 5.0);
    state.area = AreaReport::In((x / 10.0) as u32);
    state
}

/// A ghost goes through the doorway a hundred times, waits by the wall, and then walks through it
/// to a client. Returns for how many ticks that client is quiet with the ghost in its room.
fn ticks_missed(options: &SchedulerOptions) -> (usize, Game) {
    let mut game = Game::in_world(rooms(), options);
    game.add(0, |_| {});
    game.add(1, |ghost| ghost.client = Some(false));
    let pacing = (0..100).map(|tick| [9.8, 10.2][tick % 2]);
    let walk = (0..30).map(|tick| 10.2 + 0.4 * tick as f32);
    let (mut back_tick, mut missed) = (0, 0);
    for (tick, x) in pacing.chain(walk).enumerate() {
        let is_quiet = tick < back_tick;
        missed += usize::from(is_quiet && x >= 20.0);
        game.tick(&[(1, in_rooms(x)), (0, in_rooms(28.0))][..if is_quiet { 1 } else { 2 }]);
        if let Some(grant) = game.grant(0) {
            back_tick = tick + (grant.duration_ms / 50.0) as usize + 1;
        } else if game.wakes.contains(&0) {
            back_tick = tick + 2;
        }
    }
    assert!(game.scheduler.stats().windows > 0);
    (missed, game)
}

#[test]
fn walls_are_solid_only_if_the_game_says_so() {
    for policy in [Policy::Guaranteed, Policy::Balanced] {
        let mut options = options(policy);
        // With no misses to spend, `balanced` too must wake the client before the ghost is in.
        options.miss_budget = 0.0;
        assert_eq!(ticks_missed(&options).0, 0, "{policy:?}");

        options.solid_walls = Some(true);
        let (missed, game) = ticks_missed(&options);
        assert!(missed > 0 && game.scheduler.stats().wall_crossed, "{policy:?}");
    }
}
