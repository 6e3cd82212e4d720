//! Plan: the search for the highest quality at which frames are on time.
//!
//! Vsync hides headroom, so every rise is a trial that late frames undo. It also makes a capped
//! display look overloaded, so every descent is an experiment: if the lowest quality is late too,
//! the steps that bought nothing are given back.

mod descent;
mod floor;
mod rise;

use super::background::Background;
use super::limit::Limit;
use super::stint::{FEW, Overload, Stint};
use super::window::CAPACITY;
use super::work_model::{Cost, WorkModel};
use super::{Profile, Reason};

/// Frames without overload after which a level is believed.
const TRIAL_FRAMES: u32 = 24;
/// The wait before a level that failed is tried again. It doubles from the first to the second.
const PROBE_WAIT_MS: (f64, f64) = (3500.0, 8000.0);
/// The same for a cap, whose test is more visible.
const RETEST_WAIT_MS: (f64, f64) = (6000.0, 10_000.0);
/// A descent goes straight to 0 from under this.
const NEARLY_LOWEST: f64 = 0.02;
/// This long after a plain overload, quality is near its level even if noise keeps moving it.
const ROUGHLY_SETTLED_MS: f64 = 2000.0;

#[derive(Clone, Copy, Debug)]
enum Phase {
    Resting,
    /// Lowering quality, which has bought nothing since it was `origin`.
    Descending {
        origin: f64,
        steps: u32,
    },
    /// Trying a higher quality than `good`.
    Rising {
        good: f64,
    },
    /// Looking at a low quality to see whether a cap is still there.
    Retesting {
        origin: f64,
    },
}

/// A quality at which frames were late for a reason that work times did not foretell.
#[derive(Clone, Copy, Debug)]
struct Ceiling {
    quality: f64,
    work_ms: Option<f64>,
}

#[derive(Debug)]
pub(super) struct Search {
    pub quality: f64,
    pub reason: Reason,
    pub limit: Limit,
    target: Limit,
    highest: f64,
    phase: Phase,
    pub stint: Stint,
    /// How many frames this stint must last before quality may rise.
    proof_frames: u32,
    /// The work of this stint when it began.
    first_work_ms: Option<f64>,
    model: WorkModel,
    ceiling: Option<Ceiling>,
    /// The share by which the next blind rise goes up. It doubles while rises hold.
    growth: f64,
    probe_wait_ms: f64,
    retest_wait_ms: f64,
    /// Gentle tests of a cap to go before the next at the lowest quality.
    gentle_retests: u8,
    /// Time in frames that counted, so that it stands still in a hidden tab.
    clock_ms: f64,
    /// When the limit was last learned or confirmed.
    learned_ms: f64,
    background: Background,
    /// In a descent, the pace at its origin; otherwise 0.
    origin_ms: f64,
    /// When frames were last far too slow, or the search began anew.
    upset_ms: f64,
}

impl Search {
    /// Starts at `quality`, and never goes above `highest`.
    pub fn new(target: Limit, quality: f64, highest: f64, reason: Reason) -> Self {
        Self {
            quality,
            reason,
            limit: target,
            target,
            highest,
            phase: Phase::Resting,
            stint: Stint::default(),
            proof_frames: 0,
            first_work_ms: None,
            model: WorkModel::default(),
            ceiling: None,
            growth: 0.15,
            probe_wait_ms: PROBE_WAIT_MS.0,
            retest_wait_ms: RETEST_WAIT_MS.0,
            gentle_retests: 0,
            clock_ms: 0.0,
            learned_ms: 0.0,
            background: Background::default(),
            origin_ms: 0.0,
            upset_ms: 0.0,
        }
    }

    pub fn frame(&mut self, interval_ms: f64, work_ms: Option<f64>) {
        let on_trial = matches!(self.phase, Phase::Rising { .. });
        self.stint.add(interval_ms, work_ms, &self.limit, on_trial);
        self.clock_ms += interval_ms;
        self.background.count(self.quality, self.stint.frames_since_late());
        if let Some(work_ms) = work_ms {
            self.model.observe(work_ms, self.stint.works.len() > 1);
            if self.stint.works.len() > FEW {
                self.model.note_miss(work_ms / self.limit.work_ms());
            }
        }

        match (self.phase, self.stint.overload(&self.limit, on_trial)) {
            (Phase::Retesting { origin }, _) => self.judge_retest(origin),
            (Phase::Rising { good }, Some(_)) => self.undo_rise(good, Some(interval_ms)),
            (Phase::Rising { good }, None) if self.is_over_aim() => self.undo_rise(good, None),
            (Phase::Resting, Some(overload)) => self.descend(self.quality, 0, overload),
            (Phase::Descending { origin, steps }, Some(overload)) => {
                self.descend(origin, steps, overload);
            }
            (Phase::Descending { origin, steps }, None) if self.is_over_aim() => {
                self.descend(origin, steps, Overload::Sustained);
            }
            (Phase::Resting, None) if self.is_near_miss() => {
                self.descend(self.quality, 0, Overload::Sporadic);
            }
            (_, None) if self.limit.is_outdated(&self.stint, self.clock_ms - self.learned_ms) => {
                self.forget_limit();
            }
            (_, None) => self.look_for_headroom(),
        }
    }

    /// The quality, leaving out a trial that is under way.
    pub fn steady_quality(&self) -> f64 {
        match self.phase {
            Phase::Rising { good } => good,
            Phase::Retesting { origin } => origin,
            Phase::Resting | Phase::Descending { .. } => self.quality,
        }
    }

    /// Whether this quality has outlasted every trial and doubt.
    pub fn is_settled(&self) -> bool {
        matches!(self.phase, Phase::Resting) && self.stint.frames > 2 * TRIAL_FRAMES
    }

    /// Whether frames are on time on the whole. Noise may never let a quality settle further.
    pub fn is_roughly_settled(&self) -> bool {
        matches!(self.phase, Phase::Resting | Phase::Descending { .. })
            && self.clock_ms - self.upset_ms > ROUGHLY_SETTLED_MS
            && self.stint.intervals.len() >= 8
            && self.stint.intervals.mean() < 1.02 * self.limit.interval_ms
    }

    /// Goes on from another quality, whose costs are not those learned so far.
    pub fn restart(&mut self, quality: f64) {
        self.move_to(quality, Phase::Resting, self.reason);
        (self.ceiling, self.upset_ms) = (None, self.clock_ms);
    }

    /// Takes a step down further, as it was too small to move a stepped knob.
    pub fn deepen(&mut self) {
        if let Some(ceiling) = &mut self.ceiling {
            ceiling.quality = self.quality;
        }
        self.quality = if self.quality < NEARLY_LOWEST { 0.0 } else { 0.95 * self.quality };
    }

    pub fn set_profile(&mut self, profile: Profile) {
        (self.target.profile, self.limit.profile) = (profile, profile);
        let quality = self.steady_quality();
        let under_ceiling = self.ceiling.map_or(1.0, |ceiling| self.margin() * ceiling.quality);
        // As in a descent, work over the new aim is enough to lower quality.
        let phase = Phase::Descending { origin: quality, steps: 1 };
        self.move_to(quality.min(under_ceiling), phase, Reason::Overload);
    }

    fn move_to(&mut self, quality: f64, phase: Phase, reason: Reason) {
        let quality = quality.max(0.0).min(self.highest);
        if quality != self.quality {
            self.reason = reason;
        }
        if !matches!(phase, Phase::Descending { .. }) {
            self.origin_ms = 0.0;
        }
        // A long stint's neighbour was measured under some other load.
        self.model.previous = self.cost().filter(|_| !matches!(phase, Phase::Resting));
        self.stint = match phase {
            Phase::Rising { .. } => self.stint.next_trial(&self.limit),
            _ => Stint::default(),
        };
        (self.quality, self.phase, self.proof_frames, self.first_work_ms) =
            (quality, phase, 0, None);
    }

    /// The cost of this quality. A load that has just risen shows only in the newest frames.
    fn cost(&self) -> Option<Cost> {
        let (recent_ms, whole_ms) = (self.stint.work_ms(FEW)?, self.stint.work_ms(CAPACITY)?);
        let changed = (recent_ms - whole_ms).abs() > 0.1 * whole_ms;
        Some(Cost { quality: self.quality, work_ms: if changed { recent_ms } else { whole_ms } })
    }

    fn aim_ms(&self) -> f64 {
        self.model.aim_ms(&self.limit)
    }

    fn margin(&self) -> f64 {
        self.limit.profile.margin()
    }

    fn is_over_aim(&self) -> bool {
        self.quality > 0.0
            && self.stint.works.len() >= FEW
            && self.cost().is_some_and(|cost| cost.work_ms > 1.015 * self.aim_ms())
    }

    /// Whether this frame's work passed the limit, as work that is usually over the aim will again.
    fn is_near_miss(&self) -> bool {
        self.limit.profile != Profile::Detail
            && self.stint.works.last(1).mean() > self.limit.work_ms()
            && self.stint.works.len() == CAPACITY
            && self.is_over_aim()
    }
}
