//! The objects that have yet to come into view, and the activities in which they will.
//!
//! For each activity, they are summed in bins by priority for each byte. Seeing an object changes
//! one bin of each, and pricing reads only bins, so neither grows with the level. An object
//! with several levels counts here as one object for each of its steps.

use super::budget::Budget;
use super::importance::Importance;
use super::order::{Keyed, rising, sorted_by};
use super::pricing::{Bin, Earnings, Hedge, Scale};
use super::steps::Step;

/// Activities are expected in the mix seen so far, so nothing is kept for one that may never come.
/// The current one counts as if it will last for this much more of the level.
const ACTIVITY_PERSISTENCE: f64 = 0.02;
/// Up to this many objects to come are weighed one by one, since it then matters which ones fit.
const FEW_OBJECTS: usize = 48;
/// The hedge follows the mix of activities: it is set again as this share of the level is seen.
const HEDGE_INTERVAL: f64 = 0.02;

pub(super) struct Forecast {
    scale: Scale,
    /// A row of bins for each activity: of the whole level, and of the awaited objects.
    level_bins: Vec<Bin>,
    awaited_bins: Vec<Bin>,
    /// The objects that are unseen and affordable, and each object's place in that list.
    awaited: Vec<u32>,
    places: Vec<Option<u32>>,
    is_seen: Vec<bool>,
    /// Smallest first. Only the first `affordable_count` can be awaited.
    by_size: Vec<Keyed>,
    affordable_count: usize,
    /// How many objects came into view during each activity, and in all.
    sightings: Vec<f64>,
    seen_count: f64,
    activity: usize,
    hedge: Hedge,
    /// The limit and the interval for which the hedge was set.
    hedged_for: Option<(f64, u32)>,
}

/// The parts of the level that never change.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub steps: &'a [Step],
    pub importance: &'a Importance,
}

impl Level<'_> {
    /// Calls back with each activity for which an object competes for bytes, and its value in it.
    fn for_each_bid(self, index: usize, mut call: impl FnMut(usize, Bin)) {
        let (step, bytes) = (self.steps[index], self.steps[index].bytes());
        for activity in 0..self.importance.activity_count() {
            let value = self.importance.priority(activity, step.kind) * step.quality;
            if value > 0.0 && bytes > 0.0 && !step.is_required {
                call(activity, Bin { bytes, value });
            }
        }
    }
}

impl Forecast {
    pub fn new(level: Level, budget: &Budget) -> Self {
        let (count, activity_count) = (level.steps.len(), level.importance.activity_count());
        let (mut least, mut top) = (f64::MAX, 0.0f64);
        for index in 0..count {
            level.for_each_bid(index, |_, bid| {
                (least, top) = (least.min(bid.value / bid.bytes), top.max(bid.value / bid.bytes));
            });
        }
        let scale = Scale::spanning(least, top);
        let mut forecast = Self {
            scale,
            level_bins: Vec::new(),
            awaited_bins: vec![Bin::default(); scale.bin_count * activity_count],
            awaited: Vec::new(),
            places: vec![None; count],
            is_seen: vec![false; count],
            by_size: sorted_by(count, |index| rising(level.steps[index].bytes())),
            affordable_count: 0,
            sightings: vec![0.0; activity_count],
            seen_count: 0.0,
            activity: 0,
            hedge: Hedge::NONE,
            hedged_for: None,
        };
        forecast.await_up_to(level, f64::INFINITY);
        forecast.level_bins.clone_from(&forecast.awaited_bins);
        forecast.await_up_to(level, budget.left_bytes());
        forecast
    }

    /// Call for each step in view.
    pub fn see(&mut self, level: Level, index: usize, activity: usize) {
        if std::mem::replace(&mut self.is_seen[index], true) {
            return;
        }
        self.sightings[activity] += 1.0;
        self.seen_count += 1.0;
        self.set_awaited(level, index, false);
    }

    /// Call before pricing.
    pub fn follow(&mut self, level: Level, budget: &Budget, activity: usize) {
        self.activity = activity;
        self.await_up_to(level, budget.left_bytes());
        let occasion = (budget.limit_bytes(), (self.seen_share() / HEDGE_INTERVAL) as u32);
        if self.hedged_for.replace(occasion) != Some(occasion) {
            let bins = self.mix(&self.level_bins);
            self.hedge = Hedge::affordable(self.scale, &bins, self.places.len(), occasion.0);
        }
    }

    /// Nothing is kept back for an object that is larger than all that is left.
    fn await_up_to(&mut self, level: Level, size_bytes: f64) {
        let count = self.by_size.partition_point(|entry| entry.0 <= rising(size_bytes));
        for at in count.min(self.affordable_count)..count.max(self.affordable_count) {
            let index = self.by_size[at].1 as usize;
            self.set_awaited(level, index, at < count && !self.is_seen[index]);
        }
        self.affordable_count = count;
    }

    fn set_awaited(&mut self, level: Level, index: usize, is_awaited: bool) {
        if is_awaited == self.places[index].is_some() {
            return;
        }
        if let Some(place) = self.places[index].take() {
            self.awaited.swap_remove(place as usize);
            if let Some(&moved) = self.awaited.get(place as usize) {
                self.places[moved as usize] = Some(place);
            }
        } else {
            self.places[index] = Some(self.awaited.len() as u32);
            self.awaited.push(index as u32);
        }
        let sign = if is_awaited { 1.0 } else { -1.0 };
        level.for_each_bid(index, |activity, bid| {
            let at = activity * self.scale.bin_count + self.scale.bin_of(bid.value / bid.bytes);
            self.awaited_bins[at].bytes += sign * bid.bytes;
            self.awaited_bins[at].value += sign * bid.value;
        });
    }

    fn seen_share(&self) -> f64 {
        self.seen_count / self.places.len() as f64
    }

    fn activity_chance(&self, activity: usize) -> f64 {
        let ahead = ACTIVITY_PERSISTENCE * self.places.len() as f64;
        let lasting = if activity == self.activity { ahead } else { 0.0 };
        (self.sightings[activity] + lasting) / (self.seen_count + ahead)
    }

    /// One row from the rows of all activities, each by its chance. Empty bins are left out.
    fn mix(&self, rows: &[Bin]) -> Vec<Bin> {
        let mut mixed = vec![Bin::default(); self.scale.bin_count];
        for (activity, row) in rows.chunks(self.scale.bin_count).enumerate() {
            let chance = self.activity_chance(activity);
            for (sum, bin) in mixed.iter_mut().zip(row) {
                sum.bytes += chance * bin.bytes;
                sum.value += chance * bin.value;
            }
        }
        mixed.retain(|bin| bin.bytes > 0.0 && bin.value > 0.0);
        mixed
    }

    /// The expected value and size of each object to come, if they are few.
    pub fn few_objects(&self, level: Level) -> Option<Vec<(f64, f64)>> {
        let expected = |&index: &u32| {
            let mut value = 0.0;
            level.for_each_bid(index as usize, |activity, bid| {
                value += self.activity_chance(activity) * bid.value;
            });
            // The margin lets a tie go to the object at hand.
            let chance = self.hedge.chance_to_reach(self.seen_share(), 0.5).min(0.99);
            (value * chance, level.steps[index as usize].bytes())
        };
        (self.awaited.len() <= FEW_OBJECTS).then(|| self.awaited.iter().map(expected).collect())
    }

    /// What any number of bytes would earn from the objects to come.
    pub fn earnings(&self) -> Earnings {
        self.hedge.earnings(self.scale, &self.mix(&self.awaited_bins), self.seen_share())
    }
}
