//! Several knobs: the right one is lowered, and the others restored.

use hexnap::govern::{Effector, Governor, GovernorOptions};
use hexnap::sim::device::{Device, DeviceOptions};

type Levels = [f64; 3];

/// A game with triangles, a pixel ratio, and four grades of shadow.
struct Game {
    governor: Governor,
    device: Device,
    work_known: bool,
    levels: Levels,
}

impl Game {
    fn new(seed: u64, weights: Levels) -> Self {
        let mut governor = Governor::new(GovernorOptions::default()).unwrap();
        let smooth = |floor| Effector::continuous(floor..=1.0).unwrap();
        governor.add_knob("triangles", smooth(0.05), weights[0]).unwrap();
        governor.add_knob("pixel ratio", smooth(0.3), weights[1]).unwrap();
        governor
            .add_knob("shadows", Effector::stepped(0.0..=1.0, 0.25).unwrap(), weights[2])
            .unwrap();
        let refresh_hz = [None, Some(60.0), Some(120.0)][seed as usize % 3];
        let options =
            DeviceOptions { refresh_hz, queued: seed % 4 < 2, seed, ..Default::default() };
        let device = Device::new(options).unwrap();
        Self { governor, device, work_known: seed.is_multiple_of(2), levels: [1.0; 3] }
    }

    /// The mean levels and late share over the last 1,500 of 2,400 frames.
    fn settle(&mut self, work_ms: impl Fn(Levels) -> f64) -> (Levels, f64) {
        let (mut means, mut late_share) = ([0.0; 3], 0.0);
        for index in -900..1500 {
            let fixed_ms = work_ms(self.levels);
            self.device.set_options(DeviceOptions { fixed_ms, ..self.device.options() }).unwrap();
            let frame = self.device.frame(0.0).unwrap();
            let told_ms = self.work_known.then_some(frame.work_ms);
            for change in self.governor.frame(frame.now_ms, told_ms).unwrap() {
                self.levels[change.effector.index()] = change.to;
            }
            if index >= 0 {
                means = std::array::from_fn(|knob| means[knob] + self.levels[knob] / 1500.0);
                late_share += f64::from(frame.interval_ms > 17.5) / 1500.0;
            }
        }
        (means, late_share)
    }

    /// Asserts that this knob alone is lowered, to no less than `least`.
    fn expect_lowered(&mut self, knob: usize, least: f64, work_ms: impl Fn(Levels) -> f64) {
        let (means, late_share) = self.settle(work_ms);
        let right = (0..3).all(|other| means[other] > if other == knob { least } else { 0.9 });
        let seed = self.device.options().seed;
        assert!(
            right && late_share < 0.03,
            "seed {seed}, knob {knob}: {means:?}, {late_share} late"
        );
    }
}

#[test]
fn it_follows_the_bottleneck_from_fill_rate_to_geometry_to_shadows() {
    for seed in 0..24 {
        let mut game = Game::new(seed, [1.0; 3]);
        game.expect_lowered(1, 0.5, |[triangles, pixels, _]| {
            2.0 + 0.3 * triangles + 35.0 * pixels * pixels
        });
        game.expect_lowered(0, 0.25, |[triangles, pixels, _]| (40.0 * triangles).max(6.0 * pixels));
        game.expect_lowered(2, 0.2, |[_, _, shadows]| 4.0 + 30.0 * shadows);
    }
}

#[test]
fn a_game_bound_by_its_scripts_keeps_every_knob() {
    for seed in 0..24 {
        let (means, _) = Game::new(seed, [1.0; 3]).settle(|[triangles, ..]| 28.0 + 0.2 * triangles);
        assert!(means.iter().all(|&mean| mean > 0.95), "seed {seed}: {means:?}");
    }
}

#[test]
fn of_two_knobs_that_cost_the_same_the_less_visible_goes_lower() {
    for seed in 0..24 {
        let mut game = Game::new(seed, [1.0, 3.0, 1.0]);
        let (means, late_share) = game.settle(|[triangles, pixels, _]| 16.0 * (triangles + pixels));
        assert!(means[1] > 1.5 * means[0] && late_share < 0.03, "seed {seed}: {means:?}");
    }
}
