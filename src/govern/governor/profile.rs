//! How smoothness is weighed against detail.

/// How near the limit a [`Governor`](super::Governor) runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Leaves time spare, so that a busier moment is still on time.
    Smooth,
    /// The most detail at which hardly a frame is late.
    #[default]
    Balanced,
    /// Puts up with a few late frames in a hundred.
    Detail,
}

impl Profile {
    fn pick(self, values: [f64; 3]) -> f64 {
        values[self as usize]
    }

    /// The search rests at this share of a quality that failed.
    pub(super) fn margin(self) -> f64 {
        self.pick([0.75, 0.9, 0.95])
    }

    /// Multiplies the wait between probes, each of which may cost two late frames.
    pub(super) fn patience(self) -> f64 {
        self.pick([2.0, 1.0, 1.0])
    }

    /// The share of late frames that is put up with.
    pub(super) fn tolerated_late_share(self) -> f64 {
        self.pick([0.008, 0.012, 0.05])
    }

    /// The spare time to leave, as a share of work whose deviation is the share `noise`.
    pub(super) fn spare_share(self, noise: f64) -> f64 {
        let deviations = self.pick([3.0, 2.4, 1.7]);
        (deviations * noise).clamp(0.03, 0.3) + self.pick([0.15, 0.0, 0.0])
    }
}
