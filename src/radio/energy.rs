//! Radio models: from the times of packets to modelled energy.
//!
//! A packet in either direction keeps the radio awake. It steps down only after a silence.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Shown, check_range, ensure, refusal};

const MAX_STAGES: usize = 16;
/// A sleep is useful once it saves this share of the energy that staying awake would take.
const USEFUL_SAVING: f64 = 0.05;
/// The built-in models' time on air for a small game packet. It is an assumption.
const PACKET_MS: f64 = 1.0;

/// A low-power state that the radio enters during a silence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SleepStage {
    /// The silence after which it is entered: the tail.
    pub after_ms: f64,
    /// Its power.
    pub power_mw: f64,
    /// The energy of coming back from it, in millijoules.
    pub wake_mj: f64,
    /// It is used only in gaps longer than this, as by a card that is told when to switch off.
    pub min_gap_ms: f64,
}

/// How much power a radio draws in each state.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RadioModel {
    /// While sending.
    pub send_mw: f64,
    /// While receiving.
    pub receive_mw: f64,
    /// While awake and idle.
    pub awake_mw: f64,
    /// The time on air of one packet.
    pub packet_ms: f64,
    /// In the order that they are entered.
    pub stages: Vec<SleepStage>,
}

impl RadioModel {
    /// The names that [`Self::named`] takes.
    pub const NAMES: [&str; 4] = ["paper-card", "wifi", "lte", "5g"];

    /// A built-in model. The powers of `5g` are in relative units, not milliwatts.
    ///
    /// # Errors
    /// If the name is not one of [`Self::NAMES`].
    pub fn named(name: &str) -> Result<Self> {
        let stage = |after_ms, power_mw, wake_mj| SleepStage {
            after_ms,
            power_mw,
            wake_mj,
            min_gap_ms: 0.0,
        };
        let ([send_mw, receive_mw, awake_mw], stages) = match name {
            // The defaults of ns-3's `wifi-radio-energy-model.h`, after Halperin and others (2010).
            "paper-card" => (
                [1140.0, 940.0, 820.0],
                vec![SleepStage { min_gap_ms: 100.0, ..stage(0.0, 100.0, 0.0) }],
            ),
            // A Pixel 6's `power_profile.xml` at 3.7 V. The 12 mW, here and for LTE, are assumed.
            "wifi" => ([1739.0, 363.0, 141.0], vec![stage(200.0, 12.0, 0.0)]),
            // Connected-mode DRX, then idle, which takes a promotion of 260 ms at 1210 mW to leave.
            "lte" => (
                [1200.0; 3],
                vec![stage(100.0, 1091.0, 0.0), stage(10_100.0, 12.0, 0.260 * 1210.0)],
            ),
            // Each DRX cycle of 320 ms monitors for 10, sleeps deeply for 310, and pays 450 for it.
            // Deep sleep is 1. The cycle, the 200 ms timer and the lowest send power are assumed.
            "5g" => (
                [250.0, 300.0, 100.0],
                vec![stage(200.0, (10.0 * 100.0 + 310.0 + 450.0) / 320.0, 0.450)],
            ),
            _ => {
                let known = Self::NAMES.join(", ");
                return Err(refusal!(
                    InvalidArgument,
                    "no radio model is called \"{name}\"; there are {known}"
                ));
            }
        };
        Ok(Self { send_mw, receive_mw, awake_mw, packet_ms: PACKET_MS, stages })
    }

    /// The modelled millijoules from time 0 to `duration_ms`, with the radio awake at 0.
    ///
    /// # Errors
    /// If the model is not valid, or either list of times does not rise from 0 to `duration_ms`.
    pub fn energy_mj(&self, sent_ms: &[f64], received_ms: &[f64], duration_ms: f64) -> Result<f64> {
        self.check()?;
        check_range("durationMs", duration_ms, 0.0, 1e15)?;
        for (name, times) in [("sentMs", sent_ms), ("receivedMs", received_ms)] {
            ensure!(
                times.is_sorted() && times.iter().all(|time| (0.0..=duration_ms).contains(time)),
                InvalidArgument,
                "{name} must hold rising times from 0 to durationMs ({})",
                Shown(duration_ms)
            );
        }
        let mut energy_mj = self.packets_mj(sent_ms.len() as f64, received_ms.len() as f64);
        let (mut sent, mut received) = (sent_ms.iter().peekable(), received_ms.iter().peekable());
        let mut last_ms = 0.0;
        while let Some(&time_ms) = sent
            .next_if(|&time| received.peek().is_none_or(|&other| time <= other))
            .or_else(|| received.next())
        {
            energy_mj += self.gap_mj(time_ms - last_ms);
            last_ms = time_ms;
        }
        Ok(energy_mj + self.silence(duration_ms - last_ms).0)
    }

    /// The shortest window, in whole ticks, that saves 5% of what staying awake for it would
    /// take; infinite if no window up to a minute does. Use it as the scheduler's shortest sleep.
    ///
    /// # Errors
    /// If the model or the tick is not valid.
    pub fn shortest_useful_sleep_ms(&self, tick_ms: f64) -> Result<f64> {
        self.check()?;
        check_range("tickMs", tick_ms, 0.1, 60_000.0)?;
        let windows = (1..).map(|ticks| f64::from(ticks) * tick_ms);
        let is_useful = |&sleep_ms: &f64| {
            let awake_mj = self.gap_mj(tick_ms) * (sleep_ms / tick_ms + 1.0);
            self.gap_mj(sleep_ms + tick_ms) < awake_mj * (1.0 - USEFUL_SAVING)
        };
        Ok(windows.take_while(|&ms| ms <= 60_000.0).find(is_useful).unwrap_or(f64::INFINITY))
    }

    /// What packets cost over and above being awake.
    pub(crate) fn packets_mj(&self, sent: f64, received: f64) -> f64 {
        let extra = |power_mw: f64| (power_mw - self.awake_mw).max(0.0) * self.packet_ms / 1000.0;
        sent * extra(self.send_mw) + received * extra(self.receive_mw)
    }

    /// From one packet to the next.
    pub(crate) fn gap_mj(&self, gap_ms: f64) -> f64 {
        let (silence_mj, wake_mj) = self.silence(gap_ms);
        silence_mj + wake_mj
    }

    /// The energy of a silence, and of coming back from it.
    fn silence(&self, gap_ms: f64) -> (f64, f64) {
        let mut state = SleepStage { power_mw: self.awake_mw, ..SleepStage::default() };
        let mut microjoules = 0.0;
        for stage in &self.stages {
            if gap_ms > stage.after_ms.max(stage.min_gap_ms) {
                microjoules += (stage.after_ms - state.after_ms) * state.power_mw;
                state = *stage;
            }
        }
        ((microjoules + (gap_ms - state.after_ms) * state.power_mw) / 1000.0, state.wake_mj)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let check = |name, value| check_range(name, value, 0.0, 1e12);
        check("sendMw", self.send_mw)?;
        check("receiveMw", self.receive_mw)?;
        check_range("awakeMw", self.awake_mw, 1e-9, 1e12)?;
        check("packetMs", self.packet_ms)?;
        ensure!(self.stages.len() <= MAX_STAGES, LimitExceeded, "at most {MAX_STAGES} stages");
        let mut earliest_ms = 0.0;
        for stage in &self.stages {
            check_range("afterMs, rising from stage to stage,", stage.after_ms, earliest_ms, 1e12)?;
            check("powerMw", stage.power_mw)?;
            check("wakeMj", stage.wake_mj)?;
            check("minGapMs", stage.min_gap_ms)?;
            earliest_ms = stage.after_ms;
        }
        Ok(())
    }
}
