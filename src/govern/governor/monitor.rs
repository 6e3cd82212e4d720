//! Monitor: which frame intervals say anything about the device.
//!
//! The time between two frames may be a hidden tab, a game waiting for input, or one hitch. Those
//! give no reading, so nothing downstream can wind up on them.

/// Slower than 4 fps, frames count only when they keep coming.
const GAP_MS: f64 = 250.0;
/// Hidden tabs run timers once a second.
const HIDDEN_MS: f64 = 900.0;
/// Beyond four missed refreshes, an interval that work does not explain was spent waiting.
const IDLE_BUDGETS: f64 = 4.2;
/// One missed refresh doubles an interval; a spike is longer.
const SPIKE_RATIO: f64 = 2.4;
/// Spikes nearer together than this many frames are load.
const SPIKE_SPACING: u32 = 10;
/// For this many frames after a wait, a long interval is likely to be another.
const DOUBT_FRAMES: u32 = 30;
/// GPU timings do not arrive with every frame; the last one stands for this many.
const WORK_LIFE_FRAMES: u32 = 10;

#[derive(Debug, Default)]
pub(super) struct Monitor {
    draws_on_demand: Option<bool>,
    last_interval_ms: f64,
    last_work_ms: Option<f64>,
    frames_since_work: u32,
    frames_since_wait: u32,
    frames_since_spike: u32,
    /// How many intervals in a row were like the one before.
    steady_frames: u32,
    /// How many intervals in a row were over the budget, and too short for a hidden tab.
    slow_frames: u32,
}

impl Monitor {
    pub fn new(draws_on_demand: Option<bool>) -> Self {
        Self { draws_on_demand, frames_since_spike: SPIKE_SPACING, ..Self::default() }
    }

    /// The interval, if it is evidence. `budget_ms` is the interval aimed at.
    pub fn read(&mut self, interval_ms: f64, work_ms: Option<f64>, budget_ms: f64) -> Option<f64> {
        if interval_ms <= 0.0 {
            return None;
        }
        let before_ms = std::mem::replace(&mut self.last_interval_ms, interval_ms);
        let alike = interval_ms < 1.4 * before_ms && before_ms < 1.4 * interval_ms;
        self.steady_frames = if alike { self.steady_frames.saturating_add(1) } else { 0 };
        let slow = (1.05 * budget_ms..HIDDEN_MS).contains(&interval_ms);
        self.slow_frames = if slow { self.slow_frames.saturating_add(1) } else { 0 };
        self.frames_since_wait = self.frames_since_wait.saturating_add(1);
        self.frames_since_spike = self.frames_since_spike.saturating_add(1);
        let work_ms = self.recent_work_ms(work_ms);

        if self.draws_on_demand == Some(true) {
            // Only work can make such a frame late.
            return work_ms.map(|work_ms| work_ms.max(budget_ms));
        }
        if self.was_waiting(interval_ms, work_ms, budget_ms) {
            self.frames_since_wait = 0;
            return None;
        }
        if interval_ms > SPIKE_RATIO * before_ms.max(budget_ms) {
            let lone = std::mem::take(&mut self.frames_since_spike) > SPIKE_SPACING;
            if lone {
                return None;
            }
        }
        let doubtful = self.draws_on_demand.is_none()
            && self.frames_since_wait < DOUBT_FRAMES
            && interval_ms > 1.05 * budget_ms
            && work_ms.map_or(!self.is_labouring(), |work_ms| work_ms < 0.55 * budget_ms);
        (!doubtful).then_some(interval_ms)
    }

    /// A game that waits for input draws quick frames between its waits. A slow device has none.
    fn is_labouring(&self) -> bool {
        self.steady_frames >= 3 || self.slow_frames >= 4
    }

    fn recent_work_ms(&mut self, work_ms: Option<f64>) -> Option<f64> {
        self.frames_since_work =
            if work_ms.is_some() { 0 } else { self.frames_since_work.saturating_add(1) };
        self.last_work_ms = work_ms.or(self.last_work_ms);
        self.last_work_ms.filter(|_| self.frames_since_work < WORK_LIFE_FRAMES)
    }

    fn was_waiting(&self, interval_ms: f64, work_ms: Option<f64>, budget_ms: f64) -> bool {
        if work_ms.is_some_and(|work_ms| work_ms > 0.5 * interval_ms)
            || interval_ms < IDLE_BUDGETS * budget_ms
        {
            return false;
        }
        let may_be_idle = self.draws_on_demand.is_none();
        interval_ms > HIDDEN_MS
            || may_be_idle && work_ms.is_some_and(|work_ms| work_ms < budget_ms)
            || may_be_idle && interval_ms > GAP_MS && !self.is_labouring()
    }
}
