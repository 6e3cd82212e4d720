//! What the bytes not spent now would earn later, from the objects that have yet to come into view.
//!
//! Two things about the future are unknown. The activity is taken to follow the mix seen so far.
//! The tour may end before it has seen everything, so later objects count for less.
//!
//! For each activity, the objects to come are summed in bins by priority for each byte. Seeing an
//! object changes one bin of each, and pricing reads only bins, so neither grows with the level.

use super::catalogue::SceneObject;
use super::importance::Importance;
use super::order::{Keyed, rising, sorted_by};

/// A bin is the top bits of a density: 16 bins to each doubling.
const BIN_SHIFT: u32 = 48;
/// 64 doublings. Anything thinner than that shares the last bin.
const MAX_BINS: u64 = 1024;
/// The rest of the tour is priced in this many stages, each less likely than the one before.
const STAGES: usize = 6;
/// The belief that a tour goes on to see the whole level. Lower spends sooner, which helps short
/// tours and costs long ones.
const FULL_TOUR_CHANCE: f64 = 0.5;
/// Before play shows otherwise, all activities are equally likely. That belief weighs as much as
/// seeing this share of the level.
const ACTIVITY_PRIOR: f64 = 0.05;
/// Up to this many objects to come are weighed one by one, since it then matters which ones fit.
const FEW_OBJECTS: usize = 48;

#[derive(Clone, Copy, Default)]
struct Bin {
    bytes: f64,
    value: f64,
}

pub(super) struct Forecast {
    /// A row for each activity, densest bin first.
    bins: Vec<Bin>,
    bin_count: usize,
    top_key: u64,
    /// The objects in the bins, and each object's place in that list.
    awaited: Vec<u32>,
    places: Vec<Option<u32>>,
    is_seen: Vec<bool>,
    /// Smallest first. Only the first `affordable_count` can be awaited.
    by_size: Vec<Keyed>,
    affordable_count: usize,
    /// How many objects came into view during each activity, and in all.
    sightings: Vec<f64>,
    seen_count: f64,
}

/// The parts of the level that never change.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub objects: &'a [SceneObject],
    pub importance: &'a Importance,
}

impl Forecast {
    pub fn new(Level { objects, importance }: Level) -> Self {
        let (mut top_key, mut low_key) = (0, u64::MAX);
        for object in objects.iter().filter(|object| object.bytes > 0.0) {
            for activity in 0..importance.activity_count() {
                let priority = importance.priority(activity, object.kind);
                if priority > 0.0 {
                    let key = rising(priority / object.bytes) >> BIN_SHIFT;
                    (top_key, low_key) = (top_key.max(key), low_key.min(key));
                }
            }
        }
        // Two more doublings leave room for the discount on late stages.
        let bin_count = (top_key.saturating_sub(low_key) + 32).min(MAX_BINS) as usize;
        Self {
            bins: vec![Bin::default(); bin_count * importance.activity_count()],
            bin_count,
            top_key,
            awaited: Vec::new(),
            places: vec![None; objects.len()],
            is_seen: vec![false; objects.len()],
            by_size: sorted_by(objects.len(), |index| rising(objects[index].bytes)),
            affordable_count: 0,
            sightings: vec![0.0; importance.activity_count()],
            seen_count: 0.0,
        }
    }

    /// Call when an object first comes into view.
    pub fn see(&mut self, level: Level, index: usize, activity: usize) {
        self.is_seen[index] = true;
        self.sightings[activity] += 1.0;
        self.seen_count += 1.0;
        self.set_awaited(level, index, false);
    }

    /// Keeps nothing back for objects that are larger than all that is left.
    pub fn set_left_bytes(&mut self, level: Level, left_bytes: f64) {
        let count = self.by_size.partition_point(|entry| entry.0 <= rising(left_bytes));
        for at in count.min(self.affordable_count)..count.max(self.affordable_count) {
            let index = self.by_size[at].1 as usize;
            self.set_awaited(level, index, at < count && !self.is_seen[index]);
        }
        self.affordable_count = count;
    }

    fn set_awaited(&mut self, level: Level, index: usize, is_awaited: bool) {
        let SceneObject { kind, bytes, .. } = level.objects[index];
        if bytes == 0.0 || is_awaited == self.places[index].is_some() {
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
        for activity in 0..self.sightings.len() {
            let priority = level.importance.priority(activity, kind);
            if priority > 0.0 {
                let at = activity * self.bin_count + self.bin_of(priority / bytes);
                self.bins[at].bytes += sign * bytes;
                self.bins[at].value += sign * priority;
            }
        }
    }

    fn bin_of(&self, density: f64) -> usize {
        let below_top = self.top_key.saturating_sub(rising(density) >> BIN_SHIFT);
        below_top.min(self.bin_count as u64 - 1) as usize
    }

    fn activity_chance(&self, activity: usize) -> f64 {
        let prior = ACTIVITY_PRIOR * self.places.len() as f64;
        (self.sightings[activity] + prior / self.sightings.len() as f64) / (self.seen_count + prior)
    }

    /// The chance that a tour which has come this far goes through `share` of what is unseen.
    fn chance_to_reach(&self, share: f64) -> f64 {
        let survival =
            |seen: f64| 1.0 - (1.0 - FULL_TOUR_CHANCE) * seen * seen * (3.0 - 2.0 * seen);
        let seen = self.seen_count / self.places.len() as f64;
        survival(seen + share * (1.0 - seen)) / survival(seen)
    }

    /// The expected value and size of each object to come, if they are few.
    pub fn few_objects(&self, level: Level) -> Option<Vec<(f64, f64)>> {
        let expected = |&index: &u32| {
            let SceneObject { kind, bytes, .. } = level.objects[index as usize];
            let priority: f64 = (0..self.sightings.len())
                .map(|activity| {
                    self.activity_chance(activity) * level.importance.priority(activity, kind)
                })
                .sum();
            (priority * self.chance_to_reach(0.5), bytes)
        };
        (self.awaited.len() <= FEW_OBJECTS).then(|| self.awaited.iter().map(expected).collect())
    }

    /// What any number of bytes would earn from the objects to come.
    pub fn earnings(&self) -> Earnings {
        let mut mixed = vec![Bin::default(); self.bin_count];
        for (activity, row) in self.bins.chunks(self.bin_count).enumerate() {
            let share = self.activity_chance(activity) / STAGES as f64;
            for (sum, bin) in mixed.iter_mut().zip(row) {
                sum.bytes += share * bin.bytes;
                sum.value += share * bin.value;
            }
        }
        // An emptied bin may keep a trace of rounding.
        mixed.retain(|bin| bin.bytes > 1e-6 && bin.value > 0.0);

        let mut totals = vec![Bin::default(); self.bin_count + 1];
        for stage in 0..STAGES {
            let chance = self.chance_to_reach((stage as f64 + 0.5) / STAGES as f64);
            for bin in &mixed {
                let sum = &mut totals[1 + self.bin_of(chance * bin.value / bin.bytes)];
                sum.bytes += bin.bytes;
                sum.value += chance * bin.value;
            }
        }
        for at in 1..totals.len() {
            totals[at].bytes += totals[at - 1].bytes;
            totals[at].value += totals[at - 1].value;
        }
        Earnings { totals }
    }
}

/// A concave curve from bytes to value. Its slope is the price of a byte.
pub(super) struct Earnings {
    /// Running totals from (0, 0), densest bin first.
    totals: Vec<Bin>,
}

impl Earnings {
    pub fn of(&self, bytes: f64) -> f64 {
        let after = self.totals.partition_point(|total| total.bytes <= bytes).max(1);
        let low = self.totals[after - 1];
        self.totals.get(after).map_or(low.value, |high| {
            low.value + (high.value - low.value) * (bytes - low.bytes) / (high.bytes - low.bytes)
        })
    }
}
