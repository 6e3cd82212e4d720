//! What a game tells the scheduler once.

use serde::Deserialize;

use super::body::Body;
use super::range::View;
use super::timing::Timing;
use crate::Result;
use crate::error::{Shown, check_range, ensure};
use crate::world::Map;

/// The longest window, round trip or finite wake latency, in ticks.
const MAX_TICKS: f64 = 100_000.0;
/// Few playable links are slower, so this bounds the round trip of a client that nobody has timed.
pub(super) const UNMEASURED_ROUND_TRIP_MS: f64 = 500.0;

/// The rule that decides when a link may be quiet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Policy {
    /// Never quiet through a contact while nobody exceeds the top speed.
    #[default]
    Guaranteed,
    /// As quiet as it can be within a miss budget and a delay limit.
    Balanced,
    /// ARIVU for shooters: the single ring, then visibility.
    PaperFps,
    /// ARIVU for open worlds: the dual ring, then orientation.
    PaperMmorpg,
}

impl Policy {
    /// Its name in JavaScript and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Guaranteed => "guaranteed",
            Self::Balanced => "balanced",
            Self::PaperFps => "paper-fps",
            Self::PaperMmorpg => "paper-mmorpg",
        }
    }
}

/// ARIVU's rule for a client with nobody inside its vision radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MacroRule {
    /// Sleep until the first approaching entity would arrive.
    SingleRing,
    /// Sleep 100 ms for each empty look-ahead ring.
    DualRing,
}

/// ARIVU's rule for a client with somebody inside its vision radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MicroRule {
    /// Sleep 100 ms if nobody is in the potentially visible set.
    Visibility,
    /// Sleep for as long as it would take either party to turn and see the other.
    Orientation,
}

/// Settings of the two paper policies.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct PaperOptions {
    /// Replaces the policy's own macro rule.
    #[serde(rename = "macro")]
    pub macro_rule: Option<MacroRule>,
    /// Replaces the policy's own micro rule.
    #[serde(rename = "micro")]
    pub micro_rule: Option<MicroRule>,
    /// How many of the nearest entities the single ring weighs; 8. With 0 it makes no search and
    /// weighs the recent-interaction table alone, which is cheaper and blind to strangers.
    pub nearest: u32,
    /// Entries in each client's recent-interaction table; 16.
    pub recent: u32,
    /// The closing speed that spaces the dual ring; twice the top speed. Less sleeps longer and
    /// misses more.
    pub speed_estimate: Option<f32>,
    /// Radians a second, for the orientation rule; the running mean of awake clients.
    pub turn_rate: Option<f32>,
}

impl Default for PaperOptions {
    fn default() -> Self {
        Self {
            macro_rule: None,
            micro_rule: None,
            nearest: 8,
            recent: 16,
            speed_estimate: None,
            turn_rate: None,
        }
    }
}

/// Settings of a [`Scheduler`](super::Scheduler). Start from [`SchedulerOptions::new`].
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct SchedulerOptions {
    /// [`Policy::Guaranteed`] by default.
    pub policy: Policy,
    /// World units a second. A faster move is counted and treated as a jump.
    pub max_speed: f32,
    /// The time between ticks; 50.
    pub tick_ms: f64,
    /// Shorter windows are not worth granting; 100.
    pub min_sleep_ms: f64,
    /// The longest that the game tolerates without news of a client; 1000.
    pub max_sleep_ms: f64,
    /// How much later than usual a packet reaches a quiet client; 100. Infinite: it cannot be
    /// woken.
    pub wake_latency_ms: f64,
    /// An upper bound on each client's round trip, until it is given its own; 500.
    pub round_trip_ms: f64,
    /// The share of contact pair-ticks that [`Policy::Balanced`] may sleep through; 0.01.
    pub miss_budget: f32,
    /// The longest that [`Policy::Balanced`] leaves a client quiet while in contact; 300.
    pub max_delay_ms: f64,
    /// Whether entities go through walls only when they jump. If so, walls limit their reach, and
    /// links stay quiet for longer. By default, true on triangles and false on an engine's areas.
    pub solid_walls: Option<bool>,
    /// How far the eye is above an entity's position, in a world of triangles; 0.
    pub eye_height: f32,
    /// What there is to see of an entity; its eye alone.
    pub body: Option<Body>,
    /// The camera of each client, in place of the vision radius; none.
    pub view: Option<View>,
    /// How far past its range an entity goes before it leaves an interest set, as a share of that
    /// range; 0.1. More sends fewer enters and leaves, and more state.
    pub hysteresis: f32,
    /// Keeps only this many of the nearest entities in sight in each set; no limit. It bounds
    /// what a crowd costs to send. Teammates and far-reaching entities come on top.
    pub max_relevant: Option<u32>,
    /// Settings of the two paper policies.
    pub paper: PaperOptions,
}

impl Default for SchedulerOptions {
    /// Not valid until `max_speed` is set.
    fn default() -> Self {
        Self::new(f32::NAN)
    }
}

impl SchedulerOptions {
    /// The defaults, for a game whose entities move at most `max_speed` units a second.
    pub fn new(max_speed: f32) -> Self {
        Self {
            policy: Policy::default(),
            max_speed,
            tick_ms: 50.0,
            min_sleep_ms: 100.0,
            max_sleep_ms: 1000.0,
            wake_latency_ms: 100.0,
            round_trip_ms: UNMEASURED_ROUND_TRIP_MS,
            miss_budget: 0.01,
            max_delay_ms: 300.0,
            solid_walls: None,
            eye_height: 0.0,
            body: None,
            view: None,
            hysteresis: 0.1,
            max_relevant: None,
            paper: PaperOptions::default(),
        }
    }

    /// A ball that passed through floors would see most of a level, so its walls are solid.
    pub(super) fn has_solid_walls(&self, world: &Map) -> bool {
        self.solid_walls.unwrap_or(world.level().is_some())
    }

    /// The limits in whole ticks, once every setting is checked.
    pub(crate) fn timing(&self) -> Result<Timing> {
        check_range("maxSpeed", self.max_speed.into(), 1e-9, 1e15)?;
        check_range("tickMs", self.tick_ms, 0.1, 60_000.0)?;
        let longest_ms = self.tick_ms * MAX_TICKS;
        check_range("maxSleepMs", self.max_sleep_ms, 0.0, longest_ms)?;
        check_range("minSleepMs", self.min_sleep_ms, 0.0, longest_ms)?;
        ensure!(
            self.min_sleep_ms <= self.max_sleep_ms,
            InvalidArgument,
            "minSleepMs ({}) must not exceed maxSleepMs ({})",
            Shown(self.min_sleep_ms),
            Shown(self.max_sleep_ms)
        );
        check_range("wakeLatencyMs", self.wake_latency_ms, 0.0, f64::INFINITY)?;
        check_range("roundTripMs", self.round_trip_ms, 0.0, longest_ms)?;
        check_range("missBudget", self.miss_budget.into(), 0.0, 1.0)?;
        check_range("maxDelayMs", self.max_delay_ms, 0.0, f64::INFINITY)?;
        check_range("hysteresis", self.hysteresis.into(), 0.0, 1.0)?;
        check_range("paper.nearest", self.paper.nearest.into(), 0.0, 1024.0)?;
        check_range("paper.recent", self.paper.recent.into(), 0.0, 1024.0)?;
        for (name, rate) in [
            ("paper.speedEstimate", self.paper.speed_estimate),
            ("paper.turnRate", self.paper.turn_rate),
        ] {
            check_range(name, rate.unwrap_or(1.0).into(), 1e-9, 1e15)?;
        }

        let mut timing =
            Timing { tick_ms: self.tick_ms, min_ticks: 0, max_ticks: 0, wake_ticks: None };
        timing.min_ticks = timing.ticks_covering(self.min_sleep_ms).max(1);
        timing.max_ticks = timing.ticks_within(self.max_sleep_ms);
        // A call that takes longer than any window wakes nobody.
        let wake_ticks = timing.ticks_covering(self.wake_latency_ms).max(1);
        timing.wake_ticks = (wake_ticks <= timing.max_ticks).then_some(wake_ticks);
        Ok(timing)
    }
}
