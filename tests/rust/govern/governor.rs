//! The governor on families of simulated devices.

use hexnap::govern::Reason;
use hexnap::sim::device::DeviceOptions;

use super::rig::{BUDGET_MS, Rig, on_each, slow_devices};

const SEEDS: u64 = 20;

fn holds(rig: &mut Rig, seconds: f64, late_share: f64, of_best: f64) -> Result<(), String> {
    let stretch = rig.run(seconds);
    let reached = stretch.mean_quality / rig.device.best_quality(BUDGET_MS);
    let good = stretch.late_share <= late_share && reached >= of_best;
    good.then_some(()).ok_or(format!("{:.3} late at {reached:.2} of best", stretch.late_share))
}

#[test]
fn with_work_times_a_slow_device_is_on_time_in_a_second_and_a_half() {
    on_each(slow_devices(SEEDS), |options| {
        let mut rig = Rig::new(options, true);
        rig.run(1.5);
        holds(&mut rig, 10.0, 0.01, 0.8)?;
        holds(&mut rig, 30.0, 0.01, 0.8)
    });
}

#[test]
fn from_frame_times_alone_a_slow_device_is_on_time_in_five_seconds() {
    on_each(slow_devices(SEEDS), |options| {
        let mut rig = Rig::new(options, false);
        rig.run(5.0);
        holds(&mut rig, 10.0, 0.03, 0.75)?;
        holds(&mut rig, 30.0, 0.03, 0.75)
    });
}

#[test]
fn quality_returns_within_fifteen_seconds_of_the_load_lifting() {
    on_each(slow_devices(SEEDS), |options| {
        let mut rig = Rig::new(options, options.seed.is_multiple_of(2));
        rig.run(10.0 + (options.seed % 23) as f64);
        rig.change(|device| device.load = 0.06);
        rig.run(15.0);
        let stretch = rig.run(20.0);
        (stretch.least_quality == 1.0).then_some(()).ok_or(format!("{stretch:?}"))
    });
}

#[test]
fn a_load_that_arrives_later_is_met_as_quickly() {
    on_each(slow_devices(SEEDS), |options| {
        let mut rig = Rig::new(options, options.seed.is_multiple_of(2));
        rig.change(|device| device.load = 0.05 * (device.seed % 15) as f64);
        rig.run(12.0);
        rig.change(|device| device.load = 1.0);
        rig.run(5.0);
        holds(&mut rig, 20.0, 0.03, 0.75)
    });
}

#[test]
fn a_cap_is_reported_and_costs_no_quality() {
    on_each(slow_devices(5), |options| {
        // Light enough for 30 fps at full quality, and often too heavy for 60.
        let detail_ms = (options.seed % 24) as f64;
        let options = DeviceOptions { cap_fps: Some(30.0), detail_ms, ..options };
        let mut rig = Rig::new(options, options.seed.is_multiple_of(2));
        rig.run(10.0);
        let (stretch, cap) = (rig.run(60.0), rig.governor.cap_fps());
        let good = stretch.mean_quality >= 0.98 && cap == Some(30.0);
        good.then_some(()).ok_or(format!("{stretch:?}, cap {cap:?}"))
    });
}

#[test]
fn a_cap_that_comes_and_goes_is_noticed_on_a_slow_device() {
    on_each(slow_devices(5), |options| {
        let mut rig = Rig::new(options, options.seed.is_multiple_of(2));
        rig.run(8.0);
        rig.change(|options| options.cap_fps = Some(30.0));
        rig.run(10.0);
        let reached = rig.run(20.0).mean_quality / rig.device.best_quality(2.0 * BUDGET_MS);
        if reached < 0.8 || rig.governor.cap_fps() != Some(30.0) {
            return Err(format!("{reached:.2} of best under cap {:?}", rig.governor.cap_fps()));
        }
        rig.change(|options| options.cap_fps = None);
        rig.run(36.0);
        holds(&mut rig, 20.0, 0.03, 0.75)
    });
}

#[test]
fn a_game_bound_by_its_scripts_keeps_its_detail() {
    let bound = |options: DeviceOptions| DeviceOptions {
        fixed_ms: 19.0 + (options.seed % 21) as f64,
        detail_ms: 0.3,
        ..options
    };
    on_each(slow_devices(10).into_iter().map(bound).collect(), |options| {
        // Within noise of a refresh, even this little detail makes frames miss it, and only work
        // times can show how little it is.
        let refreshes = options.refresh_hz.map(|hz| options.fixed_ms * hz / 1000.0);
        let on_edge = refreshes.is_some_and(|count| (count / count.round() - 1.0).abs() < 0.06);
        let mut rig = Rig::new(options, on_edge || options.seed.is_multiple_of(2));
        rig.run(10.0);
        let (stretch, reason) = (rig.run(40.0), rig.governor.reason());
        let blamed_display = rig.work_known && reason == Reason::Capped;
        let good = stretch.mean_quality >= 0.9 && !blamed_display;
        good.then_some(()).ok_or(format!("{stretch:?}, {reason:?}"))
    });
}

#[test]
fn work_times_that_arrive_three_frames_late_still_guide_it() {
    on_each(slow_devices(5), |options| {
        let mut rig = Rig::new(options, true);
        rig.work_lag = 3;
        rig.run(2.5);
        holds(&mut rig, 30.0, 0.01, 0.8)
    });
}

#[test]
fn twenty_levels_of_detail_and_jittered_timestamps_do_no_harm() {
    on_each(slow_devices(5), |options| {
        let options = DeviceOptions { jitter_ms: 0.5, fixed_ms: 1.0, ..options };
        let mut rig = Rig::new(options, options.seed.is_multiple_of(2));
        rig.apply = |quality| (20.0 * quality).round() / 20.0;
        rig.run(5.0);
        holds(&mut rig, 30.0, 0.03, 0.7)
    });
}

#[test]
fn work_times_that_miss_the_bottleneck_are_overruled() {
    on_each(slow_devices(5), |options| {
        let mut rig = Rig::new(options, false);
        let (mut late, mut total_quality) = (0, 0.0);
        for index in -400..1000 {
            let frame = rig.device.frame(rig.governor.quality()).unwrap();
            rig.governor.frame(frame.now_ms, Some(2.0)).unwrap();
            if index >= 0 {
                late += u32::from(frame.interval_ms > 17.5);
                total_quality += rig.governor.quality();
            }
        }
        let reached = total_quality / 1000.0 / rig.device.best_quality(BUDGET_MS);
        (late <= 30 && reached >= 0.75).then_some(()).ok_or(format!("{late} late, {reached:.2}"))
    });
}

#[test]
fn a_few_frames_dropped_by_something_else_do_not_strip_the_detail() {
    for (seed, share) in (0..30_u64).zip([0.005, 0.01, 0.02, 0.03, 0.04].into_iter().cycle()) {
        let mut rig =
            Rig::new(DeviceOptions { seed, ..DeviceOptions::default() }, seed.is_multiple_of(2));
        let mut random = fastrand::Rng::with_seed(seed);
        let mut total_quality = 0.0;
        for _ in 0..6000 {
            if random.f64() < share {
                rig.device.pause(BUDGET_MS).unwrap();
            }
            total_quality += rig.run(0.0).mean_quality;
        }
        assert!(total_quality / 6000.0 > 0.75, "{share} dropped: {}", total_quality / 6000.0);
    }
}

#[test]
fn a_device_at_three_frames_a_second_is_governed_too() {
    for work_known in [false, true] {
        let mut rig =
            Rig::new(DeviceOptions { detail_ms: 330.0, ..Default::default() }, work_known);
        rig.run(10.0);
        holds(&mut rig, 20.0, 0.03, 0.7).unwrap();
    }
}
