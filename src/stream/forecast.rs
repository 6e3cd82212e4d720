//! The objects that have yet to come into view, and the activities in which they will.
//!
//! For each activity, they are summed in bins by priority for each byte. Seeing an object changes
//! one bin of each, and pricing reads only bins, so neither grows with the level. An object
//! with several levels counts here as one object for each of its steps.

use super::budget::Budget;
use super::order::{Keyed, rising, sorted_by};
use super::pricing::{Bin, Earnings, Hedge, Scale};
use super::steps::Steps;

/// Activities are expected in the mix seen so far, so nothing is kept for one that may never come.
/// The current one counts as if it will last for this much more of the level.
const ACTIVITY_PERSISTENCE: f64 = 0.02;
/// Up to this many objects to come are weighed one by one, since it then matters which ones fit.
const FEW_OBJECTS: usize = 48;
/// The hedge follows the mix of activities: it is set again as this share of the level is seen.
const HEDGE_INTERVAL: f64 = 0.02;

pub(super) struct Forecast {
    steps: Steps,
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

impl Forecast {
    pub fn new(steps: Steps, budget: &Budget) -> Self {
        let (count, activity_count) = (steps.all.len(), steps.activity_count);
        let (mut least, mut top) = (f64::MAX, 0.0f64);
        for index in 0..count {
            steps.for_each_bid(index, |_, bid| {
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
            by_size: sorted_by(count, |index| rising(steps.all[index].bytes)),
            affordable_count: 0,
            sightings: vec![0.0; activity_count],
            seen_count: 0.0,
            activity: 0,
            hedge: Hedge::NONE,
            hedged_for: None,
            steps,
        };
        forecast.await_up_to(f64::INFINITY);
        forecast.level_bins.clone_from(&forecast.awaited_bins);
        forecast.await_up_to(budget.left_bytes());
        forecast
    }

    /// Call for each file in view, and with no activity for one that never will be.
    pub fn see(&mut self, file: usize, activity: Option<usize>) {
        if self.is_seen(file) {
            return;
        }
        for index in self.steps.of_file(file) {
            self.is_seen[index] = true;
            if let Some(activity) = activity {
                self.sightings[activity] += 1.0;
                self.seen_count += 1.0;
            }
            self.set_awaited(index, false);
        }
    }

    pub fn is_seen(&self, file: usize) -> bool {
        self.is_seen[self.steps.of_file(file).start]
    }

    /// Call before pricing.
    pub fn follow(&mut self, budget: &Budget, activity: usize) {
        self.activity = activity;
        self.await_up_to(budget.left_bytes());
        let occasion = (budget.limit_bytes(), (self.seen_share() / HEDGE_INTERVAL) as u32);
        if self.hedged_for.replace(occasion) != Some(occasion) {
            let bins = self.mix(&self.level_bins);
            self.hedge = Hedge::affordable(self.scale, &bins, self.places.len(), occasion.0);
        }
    }

    /// Nothing is kept back for an object that is larger than all that is left.
    fn await_up_to(&mut self, size_bytes: f64) {
        let count = self.by_size.partition_point(|entry| entry.0 <= rising(size_bytes));
        for at in count.min(self.affordable_count)..count.max(self.affordable_count) {
            let index = self.by_size[at].1 as usize;
            self.set_awaited(index, at < count && !self.is_seen[index]);
        }
        self.affordable_count = count;
    }

    fn set_awaited(&mut self, index: usize, is_awaited: bool) {
        let is_awaited = is_awaited && self.steps.all[index].bytes > 0.0;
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
        self.steps.for_each_bid(index, |activity, bid| {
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

    /// The priority that an unseen object of this kind is expected to have, if it is reached.
    pub fn expected_priority(&self, kind: u32) -> f64 {
        let priorities = self.steps.priorities(kind).iter().enumerate();
        let mean: f64 = priorities.map(|(at, priority)| self.activity_chance(at) * priority).sum();
        // The margin lets a tie go to the object at hand.
        mean * self.hedge.chance_to_reach(self.seen_share(), 0.5).min(0.99)
    }

    /// The expected value and size of each object to come, if they are few.
    pub fn few_objects(&self) -> Option<Vec<Bin>> {
        let expected = |&index: &u32| {
            let step = self.steps.all[index as usize];
            Bin { bytes: step.bytes, value: self.expected_priority(step.row) * step.quality }
        };
        (self.awaited.len() <= FEW_OBJECTS).then(|| self.awaited.iter().map(expected).collect())
    }

    /// What any number of bytes would earn from the objects to come.
    pub fn earnings(&self) -> Earnings {
        self.hedge.earnings(self.scale, &self.mix(&self.awaited_bins), self.seen_share())
    }
}
