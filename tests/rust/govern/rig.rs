//! A governor on a simulated device, and families of devices to try it on.

use std::collections::VecDeque;

use hexnap::govern::{Governor, GovernorOptions};
use hexnap::sim::device::{Device, DeviceOptions};

pub const BUDGET_MS: f64 = 1000.0 / 60.0;
const LATE_MS: f64 = 17.5;

/// What a stretch of frames was like.
#[derive(Debug, Default)]
pub struct Stretch {
    pub late_share: f64,
    pub mean_quality: f64,
    pub least_quality: f64,
    pub changes: u32,
}

pub struct Rig {
    pub device: Device,
    pub governor: Governor,
    pub work_known: bool,
    pub now_ms: f64,
    /// What the game does with the quality before it draws.
    pub apply: fn(f64) -> f64,
    /// How many frames old a work time is when it is told.
    pub work_lag: usize,
    works_ms: VecDeque<f64>,
}

impl Rig {
    pub fn new(options: DeviceOptions, work_known: bool) -> Self {
        let governor = Governor::new(GovernorOptions::default()).unwrap();
        let (device, works_ms) = (Device::new(options).unwrap(), VecDeque::new());
        Self {
            device,
            governor,
            work_known,
            now_ms: 0.0,
            apply: |same| same,
            work_lag: 0,
            works_ms,
        }
    }

    pub fn change(&mut self, edit: impl FnOnce(&mut DeviceOptions)) {
        let mut options = self.device.options();
        edit(&mut options);
        self.device.set_options(options).unwrap();
    }

    /// Draws at least one frame.
    pub fn run(&mut self, seconds: f64) -> Stretch {
        let end_ms = self.now_ms + 1000.0 * seconds;
        let mut stretch = Stretch { least_quality: 1.0, ..Stretch::default() };
        let mut frames = 0.0;
        while frames == 0.0 || self.now_ms < end_ms {
            let quality = self.governor.quality();
            let frame = self.device.frame((self.apply)(quality)).unwrap();
            self.now_ms = frame.now_ms;
            self.works_ms.push_back(frame.work_ms);
            let ready = self.works_ms.len() > self.work_lag;
            let work_ms = ready.then(|| self.works_ms.pop_front()).flatten();
            self.governor.frame(frame.now_ms, work_ms.filter(|_| self.work_known)).unwrap();
            frames += 1.0;
            stretch.late_share += f64::from(frame.interval_ms > LATE_MS);
            stretch.mean_quality += (self.apply)(quality);
            stretch.least_quality = stretch.least_quality.min(self.governor.quality());
            stretch.changes += u32::from(self.governor.quality() != quality);
        }
        stretch.late_share /= frames;
        stretch.mean_quality /= frames;
        stretch
    }
}

/// Devices two to three times too slow, on every kind of display.
pub fn slow_devices(seeds: u64) -> Vec<DeviceOptions> {
    let mut devices = Vec::new();
    for refresh_hz in [None, Some(60.0), Some(90.0), Some(120.0), Some(144.0)] {
        for (queued, exponent) in [(false, 1.0), (false, 2.0), (true, 1.0), (true, 2.0)] {
            for _ in 0..seeds {
                let seed = devices.len() as u64;
                let mut random = fastrand::Rng::with_seed(seed);
                let fixed_ms = 7.0 * random.f64();
                let detail_ms = BUDGET_MS * (2.0 + random.f64()) - fixed_ms;
                let shape = DeviceOptions { fixed_ms, detail_ms, exponent, ..Default::default() };
                devices.push(DeviceOptions { refresh_hz, queued, seed, ..shape });
            }
        }
    }
    devices
}

/// Runs a check on every device, and reports all that fail together.
pub fn on_each(devices: Vec<DeviceOptions>, check: impl Fn(DeviceOptions) -> Result<(), String>) {
    let count = devices.len();
    let failures: Vec<_> = devices
        .into_iter()
        .filter_map(|options| {
            let DeviceOptions { refresh_hz, queued, fixed_ms, detail_ms, exponent, seed, .. } =
                options;
            let cost = format!("{fixed_ms:.1} + {detail_ms:.1} q^{exponent}");
            let why = check(options).err()?;
            Some(format!("seed {seed}, {refresh_hz:?} Hz, queued {queued}, {cost}: {why}"))
        })
        .collect();
    assert!(failures.is_empty(), "{} of {count} fail:\n{}", failures.len(), failures.join("\n"));
}
