//! The manager and its controllers, against sums worked by hand.

use hexnap::ErrorCode;
use hexnap::govern::{
    Effector, EffectorId, FixedStep, Knowledge, Manager, ManagerOptions, Pid, Plan, Rule, SensorId,
    Strategy, Symptom,
};

/// A sensor that wants 9 to 11, and an effector from 0 to 100 that starts at 50.
struct Bench {
    manager: Manager,
    now_ms: f64,
}

impl Bench {
    fn new<S: Strategy + 'static>(step: Option<f64>, make: fn(SensorId, EffectorId) -> S) -> Self {
        let options = ManagerOptions { interval_ms: 500.0, ..ManagerOptions::default() };
        let mut manager = Manager::new(options).unwrap();
        let sensor = manager.add_sensor("sensor", 9.0..=11.0).unwrap();
        let effector = match step {
            Some(step) => Effector::stepped(0.0..=100.0, step),
            None => Effector::continuous(0.0..=100.0),
        };
        let effector = effector.unwrap().starting_at(50.0).unwrap();
        let effector = manager.add_effector("effector", effector).unwrap();
        manager.add_strategy("strategy", 0.0, make(sensor, effector)).unwrap();
        Self { manager, now_ms: 0.0 }
    }

    /// The effector's value after each reading, at two readings a second.
    fn feed(&mut self, readings: &[f64]) -> Vec<f64> {
        let tick = |&reading| {
            self.now_ms += 500.0;
            self.manager.tick(self.now_ms, &[Some(reading)]).unwrap();
            self.manager.knowledge().effectors()[0].value()
        };
        readings.iter().map(tick).collect()
    }
}

#[test]
fn each_pid_term_adds_its_share() {
    let mut bench = Bench::new(None, |s, e| Pid::new(s, e, 1.0).ki(2.0).kd(0.5));
    // Errors 4 and 6, integrals 2 and 5, slopes 0 and 4; then in the band, and out afresh.
    assert_eq!(bench.feed(&[14.0, 16.0, 10.0, 12.0]), [58.0, 76.0, 76.0, 82.0]);
}

#[test]
fn raises_turns_both_controllers_round() {
    assert_eq!(Bench::new(None, |s, e| Pid::new(s, e, 1.0).raises(true)).feed(&[14.0]), [46.0]);
    let mut steps = Bench::new(None, |s, e| FixedStep::new(s, e).raises(true));
    assert_eq!(steps.feed(&[14.0, 10.0, 2.0, 2.0]), [45.0, 45.0, 50.0, 55.0]);
}

#[test]
fn a_long_time_at_a_limit_winds_nothing_up() {
    let mut bench = Bench::new(None, |s, e| Pid::new(s, e, 1.0).ki(1.0));
    assert_eq!(bench.feed(&[1000.0; 200])[199], 100.0);
    // Moved by the game, with the error still on the same side: only the new error counts.
    let effector = bench.manager.effector_id("effector").unwrap();
    bench.manager.set_value(effector, 50.0).unwrap();
    assert_eq!(bench.feed(&[12.0, 8.0]), [53.0, 50.0]);
}

#[test]
fn the_rate_limit_holds_through_a_pause() {
    let mut bench = Bench::new(None, |s, e| Pid::new(s, e, 9.0).max_rate_per_second(4.0));
    assert_eq!(bench.feed(&[99.0, 99.0]), [52.0, 54.0]);
    bench.now_ms += 30_000.0;
    assert_eq!(bench.feed(&[99.0]), [58.0]);
}

#[test]
fn moves_smaller_than_a_step_add_up() {
    let mut bench = Bench::new(Some(10.0), |s, e| Pid::new(s, e, 1.0));
    assert_eq!(bench.feed(&[14.0; 5]), [50.0, 60.0, 60.0, 70.0, 70.0]);
}

#[test]
fn a_stepped_effector_snaps_to_the_nearest_of_its_values() {
    let effector = Effector::stepped(1.0..=8.5, 3.0).unwrap();
    for tenth in -20..120 {
        let wanted = f64::from(tenth) / 10.0 + 0.01;
        let by_distance = |a: &f64, b: &f64| (a - wanted).abs().total_cmp(&(b - wanted).abs());
        let nearest = [1.0, 4.0, 7.0, 8.5].into_iter().min_by(by_distance);
        assert_eq!(Some(effector.nearest(wanted)), nearest);
    }
}

#[test]
fn a_fixed_step_visits_every_value_when_the_top_is_off_the_steps() {
    let mut bench = Bench::new(Some(48.0), FixedStep::new);
    assert_eq!(bench.feed(&[20.0, 20.0, 0.0, 0.0, 0.0]), [96.0, 100.0, 96.0, 48.0, 0.0]);
}

#[test]
fn a_rule_needs_its_event_and_its_condition() {
    let mut bench = Bench::new(None, |sensor, effector| {
        let action = move |_: &Knowledge, plan: &mut Plan| assert!(plan.set(effector, 7.0));
        Rule::new(sensor, Symptom::Low, action).when(|knowledge| knowledge.history().len() > 2)
    });
    assert_eq!(bench.feed(&[0.0, 0.0, 20.0, 0.0]), [50.0, 50.0, 50.0, 7.0]);
}

#[test]
fn bad_readings_and_foreign_ids_are_refused() {
    let mut manager = Bench::new(None, FixedStep::new).manager;
    for readings in [&[][..], &[Some(f64::NAN)], &[None, None]] {
        assert_eq!(manager.tick(9.0, readings).unwrap_err().code(), ErrorCode::InvalidArgument);
    }
    assert_eq!(manager.tick(1.0, &[Some(0.0)]).unwrap().len(), 1);

    let (sensor, effector) = (manager.sensor_id("sensor"), manager.effector_id("effector"));
    let foreign = FixedStep::new(sensor.unwrap(), effector.unwrap());
    let refusal = Manager::default().add_strategy("foreign", 0.0, foreign).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::UnknownId);

    let refusal =
        (0..300).find_map(|index| manager.add_sensor(&index.to_string(), 0.0..=1.0).err());
    assert_eq!(refusal.unwrap().code(), ErrorCode::LimitExceeded);
}
