//! Frames that are late at the lowest quality too: accepting a cap, and testing it again later.

use super::{Phase, RETEST_WAIT_MS, Search};
use crate::govern::governor::Reason;
use crate::govern::governor::stint::{FEW, Overload};
use crate::govern::governor::window::CAPACITY;

impl Search {
    /// The lowest quality is late too, so frames are held to what it achieves instead.
    pub(super) fn judge_floor(&mut self, origin: f64, overload: Overload) {
        let plain = overload == Overload::Sustained && self.stint.is_even();
        if self.stint.intervals.len() < if plain { 8 } else { CAPACITY } {
            return;
        }
        // Detail that was seen to cost time is won back by trials, and not all at once.
        let floor_ms = self.pace_ms(self.stint.intervals.mean()).max(self.target.interval_ms);
        let helped = self.origin_ms > 1.16 * floor_ms;
        self.limit = self.target.eased_to(&self.stint);
        (self.retest_wait_ms, self.learned_ms) = (RETEST_WAIT_MS.0, self.clock_ms);
        self.ceiling = None;
        self.move_to(if helped { 0.0 } else { origin }, Phase::Resting, self.floor_reason());
    }

    fn floor_reason(&self) -> Reason {
        if self.limit.floor.is_some_and(|floor| floor.is_cap) {
            Reason::Capped
        } else {
            Reason::NoEffect
        }
    }

    pub(super) fn forget_limit(&mut self) {
        self.limit = self.target;
        self.ceiling = None;
        self.move_to(self.quality, Phase::Resting, self.reason);
    }

    /// A device that is slow at this quality looks the same after its cap is lifted, unless its
    /// work times show that it is not slow.
    pub(super) fn needs_retest(&self) -> bool {
        self.limit.floor.is_some()
            && self.quality > 0.0
            && self.clock_ms - self.learned_ms > self.retest_wait_ms
            && self.cost().is_none_or(|cost| cost.work_ms > 0.6 * self.target.budget_ms)
    }

    pub(super) fn judge_retest(&mut self, origin: f64) {
        let intervals = &self.stint.intervals;
        if intervals.len() < if self.limit.background_late_share > 0.0 { 12 } else { 4 } {
            return;
        }
        let slowest_ms = intervals.mean() + 2.0 * intervals.error();
        let slowest_ms = slowest_ms.max(self.stint.work_ms(FEW).unwrap_or(0.0));
        if self.limit.floor.is_some_and(|floor| slowest_ms < 0.85 * floor.interval_ms) {
            self.forget_limit();
            return self.move_to(
                0.5 * origin,
                Phase::Descending { origin, steps: 1 },
                Reason::Probe,
            );
        }
        self.retest_wait_ms = RETEST_WAIT_MS.1;
        self.learned_ms = self.clock_ms;
        self.move_to(origin, Phase::Resting, self.floor_reason());
    }
}
