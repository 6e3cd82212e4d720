//! The level as the forecast sees it: steps that can each be priced alone.
//!
//! Along the upper convex hull of a file's levels each step earns less for a byte than the one
//! before, so the steps can stand as items of their own (Sinha and Zoltners, 1979). Each file
//! that an object uses is credited with its value, less a share for the first levels of the others:
//! those must be paid for too, in part by this object.

use std::ops::Range;

use super::catalogue::Catalogue;
use super::holdings::Holdings;
use super::importance::Importance;
use super::pricing::Bin;
use crate::Result;
use crate::error::ensure;

const MAX_SHARED_PRIORITIES: usize = 16_000_000;

/// One upgrade of one file.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its row of priorities: an object's kind, or a shared file's own.
    pub row: u32,
    pub bytes: f64,
    /// The share of that priority which it adds.
    pub quality: f64,
}

pub(super) struct Steps {
    pub all: Vec<Step>,
    /// Where each file's steps begin; one more entry ends the last. Each file has at least one.
    firsts: Vec<u32>,
    /// A priority for each activity, in a row for each kind and then for each shared file.
    priorities: Vec<f64>,
    pub activity_count: usize,
}

impl Steps {
    pub fn new(
        catalogue: &Catalogue,
        holdings: &Holdings,
        importance: &Importance,
    ) -> Result<Self> {
        let (activity_count, kind_count) = (importance.activity_count(), importance.kind_count());
        let object_count = catalogue.objects.len();
        let shared_count = catalogue.files.len() - object_count;
        ensure!(
            shared_count * activity_count <= MAX_SHARED_PRIORITIES,
            LimitExceeded,
            "at most {MAX_SHARED_PRIORITIES} pairs of an activity and a shared file"
        );
        let mut priorities = vec![0.0; (kind_count + shared_count) * activity_count];
        for (at, priority) in priorities[..kind_count * activity_count].iter_mut().enumerate() {
            *priority = importance.priority(at % activity_count, (at / activity_count) as u32);
        }
        let mut steps = Self { all: Vec::new(), firsts: vec![0], priorities, activity_count };
        let part_bytes = |file: usize, level: usize| {
            let (bytes, reserved) = holdings.cost(catalogue, file, level);
            (bytes - reserved) / f64::from(holdings.files[file].user_count)
        };
        for (index, object) in catalogue.objects.iter().enumerate() {
            let entry_bytes: f64 = catalogue.bundle(index).map(|file| part_bytes(file, 1)).sum();
            let share_of = |file: usize| {
                let bytes = part_bytes(file, catalogue.levels(file).len() - 1);
                bytes / (entry_bytes - part_bytes(file, 1) + bytes).max(f64::MIN_POSITIVE)
            };
            for file in catalogue.needs(index).iter().map(|&file| file as usize) {
                let (row, share) =
                    ((kind_count + file - object_count) * activity_count, share_of(file));
                for activity in 0..activity_count {
                    steps.priorities[row + activity] +=
                        share * importance.priority(activity, object.kind);
                }
            }
            steps.push_hull(catalogue, holdings, index, object.kind, share_of(index));
        }
        for shared in 0..shared_count {
            let row = (kind_count + shared) as u32;
            steps.push_hull(catalogue, holdings, object_count + shared, row, 1.0);
        }
        Ok(steps)
    }

    fn push_hull(
        &mut self,
        catalogue: &Catalogue,
        holdings: &Holdings,
        file: usize,
        row: u32,
        share: f64,
    ) {
        let (levels, first, holding) =
            (catalogue.levels(file), self.all.len(), &holdings.files[file]);
        // What is set aside does not compete for bytes.
        let is_reserved = holdings.cost(catalogue, file, 1).1 > 0.0;
        let held = if is_reserved { 1 } else { holding.level };
        for pair in levels[held..].windows(2).filter(|_| holding.user_count > 0) {
            let bytes = pair[1].bytes - pair[0].bytes.max(holding.planned_bytes);
            let mut step =
                Step { row, bytes, quality: share * (pair[1].quality - pair[0].quality) };
            while let Some(&before) = self.all[first..].last()
                && before.quality * step.bytes < step.quality * before.bytes
            {
                self.all.pop();
                step.bytes += before.bytes;
                step.quality += before.quality;
            }
            self.all.push(step);
        }
        if self.all.len() == first {
            self.all.push(Step { row, bytes: 0.0, quality: 0.0 });
        }
        self.firsts.push(self.all.len() as u32);
    }

    pub fn of_file(&self, file: usize) -> Range<usize> {
        self.firsts[file] as usize..self.firsts[file + 1] as usize
    }

    pub fn priorities(&self, row: u32) -> &[f64] {
        &self.priorities[row as usize * self.activity_count..][..self.activity_count]
    }

    /// Calls back with each activity for which a step competes for bytes, and its value in it.
    pub fn for_each_bid(&self, index: usize, mut call: impl FnMut(usize, Bin)) {
        let Step { row, bytes, quality } = self.all[index];
        for (activity, priority) in self.priorities(row).iter().enumerate() {
            let value = priority * quality;
            if value > 0.0 && bytes > 0.0 {
                call(activity, Bin { bytes, value });
            }
        }
    }
}
