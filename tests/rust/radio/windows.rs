//! How windows open and end, whatever the policy.

use hexnap::ErrorCode;
use hexnap::radio::{EntityState, Policy};

use super::{Game, at, options};

fn after_window(number: u32) -> EntityState {
    let mut state = at(10.0, 50.0);
    state.after_window = Some(number);
    state
}

#[test]
fn there_is_one_full_update_between_windows() {
    for policy in [Policy::Guaranteed, Policy::PaperFps, Policy::PaperMmorpg] {
        let mut game = Game::new(&options(policy), 1);
        assert_eq!(game.tick(&[]).sleep_ms(0), 0.0, "not placed yet");
        assert_eq!(game.tick(&[(0, at(10.0, 50.0))]).sleep_ms(0), 1000.0);
        assert!(!game.scheduler.is_quiet(0).unwrap(), "the grant has to go out");
        for tick in 1..30 {
            assert_eq!(game.tick(&[]).sleep_ms(0), 0.0);
            assert_eq!(game.scheduler.is_quiet(0).unwrap(), tick <= 20, "tick {tick}");
        }
        assert_eq!(game.tick(&[(0, at(10.0, 50.0))]).sleep_ms(0), 1000.0);
    }
}

#[test]
fn an_update_that_crossed_the_grant_does_not_end_the_window() {
    let mut game = Game::new(&options(Policy::Guaranteed), 1);
    let first = game.tick(&[(0, after_window(0))]).grant(0).unwrap().window;
    assert!(game.tick(&[(0, after_window(0))]).grants.is_empty());
    assert!(game.scheduler.is_quiet(0).unwrap());
    let second = game.tick(&[(0, after_window(first))]).grant(0).unwrap().window;
    assert_ne!(first, second);
    assert!(game.tick(&[(0, at(10.0, 50.0))]).grant(0).is_some(), "with no number, it ends");
}

#[test]
fn a_lost_grant_is_replaced_once_its_window_has_passed() {
    let mut game = Game::new(&options(Policy::Guaranteed), 1);
    let granted = (0..30).filter(|_| game.tick(&[(0, after_window(0))]).grant(0).is_some());
    assert_eq!(granted.collect::<Vec<_>>(), [0, 22]);
}

#[test]
fn the_game_can_force_a_wake_and_hold_it() {
    for policy in [Policy::Guaranteed, Policy::PaperFps] {
        let mut game = Game::new(&options(policy), 1);
        game.tick(&[(0, at(10.0, 50.0))]);
        game.scheduler.wake(0, 200.0).unwrap();
        assert_eq!(game.tick(&[]).wakes, [0]);
        assert!(game.tick(&[]).wakes.is_empty(), "one call is enough");
        assert!(game.scheduler.is_quiet(0).unwrap());
        let sleeps: Vec<f32> =
            (0..4).map(|_| game.tick(&[(0, at(10.0, 50.0))]).sleep_ms(0)).collect();
        assert_eq!(sleeps, [0.0, 0.0, 0.0, 1000.0]);
    }
}

#[test]
fn a_client_that_cannot_be_woken_is_not_called() {
    let mut options = options(Policy::Guaranteed);
    options.wake_latency_ms = f64::INFINITY;
    let mut game = Game::new(&options, 2);
    game.tick(&[(0, at(10.0, 50.0))]);
    game.scheduler.wake(0, 0.0).unwrap();
    assert!(game.tick(&[(1, at(12.0, 50.0))]).wakes.is_empty());
}

#[test]
fn unmarked_fast_moves_are_counted() {
    let mut game = Game::new(&options(Policy::Guaranteed), 1);
    let mut jump = at(90.0, 50.0);
    jump.jumped = true;
    for state in [at(10.0, 50.0), at(10.5, 50.0), jump, at(91.0, 50.0)] {
        game.tick(&[(0, state)]);
    }
    // Two ticks allow twice as much.
    game.tick(&[]).tick(&[(0, at(92.0, 50.0))]);
    let stats = game.scheduler.stats();
    assert_eq!((stats.speed_breaches, stats.last_breach_id), (1, Some(0)));
    assert_eq!(stats.fastest_breach, 20.0);
}

#[test]
fn a_refused_batch_changes_nothing() {
    let mut game = Game::new(&options(Policy::Guaranteed), 2);
    let states = [at(10.0, 50.0), at(f32::NAN, 50.0)];
    let refused = game.scheduler.update_many(&[0, 1], |index| states[index], 0.0);
    assert_eq!(refused.unwrap_err().code(), ErrorCode::InvalidArgument);
    let refused = game.scheduler.update_many(&[0, 7], |_| states[0], 0.0);
    assert_eq!(refused.unwrap_err().code(), ErrorCode::UnknownId);
    assert!(game.tick(&[]).grants.is_empty());
}
