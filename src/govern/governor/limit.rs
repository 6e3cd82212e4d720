//! What frames are held to: the target, or the best that experiment has shown possible.

use super::Profile;
use super::background::is_too_calm;
use super::stint::Stint;
use super::window::CAPACITY;

/// Detail that slows frames by less than this, where the target is out of reach, is kept.
const WORTHWHILE_RATIO: f64 = 1.12;
/// The refresh rates that displays are sold with.
const USUAL_REFRESH_HZ: [f64; 7] = [60.0, 75.0, 90.0, 100.0, 120.0, 144.0, 165.0];
/// Late frames that quality did not cause are put up with for this long, then looked into again.
const BACKGROUND_LIFE_MS: f64 = 90_000.0;

/// What frames took at the lowest quality, when that too missed the target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    pub interval_ms: f64,
    /// False if the game's own work explains it, or the rate is uneven.
    pub is_cap: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// The interval aimed at.
    pub budget_ms: f64,
    /// The mean interval must stay under this: the budget, and any allowance.
    pub interval_ms: f64,
    /// The last refresh within the budget, where it falls well short: 11.1 ms at 90 Hz.
    pub deadline_ms: Option<f64>,
    /// The share of frames that are late whatever the quality.
    pub background_late_share: f64,
    pub floor: Option<Floor>,
    pub profile: Profile,
}

impl Limit {
    pub fn new(budget_ms: f64, allowance: f64, profile: Profile) -> Self {
        let interval_ms = budget_ms * allowance;
        Self {
            budget_ms,
            interval_ms,
            deadline_ms: None,
            background_late_share: 0.0,
            floor: None,
            profile,
        }
    }

    /// A frame's work must stay under this.
    pub fn work_ms(&self) -> f64 {
        self.deadline_ms.unwrap_or(self.budget_ms)
    }

    /// What a late stint at the lowest quality shows to be within reach, in place of this target.
    pub fn eased_to(self, stint: &Stint) -> Self {
        let work_ms = stint.work_ms(CAPACITY).unwrap_or(0.0);
        let (typical_ms, mean_ms) = (stint.intervals.typical(), stint.intervals.mean());
        let background_late_share = if stint.is_even() { 0.0 } else { stint.late_share() };
        let work_fits = work_ms < 0.9 * self.budget_ms;
        let few_are_late = !stint.is_even() && background_late_share < 0.3;
        if work_fits && few_are_late && typical_ms < 1.05 * self.interval_ms {
            let interval_ms = mean_ms.max(self.interval_ms);
            return Self { interval_ms, background_late_share, ..self };
        }
        let is_cap = work_fits && (0.97..1.15).contains(&(mean_ms / typical_ms));
        let floor_ms = if is_cap { typical_ms } else { mean_ms.max(work_ms) };
        let budget_ms = floor_ms.max(1.2 * work_ms).max(self.budget_ms);
        Self {
            budget_ms,
            interval_ms: (mean_ms * WORTHWHILE_RATIO).max(budget_ms),
            deadline_ms: None,
            background_late_share,
            floor: Some(Floor { interval_ms: floor_ms, is_cap }),
            ..self
        }
    }

    /// Recognises a display by the length of its late frames, if that explains why work within
    /// the budget was late.
    pub fn find_deadline(&self, stint: &Stint, work_ms: f64) -> Option<f64> {
        let late_ms = stint.intervals.above(1.05 * self.interval_ms).median();
        let mut nearest = (0.05, None);
        for refresh_hz in USUAL_REFRESH_HZ {
            let period_ms = 1000.0 / refresh_hz;
            let deadline_ms = (self.budget_ms / period_ms + 0.01).floor() * period_ms;
            let mismatch = (late_ms / (deadline_ms + period_ms) - 1.0).abs();
            if mismatch < nearest.0 {
                nearest = (mismatch, Some(deadline_ms));
            }
        }
        nearest.1.filter(|deadline_ms| {
            (0.9 * deadline_ms..self.budget_ms.min(0.88 * late_ms)).contains(&work_ms)
                && (0.5 * self.budget_ms..0.95 * self.work_ms()).contains(deadline_ms)
        })
    }

    /// Whether frames now contradict what was learned.
    pub fn is_outdated(&self, stint: &Stint, age_ms: f64) -> bool {
        let intervals = &stint.intervals;
        let work_ms = stint.works.last(1).mean();
        if let Some(floor) = self.floor {
            let slowest_ms = (intervals.mean() + 3.0 * intervals.error()).max(work_ms);
            return intervals.len() >= 12 && slowest_ms < 0.9 * floor.interval_ms;
        }
        let other_display = self.deadline_ms.is_some_and(|deadline_ms| {
            let meets = |interval_ms: &f64| (interval_ms / deadline_ms - 1.0).abs() < 0.05;
            intervals.len() == CAPACITY
                && work_ms > 0.6 * deadline_ms
                && !intervals.values().iter().any(meets)
        });
        let stale = is_too_calm(stint.frames_since_late(), self.background_late_share)
            || age_ms > BACKGROUND_LIFE_MS;
        other_display || self.background_late_share > 0.0 && stale
    }
}
