//! Each object as a run of steps: the upgrades from what is cached to the whole file.
//!
//! Picking one level of each object is a multiple-choice knapsack. Along the upper convex hull of
//! an object's levels each step earns less for a byte than the one before, so the steps can be
//! priced and packed as items of their own (Sinha and Zoltners, 1979).

use super::catalogue::SceneObject;
use crate::Result;
use crate::error::ensure;

const MAX_LEVELS: usize = 64;

/// A prefix of an object's file that can be shown without the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjectLevel {
    /// The length of the prefix.
    pub bytes: f64,
    /// The share of the object's importance that it earns, above 0 and up to 1.
    pub quality: f64,
}

/// What most objects leave unsaid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectDetails {
    /// Its first level is planned on sight, and those bytes are set aside from the start.
    pub required: bool,
    /// The length of the prefix that the client already has.
    pub cached_bytes: f64,
    /// Up to 64 coarser levels, rising in size and quality. The whole file has quality 1.
    pub levels: Vec<ObjectLevel>,
}

/// One upgrade of one object.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub kind: u32,
    /// The range of the file that it fetches.
    pub offset: f64,
    pub end: f64,
    /// The quality that it adds.
    pub quality: f64,
    pub is_required: bool,
}

impl Step {
    pub fn bytes(&self) -> f64 {
        self.end - self.offset
    }
}

impl ObjectDetails {
    /// Appends the object's steps, and says whether the cache already holds one of its levels.
    pub(super) fn push_steps(&self, object: &SceneObject, steps: &mut Vec<Step>) -> Result<bool> {
        self.check(object)?;
        let whole = ObjectLevel { bytes: object.bytes, quality: 1.0 };
        let coarser = self.levels.iter().filter(|level| level.bytes < whole.bytes);
        let (first, mut quality, mut is_held) = (steps.len(), 0.0, false);
        for level in coarser.chain([&whole]) {
            let added = level.quality - std::mem::replace(&mut quality, level.quality);
            if self.cached_bytes > 0.0 && level.bytes <= self.cached_bytes {
                is_held = true;
                continue;
            }
            let before = steps[first..].last();
            let mut step = Step {
                kind: object.kind,
                offset: before.map_or(self.cached_bytes, |before| before.end),
                end: level.bytes,
                quality: added,
                is_required: self.required && !is_held && before.is_none(),
            };
            while let Some(&before) = steps[first..].last()
                && !before.is_required
                && before.quality * step.bytes() < step.quality * before.bytes()
            {
                steps.pop();
                (step.offset, step.quality) = (before.offset, before.quality + step.quality);
            }
            steps.push(step);
        }
        Ok(is_held)
    }

    fn check(&self, &SceneObject { id, bytes, .. }: &SceneObject) -> Result<()> {
        let (cached, count) = (self.cached_bytes, self.levels.len());
        ensure!(
            (0.0..=bytes).contains(&cached),
            InvalidArgument,
            "object {id}: cachedBytes must be from 0 to {bytes}, got {cached}"
        );
        ensure!(
            count <= MAX_LEVELS,
            LimitExceeded,
            "object {id}: at most {MAX_LEVELS} levels, got {count}"
        );
        let mut below = ObjectLevel { bytes: 0.0, quality: 0.0 };
        for (index, &level) in self.levels.iter().enumerate() {
            ensure!(
                (below.bytes + 1.0..=bytes).contains(&level.bytes)
                    && level.quality > below.quality
                    && level.quality <= 1.0,
                InvalidArgument,
                "object {id}: levels must rise from above 0 to at most {bytes} bytes and \
                 quality 1; level {index} does not"
            );
            below = level;
        }
        Ok(())
    }
}
