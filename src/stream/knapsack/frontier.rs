//! The partial solutions that no other beats on both size and value, and how each was reached.

/// The steps that one word of a trail records.
const STEPS_PER_WORD: usize = 32;
/// With 8 bytes each, this keeps the archive to about 64 MB, counting room to grow.
const MAX_ARCHIVE: usize = 1 << 22;

/// A partial solution: the greedy answer with some of the core's items flipped in or out.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub size: f64,
    pub value: f64,
    trail: Trail,
}

/// One bit for each recent step, set if its item was flipped, and where the earlier bits are.
#[derive(Clone, Copy, Default)]
struct Trail {
    flips: u32,
    earlier: u32,
}

/// Bounds what the items outside the core could still add to a state.
#[derive(Clone, Copy)]
pub(super) struct OuterBound {
    pub capacity: f64,
    /// The most that a spare unit of size can earn.
    pub gain: f64,
    /// The least that shedding a unit of size can cost.
    pub loss: f64,
}

impl OuterBound {
    pub fn of(&self, state: &State) -> f64 {
        let room = self.capacity - state.size;
        state.value + room * if room >= 0.0 { self.gain } else { self.loss }
    }
}

pub(super) struct Frontier {
    /// The states rise in both size and value.
    pub states: Vec<State>,
    spare: Vec<State>,
    /// The item of each step.
    steps: Vec<u32>,
    archive: Vec<Trail>,
}

impl Frontier {
    pub fn new(size: f64, value: f64) -> Self {
        let states = vec![State { size, value, trail: Trail::default() }];
        Self { states, spare: Vec::new(), steps: Vec::new(), archive: Vec::new() }
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.archive.len() > MAX_ARCHIVE
    }

    /// Lets each state flip one more item, which changes it by `size` and `value`. Keeps the
    /// states that are not dominated and can still reach `target`.
    pub fn branch(
        &mut self,
        item: u32,
        size: f64,
        value: f64,
        outer_bound: OuterBound,
        target: f64,
    ) {
        let bit = self.steps.len() % STEPS_PER_WORD;
        if bit == 0 {
            for state in &mut self.states {
                self.archive.push(state.trail);
                state.trail = Trail { flips: 0, earlier: self.archive.len() as u32 - 1 };
            }
        }
        self.steps.push(item);

        let (states, merged) = (&self.states, &mut self.spare);
        merged.clear();
        let mut top_value = f64::NEG_INFINITY;
        let flip = |state: &State| {
            let trail = Trail { flips: state.trail.flips | 1 << bit, ..state.trail };
            State { size: state.size + size, value: state.value + value, trail }
        };
        let (mut unflipped, mut flipped) = (0, 0);
        loop {
            let state = match (states.get(unflipped), states.get(flipped).map(flip)) {
                (Some(&next), other) if other.is_none_or(|other| next.size <= other.size) => {
                    unflipped += 1;
                    next
                }
                (_, Some(next)) => {
                    flipped += 1;
                    next
                }
                (_, None) => break,
            };
            if state.value > top_value {
                top_value = state.value;
                if outer_bound.of(&state) >= target {
                    merged.pop_if(|last| last.size == state.size);
                    merged.push(state);
                }
            }
        }
        std::mem::swap(&mut self.states, &mut self.spare);
    }

    /// The most valuable state of at most this size.
    pub fn best_within(&self, size: f64) -> Option<State> {
        self.states[..self.states.partition_point(|state| state.size <= size)].last().copied()
    }

    /// Keeps the state with the higher bound of each two neighbours, which leaves the sizes well
    /// spread. Returns the highest bound that was dropped.
    pub fn halve(&mut self, outer_bound: OuterBound) -> f64 {
        let mut dropped = 0.0f64;
        self.spare.clear();
        for pair in self.states.chunks(2) {
            let (first, last) = (pair[0], pair[pair.len() - 1]);
            let (first_bound, last_bound) = (outer_bound.of(&first), outer_bound.of(&last));
            self.spare.push(if first_bound >= last_bound { first } else { last });
            dropped = dropped.max(first_bound.min(last_bound));
        }
        std::mem::swap(&mut self.states, &mut self.spare);
        dropped
    }

    /// The items that one of the current states has flipped.
    pub fn flipped_items(&self, state: State) -> Vec<u32> {
        let mut items = Vec::new();
        let mut trail = state.trail;
        for word in self.steps.chunks(STEPS_PER_WORD).rev() {
            items.extend(
                (0..word.len()).filter(|bit| trail.flips >> bit & 1 == 1).map(|bit| word[bit]),
            );
            trail = self.archive[trail.earlier as usize];
        }
        items
    }
}
