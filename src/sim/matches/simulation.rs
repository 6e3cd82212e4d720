//! Plays one match under several policies at once, beside always-on and the oracle.

use std::sync::Arc;

use serde::Serialize;

use super::contacts::Contacts;
use super::oracle::Oracle;
use super::playout::Playout;
use super::score::Tally;
use super::source::Source;
use super::{BotOptions, LinkState, Score};
use crate::error::ensure;
use crate::radio::{Policy, RadioModel, SchedulerOptions, Timing};
use crate::world::World;
use crate::{Result, Trace};

/// About four hours of 256 players at 20 ticks a second.
const MAX_PLAYER_TICKS: f64 = 8e7;

/// Where the players' movement comes from.
pub enum Players {
    /// A recording.
    Recorded(Trace),
    /// Bots on the world's grid or floors.
    Bots {
        /// Who they are.
        bots: BotOptions,
        /// For how long they play.
        duration_ms: f64,
    },
}

/// What one client's radio would use, by a model.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Energy {
    /// Over the whole match.
    pub mean_power_mw: f64,
    /// As a share of always-on's power. Below 0 where waking costs more than sleeping saves.
    pub saving: f64,
}

/// One schedule's part of a [`Report`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// A policy's name, `always-on` or `oracle`.
    pub name: &'static str,
    /// What it saved and missed.
    pub score: Score,
    /// The packets of one client, in both directions.
    pub packets_per_second: f64,
    /// For each radio model asked for.
    pub energy: Vec<Energy>,
    /// The share of client-ticks skipped under ARIVU's macro rules.
    pub macro_share: f64,
    /// The share of client-ticks skipped under ARIVU's micro rules.
    pub micro_share: f64,
    /// For each of the first 16 players: the lengths in ticks and [`LinkState`]s of its first
    /// 2,000 runs.
    pub timelines: Vec<Vec<(u32, u8)>>,
}

/// What a simulation found.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// How many played.
    pub players: u32,
    /// The length of the match.
    pub duration_ms: f64,
    /// The length of a tick.
    pub tick_ms: f64,
    /// The round trip of every simulated link.
    pub round_trip_ms: f64,
    /// The top speed that the policies were given.
    pub max_speed: f32,
    /// Unmarked steps faster than the top speed.
    pub speed_breaches: u64,
    /// The share of client-ticks with somebody in sight.
    pub contact_share: f64,
    /// Always-on, each policy, then the oracle.
    pub outcomes: Vec<Outcome>,
}

/// A match in progress. Call [`Self::advance`] until it returns 1, then [`Self::report`].
pub struct Simulation {
    world: Arc<World>,
    source: Source,
    timing: Timing,
    round_trip_ms: f64,
    max_speed: f32,
    players: usize,
    ticks: u32,
    tick: u32,
    contacts: Contacts,
    contact_ticks: u64,
    playouts: Vec<(Policy, Playout)>,
    always_on: Tally,
    oracle: Oracle,
}

impl Simulation {
    /// Every policy gets the same `options`, whose own policy is ignored.
    ///
    /// # Errors
    /// If a setting is out of range, the match is empty or too large, or a trace does not fit the
    /// world or the tick.
    pub fn new(
        world: Arc<World>,
        players: Players,
        options: &SchedulerOptions,
        policies: &[Policy],
    ) -> Result<Self> {
        let timing = options.timing()?;
        let (source, ticks) = match players {
            Players::Recorded(trace) => {
                let ticks = trace.frames().len() as f64;
                (Source::recorded(&world, trace, timing.tick_ms)?, ticks)
            }
            Players::Bots { bots, duration_ms } => {
                let bots = Source::bots(&world, options, &bots, &[])?;
                (bots, (duration_ms / timing.tick_ms).round())
            }
        };
        let players = source.samples().len();
        ensure!(
            ticks >= 1.0,
            InvalidArgument,
            "the match must last a tick or more; raise durationMs"
        );
        ensure!(
            ticks * players as f64 <= MAX_PLAYER_TICKS,
            LimitExceeded,
            "a match has at most {MAX_PLAYER_TICKS} player-ticks, got {players} x {ticks}"
        );
        let mut playouts = Vec::new();
        for &policy in policies {
            ensure!(
                playouts.iter().all(|(other, _)| *other != policy),
                InvalidArgument,
                "the policy {} is listed twice",
                policy.name()
            );
            let options = SchedulerOptions { policy, ..options.clone() };
            playouts.push((policy, Playout::new(&world, &options, players)?));
        }
        ensure!(!playouts.is_empty(), InvalidArgument, "policies is empty; name at least one");
        Ok(Self {
            contacts: Contacts::new(&world, options)?,
            world,
            source,
            timing,
            round_trip_ms: options.round_trip_ms,
            max_speed: options.max_speed,
            players,
            ticks: ticks as u32,
            tick: 0,
            contact_ticks: 0,
            playouts,
            always_on: Tally::new(players, timing),
            oracle: Oracle::new(players, timing),
        })
    }

    /// Plays about a hundredth of the match, and returns the share that is done.
    ///
    /// # Errors
    /// If a scheduler refuses a sample.
    pub fn advance(&mut self) -> Result<f64> {
        for _ in 0..self.ticks.div_ceil(100).min(self.ticks - self.tick) {
            self.play_tick()?;
        }
        Ok(f64::from(self.tick) / f64::from(self.ticks))
    }

    /// Plays whatever is left, and applies each radio model to the packets.
    ///
    /// # Errors
    /// If a model is not valid, or a scheduler refuses a sample.
    pub fn report(mut self, radios: &[RadioModel]) -> Result<Report> {
        radios.iter().try_for_each(RadioModel::check)?;
        while self.advance()? < 1.0 {}
        let speed_breaches = self.playouts[0].1.fast_steps;
        let always_on_mw: Vec<f64> = radios
            .iter()
            .map(|radio| self.always_on.mean_power_mw(radio))
            .collect::<Result<_>>()?;
        let outcome = |name, tally: Tally| {
            let mut energy = Vec::new();
            for (radio, &always_on_mw) in radios.iter().zip(&always_on_mw) {
                let mean_power_mw = tally.mean_power_mw(radio)?;
                let saving =
                    if always_on_mw > 0.0 { 1.0 - mean_power_mw / always_on_mw } else { 0.0 };
                energy.push(Energy { mean_power_mw, saving });
            }
            Result::Ok(tally.into_outcome(name, energy))
        };
        let mut outcomes = vec![outcome("always-on", self.always_on)?];
        for (policy, playout) in self.playouts {
            outcomes.push(outcome(policy.name(), playout.tally)?);
        }
        outcomes.push(outcome("oracle", self.oracle.finish())?);
        Ok(Report {
            players: self.players as u32,
            duration_ms: self.timing.ms(self.ticks),
            tick_ms: self.timing.tick_ms,
            round_trip_ms: self.round_trip_ms,
            max_speed: self.max_speed,
            speed_breaches,
            contact_share: self.contact_ticks as f64
                / (f64::from(self.ticks) * self.players as f64),
            outcomes,
        })
    }

    fn play_tick(&mut self) -> Result<()> {
        if self.tick > 0 {
            self.source.advance(&self.world);
        }
        let samples = self.source.samples();
        self.contacts.find(&self.world, samples);
        for (player, sample) in samples.iter().enumerate() {
            let contacts = self.contacts.of(player).len();
            self.contact_ticks += u64::from(contacts > 0);
            self.always_on.count(player, LinkState::Awake, contacts);
            self.oracle.count(player, sample.jumped || self.tick == 0, contacts);
        }
        for (_, playout) in &mut self.playouts {
            playout.step(samples, &self.contacts)?;
        }
        self.tick += 1;
        Ok(())
    }
}
