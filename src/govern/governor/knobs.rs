//! Several knobs, the paper's future work: how one quality is shared out among them.
//!
//! If a knob's visual worth is `weight * ln(level)` and its cost is linear, the best levels within
//! a budget are in proportion to weight over cost. So each level is the quality times a ratio, and
//! the ratios come from a survey that turns each knob up alone and sees what that costs. Turning
//! up, unlike turning down, also finds a cost that another bottleneck was hiding.

use super::stint::Stint;
use super::window::CAPACITY;
use crate::govern::{Effector, EffectorId};

/// A knob that buys nothing stays at full until the quality is under one part in this.
const GREATEST_RATIO: f64 = 50.0;
/// Frames measured at each setting of a survey.
const SURVEY_FRAMES: usize = 5;
/// Smaller changes in frame time than this share are noise.
const NOTICEABLE: f64 = 0.06;
/// A fall to this share of the surveyed quality suggests a new bottleneck.
const RESURVEY_BELOW: f64 = 0.7;
/// A fall to this share all but proves one.
const MISLED_BELOW: f64 = 0.25;

#[derive(Debug)]
struct Knob {
    effector: Effector,
    weight: f64,
    /// What its whole range adds to a frame, once measured.
    cost_ms: Option<f64>,
    ratio: f64,
}

impl Knob {
    fn level(&self, quality: f64) -> f64 {
        (quality * self.ratio).min(1.0)
    }

    fn value(&self, level: f64) -> f64 {
        let (floor, full) = self.effector.range().into_inner();
        if level < 1.0 { self.effector.nearest(floor + level * (full - floor)) } else { full }
    }

    /// The share of its range by which it is turned down.
    fn lowered_by(&self, quality: f64) -> f64 {
        let (floor, full) = self.effector.range().into_inner();
        (full - self.value(self.level(quality))) / (full - floor).max(f64::MIN_POSITIVE)
    }
}

#[derive(Debug)]
struct Survey {
    /// The knob that is at full.
    raised: usize,
    base: Stint,
    stint: Stint,
}

/// The quality since which no survey has been needed.
#[derive(Clone, Copy, Debug)]
enum Surveyed {
    At(f64),
    /// The search has yet to settle with the new ratios, from this quality.
    JustNow(f64),
}

#[derive(Debug)]
pub(super) struct Knobs {
    all: Vec<Knob>,
    survey: Option<Survey>,
    surveyed: Surveyed,
}

impl Knobs {
    pub fn new() -> Self {
        Self { all: Vec::new(), survey: None, surveyed: Surveyed::At(f64::INFINITY) }
    }

    pub fn add(&mut self, effector: Effector, weight: f64) {
        self.all.push(Knob { effector, weight, cost_ms: None, ratio: 1.0 });
        (self.survey, self.surveyed) = (None, Surveyed::At(f64::INFINITY));
        self.share_out(1.0);
    }

    /// Returns the quality at which the other knobs stay where they are.
    pub fn remove(&mut self, index: usize, quality: f64) -> f64 {
        self.all.remove(index);
        (self.survey, self.surveyed) = (None, Surveyed::At(f64::INFINITY));
        self.share_out(quality)
    }

    pub fn cancel_survey(&mut self) {
        if self.survey.take().is_some() {
            self.surveyed = Surveyed::At(f64::INFINITY);
        }
    }

    pub fn is_surveying(&self) -> bool {
        self.survey.is_some()
    }

    pub fn values(&self, quality: f64) -> impl Iterator<Item = (EffectorId, f64)> {
        let raised = self.survey.as_ref().map(|survey| survey.raised);
        self.all.iter().enumerate().map(move |(index, knob)| {
            let level = if raised == Some(index) { 1.0 } else { knob.level(quality) };
            (EffectorId(index), knob.value(level))
        })
    }

    /// Whether these two qualities set every knob alike, though some could go lower.
    pub fn is_stuck(&self, before: f64, quality: f64) -> bool {
        let same = |knob: &Knob| knob.lowered_by(before) == knob.lowered_by(quality);
        let above_floor = |knob: &Knob| knob.value(knob.level(quality)) > knob.value(0.0);
        self.all.iter().any(above_floor) && self.all.iter().all(same)
    }

    /// A deep fall of the leading knob says that the bottleneck has moved. Forgets the costs then,
    /// and returns the quality from which all the knobs are to fall together.
    pub fn forget_if_misled(&mut self, quality: f64) -> Option<f64> {
        let Surveyed::At(surveyed) = self.surveyed else { return None };
        let learned = self.all.iter().any(|knob| knob.cost_ms.is_some());
        if !learned || quality >= MISLED_BELOW * surveyed || surveyed > 1.0 {
            return None;
        }
        self.all.iter_mut().for_each(|knob| knob.cost_ms = None);
        self.surveyed = Surveyed::At(f64::INFINITY);
        self.share_out(quality);
        Some(surveyed)
    }

    /// Call while frames are on time and the quality is steady. Starts a survey if one is due.
    pub fn rest(&mut self, quality: f64, stint: &Stint) {
        let (due_below, highest) = match self.surveyed {
            Surveyed::At(surveyed) => (RESURVEY_BELOW * surveyed, surveyed.max(quality)),
            Surveyed::JustNow(surveyed) => (MISLED_BELOW * surveyed, quality),
        };
        self.surveyed = Surveyed::At(highest);
        if quality < due_below && self.all.len() > 1 {
            let (base, stint) = (*stint, Stint::default());
            self.survey =
                self.next_lowered(0, quality).map(|raised| Survey { raised, base, stint });
        }
    }

    /// Takes a frame of the survey. After its last, returns the quality to go on from.
    pub fn survey(&mut self, quality: f64, interval_ms: f64, work_ms: Option<f64>) -> Option<f64> {
        let survey = self.survey.as_mut()?;
        survey.stint.record(interval_ms, work_ms);
        if survey.stint.intervals.len() < SURVEY_FRAMES {
            return None;
        }
        let (raised, added_ms) = (survey.raised, added_ms(&survey.base, &survey.stint));
        let knob = &mut self.all[raised];
        knob.cost_ms = Some(added_ms / knob.lowered_by(quality));

        if let Some(next) = self.next_lowered(raised + 1, quality) {
            let survey = self.survey.as_mut()?;
            (survey.raised, survey.stint) = (next, Stint::default());
            return None;
        }
        self.survey = None;
        let quality = self.share_out(quality);
        self.surveyed = Surveyed::JustNow(quality);
        Some(quality)
    }

    fn next_lowered(&self, from: usize, quality: f64) -> Option<usize> {
        (from..self.all.len()).find(|&index| self.all[index].lowered_by(quality) > 0.05)
    }

    /// Sets the ratios, and returns the present level of the knob that saves most for its weight.
    fn share_out(&mut self, quality: f64) -> f64 {
        let greatest_ms = self.all.iter().filter_map(|knob| knob.cost_ms).fold(0.0, f64::max);
        let saving = |knob: &Knob| {
            let cost_ms = if greatest_ms > 0.0 { knob.cost_ms.unwrap_or(greatest_ms) } else { 1.0 };
            cost_ms / knob.weight
        };
        let best = self.all.iter().map(saving).fold(0.0, f64::max);
        let leader = self.all.iter().find(|knob| saving(knob) == best);
        let level = leader.map_or(quality, |knob| knob.level(quality));
        for knob in &mut self.all {
            knob.ratio = (best / saving(knob)).min(GREATEST_RATIO);
        }
        level
    }
}

/// What a stint's frames took beyond the base's: by work, or by intervals where work misses it.
fn added_ms(base: &Stint, raised: &Stint) -> f64 {
    let base_ms = base.intervals.mean();
    let slower_ms = raised.intervals.mean() - base_ms;
    let works = base.work_ms(CAPACITY).zip(raised.work_ms(CAPACITY));
    let more_work_ms = works.map_or(0.0, |(base_ms, raised_ms)| raised_ms - base_ms);
    [more_work_ms, slower_ms].into_iter().find(|&ms| ms > NOTICEABLE * base_ms).unwrap_or(0.0)
}
