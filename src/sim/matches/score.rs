//! Counts what a schedule saved and missed. `docs/radio.md` defines the measures.

use serde::Serialize;

use crate::radio::Timing;

/// The radio tail that the doze share assumes.
const TAIL_MS: f64 = 200.0;

/// How a schedule did over a match. Shares run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Score {
    /// Skipped, contact-free client-ticks, in runs of at least the shortest sleep, over all.
    pub quiet_share: f64,
    /// The share of time that a radio with a 200 ms tail spends dozing in those runs.
    pub doze_share: f64,
    /// Contact pair-ticks in which the client was quiet, over all contact pair-ticks.
    pub missed_share: f64,
    /// Misses that no recent jump by the other entity explains.
    pub unexcused_misses: u64,
    /// The longest stretch for which a client stayed quiet while in contact.
    pub worst_delay_ms: f64,
}

#[derive(Clone, Default)]
struct Streaks {
    quiet_ticks: u32,
    missed_ticks: u32,
}

#[derive(Clone)]
pub(super) struct Tally {
    timing: Timing,
    streaks: Vec<Streaks>,
    client_ticks: u64,
    quiet_ticks: u64,
    doze_ms: f64,
    contacts: u64,
    misses: u64,
    pub unexcused_misses: u64,
    worst_delay_ticks: u32,
}

impl Tally {
    pub fn new(players: usize, timing: Timing) -> Self {
        Self {
            timing,
            streaks: vec![Streaks::default(); players],
            client_ticks: 0,
            quiet_ticks: 0,
            doze_ms: 0.0,
            contacts: 0,
            misses: 0,
            unexcused_misses: 0,
            worst_delay_ticks: 0,
        }
    }

    /// Counts one tick of one player.
    pub fn count(&mut self, player: usize, is_quiet: bool, contacts: usize) {
        self.client_ticks += 1;
        self.contacts += contacts as u64;
        let streaks = &mut self.streaks[player];
        if is_quiet && contacts > 0 {
            self.misses += contacts as u64;
            streaks.missed_ticks += 1;
            self.worst_delay_ticks = self.worst_delay_ticks.max(streaks.missed_ticks);
        } else {
            streaks.missed_ticks = 0;
        }
        if is_quiet && contacts == 0 {
            streaks.quiet_ticks += 1;
        } else {
            self.end_run(player);
        }
    }

    pub fn score(&self) -> Score {
        let mut ended = self.clone();
        (0..self.streaks.len()).for_each(|player| ended.end_run(player));
        let client_ticks = ended.client_ticks.max(1) as f64;
        Score {
            quiet_share: ended.quiet_ticks as f64 / client_ticks,
            doze_share: ended.doze_ms / (client_ticks * self.timing.tick_ms),
            missed_share: ended.misses as f64 / ended.contacts.max(1) as f64,
            unexcused_misses: ended.unexcused_misses,
            worst_delay_ms: self.timing.ms(ended.worst_delay_ticks),
        }
    }

    fn end_run(&mut self, player: usize) {
        let ticks = std::mem::take(&mut self.streaks[player].quiet_ticks);
        if ticks >= self.timing.min_ticks {
            self.quiet_ticks += u64::from(ticks);
            self.doze_ms += (self.timing.ms(ticks + 1) - TAIL_MS).max(0.0);
        }
    }
}
