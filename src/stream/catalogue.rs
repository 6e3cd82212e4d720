//! The level's objects: checked once, and then known by their place in the list.

use super::knapsack::is_amount;
use super::order::{Keyed, sorted_by};
use super::steps::{ObjectDetails, Step};
use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

const MAX_OBJECTS: usize = 2_000_000;
const MAX_STEPS: usize = 4_000_000;
/// A petabyte; sums of whole bytes are exact up to nine times this.
const MAX_BYTES: f64 = 1e15;

/// Something in the level that can be downloaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneObject {
    /// The game's name for it, unique in the level.
    pub id: u32,
    /// Its column in the [`Importance`](super::Importance) table.
    pub kind: u32,
    /// Its download size.
    pub bytes: f64,
    /// Where it stands, in world units.
    pub x: f64,
    /// Where it stands, in world units.
    pub y: f64,
}

pub(super) struct Catalogue {
    pub objects: Vec<SceneObject>,
    /// Every object's steps, and where each object's begin; one more entry ends the last.
    pub steps: Vec<Step>,
    pub first_steps: Vec<u32>,
    /// Whether the client starts with one of the object's levels.
    pub is_cached: Vec<bool>,
    /// The size of all that is not cached.
    pub level_bytes: f64,
    by_id: Vec<Keyed>,
}

impl Catalogue {
    pub fn new(
        objects: &[SceneObject],
        details: &[(u32, ObjectDetails)],
        kind_count: usize,
    ) -> Result<Self> {
        let count = objects.len();
        ensure!(count <= MAX_OBJECTS, LimitExceeded, "at most {MAX_OBJECTS} objects, got {count}");
        for &SceneObject { id, kind, bytes, x, y } in objects {
            ensure!(
                is_amount(bytes) && bytes <= MAX_BYTES,
                InvalidArgument,
                "object {id}: bytes must be from 0 to 1e15, got {bytes}"
            );
            ensure!(
                x.is_finite() && y.is_finite(),
                InvalidArgument,
                "object {id}: x and y must be finite, got {x} and {y}"
            );
            ensure!(
                (kind as usize) < kind_count,
                UnknownId,
                "object {id}: kind must be below {kind_count}, got {kind}"
            );
        }
        let by_id = sorted_by(count, |index| objects[index].id.into());
        for pair in by_id.windows(2) {
            let id = pair[0].0;
            ensure!(
                id != pair[1].0,
                DuplicateId,
                "two objects have the id {id}; give each its own"
            );
        }
        let mut catalogue = Self {
            objects: objects.to_vec(),
            steps: Vec::with_capacity(count),
            first_steps: vec![0],
            is_cached: Vec::with_capacity(count),
            level_bytes: 0.0,
            by_id,
        };
        catalogue.cut_into_steps(details)?;
        Ok(catalogue)
    }

    fn cut_into_steps(&mut self, details: &[(u32, ObjectDetails)]) -> Result<()> {
        let mut details_of = vec![None; self.objects.len()];
        for (id, details) in details {
            let earlier = details_of[self.index_of(*id)?].replace(details);
            ensure!(earlier.is_none(), DuplicateId, "object {id} has details twice");
        }
        let plain = ObjectDetails::default();
        for (object, details) in self.objects.iter().zip(details_of) {
            self.is_cached.push(details.unwrap_or(&plain).push_steps(object, &mut self.steps)?);
            self.first_steps.push(self.steps.len() as u32);
            ensure!(
                self.steps.len() <= MAX_STEPS,
                LimitExceeded,
                "at most {MAX_STEPS} levels in all"
            );
        }
        self.level_bytes = self.steps.iter().map(Step::bytes).sum();
        Ok(())
    }

    pub fn index_of(&self, id: u32) -> Result<usize> {
        match self.by_id.binary_search_by_key(&id.into(), |entry| entry.0) {
            Ok(at) => Ok(self.by_id[at].1 as usize),
            Err(_) => Err(Error::new(ErrorCode::UnknownId, format!("no object has the id {id}"))),
        }
    }
}
