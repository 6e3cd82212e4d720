//! Ways in which browsers have fooled other governors.

use hexnap::govern::{Governor, GovernorOptions, Reason};
use hexnap::sim::device::DeviceOptions;

use super::rig::{BUDGET_MS, Rig};

/// Devices with time to spare, with and without work times.
fn easy_rigs() -> impl Iterator<Item = Rig> {
    (0..64).map(|seed| {
        let refresh_hz = Some([60.0, 90.0, 120.0, 144.0][seed as usize % 4]);
        let jitter_ms = [0.0, 0.5, 1.0, 2.0][seed as usize / 4 % 4];
        let shape = DeviceOptions { detail_ms: 4.0, ..DeviceOptions::default() };
        Rig::new(DeviceOptions { refresh_hz, jitter_ms, seed, ..shape }, seed / 16 % 2 == 0)
    })
}

/// The least quality over frames that come at these intervals.
fn least_quality(
    options: GovernorOptions,
    work_ms: Option<f64>,
    mut interval_ms: impl FnMut(u32) -> f64,
) -> f64 {
    let mut governor = Governor::new(options).unwrap();
    let (mut now_ms, mut least) = (0.0, 1.0_f64);
    for index in 0..2000 {
        now_ms += interval_ms(index);
        governor.frame(now_ms, work_ms).unwrap();
        least = least.min(governor.quality());
    }
    least
}

#[test]
fn quality_is_steady_on_every_display_and_when_it_changes_to_60_hz() {
    for mut rig in easy_rigs() {
        assert_eq!(rig.run(60.0).changes, 0, "{:?}", rig.device.options());
        rig.change(|device| device.refresh_hz = Some(60.0));
        assert_eq!(rig.run(60.0).changes, 0, "then at 60 Hz, {:?}", rig.device.options());
        assert_eq!((rig.governor.reason(), rig.governor.cap_fps()), (Reason::Start, None));
    }
}

#[test]
fn hidden_tabs_and_lone_spikes_change_nothing() {
    for mut rig in easy_rigs() {
        for round in 0..24 {
            assert_eq!(rig.run(5.0).changes, 0, "{:?}", rig.device.options());
            if round % 6 == 5 {
                rig.device.pause(30_000.0).unwrap();
            } else {
                rig.change(|device| device.fixed_ms = 90.0);
            }
            assert_eq!(rig.run(0.0).changes, 0);
            rig.change(|device| device.fixed_ms = 2.0);
        }
    }
}

#[test]
fn a_gap_does_not_wind_up_a_governor_that_is_holding_quality_down() {
    for work_known in [false, true] {
        let mut rig = Rig::new(DeviceOptions { detail_ms: 40.0, ..Default::default() }, work_known);
        rig.run(4.0);
        rig.device.pause(30_000.0).unwrap();
        assert_eq!(rig.run(0.0).changes + rig.run(0.5).changes, 0);
    }
}

#[test]
fn frames_drawn_on_demand_change_nothing() {
    let guessing = GovernorOptions::default();
    let mut random = fastrand::Rng::with_seed(1);
    for every_ms in [75.0, 100.0, 250.0, 500.0, 2000.0] {
        assert_eq!(least_quality(guessing, Some(3.0), |_| every_ms), 1.0, "{every_ms}");
    }
    assert_eq!(least_quality(guessing, Some(3.0), |_| 16.0 + 400.0 * random.f64()), 1.0);
    let bursts = |index| if index % 20 == 0 { 700.0 } else { BUDGET_MS };
    assert_eq!(least_quality(guessing, None, bursts), 1.0);
    // The timers of a hidden tab.
    assert_eq!(least_quality(guessing, None, |_| 1000.0), 1.0);
}

#[test]
fn a_game_can_say_whether_it_draws_on_demand() {
    let told = |on| GovernorOptions { draws_on_demand: Some(on), ..GovernorOptions::default() };
    assert_eq!(least_quality(told(true), Some(3.0), |_| 50.0), 1.0);
    assert!(least_quality(told(true), Some(30.0), |_| 500.0) < 0.5);
    assert!(least_quality(told(false), Some(3.0), |_| 120.0) < 0.5);
}

#[test]
fn quality_drops_for_20_ms_of_work_then_only_rises_for_5_and_events_stop() {
    for (seed, work_known) in (0..20).zip([false, true].into_iter().cycle()) {
        let options = DeviceOptions { fixed_ms: 0.0, detail_ms: 20.0, seed, ..Default::default() };
        let mut rig = Rig::new(options, work_known);
        rig.run(2.0);
        let held = rig.run(8.0 + seed as f64);
        assert!(held.late_share < 0.02 && (0.65..0.83).contains(&held.mean_quality), "{held:?}");

        rig.change(|device| device.detail_ms = 5.0);
        for _ in 0..900 {
            let before = rig.governor.quality();
            assert!(rig.run(0.0).least_quality >= before);
        }
        assert_eq!((rig.governor.quality(), rig.run(45.0).changes), (1.0, 0));
    }
}

#[test]
fn saver_mode_halves_the_draws_and_keeps_the_time_that_it_saves() {
    for refresh_hz in [60.0, 75.0, 90.0, 120.0, 144.0] {
        let slow = DeviceOptions { detail_ms: 30.0, ..DeviceOptions::default() };
        let mut rig = Rig::new(slow, true);
        rig.run(5.0);
        rig.governor.set_saver_fps(Some(30.0)).unwrap();
        let (quality, start_ms, mut draws) = (rig.governor.quality(), rig.now_ms, 0);
        for refresh in 1..=(20.0 * refresh_hz) as u32 {
            let now_ms = start_ms + f64::from(refresh) * 1000.0 / refresh_hz;
            if rig.governor.should_draw(now_ms).unwrap() {
                draws += 1;
                rig.governor.frame(now_ms, Some(2.0 + 30.0 * quality)).unwrap();
                assert_eq!(rig.governor.quality(), quality, "{refresh_hz} Hz");
            }
        }
        assert!((599..=601).contains(&draws), "{draws} draws at {refresh_hz} Hz");

        rig.governor.set_saver_fps(None).unwrap();
        rig.device.pause(20_000.0).unwrap();
        rig.change(|device| device.load = 0.2);
        rig.run(0.0);
        rig.run(3.0);
        assert_eq!(rig.governor.quality(), 1.0);
    }
}

#[test]
fn any_times_at_all_leave_the_quality_in_range() {
    let sizes = [0.0, 1e-300, 0.1, 8.0, 16.7, 33.0, 60.0, 400.0, 1e9, 1e300];
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut governor = Governor::new(GovernorOptions::default()).unwrap();
        let mut now_ms = 0.0;
        for _ in 0..20 {
            let interval_ms = sizes[random.usize(..9)];
            let work_ms = sizes.get(random.usize(..14)).copied();
            for _ in 0..random.u32(1..80) {
                now_ms += interval_ms;
                governor.frame(now_ms, work_ms).unwrap();
                assert!((0.0..=1.0).contains(&governor.quality()));
            }
        }
        // However odd its past, it recovers.
        for _ in 0..3600 {
            now_ms += BUDGET_MS;
            governor.frame(now_ms, Some(3.0)).unwrap();
        }
        assert_eq!((governor.quality(), governor.cap_fps()), (1.0, None), "seed {seed}");
    }
}
