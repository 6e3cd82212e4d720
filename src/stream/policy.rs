//! The four ways to choose among the objects in view.

use super::forecast::{Forecast, Level};
use super::knapsack::solve;

/// The solver's work in one try at a round: all tries together stay well under a frame.
const ROUND_WORK_LIMIT: u64 = 100_000;
const PACKING_TRIES: usize = 4;
/// The bytes that a round could spend are offered to the future in this many lots.
const RESERVE_LOTS: usize = 24;

/// How a planner chooses. Every policy stops at the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Policy {
    /// A knapsack in which the objects in view compete with those still to come.
    #[default]
    Optimal,
    /// The paper's knapsack under its round budget `L_j`, capped by what is left.
    Paper,
    /// The paper's baseline: importance at or above this weight, highest first. `None` is half of
    /// the current activity's greatest weight.
    Threshold(Option<f64>),
    /// The paper's baseline: nearest first, whatever the activity.
    Distance,
}

/// Why an object was not planned when it was last in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// Its importance for the activity is 0.
    Unimportant,
    /// Its importance is below the threshold.
    BelowThreshold,
    /// It is larger than what is left of the total.
    OverBudget,
    /// It is larger than what is left of the battery's allowance.
    OverBattery,
    /// It found no place within the paper's round budget.
    RoundBudget,
    /// Its bytes are expected to earn more on objects still to come, or are set aside for required ones.
    SavedForLater,
    /// It was planned and then cancelled.
    Cancelled,
}

impl SkipReason {
    /// The stable name of the reason.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unimportant => "unimportant",
            Self::BelowThreshold => "below-threshold",
            Self::OverBudget => "over-budget",
            Self::OverBattery => "over-battery",
            Self::RoundBudget => "round-budget",
            Self::SavedForLater => "saved-for-later",
            Self::Cancelled => "cancelled",
        }
    }
}

/// A step that a round could fetch. Those of one object are neighbours, in order. Policies see
/// only offers, so the cost that they weigh need not be the step's own size.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub object: usize,
    pub step: usize,
    pub bytes: f64,
    pub priority: f64,
    pub distance_squared: f64,
    /// A required offer is not a policy's to weigh, so it is never marked as wanted.
    pub is_required: bool,
    pub is_wanted: bool,
}

/// The paper's `L_j`: the share of the limit that the unstreamed objects in view are of the level.
pub(super) fn round_budget(offers: &[Offer], level_bytes: f64, limit_bytes: f64) -> f64 {
    let in_view: f64 = offers.iter().map(|offer| offer.bytes).sum();
    if limit_bytes >= level_bytes { f64::INFINITY } else { in_view * limit_bytes / level_bytes }
}

/// Leaves wanted only the best offers that fit, when `rivals` (value, size) want the room too.
pub(super) fn keep_best(offers: &mut [Offer], rivals: &[(f64, f64)], capacity: f64) {
    let mut entrants: Vec<usize> = (0..offers.len()).filter(|&at| offers[at].is_wanted).collect();
    for _ in 0..PACKING_TRIES {
        let items = entrants.iter().map(|&at| (offers[at].priority, offers[at].bytes));
        let (values, sizes): (Vec<f64>, Vec<f64>) = items.chain(rivals.iter().copied()).unzip();
        for &at in &entrants {
            offers[at].is_wanted = false;
        }
        // An upgrade picked without the step below it is of no use: pack again without it.
        let mut strays = vec![false; offers.len()];
        let selected = solve(&values, &sizes, capacity, ROUND_WORK_LIMIT).selected;
        for &at in selected.iter().filter_map(|&index| entrants.get(index as usize)) {
            let below = offers[..at].last().filter(|below| below.object == offers[at].object);
            strays[at] = below.is_some_and(|below| !below.is_wanted && !below.is_required);
            offers[at].is_wanted = !strays[at];
        }
        if !strays.contains(&true) {
            return;
        }
        entrants.retain(|&at| !strays[at]);
    }
}

/// Leaves wanted the offers that earn more now than their bytes would later.
pub(super) fn keep_worth_the_price(
    offers: &mut [Offer],
    forecast: &Forecast,
    level: Level,
    left_bytes: f64,
) {
    if left_bytes.is_infinite() || !offers.iter().any(|offer| offer.is_wanted) {
        return;
    }
    if let Some(rivals) = forecast.few_objects(level) {
        return keep_best(offers, &rivals, left_bytes);
    }
    let earnings = forecast.earnings();
    let with_all = earnings.of(left_bytes);
    let forgone = |bytes: f64| with_all - earnings.of(left_bytes - bytes);

    // The price only rises as a round spends, so what fails alone fails in any company.
    let mut at_stake = 0.0;
    for offer in offers.iter_mut().filter(|offer| offer.is_wanted) {
        // The margin lets a tie go to the object at hand.
        offer.is_wanted = offer.priority * (1.0 + 1e-9) >= forgone(offer.bytes);
        at_stake += if offer.is_wanted { offer.bytes } else { 0.0 };
    }
    let at_stake = left_bytes.min(at_stake.ceil());
    let edge = |lot: usize| (at_stake * lot as f64 / RESERVE_LOTS as f64).floor();
    let lots: [(f64, f64); RESERVE_LOTS] = std::array::from_fn(|lot| {
        let (from, to) = (edge(lot), edge(lot + 1));
        ((forgone(to) - forgone(from)).max(0.0) * (1.0 - 1e-6), to - from)
    });
    keep_best(offers, &lots, at_stake);
}
