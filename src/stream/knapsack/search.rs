//! The expanding core: start from the greedy answer, and let ever more items around the break item
//! flip, until no state can beat the best answer.

use std::collections::BinaryHeap;

use super::frontier::{Frontier, OuterBound, State};
use super::problem::{Item, Problem, total};
use super::recount::recount;
use super::relaxation::{CardinalityBound, Prefix, split_at_break};
use crate::stream::sort::{Keyed, falling, rising};

/// With 24 bytes each, and room to double in two lists, this keeps the states to about 50 MB.
const MAX_STATES: u64 = 1 << 19;
/// The frontier is thinned so that the work left lasts at least this many more steps. A wide
/// frontier over a few items finds worse answers than a narrow one over many.
const STEPS_IN_HAND: u64 = 48;
/// Taking an item from a heap, or searching the frontier, counts as this many states of work.
const LOOKUP_WORK: u64 = 8;
/// This stands for an infinite loss, which would give NaN when multiplied by 0.
const NOTHING_TO_SHED: f64 = f64::MAX;

/// The best choice found, and a bound on every choice that was not ruled out.
pub(super) fn run(problem: &Problem, work_limit: u64) -> (Vec<bool>, f64) {
    let mut items = problem.items.clone();
    let mut prefix = split_at_break(&mut items, problem.loose_capacity);
    prefix.value += problem.weightless_value;
    let mut search = Search::new(problem, &items, prefix, work_limit);
    search.fill_greedily();
    search.expand();
    search.finish()
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    /// The items, with the greedy prefix first. Flipping an item of the prefix takes it out, and
    /// flipping any other puts it in.
    items: &'a [Item],
    prefix: Prefix,
    break_density: f64,
    /// The bound from splitting the break item.
    split_bound: f64,
    /// The items outside the core, nearest to the break item on top. They are in heaps and not
    /// sorted, since few are ever needed.
    addable: BinaryHeap<Keyed>,
    removable: BinaryHeap<Keyed>,
    frontier: Frontier,
    best_value: f64,
    best_flips: Vec<u32>,
    /// The least bound known for the whole problem.
    ceiling: f64,
    /// The highest bound of a state that was dropped for want of work or memory.
    dropped_bound: f64,
    /// The highest value of a state that only rounding kept from fitting.
    doubtful_value: f64,
    work_left: u64,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem, items: &'a [Item], prefix: Prefix, work_limit: u64) -> Self {
        let break_density = items.get(prefix.count).map_or(0.0, |item| item.density);
        let split_bound = prefix.value + (problem.loose_capacity - prefix.size) * break_density;
        let heap = |range: std::ops::Range<usize>, key: fn(f64) -> u64| {
            range.map(|at| (key(items[at].density), at as u32)).collect::<Vec<Keyed>>().into()
        };
        Self {
            problem,
            items,
            prefix,
            break_density,
            split_bound,
            addable: heap(prefix.count..items.len(), rising),
            removable: heap(0..prefix.count, falling),
            frontier: Frontier::new(prefix.size, prefix.value),
            best_value: problem.weightless_value,
            best_flips: (0..prefix.count as u32).collect(),
            ceiling: split_bound,
            dropped_bound: 0.0,
            doubtful_value: 0.0,
            work_left: work_limit,
        }
    }

    /// Finds a first answer whatever the work limit: the prefix, topped up with items that still
    /// fit.
    fn fill_greedily(&mut self) {
        let Prefix { mut size, mut value, .. } = self.prefix;
        self.consider(size, value, Vec::new());
        let capacity = self.problem.sure_capacity;
        let mut flips = Vec::new();
        if let Some(&(_, at)) = self.removable.peek().filter(|_| size > capacity) {
            flips.push(at);
            size -= self.items[at as usize].size;
            value -= self.items[at as usize].value;
        }
        let fits = |size: f64, at: u32| size + self.items[at as usize].size <= capacity;
        let fitting: Vec<Keyed> =
            self.addable.iter().copied().filter(|e| fits(size, e.1)).collect();
        let mut fitting = BinaryHeap::from(fitting);
        let smallest =
            fitting.iter().fold(capacity, |least, e| least.min(self.items[e.1 as usize].size));
        while let Some((_, at)) = fitting.pop().filter(|_| size + smallest <= capacity) {
            if fits(size, at) {
                flips.push(at);
                size += self.items[at as usize].size;
                value += self.items[at as usize].value;
            }
        }
        self.consider(size, value, flips);
    }

    fn expand(&mut self) {
        let (work_limit, item_count) = (self.work_left, self.items.len() as u64);
        // Pairing and the cardinality bound each wait until the plain search has cost about as much
        // as they will.
        let mut next_pairing = item_count * LOOKUP_WORK;
        let mut next_cardinality = item_count * CardinalityBound::PASSES + 1000;
        let mut adding = false;
        while self.work_left > 0 && self.is_open() && !self.frontier.is_out_of_memory() {
            adding = self.removable.is_empty() || (!adding && !self.addable.is_empty());
            let side = if adding { &mut self.addable } else { &mut self.removable };
            let Some((_, at)) = side.pop() else { break };
            self.spend(LOOKUP_WORK);
            if self.is_worth_flipping(at) {
                self.branch(at);
            }
            let done = work_limit - self.work_left;
            if done >= next_pairing {
                next_pairing = done.saturating_mul(2);
                self.pair_with_outsiders();
            }
            if done >= next_cardinality && self.work_left >= next_cardinality.saturating_mul(4) {
                next_cardinality = u64::MAX;
                self.bound_by_cardinality();
            }
        }
    }

    fn is_open(&self) -> bool {
        !self.frontier.states.is_empty() && self.ceiling >= self.target()
    }

    fn target(&self) -> f64 {
        self.problem.target(self.best_value)
    }

    fn spend(&mut self, work: u64) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    /// What flipping an item does to size and value.
    fn change(&self, at: u32) -> (f64, f64) {
        let Item { size, value, .. } = self.items[at as usize];
        if (at as usize) < self.prefix.count { (-size, -value) } else { (size, value) }
    }

    /// The Dembo-Hammer test: flipping an item lowers the bound by its size times the gap between
    /// its density and the break item's.
    fn is_worth_flipping(&self, at: u32) -> bool {
        let (size, value) = self.change(at);
        self.split_bound + (value - size * self.break_density) >= self.target()
    }

    fn outer_bound(&self) -> OuterBound {
        let density = |&(_, at): &Keyed| self.items[at as usize].density;
        OuterBound {
            capacity: self.problem.loose_capacity,
            gain: self.addable.peek().map_or(0.0, density),
            loss: self.removable.peek().map_or(NOTHING_TO_SHED, density),
        }
    }

    fn branch(&mut self, at: u32) {
        let (size, value) = self.change(at);
        let outer_bound = self.outer_bound();
        self.spend(2 * self.frontier.states.len() as u64);
        self.frontier.branch(at, size, value, outer_bound, self.target());
        if self.problem.sure_capacity < self.problem.loose_capacity {
            self.consider_state(self.frontier.best_within(self.problem.sure_capacity), None);
        }
        self.consider_state(self.frontier.best_within(self.problem.loose_capacity), None);

        let most_states = (self.work_left / (2 * STEPS_IN_HAND)).clamp(64, MAX_STATES);
        while self.frontier.states.len() as u64 > most_states {
            self.spend(self.frontier.states.len() as u64 / 2);
            self.dropped_bound = self.dropped_bound.max(self.frontier.halve(outer_bound));
        }
    }

    /// Tries each item outside the core with the state that it completes best. This finds the
    /// exact fills that the core would reach only after thousands of steps.
    fn pair_with_outsiders(&mut self) {
        let mut best = (self.best_value, None, None);
        let mut tried = 0;
        for &(_, at) in self.addable.iter().chain(&self.removable) {
            if !self.is_worth_flipping(at) {
                continue;
            }
            tried += 1;
            let (size, value) = self.change(at);
            let state = self.frontier.best_within(self.problem.sure_capacity - size);
            if let Some(found) = state.filter(|state| state.value + value > best.0) {
                best = (found.value + value, state, Some(at));
            }
        }
        self.spend(tried * LOOKUP_WORK);
        self.consider_state(best.1, best.2);
    }

    fn bound_by_cardinality(&mut self) {
        let free = self.problem.weightless_value;
        let (capacity, target) = (self.problem.loose_capacity, self.target() - free);
        let mut bound = CardinalityBound { items: self.items, capacity, target, work: 0 };
        self.ceiling = self.ceiling.min(free + bound.around(self.prefix.count));
        self.spend(bound.work);
    }

    fn consider_state(&mut self, state: Option<State>, extra_flip: Option<u32>) {
        let Some(state) = state else { return };
        let (size, value) = extra_flip.map_or((0.0, 0.0), |at| self.change(at));
        if state.value + value > self.best_value {
            let mut flips = self.frontier.flipped_items(state);
            flips.extend(extra_flip);
            self.consider(state.size + size, state.value + value, flips);
        }
    }

    /// Keeps an answer if it is the best so far and fits.
    fn consider(&mut self, size: f64, value: f64, flips: Vec<u32>) {
        if value <= self.best_value {
            return;
        }
        if size > self.problem.sure_capacity {
            self.spend(self.items.len() as u64 / 4);
            if !self.problem.admits(total(self.problem.sizes, &self.choice(&flips))) {
                self.doubtful_value = self.doubtful_value.max(value);
                return;
            }
        }
        (self.best_value, self.best_flips) = (value, flips);
    }

    fn choice(&self, flips: &[u32]) -> Vec<bool> {
        let mut chosen = self.problem.weightless.clone();
        for item in &self.items[..self.prefix.count] {
            chosen[item.index as usize] = true;
        }
        for &at in flips {
            chosen[self.items[at as usize].index as usize] ^= true;
        }
        chosen
    }

    fn finish(self) -> (Vec<bool>, f64) {
        let outer_bound = self.outer_bound();
        let open = self.frontier.states.iter().map(|state| outer_bound.of(state));
        let bound = open.fold(self.dropped_bound.max(self.doubtful_value), f64::max);
        let mut chosen = self.choice(&self.best_flips);
        let is_in_doubt = self.doubtful_value >= self.target();
        if is_in_doubt && recount(self.problem, self.break_density, &mut chosen, self.work_left) {
            return (chosen, 0.0);
        }
        (chosen, bound.min(self.ceiling))
    }
}
