//! Lowering quality after an overload, by a step that work times give or by a guess.

use super::{Ceiling, NEARLY_LOWEST, Phase, RETEST_WAIT_MS, Search};
use crate::govern::governor::Reason;
use crate::govern::governor::background::{Background, GREATEST_SHARE};
use crate::govern::governor::limit::Limit;
use crate::govern::governor::stint::{FEW, Overload};
use crate::govern::governor::work_model::Cost;

const LONGEST_PROOF_FRAMES: u32 = 150;
/// Steps down have helped if frames take under this share of what they did.
const HELPED_BELOW: f64 = 0.8;

impl Search {
    pub(super) fn descend(&mut self, origin: f64, steps: u32, overload: Overload) {
        if self.quality == 0.0 {
            return self.judge_floor(origin, overload);
        }
        let pace_ms = self.pace_ms(self.stint.overloaded_ms(overload));
        let helped = pace_ms < HELPED_BELOW * self.origin_ms;
        let origin = if helped { self.quality } else { origin };
        if helped || self.origin_ms == 0.0 {
            self.origin_ms = pace_ms;
        }
        if pace_ms > 1.4 * self.limit.interval_ms {
            self.upset_ms = self.clock_ms;
        }
        if steps == 0 {
            self.model.previous = None;
            if self.clock_ms - self.learned_ms > 0.5 * RETEST_WAIT_MS.0 {
                // The load has changed, so what was learned of the lowest quality is in doubt.
                (self.retest_wait_ms, self.gentle_retests) = (0.0, 0);
            }
        }
        let (quality, cost) = (self.quality, self.cost());
        self.learn_deadline();
        let (mut steps, mut proof_frames) = (steps, 0);
        let wanted = match cost {
            Some(cost) if self.is_over_aim() => {
                steps = steps.max(1);
                self.background = Background::default();
                self.model.quality_for(cost, self.aim_ms()).min(0.98 * quality)
            }
            _ => {
                if let Some(before) = self.learn_background(overload) {
                    return self.move_to(before, Phase::Resting, Reason::NoEffect);
                }
                self.ceiling = Some(Ceiling { quality, work_ms: cost.map(|cost| cost.work_ms) });
                steps = steps.saturating_add(1);
                if overload == Overload::Sporadic {
                    // Rare late frames take long to show, and longer to be shown gone.
                    proof_frames = self.stint.frames.saturating_mul(3).min(LONGEST_PROOF_FRAMES);
                }
                self.blind_step_down(cost, steps, overload)
            }
        };
        let wanted = wanted.max(0.2 * quality);
        let wanted = if wanted < NEARLY_LOWEST { 0.0 } else { wanted };
        self.move_to(wanted, Phase::Descending { origin, steps }, Reason::Overload);
        self.proof_frames = proof_frames;
    }

    /// What frames take: their work where that makes them late, as vsync does not round it up.
    pub(super) fn pace_ms(&self, interval_ms: f64) -> f64 {
        let work_ms = self.stint.work_ms(FEW);
        work_ms
            .filter(|&work_ms| work_ms > self.limit.budget_ms.max(0.6 * interval_ms))
            .unwrap_or(interval_ms)
    }

    /// Returns whether the display's refresh rate explains this stint's late frames.
    pub(super) fn learn_deadline(&mut self) -> bool {
        let found =
            self.cost().and_then(|cost| self.limit.find_deadline(&self.stint, cost.work_ms));
        self.limit.deadline_ms = found.or(self.limit.deadline_ms);
        found.is_some()
    }

    /// Puts up with late frames that stepping down has not helped, and returns where to go back to.
    fn learn_background(&mut self, overload: Overload) -> Option<f64> {
        let known_share = self.limit.background_late_share;
        let recent_ms = self.stint.intervals.last(FEW).median();
        if overload == Overload::Sustained && recent_ms > 1.04 * self.limit.interval_ms
            || self.stint.late_share() > GREATEST_SHARE + 2.0 * known_share
        {
            // So many say that detail matters after all: the load had risen between the steps.
            self.background = Background::default();
            if self.limit.floor.is_none() {
                self.limit = Limit { deadline_ms: self.limit.deadline_ms, ..self.target };
            }
            return None;
        }
        let usual_ms = self.stint.intervals.median();
        let (before, share) = self.background.note(self.quality, usual_ms, self.clock_ms)?;
        self.limit.background_late_share = share.max(known_share + 0.02).min(GREATEST_SHARE);
        (self.ceiling, self.learned_ms) = (None, self.clock_ms);
        Some(before)
    }

    /// A step down when work times do not say how far to go. Each is bolder than the last.
    fn blind_step_down(&self, cost: Option<Cost>, steps: u32, overload: Overload) -> f64 {
        if let Some(cost) =
            cost.filter(|cost| cost.work_ms > 0.66 * self.limit.work_ms() && steps < 4)
        {
            // Work is near the limit, so what it leaves out is probably small.
            return self
                .model
                .quality_for(cost, 0.85 * cost.work_ms)
                .min(self.margin() * self.quality);
        }
        let mean_ms = self.stint.overloaded_ms(overload);
        let fit = (self.limit.interval_ms / mean_ms).clamp(0.3, 1.0) * self.margin();
        self.quality * fit * (1.15 - 0.15 * f64::from(steps)).max(0.3)
    }
}
