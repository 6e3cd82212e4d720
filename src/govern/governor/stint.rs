//! Analyse: whether the frames drawn since the last change are too slow.

use super::limit::Limit;
use super::window::Window;

/// Frames already queued when quality changed were drawn at the old quality.
const QUEUED_FRAMES: u32 = 2;
/// The fewest frames that a verdict rests on.
pub(super) const FEW: usize = 5;
/// What the stint before showed of the display is trusted for this many frames.
const TRIAL_MEMORY: u32 = 180;
/// Jitter reaches this share of the limit and this much more: 20.5 ms at 60 fps, which is just
/// under a missed refresh at 144 Hz.
const JITTER: (f64, f64) = (1.12, 1.85);

/// How frames are too slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overload {
    /// All or most of them.
    Sustained,
    /// Too many, among good ones.
    Sporadic,
}

/// The frames drawn at one quality.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stint {
    pub intervals: Window,
    pub works: Window,
    pub frames: u32,
    pub elapsed_ms: f64,
    late_frames: u32,
    /// Rises with each late frame and leaks at the tolerated rate.
    lateness: f64,
    last_late_frame: u32,
    on_time_frames: u32,
    on_time_ms: f64,
    /// The stint before was faster than the limit, so the display is not what sets the pace.
    follows_faster: bool,
    /// In a trial, the mean interval of the stint before.
    pub mean_before_ms: f64,
}

impl Stint {
    /// The stint after a rise in quality from this one.
    pub fn next_trial(&self, limit: &Limit) -> Self {
        // At half the limit or less, the next refresh down may be the limit itself.
        let follows_faster =
            self.is_even() && self.is_faster(limit, 0.985) && !self.is_faster(limit, 0.7);
        Self { follows_faster, mean_before_ms: self.intervals.mean(), ..Self::default() }
    }

    /// Takes a frame without judging it.
    pub fn record(&mut self, interval_ms: f64, work_ms: Option<f64>) {
        self.frames = self.frames.saturating_add(1);
        self.elapsed_ms += interval_ms;
        if self.frames > QUEUED_FRAMES {
            self.intervals.push(interval_ms);
            if let Some(work_ms) = work_ms {
                self.works.push(work_ms);
            }
        }
    }

    /// After a rise in quality (`on_trial`) every late frame counts, from the first.
    pub fn add(&mut self, interval_ms: f64, work_ms: Option<f64>, limit: &Limit, on_trial: bool) {
        self.record(interval_ms, work_ms);
        if self.frames <= QUEUED_FRAMES && !on_trial {
            return;
        }
        let late = self.is_late(interval_ms, limit);
        let leak = limit.profile.tolerated_late_share() + 1.8 * limit.background_late_share;
        // A short burst is one hitch, not several.
        let in_burst = !self.is_clean() && self.frames_since_late() == 1;
        let weight = if in_burst && !on_trial { 0.4 } else { 1.0 };
        // What is put up with is dropped frames, not long stalls.
        let stalled = limit.background_late_share > 0.0 && interval_ms > 3.2 * limit.interval_ms;
        let weight = if stalled { 3.0 * weight } else { weight };
        self.lateness = (self.lateness - leak + if late { weight } else { 0.0 }).max(0.0);
        if late {
            self.late_frames = self.late_frames.saturating_add(1);
            self.last_late_frame = self.frames;
        } else {
            self.on_time_frames = self.on_time_frames.saturating_add(1);
            self.on_time_ms += interval_ms;
        }
    }

    /// A little over the limit is usually jitter in the timestamps of frames that were on time.
    fn is_late(&self, interval_ms: f64, limit: &Limit) -> bool {
        let excess = interval_ms / limit.interval_ms;
        let plainly_late = JITTER.0 + JITTER.1 / limit.interval_ms;
        if !(1.04..=plainly_late).contains(&excess) {
            return excess > plainly_late;
        }
        if self.follows_faster && self.frames < TRIAL_MEMORY {
            return true;
        }
        // Jitter falls on both sides of the limit. Missed refreshes of a fast display do not.
        let near_ms = self.intervals.above(0.92 * limit.interval_ms).median();
        self.is_faster(limit, 0.95)
            && self.intervals.last(4).mean() < 0.97 * limit.interval_ms
            && near_ms > 1.06 * limit.interval_ms
    }

    fn is_faster(&self, limit: &Limit, share: f64) -> bool {
        let slowest_ms = self.intervals.mean() + 2.0 * self.intervals.error();
        self.intervals.len() >= 12 && slowest_ms < share * limit.interval_ms
    }

    /// Whether frames that each look on time are slow in the long run, as with vsync off.
    fn is_drifting(&self, limit: &Limit) -> bool {
        let count = f64::from(self.on_time_frames);
        let noise_ms = 4.0 * self.intervals.deviation() / count.sqrt();
        count >= 60.0 && self.on_time_ms / count - noise_ms > 1.003 * limit.interval_ms
    }

    pub fn late_share(&self) -> f64 {
        f64::from(self.late_frames) / f64::from(self.frames.max(1))
    }

    pub fn frames_since_late(&self) -> u32 {
        self.frames - self.last_late_frame
    }

    /// Whether the intervals are alike, and not a mix of met and missed refreshes.
    pub fn is_even(&self) -> bool {
        self.intervals.deviation() < 0.06 * self.intervals.mean()
    }

    pub fn is_clean(&self) -> bool {
        self.late_frames == 0
    }

    /// The typical work of the last `count` frames, where the game tells it.
    pub fn work_ms(&self, count: usize) -> Option<f64> {
        (self.works.len() >= 3).then(|| self.works.last(count).typical())
    }

    /// The mean interval of the frames that showed this overload.
    pub fn overloaded_ms(&self, overload: Overload) -> f64 {
        match overload {
            Overload::Sustained => self.intervals.last(FEW).mean(),
            Overload::Sporadic => self.intervals.mean(),
        }
    }

    pub fn overload(&self, limit: &Limit, on_trial: bool) -> Option<Overload> {
        let recent = self.intervals.last(FEW);
        let work_is_over = self.works.len() >= FEW
            && self.works.last(FEW).values().iter().all(|&work_ms| work_ms > limit.work_ms());
        if work_is_over || is_over(&recent, limit) || is_over(&self.intervals, limit) {
            return Some(Overload::Sustained);
        }
        if limit.floor.is_some_and(|floor| !floor.is_cap) {
            // A game that sets its own pace meets refreshes at random; only the mean tells.
            return None;
        }
        // What is put up with is a few dropped frames, never most of them.
        let most_are_late = limit.background_late_share > 0.0
            && limit.floor.is_none()
            && self.intervals.len() >= 10
            && self.intervals.median() > JITTER.0 * limit.interval_ms;
        if most_are_late {
            return Some(Overload::Sustained);
        }
        // Two late frames end a trial; it takes about three to disturb a settled level.
        let enough =
            if on_trial { 1.5 } else { 2.7 } + 30.0 * limit.background_late_share.min(0.15);
        (self.lateness > enough || self.is_drifting(limit)).then_some(Overload::Sporadic)
    }
}

/// Whether the mean is over the limit by more than noise or one late frame would explain.
fn is_over(intervals: &Window, limit: &Limit) -> bool {
    let allowance = 0.5 / intervals.len().max(1) as f64;
    // A floor's interval has its dropped frames in it already.
    let allowance =
        allowance + if limit.floor.is_none() { 3.0 * limit.background_late_share } else { 0.0 };
    intervals.len() >= FEW
        && intervals.mean() - 2.5 * intervals.error() > limit.interval_ms * (1.0 + allowance)
}
