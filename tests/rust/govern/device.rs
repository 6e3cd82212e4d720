//! The simulated device itself, against sums worked by hand.

use hexnap::sim::device::{Device, DeviceOptions};

use super::rig::{BUDGET_MS, on_each, slow_devices};

fn intervals_ms(options: DeviceOptions, quality: f64, count: usize) -> Vec<f64> {
    let mut device = Device::new(options).unwrap();
    (0..count).map(|_| device.frame(quality).unwrap().interval_ms).collect()
}

#[test]
fn vsync_rounds_up_and_a_queue_makes_up_the_time() {
    let work = DeviceOptions { fixed_ms: 5.0, detail_ms: 10.0, noise: 0.0, ..Default::default() };
    let at_100_hz = DeviceOptions { refresh_hz: Some(100.0), ..work };
    assert_eq!(intervals_ms(DeviceOptions { refresh_hz: None, ..work }, 1.0, 2), [15.0; 2]);
    assert_eq!(intervals_ms(at_100_hz, 1.0, 4), [20.0; 4]);
    assert_eq!(
        intervals_ms(DeviceOptions { queued: true, ..at_100_hz }, 1.0, 4),
        [20.0, 10.0, 20.0, 10.0]
    );
    assert_eq!(intervals_ms(DeviceOptions { cap_fps: Some(25.0), ..at_100_hz }, 0.0, 2), [40.0; 2]);
}

#[test]
fn the_best_quality_is_never_late_and_a_quarter_more_is() {
    on_each(slow_devices(2), |options| {
        let best = Device::new(options).unwrap().best_quality(BUDGET_MS);
        let is_late = |quality| intervals_ms(options, quality, 500).iter().any(|&ms| ms > 16.67);
        (!is_late(best) && is_late(1.25 * best)).then_some(()).ok_or(format!("best {best}"))
    });
}
