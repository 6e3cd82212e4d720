//! The three behaviours of ajME's figures 5 and 6: levels 0 to 20, 200 to 220 fps, vsync off.

use hexnap::govern::{Effector, EffectorId, FixedStep, Manager, Pid, SensorId, Strategy};
use hexnap::sim::device::{Device, DeviceOptions};

/// The level and frame rate of each iteration after the model appears.
fn run<S: Strategy + 'static>(
    seed: u64,
    strategy: impl Fn(SensorId, EffectorId) -> S,
) -> (Vec<f64>, Vec<f64>) {
    // The paper gives two points: 121 fps at level 20, and the band 8 levels lower.
    let shape =
        DeviceOptions { fixed_ms: 2.08, detail_ms: 6.18, exponent: 1.5, ..Default::default() };
    let mut device = Device::new(DeviceOptions { refresh_hz: None, seed, ..shape }).unwrap();
    let mut manager = Manager::default();
    let fps = manager.add_sensor("fps", 200.0..=220.0).unwrap();
    let lod = manager.add_effector("lod", Effector::stepped(0.0..=20.0, 1.0).unwrap()).unwrap();
    manager.add_strategy("controller", 0.0, strategy(fps, lod)).unwrap();

    let iteration = |second: u32| {
        let level = manager.knowledge().effector(lod).unwrap().value();
        let total_ms: f64 = (0..100).map(|_| device.frame(level / 20.0).unwrap().interval_ms).sum();
        let rate = 100_000.0 / total_ms;
        manager.tick(1000.0 * f64::from(second), &[Some(rate)]).unwrap();
        (level, rate)
    };
    (0..20).map(iteration).unzip()
}

fn in_band(rates: &[f64]) -> bool {
    rates.iter().all(|rate| (200.0..=220.0).contains(rate))
}

#[test]
fn the_fixed_step_controller_takes_eight_slow_steady_steps() {
    for seed in 0..10 {
        let (levels, rates) = run(seed, FixedStep::new);
        let expected: Vec<_> = (0..20).map(|step| f64::from(20 - step.min(8))).collect();
        assert_eq!(levels, expected);
        assert!(rates[7] < 200.0 && in_band(&rates[8..]), "{rates:?}");
    }
}

#[test]
fn a_gain_of_a_tenth_settles_in_one_step() {
    for seed in 0..10 {
        let (levels, rates) = run(seed, |fps, lod| Pid::new(fps, lod, 0.1));
        assert!(rates[0] < 125.0 && in_band(&rates[1..]), "{rates:?}");
        assert!(levels[1..].iter().all(|&level| level == levels[1]), "{levels:?}");
    }
}

#[test]
fn a_gain_of_three_tenths_swings_between_the_extremes() {
    for seed in 0..10 {
        let (levels, _) = run(seed, |fps, lod| Pid::new(fps, lod, 0.3));
        assert_eq!(levels, [20.0, 0.0].repeat(10));
    }
}

#[test]
fn a_rate_limit_tames_that_gain() {
    let (levels, rates) = run(0, |fps, lod| Pid::new(fps, lod, 0.3).max_rate_per_second(2.0));
    assert!(levels.windows(2).all(|pair| (pair[0] - pair[1]).abs() <= 2.0), "{levels:?}");
    assert!(in_band(&rates[6..]), "{rates:?}");
}
