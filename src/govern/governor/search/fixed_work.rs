//! Work that nearly fills the frame whatever the quality, as slow scripts do.
//!
//! Such work leaves less than the usual margin, and its noise makes some frames late, but lower
//! quality mends neither. Once it has been measured at the lowest quality, frames that take no more
//! pass for on time, and the search goes on as it would without work times.

use super::{Phase, Search};
use crate::govern::governor::Reason;
use crate::govern::governor::tuning;
use crate::govern::governor::window::Window;
use crate::govern::governor::work_model::Cost;

#[derive(Clone, Copy, Debug)]
pub(super) struct FixedWork {
    mean_ms: f64,
    deviation_ms: f64,
    /// When it was learned or last checked.
    checked_ms: f64,
    /// The newest work times and intervals, as they were told.
    works: Window,
    intervals: Window,
}

impl FixedWork {
    fn most_ms(&self, deviations: f64) -> f64 {
        (1.0 + tuning::FIXED_WORK_SLACK) * self.mean_ms + deviations * self.deviation_ms
    }

    /// Whether a mean work time is no more than the fixed work.
    fn covers(&self, work_ms: f64) -> bool {
        work_ms <= self.most_ms(tuning::FIXED_WORK_DEVIATIONS.1)
    }

    /// Whether the newest work times are no more than the fixed work.
    fn is_all_the_work(&self) -> bool {
        let recent_ms = self.works.last(tuning::RECENT_FRAMES).median();
        recent_ms <= self.most_ms(tuning::FIXED_WORK_DEVIATIONS.0)
            && self.covers(self.works.typical())
    }
}

impl Search {
    /// Returns the frame as it would have been without the fixed work's noise.
    pub(super) fn discount_fixed_work(
        &mut self,
        interval_ms: f64,
        work_ms: Option<f64>,
    ) -> (f64, Option<f64>) {
        let (roomy_ms, limit) = (self.roomy_ms(), self.limit);
        let Some(fixed) = &mut self.fixed_work else { return (interval_ms, work_ms) };
        fixed.intervals.push(interval_ms);
        if let Some(work_ms) = work_ms {
            fixed.works.push(work_ms);
        }
        // Work times may leave out the GPU, so they must account for the share of late frames.
        let late_share = fixed.intervals.share_over(tuning::LATE_RATIO * limit.interval_ms);
        let heavy_share = fixed.works.share_over(limit.work_ms() - fixed.deviation_ms);
        if fixed.works.typical() < roomy_ms.min(tuning::FIXED_WORK_GONE_SHARE * fixed.mean_ms) {
            self.fixed_work = None;
        } else if fixed.is_all_the_work() && late_share <= heavy_share + tuning::FEW_LATE_SHARE {
            // Noise misses one refresh at most.
            let is_noise = interval_ms < tuning::SPIKE_RATIO * limit.interval_ms;
            self.stats.works = Window::default();
            return (if is_noise { interval_ms.min(limit.interval_ms) } else { interval_ms }, None);
        }
        (interval_ms, work_ms)
    }

    /// Call before a step down by work times. If the steps so far have bought nothing, goes to the
    /// lowest quality to measure the fixed work, and returns true.
    pub(super) fn suspect_fixed_work(&mut self, cost: Cost) -> bool {
        let is_alike = |first: &Cost| {
            (cost.work_ms / first.work_ms - 1.0).abs() < tuning::FRUITLESS_WORK_SHARE
                && cost.quality <= first.quality
        };
        let first = self.first_fruitless.filter(is_alike).unwrap_or(cost);
        self.first_fruitless = Some(first);
        let is_fruitless = cost.quality < tuning::FRUITLESS_FALL * first.quality
            && cost.work_ms < tuning::JITTER_RATIO * self.limit.work_ms()
            && self.limit.baseline.is_none();
        if is_fruitless {
            self.measure_fixed_work(first);
        }
        is_fruitless
    }

    /// Whether a rest has lasted so long that scripts and detail may have changed places, which
    /// looks the same in work times. Either quality is low for nothing, or lateness is wrongly
    /// excused.
    pub(super) fn needs_check(&self) -> bool {
        let age_ms = self
            .fixed_work
            .as_ref()
            .map_or(self.stats.elapsed_ms, |fixed| self.clock_ms - fixed.checked_ms);
        age_ms > self.check_wait_ms
            && self.permit.may_test
            && self.limit.baseline.is_none()
            && self.told_works().len() == tuning::WINDOW_FRAMES
            && self.told_works().typical() > self.roomy_ms()
            && self.quality > 0.0
            && (self.quality < self.highest || self.fixed_work.is_some())
    }

    pub(super) fn check_for_fixed_work(&mut self) {
        let origin = Cost { quality: self.quality, work_ms: self.told_works().typical() };
        self.check_wait_ms =
            (tuning::PROBE_BACKOFF * self.check_wait_ms).min(tuning::CHECK_WAIT_MS.1);
        self.move_to(
            tuning::CHECK_FALL * origin.quality,
            Phase::Checking { origin },
            Reason::CapTest,
        );
    }

    pub(super) fn judge_check(&mut self, origin: Cost) {
        if self.stats.intervals.len() < tuning::WINDOW_FRAMES {
            return;
        }
        let (work_ms, error_ms) = (self.told_works().typical(), self.told_works().error());
        let (saved_ms, noise_ms) = (origin.work_ms - work_ms, tuning::SLOWDOWN_ERRORS * error_ms);
        let least_ms = tuning::FRUITLESS_WORK_SHARE * origin.work_ms;
        let is_fruitless = saved_ms.abs() + noise_ms < least_ms;
        if saved_ms - noise_ms > least_ms {
            self.fixed_work = None;
        }
        let Some(fixed) = &mut self.fixed_work else {
            if is_fruitless {
                return self.measure_fixed_work(origin);
            }
            return self.move_to(origin.quality, Phase::Resting, Reason::Headroom);
        };
        fixed.checked_ms = self.clock_ms;
        // Scripts may have grown slower since. At full quality there is nothing to win by knowing.
        if origin.quality < self.highest && work_ms > fixed.mean_ms + noise_ms {
            return self.measure_fixed_work(origin);
        }
        self.move_to(origin.quality, Phase::Resting, Reason::NoEffect);
    }

    /// The newest work times, with any that were discounted.
    fn told_works(&self) -> &Window {
        self.fixed_work.as_ref().map_or(&self.stats.works, |fixed| &fixed.works)
    }

    fn measure_fixed_work(&mut self, origin: Cost) {
        (self.fixed_work, self.first_fruitless) = (None, None);
        self.move_to(0.0, Phase::Measuring { origin, from: self.quality }, Reason::CapTest);
    }

    /// Ends the measurement once it has enough frames. It began at `from`, after steps from
    /// `origin`.
    pub(super) fn judge_fixed_work(&mut self, origin: Cost, from: f64) {
        if self.stats.works.len() < tuning::FIXED_WORK_FRAMES
            && self.stats.intervals.len() < tuning::WINDOW_FRAMES
        {
            return;
        }
        let descending = Phase::Descending { origin: origin.quality, steps: 1 };
        if self.learn_fixed_work() {
            // Detail that was seen to cost time is won back by trials, and not all at once.
            let was_free = self.fixed_work.is_some_and(|fixed| fixed.covers(origin.work_ms));
            self.move_to(
                if was_free { origin.quality } else { 0.0 },
                Phase::Resting,
                Reason::NoEffect,
            );
        } else if self.stats.works.typical() > self.limit.work_ms() {
            // The target is out of reach, which the baseline deals with.
            self.phase = descending;
        } else {
            self.move_to(from, descending, Reason::Overload);
        }
    }

    /// Learns the work at the lowest quality, if it leaves no room and yet is sometimes on time.
    pub(super) fn learn_fixed_work(&mut self) -> bool {
        let works = self.stats.works;
        if self.quality > 0.0
            || works.len() < tuning::FIXED_WORK_FRAMES
            || self.limit.baseline.is_some()
        {
            return false;
        }
        let (mean_ms, deviation_ms) = (works.typical(), self.model.deviation_ms(works.typical()));
        let most_ms = self.limit.work_ms() + tuning::MISS_DEVIATIONS * deviation_ms;
        if !(self.roomy_ms()..most_ms).contains(&mean_ms) {
            return false;
        }
        let (checked_ms, intervals) = (self.clock_ms, self.stats.intervals);
        self.fixed_work = Some(FixedWork { mean_ms, deviation_ms, checked_ms, works, intervals });
        (self.ceiling, self.first_fruitless) = (None, None);
        true
    }

    /// Work under this leaves room for a rise.
    fn roomy_ms(&self) -> f64 {
        self.aim_ms() * self.model.headroom_share()
    }
}
