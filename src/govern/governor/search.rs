//! Plan: the search for the highest quality at which frames are on time.
//!
//! Vsync hides headroom, so every rise is a trial that late frames undo. It also makes a capped
//! display look overloaded, so every descent is an experiment: if the lowest quality is late too,
//! the steps that bought nothing are given back.

use super::background::{Background, GREATEST_SHARE};
use super::limit::Limit;
use super::stint::{FEW, Overload, Stint};
use super::window::CAPACITY;
use super::work_model::{Cost, WorkModel};
use super::{Profile, Reason};

/// Frames without overload after which a level is believed.
const TRIAL_FRAMES: u32 = 24;
const LONGEST_PROOF_FRAMES: u32 = 150;
/// The wait before a level that failed is tried again. It doubles from the first to the second.
const PROBE_WAIT_MS: (f64, f64) = (3500.0, 8000.0);
/// The same for a cap, whose test is more visible.
const RETEST_WAIT_MS: (f64, f64) = (6000.0, 10_000.0);
/// Two tests of a cap in three go down only to this share, which is enough for most games.
const GENTLE_RETEST: f64 = 0.3;
/// Slow frames end a trial after this long, once there are half as many.
const TRIAL_MS: f64 = 700.0;
/// A descent goes straight to 0 from under this.
const NEARLY_LOWEST: f64 = 0.02;
/// Steps down have helped if frames take under this share of what they did.
const HELPED_BELOW: f64 = 0.8;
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

    fn descend(&mut self, origin: f64, steps: u32, overload: Overload) {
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
    fn pace_ms(&self, interval_ms: f64) -> f64 {
        let work_ms = self.stint.work_ms(FEW);
        work_ms
            .filter(|&work_ms| work_ms > self.limit.budget_ms.max(0.6 * interval_ms))
            .unwrap_or(interval_ms)
    }

    /// Returns whether the display's refresh rate explains this stint's late frames.
    fn learn_deadline(&mut self) -> bool {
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

    /// The lowest quality is late too, so frames are held to what it achieves instead.
    fn judge_floor(&mut self, origin: f64, overload: Overload) {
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

    fn forget_limit(&mut self) {
        self.limit = self.target;
        self.ceiling = None;
        self.move_to(self.quality, Phase::Resting, self.reason);
    }

    /// A device that is slow at this quality looks the same after its cap is lifted, unless its
    /// work times show that it is not slow.
    fn needs_retest(&self) -> bool {
        self.limit.floor.is_some()
            && self.quality > 0.0
            && self.clock_ms - self.learned_ms > self.retest_wait_ms
            && self.cost().is_none_or(|cost| cost.work_ms > 0.6 * self.target.budget_ms)
    }

    fn judge_retest(&mut self, origin: f64) {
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

    /// `last_ms` is the interval that showed an overload, if it came to that.
    fn undo_rise(&mut self, good: f64, last_ms: Option<f64>) {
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

    fn look_for_headroom(&mut self) {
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
