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

    /// Sleeps as many ticks as the limits allow, in as few windows as that takes, longest first.
    fn fill_free_stretch(&mut self, player: usize) {
        let Timing { min_ticks, max_ticks, .. } = self.timing;
        let mut left = std::mem::take(&mut self.free_ticks[player]);
        let (mut windows, mut quiet_ticks) = best_windows(left, min_ticks, max_ticks);
        while left > 0 {
            if windows > 0 {
                windows -= 1;
                let ticks = max_ticks.min(quiet_ticks - windows * min_ticks);
                (0..ticks).for_each(|_| self.tally.count(player, LinkState::Quiet, 0));
                quiet_ticks -= ticks;
                left -= ticks;
            }
            if left > 0 {
                self.tally.count(player, LinkState::Awake, 0);
                left -= 1;
            }
        }
    }
}

/// How many windows to fit in a stretch, with an awake tick between them, and their total length.
fn best_windows(free_ticks: u32, min_ticks: u32, max_ticks: u32) -> (u32, u32) {
    if min_ticks > max_ticks {
        return (0, 0);
    }
    // Only one window more than the full ones can help; any further one costs an awake tick.
    let full = (free_ticks + 1) / (max_ticks + 1);
    let with_one_more = free_ticks - full;
    if with_one_more > full * max_ticks && with_one_more >= (full + 1) * min_ticks {
        (full + 1, with_one_more)
    } else {
        (full, full * max_ticks)
    }
}
