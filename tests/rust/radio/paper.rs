//! ARIVU's rules, one at a time, against figures worked from the paper's formulas.

use std::f32::consts::PI;
use std::sync::Arc;

use hexnap::Vec2;
use hexnap::radio::{Aggressiveness, EntityState, MicroRule, Policy, Rule, SchedulerOptions};
use hexnap::world::{TileOptions, World, Zone, ZoneShape};

use super::{Game, VISION, at, field_grid, options};

/// Client 0 stands at x = 10 while client 1 steps from one x to another.
fn after_step(options: &SchedulerOptions, from_x: f32, to_x: f32) -> Game {
    let mut game = Game::new(options, 2);
    game.tick(&[(0, at(10.0, 50.0)), (1, at(from_x, 50.0))]);
    game.tick(&[(0, at(10.0, 50.0)), (1, at(to_x, 50.0))]);
    game
}

fn facing(x: f32, heading: f32) -> EntityState {
    let mut state = at(x, 50.0);
    state.heading = Some(heading);
    state
}

#[test]
fn single_ring_sleeps_until_an_approaching_entity_arrives() {
    let fps = options(Policy::PaperFps);
    // 3.1 outside the ring, closing at 5 a second: 620 ms.
    let game = after_step(&fps, 33.35, 33.1);
    assert_eq!(game.sleep_ms(0), 600.0);
    let why = game.scheduler.explain(0).unwrap();
    assert_eq!((why.rule, why.limited_by, why.critical), (Rule::SingleRing, Some(1), false));

    assert_eq!(after_step(&fps, 32.0, 32.25).sleep_ms(0), 1000.0, "receding");
    assert_eq!(after_step(&fps, 32.0, 32.0).sleep_ms(0), 1000.0, "still");
}

#[test]
fn single_ring_assumes_twice_top_speed_until_there_is_a_history() {
    let mut game = Game::new(&options(Policy::PaperFps), 2);
    assert_eq!(game.tick(&[(0, at(10.0, 50.0)), (1, at(36.1, 50.0))]).sleep_ms(0), 300.0);
}

#[test]
fn single_ring_weighs_only_the_nearest() {
    let mut fps = options(Policy::PaperFps);
    for (nearest, sleep_ms) in [(1, 1000.0), (2, 500.0)] {
        fps.paper.nearest = nearest;
        let mut game = Game::new(&fps, 3);
        for x in [35.6, 35.1] {
            game.tick(&[(0, at(10.0, 50.0)), (1, at(10.0, 72.0)), (2, at(x, 50.0))]);
        }
        assert_eq!(game.sleep_ms(0), sleep_ms);
    }
}

#[test]
fn the_recent_table_alone_knows_acquaintances_and_forgets_the_oldest() {
    let mut fps = options(Policy::PaperFps);
    (fps.paper.nearest, fps.paper.recent) = (0, 1);
    for (met, sleep_ms) in [(&[][..], 1000.0), (&[1], 600.0), (&[1, 2], 1000.0), (&[2, 1], 600.0)] {
        let mut game = Game::new(&fps, 3);
        for &id in met {
            game.tick(&[(0, at(10.0, 50.0)), (id, at(12.0, 50.0)), (3 - id, at(90.0, 50.0))]);
        }
        for x in [33.35, 33.1] {
            game.tick(&[(0, at(10.0, 50.0)), (1, at(x, 50.0)), (2, at(90.0, 50.0))]);
        }
        assert_eq!(game.sleep_ms(0), sleep_ms, "after meeting {met:?}");
    }
}

#[test]
fn dual_ring_sleeps_100_ms_for_each_empty_ring() {
    let mut mmorpg = options(Policy::PaperMmorpg);
    // Rings 2 apart: 22, 24 and 26 are empty, and 28 holds the other player.
    let game = after_step(&mmorpg, 37.0, 37.0);
    assert_eq!(game.sleep_ms(0), 300.0);
    assert_eq!(game.scheduler.explain(0).unwrap().rings, [22.0, 24.0, 26.0, 28.0]);
    assert_eq!(after_step(&mmorpg, 31.0, 31.0).sleep_ms(0), 0.0);
    assert_eq!(after_step(&mmorpg, 90.0, 90.0).sleep_ms(0), 1000.0);

    mmorpg.paper.speed_estimate = Some(15.0);
    assert_eq!(after_step(&mmorpg, 37.0, 37.0).sleep_ms(0), 400.0);
}

#[test]
fn orientation_sleeps_for_the_shorter_turn() {
    let mut mmorpg = options(Policy::PaperMmorpg);
    mmorpg.paper.turn_rate = Some(PI);
    let sleep = |own, other| Game::new(&mmorpg, 2).tick(&[(0, own), (1, other)]).sleep_ms(0);
    // Back to back, each must turn 2π/3: 667 ms.
    assert_eq!(sleep(facing(10.0, PI), facing(20.0, 0.0)), 650.0);
    assert_eq!(sleep(facing(10.0, -PI), facing(20.0, 4.0 * PI)), 650.0, "angles wrap");
    assert_eq!(sleep(facing(10.0, PI), facing(20.0, PI / 2.0)), 150.0);
    assert_eq!(sleep(facing(10.0, 1.0), facing(20.0, 0.0)), 0.0, "in my view");
    assert_eq!(sleep(facing(10.0, PI), facing(20.0, 3.0)), 0.0, "in its view");
    assert_eq!(sleep(facing(10.0, PI), at(20.0, 50.0)), 650.0, "it has no eyes");
    assert_eq!(sleep(at(10.0, 50.0), facing(20.0, 0.0)), 0.0, "I may face anywhere");
}

#[test]
fn orientation_learns_the_turn_rate_of_awake_clients() {
    let mut game = Game::new(&options(Policy::PaperMmorpg), 2);
    for tick in 0..2000 {
        let heading = tick as f32 * PI / 10.0;
        game.tick(&[(0, facing(10.0, heading)), (1, facing(20.0, heading + PI))]);
    }
    // At 2π a second, 2π/3 takes 333 ms.
    assert_eq!(game.tick(&[(0, facing(10.0, PI)), (1, facing(20.0, 0.0))]).sleep_ms(0), 300.0);
}

#[test]
fn visibility_sleeps_100_ms_behind_a_wall_whatever_the_round_trip() {
    let mut combined = options(Policy::PaperMmorpg);
    combined.paper.micro_rule = Some(MicroRule::Visibility);
    for mut options in [options(Policy::PaperFps), combined] {
        options.round_trip_ms = 200.0;
        let mut game = Game::new(&options, 2);
        assert_eq!(game.tick(&[(0, at(144.0, 50.0)), (1, at(156.0, 50.0))]).sleep_ms(0), 100.0);
        let why = game.scheduler.explain(0).unwrap();
        assert_eq!((why.rule, why.critical), (Rule::Visibility, true));
        assert_eq!(game.tick(&[(0, at(144.0, 50.0)), (1, at(132.0, 50.0))]).sleep_ms(0), 0.0);
    }
}

#[test]
fn round_trip_shortens_a_window_and_the_client_clamps_it() {
    let mut fps = options(Policy::PaperFps);
    fps.round_trip_ms = 200.0;
    assert_eq!(after_step(&fps, 33.35, 33.1).sleep_ms(0), 400.0);
    fps.max_sleep_ms = 250.0;
    assert_eq!(after_step(&fps, 33.35, 33.1).sleep_ms(0), 250.0);
    (fps.min_sleep_ms, fps.max_sleep_ms) = (450.0, 1000.0);
    assert_eq!(after_step(&fps, 33.35, 33.1).sleep_ms(0), 0.0);
}

#[test]
fn a_lower_battery_sleeps_longer() {
    for (level, aggressiveness, sleep_ms) in [
        (0.9, Aggressiveness::Low, 300.0),
        (0.5, Aggressiveness::Medium, 400.0),
        (0.1, Aggressiveness::High, 600.0),
    ] {
        let mut game = Game::new(&options(Policy::PaperMmorpg), 2);
        game.scheduler.set_battery_level(0, level).unwrap();
        game.tick(&[(0, at(10.0, 50.0)), (1, at(36.9, 50.0))]);
        assert_eq!((game.sleep_ms(0), game.sleep_ms(1)), (sleep_ms, 300.0));
        assert_eq!(game.scheduler.explain(0).unwrap().aggressiveness, aggressiveness);
    }
}

#[test]
fn a_safe_zone_shrinks_the_area_of_interest() {
    let mut tiles = TileOptions::new(VISION);
    let shape = ZoneShape::Circle { center: Vec2::new(10.0, 50.0), radius: 3.0 };
    tiles.zones.push(Zone { shape, vision_radius: 4.0 });
    let world = Arc::new(World::from_grid(field_grid(), &tiles).unwrap());
    let mut game = Game::in_world(world, &options(Policy::PaperMmorpg));
    (0..2).for_each(|id| game.add(id, |_| {}));
    game.tick(&[(0, at(10.0, 50.0)), (1, at(21.0, 50.0))]);
    assert_eq!((game.sleep_ms(0), game.sleep_ms(1)), (300.0, 0.0));
    assert_eq!(game.scheduler.relevant(0).unwrap().count(), 0);
    assert_eq!(game.scheduler.relevant(1).unwrap().count(), 1);
}
