//! Keeps stepped knobs steady, since a player sees every step.
//!
//! A continuous knob can be tried a little higher every few seconds, and nobody notices. A step
//! that had to be taken back is left alone for much longer, unless frames show that the load has
//! eased.

use super::tuning;
use super::window::Window;

/// What the search may try now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Permit {
    /// No rise may pass this quality.
    pub highest: f64,
    /// Whether a low quality may be tested.
    pub may_test: bool,
}

impl Permit {
    pub const ANY: Self = Self { highest: 1.0, may_test: true };
}

#[derive(Debug)]
pub(super) struct StepHold {
    clock_ms: f64,
    /// The highest quality under the step that last proved too slow.
    edge: f64,
    /// When a rise past the edge, and a test of a low quality, may next be tried.
    rise_ms: f64,
    test_ms: f64,
    /// Whether the load has changed since the last test, which puts its finding in doubt.
    owes_test: bool,
    /// When a trial last failed.
    failed_ms: f64,
    /// When a stepped knob last rose, unless one has fallen since.
    rose_ms: f64,
    /// How many steps of the last climb have not been taken back.
    rises: u32,
    /// Work times, or intervals where there are none, since the last fall.
    paces: Window,
    /// The mean pace just after that fall.
    first_pace_ms: Option<f64>,
    /// A rougher figure from sooner, for a load that lifts before that mean is known.
    early_pace_ms: f64,
    /// When the pace was last about as slow as that.
    heavy_ms: f64,
    /// How long a lighter load must last to end the hold.
    lull_ms: f64,
    /// When a lighter load last ended a hold.
    eased_ms: f64,
    /// How many surveys may start now. They move steps too, and a load that cycles keeps asking.
    surveys: f64,
}

impl StepHold {
    pub fn new() -> Self {
        Self {
            clock_ms: 0.0,
            edge: 1.0,
            rise_ms: 0.0,
            test_ms: 0.0,
            owes_test: false,
            failed_ms: f64::NEG_INFINITY,
            rose_ms: f64::NEG_INFINITY,
            rises: 0,
            paces: Window::default(),
            first_pace_ms: None,
            early_pace_ms: 0.0,
            heavy_ms: 0.0,
            lull_ms: tuning::LULL_MS.0,
            eased_ms: f64::NEG_INFINITY,
            surveys: tuning::SURVEY_BURST,
        }
    }

    /// Takes a frame, and its work where work times are known.
    pub fn frame(&mut self, interval_ms: f64, work_ms: Option<f64>) -> Permit {
        self.clock_ms += interval_ms;
        self.surveys =
            (self.surveys + interval_ms / tuning::SURVEY_PERIOD_MS).min(tuning::SURVEY_BURST);
        if self.clock_ms < self.rise_ms && self.has_eased(work_ms.unwrap_or(interval_ms)) {
            (self.rise_ms, self.test_ms, self.eased_ms) = (0.0, 0.0, self.clock_ms);
        }
        Permit {
            highest: if self.clock_ms < self.rise_ms { self.edge } else { 1.0 },
            may_test: self.owes_test || self.clock_ms >= self.test_ms,
        }
    }

    pub fn note_rise(&mut self) {
        let is_first = self.rose_ms.is_infinite();
        self.rises = if is_first { 1 } else { self.rises.saturating_add(1) };
        self.rose_ms = self.clock_ms;
    }

    /// Notes a step down. Qualities over `edge` would bring back the step that was left.
    pub fn note_fall(&mut self, edge: f64) {
        self.edge = edge;
        (self.paces, self.first_pace_ms) = (Window::default(), None);
        let lasted_ms = self.clock_ms - std::mem::replace(&mut self.rose_ms, f64::NEG_INFINITY);
        let is_held_long = self.rise_ms > self.clock_ms + tuning::PROBE_WAIT_MS.1;
        if lasted_ms < tuning::STEP_MEMORY_MS {
            self.lengthen_lull();
            (self.test_ms, self.rise_ms) = self.fail();
        } else if self.rises == 1 && is_held_long {
            // The step under the one that failed has failed too, so the trial cost twice the
            // changes.
            self.rise_ms += tuning::STEP_WAIT_MS;
        }
        self.rises = self.rises.saturating_sub(1);
        self.owes_test |= lasted_ms > tuning::PROBE_WAIT_MS.1;
    }

    /// Notes a test of a low quality that moves a stepped knob.
    pub fn note_test(&mut self) {
        self.owes_test = false;
        (self.rise_ms, self.test_ms) = self.fail();
    }

    /// Lets steps rise again, since frames are no longer held to the limit that lowered them.
    pub fn release(&mut self) {
        (self.rise_ms, self.rose_ms) = (0.0, f64::NEG_INFINITY);
    }

    /// Moves the edge, since qualities now stand for other steps.
    pub fn set_edge(&mut self, edge: f64) {
        self.edge = edge;
    }

    pub fn allows_surveys(&self, count: u8) -> bool {
        self.surveys >= f64::from(count)
    }

    pub fn note_survey(&mut self) {
        self.surveys -= 1.0;
    }

    /// Returns when the other kind of trial may come, and when this kind may. They take turns.
    fn fail(&mut self) -> (f64, f64) {
        let before_ms = std::mem::replace(&mut self.failed_ms, self.clock_ms);
        let is_repeat = self.clock_ms - before_ms < tuning::STEP_MEMORY_MS;
        let wait_ms = if is_repeat { tuning::STEP_WAIT_MS } else { tuning::PROBE_WAIT_MS.0 };
        (self.clock_ms + wait_ms, self.clock_ms + wait_ms + tuning::TRIAL_MS)
    }

    /// A load that came back soon after it eased must stay light for longer next time.
    fn lengthen_lull(&mut self) {
        let (first_ms, longest_ms) = tuning::LULL_MS;
        let lasted_ms = self.clock_ms - std::mem::replace(&mut self.eased_ms, f64::NEG_INFINITY);
        if lasted_ms < longest_ms {
            self.lull_ms = (tuning::LULL_BACKOFF * self.lull_ms).min(longest_ms);
        } else if lasted_ms.is_finite() {
            self.lull_ms = first_ms;
        }
    }

    fn has_eased(&mut self, pace_ms: f64) -> bool {
        self.paces.push(pace_ms);
        if self.paces.len() == tuning::EARLY_PACE_FRAMES {
            self.early_pace_ms = self.paces.values().iter().copied().fold(pace_ms, f64::min);
        }
        if self.paces.len() == tuning::WINDOW_FRAMES {
            // The older half may hold late work times of the step before.
            let newest_ms = self.paces.last(tuning::WINDOW_FRAMES / 2).mean();
            let first_ms = *self.first_pace_ms.get_or_insert(newest_ms);
            if newest_ms < tuning::EASED_SHARE * first_ms
                || newest_ms < tuning::EARLY_EASED_SHARE * self.early_pace_ms
            {
                return self.clock_ms - self.heavy_ms > self.lull_ms;
            }
        }
        self.heavy_ms = self.clock_ms;
        false
    }
}
