//! Converts between milliseconds and whole ticks.

/// The window limits, in whole ticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub tick_ms: f64,
    pub min_ticks: u32,
    pub max_ticks: u32,
    /// A client woken in tick `t` is back in tick `t + wake_ticks`.
    pub wake_ticks: Option<u32>,
}

impl Timing {
    /// Lets 100 ms be six ticks of 16.667 ms, or of 16.666.
    const ROUNDING: f64 = 1e-3;

    pub fn ticks_covering(&self, duration_ms: f64) -> u32 {
        (duration_ms / self.tick_ms - Self::ROUNDING).ceil() as u32
    }

    pub fn ticks_within(&self, duration_ms: f64) -> u32 {
        (duration_ms / self.tick_ms + Self::ROUNDING) as u32
    }

    pub fn ms(&self, ticks: u32) -> f64 {
        f64::from(ticks) * self.tick_ms
    }

    /// When a client that is woken now is back.
    pub fn back_ms(&self, now_ms: f64) -> Option<f64> {
        self.wake_ticks.map(|ticks| now_ms + self.ms(ticks))
    }

    /// One way of a round trip, rounded up: a packet is read in the tick after it arrives.
    pub fn leg_ticks(&self, round_trip_ms: f64) -> u32 {
        self.ticks_covering(round_trip_ms / 2.0)
    }
}
