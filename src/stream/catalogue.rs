//! The level's objects: checked once, and then known by their place in the list.

use super::knapsack::is_amount;
use super::order::{Keyed, sorted_by};
use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

const MAX_OBJECTS: usize = 2_000_000;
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
    /// The size of the whole level.
    pub level_bytes: f64,
    by_id: Vec<Keyed>,
}

impl Catalogue {
    pub fn new(objects: &[SceneObject], kind_count: usize) -> Result<Self> {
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
        let level_bytes = objects.iter().map(|object| object.bytes).sum();
        Ok(Self { objects: objects.to_vec(), level_bytes, by_id })
    }

    pub fn index_of(&self, id: u32) -> Result<usize> {
        match self.by_id.binary_search_by_key(&id.into(), |entry| entry.0) {
            Ok(at) => Ok(self.by_id[at].1 as usize),
            Err(_) => Err(Error::new(ErrorCode::UnknownId, format!("no object has the id {id}"))),
        }
    }
}
