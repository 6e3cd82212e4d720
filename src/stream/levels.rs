//! What a file offers: prefixes that can be shown alone, of which the client may hold some already.

use crate::Result;
use crate::error::{Shown, ensure};

const MAX_LEVELS: usize = 64;
/// A petabyte; sums of whole bytes are exact up to nine times this.
const MAX_BYTES: f64 = 1e15;

/// A prefix of a file that can be shown without the rest.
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
    /// Its first level, and that of each file it needs, is planned on sight. Those bytes are set
    /// aside from the start.
    pub required: bool,
    /// The length of the prefix that the client already has.
    pub cached_bytes: f64,
    /// Up to 64 coarser levels, rising in size and quality. The whole file has quality 1.
    pub levels: Vec<ObjectLevel>,
    /// The ids of up to 64 [`SharedFile`]s. What it earns is multiplied by the quality of each.
    pub needs: Vec<u32>,
}

/// A file that any number of objects may need, such as a texture or a model. It is charged once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SharedFile {
    /// Unique among the shared files and the objects.
    pub id: u32,
    /// Its download size.
    pub bytes: f64,
    /// As for an object.
    pub cached_bytes: f64,
    /// As for an object.
    pub levels: Vec<ObjectLevel>,
}

/// Checks a file, and appends its levels: first that of having nothing, and last the whole file.
pub(super) fn push_levels(
    (id, bytes, cached): (u32, f64, f64),
    levels: &[ObjectLevel],
    all: &mut Vec<ObjectLevel>,
) -> Result<()> {
    ensure!(
        bytes == 0.0 || (1e-100..=MAX_BYTES).contains(&bytes),
        InvalidArgument,
        "object {id}: bytes must be from 0 to 1e15, got {}",
        Shown(bytes)
    );
    ensure!(
        (0.0..=bytes).contains(&cached),
        InvalidArgument,
        "object {id}: cachedBytes must be from 0 to {}, got {}",
        Shown(bytes),
        Shown(cached)
    );
    let count = levels.len();
    ensure!(
        count <= MAX_LEVELS,
        LimitExceeded,
        "object {id}: at most {MAX_LEVELS} levels, got {count}"
    );
    let mut below = ObjectLevel { bytes: 0.0, quality: 0.0 };
    for (index, &level) in levels.iter().enumerate() {
        ensure!(
            (below.bytes + 1.0..=bytes).contains(&level.bytes)
                && level.quality > below.quality
                && level.quality <= 1.0,
            InvalidArgument,
            "object {id}: levels must rise from above 0 to at most {} bytes and \
             quality 1; level {index} does not",
            Shown(bytes)
        );
        all.push(std::mem::replace(&mut below, level));
    }
    if below.bytes < bytes || count == 0 {
        all.push(below);
    }
    all.push(ObjectLevel { bytes, quality: 1.0 });
    Ok(())
}
