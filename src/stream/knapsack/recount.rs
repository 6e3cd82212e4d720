//! Settles the rare problem whose answer hangs on rounding, such as 0.1 + 0.2 against 0.3.
//!
//! The core adds sizes in its own order, so a state that misses by the last bit may have displaced
//! one that fits. This depth-first search adds them in index order, as the caller would.

use super::problem::{Problem, total};

/// Improves `chosen` where it can, and says whether that is now proved the best.
/// Any `price` for a unit of size gives true bounds; the break item's density gives the best.
pub(super) fn recount(problem: &Problem, price: f64, chosen: &mut Vec<bool>, work: u64) -> bool {
    let items = &problem.items;
    let mut surplus_from = vec![0.0; items.len() + 1];
    for (at, item) in items.iter().enumerate().rev() {
        surplus_from[at] = surplus_from[at + 1] + (item.value - price * item.size).max(0.0);
    }
    let mut target = problem.target(total(problem.values, chosen));
    // Each item taken, with the size and value from before it.
    let mut taken: Vec<(usize, f64, f64)> = Vec::new();
    let (mut at, mut size, mut value) = (0, 0.0, problem.weightless_value);
    for _ in 0..work {
        let has_hope = value + surplus_from[at] + price * (problem.loose_capacity - size) >= target;
        if let Some(item) = items.get(at).filter(|_| has_hope) {
            if problem.admits(size + item.size) {
                taken.push((at, size, value));
                size += item.size;
                value += item.value;
            }
        } else {
            if value >= target {
                target = problem.target(value);
                chosen.clone_from(&problem.weightless);
                for &(at, ..) in &taken {
                    chosen[items[at].index as usize] = true;
                }
            }
            let Some(earlier) = taken.pop() else { return true };
            (at, size, value) = earlier;
        }
        at += 1;
    }
    false
}
