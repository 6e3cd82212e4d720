//! Solves the objects' knapsack for one combination of shared levels after another.

use super::{Constraint, ObjectChoice, Picks, Selection, SharedChoice, WORK_LIMIT};
use crate::stream::multiple_choice::{MultipleChoice, Solution};

/// Tries picks for the shared files, each with the best choice for the objects in view.
pub(super) struct SharedSearch<'a> {
    selection: &'a Selection,
    constraint: Constraint<'a>,
    /// The price per byte that unseen objects are expected to pay for their own files.
    price: f64,
    work: usize,
    pub best: Option<(Picks, Solution)>,
}

impl<'a> SharedSearch<'a> {
    pub fn new(selection: &'a Selection, constraint: Constraint<'a>, price: f64) -> Self {
        Self { selection, constraint, price, work: 0, best: None }
    }

    /// Solves the knapsack for these shared picks, and returns whether they are the best so far.
    pub fn try_picks(&mut self, picks: &[usize], work_limit: usize) -> bool {
        let (selection, future) = (self.selection, self.constraint.future);
        let capacity = self.constraint.capacity - selection.shared_bytes(picks);
        self.work += picks.len();
        if capacity < 0.0 {
            return false;
        }
        let (mut options, mut classes, mut unseen_value) =
            (selection.options.clone(), Vec::new(), 0.0);
        for choice in &selection.choices {
            if choice.is_unseen {
                unseen_value +=
                    selection.best_option(choice, picks, self.price).surplus(self.price);
                continue;
            }
            let (quality, mut class) = (selection.quality(choice, picks), choice.options.clone());
            options[class.clone()].iter_mut().for_each(|option| option.value *= quality);
            class.end = class.start
                + options[class.clone()].partition_point(|option| option.bytes <= capacity).max(1);
            classes.push(class);
        }
        let to_beat = self.best.as_ref().map_or(-1.0, |best| best.1.value);
        let problem = MultipleChoice { options: &options, classes: &classes, capacity, future };
        let mut solution = problem.solve(to_beat - unseen_value, work_limit);
        solution.value += unseen_value;
        self.work += solution.work;
        let is_best = solution.value > to_beat;
        if is_best {
            self.best = Some((picks.to_vec(), solution));
        }
        is_best
    }

    pub fn try_all(&mut self, count: usize) {
        for mut number in 0..count {
            let digit = |file: &SharedChoice| {
                let pick = file.options.start + number % file.options.len();
                number /= file.options.len();
                pick
            };
            let picks: Picks = self.selection.shared.iter().map(digit).collect();
            if self.work < WORK_LIMIT {
                self.try_picks(&picks, (WORK_LIMIT - self.work) / 4);
            }
        }
    }

    /// Moves each shared file up and down by one option, and returns whether a move helped.
    pub fn try_neighbours(&mut self) -> bool {
        let (selection, Constraint { capacity, future }) = (self.selection, self.constraint);
        let Some((picks, solution)) = &self.best else { return false };
        // The bound below uses the knapsack's own price. An error in the estimated price would
        // loosen it in proportion to the bytes of all unseen objects.
        let (mut picks, value, price) = (picks.clone(), solution.value, solution.price);
        let unseen_price = self.price;
        let surplus = |choice: &ObjectChoice, picks: &[usize]| {
            let price = if choice.is_unseen { unseen_price } else { price };
            selection.best_option(choice, picks, price).surplus(price)
        };
        // At any price, the total surplus gives an upper bound on the value of the picks. `slack`
        // is how far the best answer is below its bound, so a move that loses more surplus than
        // that cannot win.
        let kept = future.demand(price).min(capacity);
        let earned: f64 = selection.choices.iter().map(|choice| surplus(choice, &picks)).sum();
        let slack =
            earned + future.of(kept) + price * (capacity - kept - selection.shared_bytes(&picks))
                - value;
        for (at, file) in selection.shared.iter().enumerate() {
            let net = |picks: &[usize]| {
                let earned: f64 =
                    file.users.iter().map(|&user| surplus(&selection.choices[user], picks)).sum();
                earned - price * selection.options[picks[at]].bytes
            };
            let (held, mut net_held) = (picks[at], None);
            for pick in [held + 1, held.wrapping_sub(1)] {
                if file.options.contains(&pick) && self.work < WORK_LIMIT / 2 {
                    self.work += 2 * file.users.len();
                    let before = *net_held.get_or_insert_with(|| net(&picks));
                    picks[at] = pick;
                    if before - net(&picks) < slack && self.try_picks(&picks, WORK_LIMIT / 32) {
                        return true;
                    }
                    picks[at] = held;
                }
            }
        }
        false
    }
}
