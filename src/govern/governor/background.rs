//! Tells late frames that detail causes from those that something else does.

/// Late frames are rare under this share.
const RARE_SHARE: f64 = 0.12;
/// Rare late frames are compared with those of no longer ago than this.
const SPAN_MS: f64 = 30_000.0;
/// Noise does not reach across a fall in quality to this share.
const CLEAR_FALL: f64 = 0.82;

/// A run of steps down that were each answered by more rare late frames.
#[derive(Clone, Copy, Debug)]
struct Run {
    first_quality: f64,
    start_ms: f64,
    steps: u32,
}

#[derive(Debug, Default)]
pub(super) struct Background {
    run: Option<Run>,
}

impl Background {
    /// Notes an overload, by the share of late frames beyond those already put up with. If
    /// stepping down has been no help, returns the quality from which the steps began.
    pub fn note(&mut self, late_share: f64, quality: f64, now_ms: f64) -> Option<f64> {
        let run = self.run.take().filter(|run| now_ms < run.start_ms + SPAN_MS);
        if late_share > RARE_SHARE {
            return None;
        }
        let run = run.unwrap_or(Run { first_quality: quality, start_ms: now_ms, steps: 0 });
        // Two steps, since the first may have met a rise in load.
        let fell = quality < CLEAR_FALL * run.first_quality;
        if run.steps >= 2 && fell {
            return Some(run.first_quality);
        }
        self.run = Some(Run { steps: run.steps + 1, ..run });
        None
    }
}
