//! Reports how much of a build is done.

use crate::Result;

/// Told the share of a build that is done, rising from 0 to 1. An error stops the build.
pub type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<()>;

/// The least share of the work between two reports.
const STEP: f32 = 0.01;

/// Runs a build that may report as often as it likes. `progress` hears 0 first and 1 last, and at
/// most one report for each [`STEP`] between.
pub(super) fn with_progress<T>(
    progress: Progress,
    build: impl FnOnce(Progress) -> Result<T>,
) -> Result<T> {
    progress(0.0)?;
    let mut reported = 0.0;
    let result = build(&mut |share| {
        if !(reported + STEP..1.0).contains(&share) {
            return Ok(());
        }
        reported = share;
        progress(share)
    })?;
    progress(1.0)?;
    Ok(result)
}
