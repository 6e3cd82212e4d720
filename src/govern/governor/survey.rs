//! Measures what turning one knob up adds to a frame.
//!
//! A costly knob at full can make frames many times too slow. So it goes up in stages, and no
//! further than it takes for its cost to stand out from the noise.

use super::stint::{FEW, Stint};
use super::window::Window;

/// Smaller changes in frame time than this share are noise.
const NOTICEABLE: f64 = 0.06;
/// A change of this share is large enough to measure a cost by.
const CLEAR: f64 = 0.25;
/// Frames slower by this share need no second look.
const GLARING: f64 = 0.6;
/// Where work is told, a stage lasts at least and at most this many frames, as it may come late.
const WORK_FRAMES: (u32, u32) = (12, 16);

/// What a stage showed.
pub(super) enum Finding {
    /// The level adds this many milliseconds.
    Adds(f64),
    /// Too little to tell: this level is next.
    GoOn(f64),
}

#[derive(Debug)]
pub(super) struct Survey {
    /// The knob that is turned up, and how far.
    pub raised: usize,
    pub level: f64,
    budget_ms: f64,
    base: Stint,
    stint: Stint,
}

/// The level after this one, at which even a square cost is about doubled at most.
pub(super) fn step_up(level: f64) -> f64 {
    (1.4 * level + 0.12).min(1.0)
}

impl Survey {
    pub fn new(base: &Stint, budget_ms: f64) -> Self {
        Self { raised: 0, level: 0.0, budget_ms, base: *base, stint: Stint::default() }
    }

    pub fn begin_stage(&mut self, raised: usize, level: f64) {
        (self.raised, self.level, self.stint) = (raised, level, Stint::default());
    }

    /// Takes a frame, and returns the finding if it was the stage's last.
    pub fn frame(&mut self, interval_ms: f64, work_ms: Option<f64>) -> Option<Finding> {
        self.stint.record(interval_ms, work_ms);
        let Self { base, stint, .. } = &*self;
        let base_ms = base.intervals.mean();
        // While frames are on time a further stage does no harm, and is harder for noise to fake.
        let spare_ms = 0.8 * self.budget_ms - base_ms;
        let slower = Rise::between(&base.intervals, &stint.intervals);
        if stint.intervals.len() >= 3 && slower.exceeds(spare_ms.max(GLARING * base_ms)) {
            return Some(Finding::Adds(slower.ms));
        }
        let is_told = base.works.len() >= 3;
        let awaits_work =
            stint.frames < WORK_FRAMES.0 || stint.frames < WORK_FRAMES.1 && stint.works.len() < FEW;
        if stint.intervals.len() < FEW || is_told && awaits_work {
            return None;
        }
        // By work, or by intervals where work misses it.
        let works = (is_told && stint.works.len() >= 3)
            .then(|| Rise::between(&base.works, &stint.works.last(FEW)));
        let added_ms = |least_ms: f64| {
            let rise = works.iter().chain([&slower]).find(|rise| rise.exceeds(least_ms));
            rise.map(|rise| rise.ms)
        };
        Some(match (added_ms(spare_ms.max(CLEAR * base_ms)), added_ms(NOTICEABLE * base_ms)) {
            (Some(ms), _) => Finding::Adds(ms),
            (None, ms) if self.level >= 1.0 => Finding::Adds(ms.unwrap_or(0.0)),
            (None, Some(_)) => Finding::GoOn(step_up(self.level)),
            // Where work is not told, vsync may hide a cost that has nearly filled the frame.
            (None, None) if !is_told => Finding::GoOn(step_up(self.level)),
            (None, None) => Finding::GoOn(step_up(step_up(self.level))),
        })
    }
}

/// How much longer one set of times is than another.
struct Rise {
    ms: f64,
    noise_ms: f64,
}

impl Rise {
    fn between(base: &Window, raised: &Window) -> Self {
        let share = |times: &Window| 1.0 / times.len().max(1) as f64;
        let noise_ms = 2.2 * base.deviation() * (share(base) + share(raised)).sqrt();
        // One spike moves the mean, and a mix of met and missed refreshes fools the median.
        let raised_ms = raised.mean().min(1.25 * raised.median());
        Self { ms: raised_ms - base.mean(), noise_ms }
    }

    fn exceeds(&self, least_ms: f64) -> bool {
        self.ms > least_ms + self.noise_ms
    }
}
