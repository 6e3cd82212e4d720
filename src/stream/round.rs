//! The paper's Algorithm 1: find what is in view, weigh it, choose, and charge for the choice.

use super::catalogue::Catalogue;
use super::forecast::Forecast;
use super::holdings::Holdings;
use super::importance::Importance;
use super::market::{Market, Purse};
use super::order::{falling, rising, sorted_by};
use super::planner::Fetch;
use super::policy::{Policy, SkipReason};
use super::pricing::{Bin, Earnings};
use super::spatial::SpatialIndex;

/// A shared file's users to come are judged from this many, so that a round does not grow with the
/// level. A round with many shared files spreads the second number over them.
const SAMPLE_SIZE: usize = 48;
const ROUND_SAMPLE_SIZE: usize = 1024;

pub(super) struct Round<'a> {
    pub catalogue: &'a Catalogue,
    pub importance: &'a Importance,
    pub policy: Policy,
    pub activity: usize,
    pub holdings: &'a mut Holdings,
    pub forecast: Option<&'a mut Forecast>,
    /// For each shared file, its place among those in view.
    pub seats: &'a mut [Option<u32>],
}

/// A file in view, and the level that the policy would bring it to.
#[derive(Clone, Copy)]
struct Want {
    file: usize,
    level: usize,
}

impl Round<'_> {
    pub fn play(mut self, index: &SpatialIndex, x: f64, y: f64) -> Vec<Fetch> {
        let catalogue = self.catalogue;
        self.holdings.start_round();
        let (mut objects, mut shared) = self.gather(index, x, y);
        let in_view: f64 = objects.iter().chain(&shared).map(|want| self.cost(*want).0).sum();
        for want in &mut objects {
            if catalogue.files[want.file].is_required {
                self.admit(want.file);
            }
            if self.objection(want.file).is_some() {
                want.level = 0;
            }
        }
        self.choose(&mut objects, &mut shared, in_view);
        for &want in objects.iter().filter(|want| want.level > 0) {
            if self.admit(want.file) {
                for &need in catalogue.needs(want.file) {
                    self.upgrade(shared[self.seat(need).unwrap_or(0)]);
                }
                self.upgrade(want);
            }
        }
        let plan = self.report(&objects);
        for want in shared {
            self.seats[want.file - catalogue.objects.len()] = None;
        }
        plan
    }

    /// The objects in view that lack something, ranked, and what they need. All are wanted whole.
    fn gather(&mut self, index: &SpatialIndex, x: f64, y: f64) -> (Vec<Want>, Vec<Want>) {
        let catalogue = self.catalogue;
        let whole = |file| Want { file, level: catalogue.levels(file).len() - 1 };
        let (mut found, mut shared) = (Vec::new(), Vec::new());
        index.visit(x, y, |object, distance_squared| {
            if self.holdings.files[object].is_excluded {
                return;
            }
            let mut is_lacking = false;
            for file in catalogue.bundle(object) {
                is_lacking |= self.holdings.files[file].level < whole(file).level;
                if let Some(forecast) = &mut self.forecast {
                    forecast.see(file, Some(self.activity));
                }
            }
            if is_lacking {
                found.push((object, distance_squared));
                for &need in catalogue.needs(object) {
                    self.seats[need as usize - catalogue.objects.len()].get_or_insert_with(|| {
                        shared.push(whole(need as usize));
                        shared.len() as u32 - 1
                    });
                }
            }
        });
        let nearest = sorted_by(found.len(), |at| rising(found[at].1));
        let by_distance = |at: usize| found[nearest[at].1 as usize].0;
        // Ties keep their order, so equally important objects come nearest first.
        let ranked = sorted_by(found.len(), |at| {
            let object = by_distance(at);
            let weight = if self.policy == Policy::Distance { 0.0 } else { self.weight(object) };
            let is_due = catalogue.files[object].is_required
                && catalogue.bundle(object).any(|file| self.holdings.files[file].level == 0);
            falling(if is_due { f64::INFINITY } else { weight })
        });
        (ranked.iter().map(|entry| whole(by_distance(entry.1 as usize))).collect(), shared)
    }

    fn seat(&self, need: u32) -> Option<usize> {
        self.seats[need as usize - self.catalogue.objects.len()].map(|seat| seat as usize)
    }

    fn cost(&self, want: Want) -> (f64, f64) {
        self.holdings.cost(self.catalogue, want.file, want.level)
    }

    /// A shared file has none of its own.
    fn weight(&self, file: usize) -> f64 {
        let object = self.catalogue.objects.get(file);
        object.map_or(0.0, |object| self.importance.weight(self.activity, object.kind))
    }

    /// Why the policy would not take this object at any budget.
    fn objection(&self, object: usize) -> Option<SkipReason> {
        let weight = self.weight(object);
        match self.policy {
            Policy::Distance => None,
            Policy::Threshold(least) => {
                let least = least.unwrap_or(self.importance.top_weight(self.activity) / 2.0);
                (weight < least).then_some(SkipReason::BelowThreshold)
            }
            Policy::Optimal | Policy::Paper => (weight == 0.0).then_some(SkipReason::Unimportant),
        }
    }

    /// Lowers the wants to what the policy would buy. The baselines want all that they may have.
    fn choose(&mut self, objects: &mut [Want], shared: &mut [Want], in_view_bytes: f64) {
        let budget = &self.holdings.budget;
        let (mut capacity, limit_bytes) = (budget.left_bytes(), budget.limit_bytes());
        let is_baseline = !matches!(self.policy, Policy::Optimal | Policy::Paper);
        if is_baseline || capacity.is_infinite() || objects.iter().all(|want| want.level == 0) {
            return;
        }
        if let Some(forecast) = &mut self.forecast {
            forecast.follow(budget, self.activity);
        } else if limit_bytes < self.catalogue.level_bytes {
            // The paper's `L_j`: the share of the limit that what is in view is of the level.
            capacity = capacity.min(in_view_bytes * limit_bytes / self.catalogue.level_bytes);
        }
        let (mut market, mut needs) = (Market::default(), Vec::new());
        for want in &*shared {
            let first = self.push_options(&mut market, want.file, 1.0);
            market.add_shared(first);
        }
        let mut bids = Vec::new();
        for (at, want) in objects.iter().enumerate().filter(|(_, want)| want.level > 0) {
            let kind = self.catalogue.objects[want.file].kind;
            let priority = self.importance.priority(self.activity, kind);
            let first = self.push_options(&mut market, want.file, priority);
            needs.clear();
            needs
                .extend(self.catalogue.needs(want.file).iter().filter_map(|&need| self.seat(need)));
            bids.push((at, market.add_bid(first, &needs, false)));
        }
        let future = self.look_ahead(&mut market, shared);
        let (shared_raises, raises) = market.clear(Purse { capacity, future: &future });
        for (want, raise) in shared.iter_mut().zip(shared_raises) {
            want.level = self.holdings.files[want.file].level + raise;
            // A first level that is set aside costs the round nothing.
            let (bytes, reserved) = self.cost(Want { level: 1, ..*want });
            want.level = want.level.max(usize::from(bytes == reserved));
        }
        for (at, bid) in bids {
            let want = &mut objects[at];
            let is_missing = |&need: &u32| self.seat(need).is_none_or(|at| shared[at].level == 0);
            if self.catalogue.needs(want.file).iter().any(is_missing) {
                want.level = 0;
            } else if let Some(bid) = bid {
                want.level = self.holdings.files[want.file].level + raises[bid];
            }
        }
    }

    /// Offers the level that a file has and each above it, and says where those options begin.
    fn push_options(&self, market: &mut Market, file: usize, value: f64) -> usize {
        let (first, holding) = (market.options.len(), &self.holdings.files[file]);
        let paid_bytes = holding.planned_bytes + self.cost(Want { file, level: 1 }).1;
        for level in &self.catalogue.levels(file)[holding.level..] {
            let bytes = (level.bytes - paid_bytes).max(0.0);
            market.options.push(Bin { bytes, value: value * level.quality });
        }
        first
    }

    /// Lets the objects to come bid, and returns what bytes would earn from those that do not.
    fn look_ahead(&self, market: &mut Market, shared: &[Want]) -> Earnings {
        let Some(forecast) = &self.forecast else { return Earnings::none() };
        let open = || shared.iter().filter(|want| self.is_open(want.file));
        let sample_size = (ROUND_SAMPLE_SIZE / open().count().max(1)).clamp(1, SAMPLE_SIZE);
        let (mut needs, mut expected) = (Vec::new(), (u32::MAX, 0.0));
        for want in open() {
            let users = self.catalogue.users(want.file);
            let count = users.len().min(sample_size);
            for at in 0..count {
                let user = users[(2 * at + 1) * users.len() / (2 * count)] as usize;
                if !forecast.is_seen(user) {
                    // A file's users are mostly of one kind.
                    let kind = self.catalogue.objects[user].kind;
                    if kind != expected.0 {
                        expected = (kind, forecast.expected_priority(kind));
                    }
                    let count = users.len() as f64 / count as f64;
                    self.bid_ahead(market, user, expected.1, count, &mut needs);
                }
            }
        }
        let Some(rivals) = forecast.few_objects() else { return forecast.earnings() };
        for rival in rivals {
            market.options.extend([Bin::default(), rival]);
            market.add_bid(market.options.len() - 2, &[], false);
        }
        Earnings::none()
    }

    fn is_open(&self, file: usize) -> bool {
        self.holdings.files[file].level + 1 < self.catalogue.levels(file).len()
    }

    /// Bids for an unseen object that stands for `count` of a shared file's users.
    fn bid_ahead(
        &self,
        market: &mut Market,
        object: usize,
        mut priority: f64,
        count: f64,
        needs: &mut Vec<usize>,
    ) {
        let (mut open_count, mut other_bytes) = (0.0, 0.0);
        needs.clear();
        for &need in self.catalogue.needs(object) {
            let (file, holding) = (need as usize, &self.holdings.files[need as usize]);
            if let Some(seat) = self.seat(need) {
                needs.push(seat);
                open_count += f64::from(self.is_open(file));
            } else {
                // A file that is not in view is taken at its first level, split among its users.
                let level = holding.level.max(1);
                priority *= self.catalogue.levels(file)[level].quality;
                other_bytes += self.cost(Want { file, level }).0 / f64::from(holding.user_count);
            }
        }
        // Each of its open needs draws a sample that stands for it.
        let count = count / open_count;
        let first = self.push_options(market, object, priority * count);
        for option in market.options[first..].iter_mut().filter(|option| option.value > 0.0) {
            option.bytes = (option.bytes + other_bytes) * count;
        }
        market.add_bid(first, needs, true);
    }

    /// Plans the first level of an object and of all that it needs, or of none.
    fn admit(&mut self, object: usize) -> bool {
        let (bytes, reserved) = self.holdings.entry_cost(self.catalogue, object);
        let is_required = self.catalogue.files[object].is_required;
        let fits =
            self.holdings.budget.can_spare(bytes, if is_required { f64::MAX } else { reserved });
        for file in self.catalogue.bundle(object).filter(|_| fits) {
            self.holdings.raise(self.catalogue, file, 1, self.weight(file));
        }
        fits
    }

    /// Plans the best level that is wanted and fits.
    fn upgrade(&mut self, Want { file, level }: Want) {
        let fits =
            |&level: &usize| self.holdings.budget.can_spare(self.cost(Want { file, level }).0, 0.0);
        if let Some(level) = (self.holdings.files[file].level + 1..=level).take_while(fits).last() {
            self.holdings.raise(self.catalogue, file, level, self.weight(file));
        }
    }

    /// Lists the round's fetches, and notes why the rest was passed over.
    fn report(&mut self, objects: &[Want]) -> Vec<Fetch> {
        let catalogue = self.catalogue;
        let mut plan = Vec::new();
        for want in objects {
            for file in catalogue.bundle(want.file) {
                let holding = &mut self.holdings.files[file];
                if let Some(offset) = holding.fetch_offset.take() {
                    let id = catalogue.files[file].id;
                    plan.push(Fetch { id, offset, bytes: holding.planned_bytes - offset });
                }
            }
        }
        // Backwards, so that a shared file is left with the reason of its foremost user.
        for want in objects.iter().rev() {
            let reason = self.explain(want.file);
            catalogue.bundle(want.file).for_each(|file| self.holdings.skip(file, reason));
            self.holdings.note_wait(catalogue, want.file, reason);
        }
        plan
    }

    fn explain(&self, object: usize) -> SkipReason {
        let budget = &self.holdings.budget;
        let objection =
            self.objection(object).filter(|_| !self.catalogue.files[object].is_required);
        objection.unwrap_or(match budget.fits(self.holdings.entry_cost(self.catalogue, object).0) {
            false if budget.is_limited_by_battery() => SkipReason::OverBattery,
            false => SkipReason::OverBudget,
            true if self.policy == Policy::Paper => SkipReason::RoundBudget,
            true => SkipReason::SavedForLater,
        })
    }
}
