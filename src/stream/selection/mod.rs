//! Chooses a level for each object in view and for each shared file that those objects need.
//!
//! Once the level of each shared file is fixed, the rest is a multiple-choice knapsack. So the
//! search is over the shared levels. It first estimates them from a price per byte, at which each
//! file can be weighed by its users alone. It then solves the knapsack for neighbouring
//! combinations, or for all of them if they are few.

mod estimate;
mod search;

use std::ops::Range;

use super::pricing::{Payoff, ValueCurve};
use search::SharedSearch;

/// The most partial solutions and options that a round's knapsacks may examine.
const WORK_LIMIT: usize = 300_000;
/// Up to this many combinations of shared levels are all tried.
const MAX_COMBINATIONS: usize = 1024;
/// A free object looks among this many of a file's users for one to merge with.
const MERGE_CANDIDATES: usize = 16;

/// The levels that one object may be brought to.
pub(super) struct ObjectChoice {
    /// The values of these options are still to be multiplied by the quality of each need.
    options: Range<usize>,
    needs: Range<usize>,
    /// An unseen object adds to the value of its needs, but is not planned.
    is_unseen: bool,
}

struct SharedChoice {
    /// The value of each of these options is the quality of that level.
    options: Range<usize>,
    users: Vec<usize>,
}

/// One round's problem. The options of each object and shared file rise in size, from no bytes.
#[derive(Default)]
pub(super) struct Selection {
    pub options: Vec<Payoff>,
    needs: Vec<usize>,
    choices: Vec<ObjectChoice>,
    shared: Vec<SharedChoice>,
}

/// The chosen option of each shared file.
type Picks = Vec<usize>;

/// The bytes that a round may spend, and what unspent bytes would earn later.
#[derive(Clone, Copy)]
pub(super) struct Constraint<'a> {
    pub capacity: f64,
    pub future: &'a ValueCurve,
}

impl Selection {
    /// Adds a shared file whose options are those from index `first` on.
    pub fn add_shared(&mut self, first: usize) {
        self.shared.push(SharedChoice { options: first..self.options.len(), users: Vec::new() });
    }

    /// Adds an object whose options are those from index `first` on, and returns its number. An
    /// object that costs nothing has no choice to make and gets no number; such objects with the
    /// same needs are merged, so a forest of one model counts as one object.
    pub fn add_object(&mut self, first: usize, needs: &[usize], is_unseen: bool) -> Option<usize> {
        let top = self.options[self.options.len() - 1];
        let is_free = top.bytes == 0.0;
        if is_free {
            self.options.truncate(first);
            let &need = needs.first()?;
            for &user in self.shared[need].users.iter().take(MERGE_CANDIDATES) {
                let choice = &self.choices[user];
                if choice.options.len() == 1 && self.needs[choice.needs.clone()] == *needs {
                    self.options[choice.options.start].value += top.value;
                    return None;
                }
            }
            self.options.push(top);
        }
        for &need in needs {
            self.shared[need].users.push(self.choices.len());
        }
        let range = self.needs.len()..self.needs.len() + needs.len();
        self.needs.extend(needs);
        self.choices.push(ObjectChoice {
            options: first..self.options.len(),
            needs: range,
            is_unseen,
        });
        (!is_free).then_some(self.choices.len() - 1)
    }

    /// Returns how many levels to raise each shared file by, and each object.
    pub fn solve(&self, constraint: Constraint) -> (Vec<usize>, Vec<usize>) {
        let lowest: Picks = self.shared.iter().map(|file| file.options.start).collect();
        let count =
            self.shared.iter().fold(1usize, |count, file| count.saturating_mul(file.options.len()));
        let (price, mut trials) =
            if count > 1 { self.estimate(&lowest, constraint) } else { (0.0, vec![]) };
        if trials.is_empty() {
            trials.push(lowest.clone());
        }
        let mut search = SharedSearch::new(self, constraint, price);
        for picks in &trials {
            search.try_picks(picks, WORK_LIMIT / if count > 1 { 4 } else { 1 });
        }
        if (2..=MAX_COMBINATIONS).contains(&count) && count * self.options.len() < WORK_LIMIT / 8 {
            search.try_all(count);
        } else {
            while search.try_neighbours() {}
        }
        let Some((shared, solution)) = search.best else {
            return (vec![0; lowest.len()], vec![0; self.choices.len()]);
        };
        let mut picks = solution.picks.into_iter();
        let choices = self.choices.iter().map(|choice| {
            let pick = if choice.is_unseen { None } else { picks.next() };
            pick.map_or(0, |pick| pick - choice.options.start)
        });
        (shared.iter().zip(lowest).map(|(pick, first)| pick - first).collect(), choices.collect())
    }

    fn quality(&self, choice: &ObjectChoice, picks: &[usize]) -> f64 {
        self.needs[choice.needs.clone()]
            .iter()
            .map(|&need| self.options[picks[need]].value)
            .product()
    }

    /// The object's option with the greatest surplus at a price.
    fn best_option(&self, choice: &ObjectChoice, picks: &[usize], price: f64) -> Payoff {
        let (quality, mut best) = (self.quality(choice, picks), Payoff::default());
        for option in &self.options[choice.options.clone()] {
            let option = Payoff { value: option.value * quality, ..*option };
            if option.surplus(price) > best.surplus(price) {
                best = option;
            }
        }
        best
    }

    fn shared_bytes(&self, picks: &[usize]) -> f64 {
        picks.iter().map(|&pick| self.options[pick].bytes).sum()
    }
}
