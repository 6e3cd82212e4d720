//! The ceiling: a scheduler that knows the future, under the same window limits, with no miss.

use super::LinkState;
use super::score::Tally;
use crate::radio::Timing;

pub(super) struct Oracle {
    timing: Timing,
    /// For each player: how long it has been free to sleep. Those ticks are not yet in the tally.
    free_ticks: Vec<u32>,
    tally: Tally,
}

impl Oracle {
    pub fn new(players: usize, timing: Timing) -> Self {
        Self { timing, free_ticks: vec![0; players], tally: Tally::new(players, timing) }
    }

    pub fn count(&mut self, player: usize, jumped: bool, contacts: usize) {
        if jumped || contacts > 0 {
            self.fill_free_stretch(player);
            self.tally.count(player, LinkState::Awake, contacts);
        } else {
            self.free_ticks[player] += 1;
        }
    }

    pub fn finish(mut self) -> Tally {
        (0..self.free_ticks.len()).for_each(|player| self.fill_free_stretch(player));
        self.tally
    }

    /// Takes the longest windows, shortened only so that the last one is long enough to count.
    fn fill_free_stretch(&mut self, player: usize) {
        let Timing { min_ticks, max_ticks, .. } = self.timing;
        let mut left = std::mem::take(&mut self.free_ticks[player]);
        while left > 0 {
            let mut ticks = left.min(max_ticks);
            let rest = (left - ticks).saturating_sub(1);
            if (1..min_ticks).contains(&rest) && ticks + rest >= 2 * min_ticks {
                ticks -= min_ticks - rest;
            }
            if ticks >= min_ticks {
                (0..ticks).for_each(|_| self.tally.count(player, LinkState::Quiet, 0));
                left -= ticks;
            }
            if left > 0 {
                self.tally.count(player, LinkState::Awake, 0);
                left -= 1;
            }
        }
    }
}
