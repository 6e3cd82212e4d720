//! The price of a byte: what it would earn from the objects still to come.
//!
//! A tour may end before it has seen the whole level, and bytes kept for the rest are then wasted.
//! So later objects count for less, which spends sooner. How much less is set by what it costs: the
//! hedge is the strongest that takes no more than [`HEDGE_COST`] from a tour that does see it all.

use super::order::rising;

/// The share of its importance that a whole tour gives up for the sake of shorter ones.
const HEDGE_COST: f64 = 0.025;
/// A level of this many objects gives up half as much: among few, luck already costs a tour more.
const SMALL_LEVEL: f64 = 100.0;
/// The shares of the level between which a short tour is expected to end. Few end at once, and one
/// that has seen most of a level finishes it.
const EARLY_END: f64 = 0.35;
const LATE_END: f64 = 0.7;
/// The rest of the tour is priced in this many stages, each less likely than the one before.
const STAGES: usize = 12;
/// A bin is the top bits of a density: 16 bins to each doubling.
const BIN_SHIFT: u32 = 48;
/// 64 doublings. Anything thinner than that shares the last bin.
const MAX_BINS: u64 = 1024;
/// The strongest hedge makes the end of the level count for this many halvings less.
const MAX_HALVINGS: u64 = 4;

/// Lets a tie go to the object at hand.
const TIE_MARGIN: f64 = 1.0 - 1e-6;

/// Bytes and what they earn. In a forecast, the objects of about one density (priority for each
/// byte), summed.
#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    pub bytes: f64,
    pub value: f64,
}

impl Bin {
    pub fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, value: self.value + other.value }
    }

    pub fn minus(self, other: Self) -> Self {
        Self { bytes: self.bytes - other.bytes, value: self.value - other.value }
    }

    /// Its value, less what its bytes cost at a price.
    pub fn surplus(self, price: f64) -> f64 {
        self.value - price * self.bytes
    }
}

/// Maps densities to bins, densest first.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    top_key: u64,
    pub bin_count: usize,
}

impl Scale {
    pub fn spanning(least_density: f64, top_density: f64) -> Self {
        let top_key = rising(top_density) >> BIN_SHIFT;
        let span = top_key.saturating_sub(rising(least_density) >> BIN_SHIFT);
        Self { top_key, bin_count: (span + 16 * MAX_HALVINGS).min(MAX_BINS) as usize }
    }

    pub fn bin_of(self, density: f64) -> usize {
        let below_top = self.top_key.saturating_sub(rising(density) >> BIN_SHIFT);
        below_top.min(self.bin_count as u64 - 1) as usize
    }
}

/// A belief about how much of the level a tour will see.
#[derive(Clone, Copy)]
pub(super) struct Hedge {
    whole_tour_chance: f64,
}

impl Hedge {
    pub const NONE: Self = Self { whole_tour_chance: 1.0 };

    /// The strongest hedge that a level of these bins can afford with this limit.
    pub fn affordable(scale: Scale, level: &[Bin], object_count: usize, limit_bytes: f64) -> Self {
        let on_whole_tour = |hedge: Self| hedge.curve(scale, level, 0.0, false).of(limit_bytes);
        let cost = HEDGE_COST * object_count as f64 / (object_count as f64 + SMALL_LEVEL);
        let least_value = (1.0 - cost) * on_whole_tour(Self::NONE);
        let (mut dear, mut cheap) = (1.0 / f64::from(1 << MAX_HALVINGS), 1.0);
        for _ in 0..7 {
            let whole_tour_chance = f64::sqrt(dear * cheap);
            if on_whole_tour(Self { whole_tour_chance }) < least_value {
                dear = whole_tour_chance;
            } else {
                cheap = whole_tour_chance;
            }
        }
        Self { whole_tour_chance: cheap }
    }

    /// The chance that a tour which has seen the share `seen` of the level goes on to see the
    /// share `more` of the rest.
    pub fn chance_to_reach(self, seen: f64, more: f64) -> f64 {
        let survival = |seen: f64| {
            let along = ((seen - EARLY_END) / (LATE_END - EARLY_END)).clamp(0.0, 1.0);
            1.0 - (1.0 - self.whole_tour_chance) * along * along * (3.0 - 2.0 * along)
        };
        survival(seen + more * (1.0 - seen)) / survival(seen)
    }

    /// What bytes can be expected to earn from the `unseen` objects.
    pub fn earnings(self, scale: Scale, unseen: &[Bin], seen: f64) -> Earnings {
        self.curve(scale, unseen, seen, true)
    }

    /// Ranks by expected value. Adds up that, or else the value if the tour does go on.
    fn curve(self, scale: Scale, unseen: &[Bin], seen: f64, is_expected: bool) -> Earnings {
        let mut totals = vec![Bin::default(); scale.bin_count];
        for stage in 0..STAGES {
            let chance = self.chance_to_reach(seen, (stage as f64 + 0.5) / STAGES as f64);
            let worth = if is_expected { chance } else { 1.0 };
            for bin in unseen {
                let sum = &mut totals[scale.bin_of(chance * bin.value / bin.bytes)];
                sum.bytes += bin.bytes / STAGES as f64;
                sum.value += worth * bin.value / STAGES as f64;
            }
        }
        let mut earnings = Earnings::none();
        let mut sum = Bin::default();
        for bin in totals.iter().filter(|bin| bin.bytes > 0.0) {
            let value = bin.value * TIE_MARGIN;
            sum = sum.plus(Bin { value, ..*bin });
            earnings.corners.push((sum, value / bin.bytes));
        }
        earnings
    }
}

/// A concave curve from bytes to value. Its slope is the price of a byte.
pub(super) struct Earnings {
    /// Running totals from (0, 0), densest bin first, each with the slope that leads to it.
    corners: Vec<(Bin, f64)>,
}

impl Earnings {
    /// When nothing is to come.
    pub fn none() -> Self {
        Self { corners: vec![(Bin::default(), f64::INFINITY)] }
    }

    pub fn of(&self, bytes: f64) -> f64 {
        let after = self.corners.partition_point(|corner| corner.0.bytes <= bytes).max(1);
        let low = self.corners[after - 1].0;
        self.corners.get(after).map_or(low.value, |high| low.value + high.1 * (bytes - low.bytes))
    }

    /// The bytes that earn more than a price.
    pub fn demand(&self, price: f64) -> f64 {
        self.corners[self.corners.partition_point(|corner| corner.1 > price).max(1) - 1].0.bytes
    }
}
