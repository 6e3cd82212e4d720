//! Raising quality on trial, and going back when the trial fails.

use super::{Ceiling, PROBE_WAIT_MS, Phase, Search, TRIAL_FRAMES};
use crate::govern::governor::Reason;
use crate::govern::governor::stint::Overload;
use crate::govern::governor::work_model::Cost;

/// Two tests of a cap in three go down only to this share, which is enough for most games.
const GENTLE_RETEST: f64 = 0.3;
/// Slow frames end a trial after this long, once there are half as many.
const TRIAL_MS: f64 = 700.0;

impl Search {
    /// `last_ms` is the interval that showed an overload, if it came to that.
    pub(super) fn undo_rise(&mut self, good: f64, last_ms: Option<f64>) {
        if self.learn_deadline() {
            return self.descend(self.quality, 1, Overload::Sporadic);
        }
        // A frame that is only a little late shows that no refresh sets the pace. So if the frames
        // before were at the limit, they had nothing to spare.
        let fit = self.limit.interval_ms / last_ms.unwrap_or(f64::INFINITY);
        let quality = if !(0.81..0.97).contains(&fit) {
            self.quality
        } else if self.stint.mean_before_ms > 0.96 * self.limit.interval_ms {
            good
        } else {
            fit.max(0.92) * self.quality
        };
        let failed = Ceiling { quality, work_ms: self.cost().map(|cost| cost.work_ms) };
        let known = self.ceiling.filter(|ceiling| ceiling.quality < failed.quality);
        if known.is_some() {
            self.probe_wait_ms = (2.0 * self.probe_wait_ms).min(PROBE_WAIT_MS.1);
        }
        let ceiling = known.unwrap_or(failed);
        self.ceiling = Some(ceiling);
        self.growth = 0.15;
        let back = last_ms.map_or(good, |_| good.min(self.margin() * ceiling.quality));
        self.move_to(back, Phase::Resting, Reason::ProbeFailed);
    }

    pub(super) fn look_for_headroom(&mut self) {
        // A long rest needs no answer on every frame.
        if self.stint.frames > 5 * TRIAL_FRAMES && !self.stint.frames.is_multiple_of(8) {
            return;
        }
        let cost = self.cost();
        // Work that is well inside the limit speaks sooner than the absence of late frames can.
        let foreseen = cost.is_some() && self.ceiling.is_none() && self.stint.is_clean();
        let trial_frames = if self.stint.elapsed_ms > TRIAL_MS && self.stint.is_clean() {
            TRIAL_FRAMES / 2
        } else {
            TRIAL_FRAMES
        };
        let needed = self.proof_frames.max(if foreseen { 7 } else { trial_frames });
        let calm_frames = if self.limit.background_late_share > 0.0 { 1 } else { needed.min(16) };
        if self.stint.frames < needed || self.stint.frames_since_late() < calm_frames {
            return;
        }
        let known_share = self.limit.background_late_share;
        if known_share > 0.0
            && self.limit.floor.is_none()
            && self.stint.late_share() > 1.3 * known_share + 0.05
        {
            // More are late than something else explains.
            return;
        }
        if matches!(self.phase, Phase::Rising { .. }) {
            self.ceiling = self.ceiling.filter(|ceiling| ceiling.quality > self.quality);
        }
        self.first_work_ms = self.first_work_ms.or(cost.map(|cost| cost.work_ms));
        let moving = !matches!(self.phase, Phase::Resting);
        if self.stint.frames > 4 * TRIAL_FRAMES {
            self.phase = Phase::Resting;
            self.model.previous = None;
        } else if matches!(self.phase, Phase::Rising { .. }) && self.stint.frames >= trial_frames {
            self.phase = Phase::Resting;
        }

        if let Some((wanted, reason)) = self.next_rise(cost, moving) {
            self.growth = if self.ceiling.is_some() { 0.15 } else { (2.0 * self.growth).min(1.0) };
            self.move_to(wanted, Phase::Rising { good: self.quality }, reason);
        } else if self.needs_retest() {
            let share = if self.gentle_retests > 0 { GENTLE_RETEST } else { 0.0 };
            self.gentle_retests = self.gentle_retests.checked_sub(1).unwrap_or(2);
            self.move_to(
                share * self.quality,
                Phase::Retesting { origin: self.quality },
                Reason::CapTest,
            );
        } else if self.quality == self.highest {
            self.probe_wait_ms = PROBE_WAIT_MS.0;
        }
    }

    fn next_rise(&self, cost: Option<Cost>, moving: bool) -> Option<(f64, Reason)> {
        let quality = self.quality;
        if quality >= self.highest {
            return None;
        }
        let mut fits = f64::INFINITY;
        if let Some(cost) = cost {
            if cost.work_ms
                > self.aim_ms() * if moving { 0.975 } else { self.model.restless_share() }
            {
                return None;
            }
            fits = self.model.quality_for(cost, self.aim_ms()).min(1.6 * quality + 0.1);
        }
        let Some(ceiling) = self.ceiling else {
            return Some(match cost {
                Some(_) => (fits, Reason::Headroom),
                None => {
                    (quality + self.growth * (quality + 0.15 * self.growth) + 0.01, Reason::Probe)
                }
            });
        };

        let work_share =
            cost.zip(ceiling.work_ms).map(|(cost, failed_ms)| cost.work_ms / failed_ms);
        let near = quality + 0.005 > 0.97 * self.margin() * ceiling.quality;
        let idle = self.stint.intervals.mean() < 0.6 * self.limit.interval_ms;
        let wait_ms = if idle { PROBE_WAIT_MS.0 } else { self.probe_wait_ms };
        let wanted = if !near && !work_share.is_some_and(|share| (0.78..0.92).contains(&share)) {
            quality.midpoint(ceiling.quality)
        } else if self.stint.elapsed_ms > self.limit.profile.patience() * wait_ms
            || cost
                .zip(self.first_work_ms)
                .is_some_and(|(cost, first_ms)| cost.work_ms < 0.7 * first_ms)
        {
            // Well past the ceiling, so that a failure is quick and plain.
            1.1 * ceiling.quality + 0.01
        } else {
            return None;
        };
        Some((wanted.min(fits), Reason::Probe))
    }
}
