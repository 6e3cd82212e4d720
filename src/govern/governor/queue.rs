//! Monitor: undoes what the GPU's queue does to a frame's times.

/// The queue is taken to be uneven for this many frames after it last showed it.
const UNEVEN_FRAMES: u32 = 240;
/// A missed refresh makes an interval up to three times the next. A held frame makes it more.
const HELD_RATIO: f64 = 3.4;
/// With short work, a difference of this much is enough: more than one refresh at 60 Hz.
const HELD_MS: f64 = 25.0;
/// GPU timers answer within this many frames.
const GREATEST_LAG_FRAMES: u32 = 10;

/// A frame that is held in the queue comes late, and the next comes early. The device kept its
/// rate, so lower quality would not help.
#[derive(Debug, Default)]
pub(super) struct Jitter {
    last_interval_ms: f64,
    uneven_frames: u32,
    owed_ms: f64,
}

impl Jitter {
    /// Puts off a late frame's excess, to see whether the next frames make it up. No time is lost.
    pub fn even_out(&mut self, interval_ms: f64, work_ms: Option<f64>, budget_ms: f64) -> f64 {
        let before_ms = std::mem::replace(&mut self.last_interval_ms, interval_ms);
        let is_late = |ms: f64| ms > 1.05 * budget_ms;
        let is_light = work_ms.is_some_and(|work_ms| work_ms < 0.6 * budget_ms);
        let is_far_apart =
            before_ms > HELD_RATIO * interval_ms || is_light && before_ms > interval_ms + HELD_MS;
        let is_early = interval_ms < 0.7 * budget_ms;
        let was_held = is_early
            && is_late(before_ms)
            && is_far_apart
            && !is_late(before_ms.midpoint(interval_ms));
        self.uneven_frames =
            if was_held { UNEVEN_FRAMES } else { self.uneven_frames.saturating_sub(1) };

        let total_ms = interval_ms + std::mem::take(&mut self.owed_ms);
        let may_be_held = is_late(interval_ms) && !is_late(before_ms) && total_ms < 2.5 * budget_ms;
        if self.uneven_frames > 0 && (may_be_held || is_early) {
            self.owed_ms = (total_ms - budget_ms).max(0.0);
        }
        total_ms - self.owed_ms
    }
}

/// Learns how late work times are told, and drops those from before a change of settings.
#[derive(Debug, Default)]
pub(super) struct WorkLag {
    lag_frames: u32,
    frames_since_change: u32,
    /// How many work times in a row were too long to be those of the frames they came with.
    overlong_frames: u32,
}

impl WorkLag {
    pub fn note_change(&mut self) {
        self.frames_since_change = 0;
    }

    /// The work time, if it is of the present settings.
    pub fn fresh(&mut self, interval_ms: f64, work_ms: Option<f64>) -> Option<f64> {
        self.frames_since_change = self.frames_since_change.saturating_add(1);
        let is_overlong = work_ms? > 1.2 * interval_ms;
        self.overlong_frames = if is_overlong { self.overlong_frames.saturating_add(1) } else { 0 };
        // Noise and the queue explain two.
        if self.overlong_frames > 2 && self.frames_since_change <= GREATEST_LAG_FRAMES {
            self.lag_frames = self.lag_frames.max(self.frames_since_change);
        }
        work_ms.filter(|_| self.frames_since_change > self.lag_frames)
    }
}
