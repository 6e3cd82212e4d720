//! The paper's Algorithm 1: find what is in view, weigh it, choose, and charge for the choice.

use super::catalogue::Catalogue;
use super::forecast::Forecast;
use super::importance::Importance;
use super::ledger::Ledger;
use super::policy::{Policy, SkipReason};
use super::pricing::{Payoff, ValueCurve};
use super::prospects::Prospects;
use super::selection::{Constraint, Selection};
use super::sort::{falling, rising, sorted_by};

/// A round samples at most `SAMPLE_SIZE` unseen users of each shared file, and about
/// `ROUND_SAMPLE_SIZE` in all, so that its cost does not grow with the number of objects.
const SAMPLE_SIZE: usize = 48;
const ROUND_SAMPLE_SIZE: usize = 1024;

/// One download of a round's plan.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fetch {
    /// The id of an object or a shared file.
    pub id: u32,
    /// Where in its file to start: above 0 for an upgrade, or after a prefix that the client has.
    pub offset: f64,
    /// How much to fetch from there, and what was charged.
    pub bytes: f64,
}

pub(super) struct Round<'a> {
    pub catalogue: &'a Catalogue,
    pub importance: &'a Importance,
    pub policy: Policy,
    pub activity: usize,
    pub prospects: &'a Prospects,
    pub ledger: &'a mut Ledger,
    pub forecast: Option<&'a mut Forecast>,
    /// For each shared file, its index among the shared files in view.
    pub slots: &'a mut [Option<u32>],
}

/// A file in view, and the level that the policy would bring it to.
#[derive(Clone, Copy)]
struct Candidate {
    file: usize,
    level: usize,
}

impl Round<'_> {
    /// `in_view` has each object that may be planned, once, with its distance.
    pub fn run(mut self, in_view: Vec<(usize, f64)>) -> Vec<Fetch> {
        let catalogue = self.catalogue;
        self.ledger.start_round();
        let (mut objects, mut shared) = self.gather(in_view);
        let in_view_count = objects.len();
        let in_view_bytes: f64 =
            objects.iter().chain(&shared).map(|candidate| self.cost(*candidate).0).sum();
        self.gather_ahead(&mut objects, &mut shared);
        for candidate in &mut objects {
            if catalogue.files[candidate.file].is_required && !self.is_capped(candidate.file) {
                self.admit(candidate.file);
            }
            if self.rejection(candidate.file).is_some() {
                candidate.level = 0;
            }
        }
        self.choose(&mut objects, &mut shared, in_view_bytes);
        for &candidate in objects.iter().filter(|candidate| candidate.level > 0) {
            if self.admit(candidate.file) {
                for &need in catalogue.needs(candidate.file) {
                    self.upgrade(shared[self.slot(need).unwrap_or(0)]);
                }
                self.upgrade(candidate);
            }
        }
        let plan = self.list_fetches(&objects);
        self.note_skipped(&objects[..in_view_count]);
        self.see_planned(&objects[in_view_count..]);
        for candidate in shared {
            self.slots[catalogue.shared_number(candidate.file)] = None;
        }
        plan
    }

    /// Lists the objects in view that still lack bytes, best first, and the shared files that they
    /// need. Each starts as a candidate for the best level that its cap allows.
    fn gather(&mut self, in_view: Vec<(usize, f64)>) -> (Vec<Candidate>, Vec<Candidate>) {
        let catalogue = self.catalogue;
        let whole = |file| Candidate { file, level: self.ledger.top_level(file) };
        let (mut found, mut shared) = (Vec::new(), Vec::new());
        for (object, distance) in in_view {
            if self.ledger.files[object].is_excluded {
                continue;
            }
            let mut is_lacking = false;
            for file in catalogue.bundle(object) {
                is_lacking |= self.ledger.files[file].level < whole(file).level.max(1);
                if let Some(forecast) = &mut self.forecast {
                    forecast.see(file, Some(self.activity));
                }
            }
            if is_lacking {
                found.push((object, distance));
            }
        }
        // The grid lists objects in no fixed order, so ties go to the one that was added first.
        let oldest = sorted_by(found.len(), |at| catalogue.files[found[at].0].serial);
        let found: Vec<_> = oldest.iter().map(|entry| found[entry.1 as usize]).collect();
        for &need in found.iter().flat_map(|&(object, _)| catalogue.needs(object)) {
            self.slots[catalogue.shared_number(need as usize)].get_or_insert_with(|| {
                shared.push(whole(need as usize));
                shared.len() as u32 - 1
            });
        }
        let nearest = sorted_by(found.len(), |at| rising(found[at].1));
        let by_distance = |at: usize| found[nearest[at].1 as usize].0;
        // Ties keep their order, so equally important objects come nearest first.
        let ranked = sorted_by(found.len(), |at| {
            let object = by_distance(at);
            let weight = if self.policy == Policy::Distance { 0.0 } else { self.weight(object) };
            let is_due = catalogue.files[object].is_required
                && catalogue.bundle(object).any(|file| self.ledger.files[file].level == 0);
            falling(if is_due { f64::INFINITY } else { weight })
        });
        (ranked.iter().map(|entry| whole(by_distance(entry.1 as usize))).collect(), shared)
    }

    /// Adds the objects ahead that cannot be shown yet. From so far, a first level is enough.
    fn gather_ahead(&mut self, objects: &mut Vec<Candidate>, shared: &mut Vec<Candidate>) {
        let catalogue = self.catalogue;
        let in_view = objects.iter().map(|candidate| catalogue.files[candidate.file].id);
        for id in self.prospects.ahead(in_view) {
            let Ok(object) = catalogue.index_of(id) else { continue };
            if catalogue.kind_of(object).is_none()
                || self.is_capped(object)
                || self.ledger.files[object].is_excluded
                || catalogue.bundle(object).all(|file| self.ledger.files[file].level > 0)
            {
                continue;
            }
            objects.push(Candidate { file: object, level: 1 });
            for &need in catalogue.needs(object) {
                self.slots[catalogue.shared_number(need as usize)].get_or_insert_with(|| {
                    shared.push(Candidate { file: need as usize, level: 1 });
                    shared.len() as u32 - 1
                });
            }
        }
    }

    /// Takes what was planned ahead out of the forecast, so that no bytes are saved for it as well.
    fn see_planned(&mut self, ahead: &[Candidate]) {
        let Some(forecast) = &mut self.forecast else { return };
        for file in ahead.iter().flat_map(|candidate| self.catalogue.bundle(candidate.file)) {
            if self.ledger.files[file].level > 0 {
                forecast.see(file, Some(self.activity));
            }
        }
    }

    fn worth(&self, object: usize) -> f64 {
        self.prospects.worth(self.catalogue.files[object].id)
    }

    fn slot(&self, need: u32) -> Option<usize> {
        self.slots[self.catalogue.shared_number(need as usize)].map(|slot| slot as usize)
    }

    fn cost(&self, candidate: Candidate) -> (f64, f64) {
        self.ledger.cost(self.catalogue, candidate.file, candidate.level)
    }

    /// A file's importance for this activity. A shared file has none of its own.
    fn weight(&self, file: usize) -> f64 {
        self.catalogue.kind_of(file).map_or(0.0, |kind| self.importance.weight(self.activity, kind))
    }

    fn is_capped(&self, object: usize) -> bool {
        self.catalogue.bundle(object).any(|file| self.ledger.top_level(file) == 0)
    }

    /// Why the policy would not take this object at any budget.
    fn rejection(&self, object: usize) -> Option<SkipReason> {
        let weight = self.weight(object);
        match self.policy {
            _ if self.is_capped(object) => Some(SkipReason::Capped),
            Policy::Distance => None,
            Policy::Threshold(least) => {
                let least = least.unwrap_or(self.importance.top_weight(self.activity) / 2.0);
                (weight < least).then_some(SkipReason::BelowThreshold)
            }
            _ if weight == 0.0 => Some(SkipReason::Unimportant),
            _ => (self.worth(object) == 0.0).then_some(SkipReason::TooLate),
        }
    }

    /// Lowers each candidate to the level that the policy would buy. The baseline policies lower
    /// none.
    fn choose(&mut self, objects: &mut [Candidate], shared: &mut [Candidate], in_view_bytes: f64) {
        let budget = &self.ledger.budget;
        let (mut capacity, limit_bytes) = (budget.left_bytes(), budget.limit_bytes());
        let is_baseline = !matches!(self.policy, Policy::Optimal | Policy::Paper);
        if is_baseline
            || capacity.is_infinite()
            || objects.iter().all(|candidate| candidate.level == 0)
        {
            return;
        }
        if let Some(forecast) = &mut self.forecast {
            forecast.update(budget, self.activity);
        } else if limit_bytes < self.catalogue.uncached_bytes {
            // The paper's round budget `L_j` is the limit times the share of all bytes that is in
            // view.
            capacity = capacity.min(in_view_bytes * limit_bytes / self.catalogue.uncached_bytes);
        }
        let mut selection = Selection::default();
        for candidate in &*shared {
            let first = self.push_options(&mut selection, *candidate, 1.0);
            selection.add_shared(first);
        }
        let mut choices = Vec::new();
        for (at, candidate) in
            objects.iter().enumerate().filter(|(_, candidate)| candidate.level > 0)
        {
            let kind = self.catalogue.kind_of(candidate.file).unwrap_or(0);
            let priority =
                self.importance.priority(self.activity, kind) * self.worth(candidate.file);
            let first = self.push_options(&mut selection, *candidate, priority);
            let needs = self.catalogue.needs(candidate.file).iter();
            let needs: Vec<_> = needs.filter_map(|&need| self.slot(need)).collect();
            choices.push((at, selection.add_object(first, &needs, false)));
        }
        let future = self.look_ahead(&mut selection, shared);
        let (shared_raises, raises) = selection.solve(Constraint { capacity, future: &future });
        for (candidate, raise) in shared.iter_mut().zip(shared_raises) {
            candidate.level = self.ledger.files[candidate.file].level + raise;
            // A first level that is reserved costs the round nothing.
            let (bytes, reserved) = self.cost(Candidate { level: 1, ..*candidate });
            candidate.level = candidate.level.max(usize::from(bytes == reserved));
        }
        for (at, choice) in choices {
            let candidate = &mut objects[at];
            let is_missing = |&need: &u32| self.slot(need).is_none_or(|at| shared[at].level == 0);
            if self.catalogue.needs(candidate.file).iter().any(is_missing) {
                candidate.level = 0;
            } else if let Some(choice) = choice {
                candidate.level = self.ledger.files[candidate.file].level + raises[choice];
            }
        }
    }

    /// Adds an option for a file's current level and each above it up to the candidate's, and
    /// returns the first's index.
    fn push_options(&self, selection: &mut Selection, candidate: Candidate, value: f64) -> usize {
        let Candidate { file, level: top } = candidate;
        let (first, state) = (selection.options.len(), &self.ledger.files[file]);
        let paid_bytes = state.planned_bytes + self.cost(Candidate { file, level: 1 }).1;
        for level in &self.catalogue.levels(file)[state.level..=top.max(state.level)] {
            let bytes = (level.bytes - paid_bytes).max(0.0);
            selection.options.push(Payoff { bytes, value: value * level.quality });
        }
        first
    }

    /// Adds the unseen objects that compete singly to the selection, and returns what bytes would
    /// earn from the other unseen objects.
    fn look_ahead(&self, selection: &mut Selection, shared: &[Candidate]) -> ValueCurve {
        let Some(forecast) = &self.forecast else { return ValueCurve::none() };
        let open = || shared.iter().filter(|candidate| self.is_open(candidate.file));
        let sample_size = (ROUND_SAMPLE_SIZE / open().count().max(1)).clamp(1, SAMPLE_SIZE);
        let mut expected = (u32::MAX, 0.0);
        for candidate in open() {
            let users = self.catalogue.users(candidate.file);
            let count = users.len().min(sample_size);
            for at in 0..count {
                let user = users[(2 * at + 1) * users.len() / (2 * count)] as usize;
                if !forecast.is_seen(user) {
                    // A file's users are mostly of one kind, so the last kind's priority is reused.
                    let kind = self.catalogue.kind_of(user).unwrap_or(0);
                    if kind != expected.0 {
                        expected = (kind, forecast.expected_priority(kind));
                    }
                    let count = users.len() as f64 / count as f64;
                    self.add_unseen(selection, user, expected.1, count);
                }
            }
        }
        let Some(rivals) = forecast.few_objects() else { return forecast.earnings() };
        for rival in rivals {
            selection.options.extend([Payoff::default(), rival]);
            selection.add_object(selection.options.len() - 2, &[], false);
        }
        ValueCurve::none()
    }

    fn is_open(&self, file: usize) -> bool {
        self.ledger.files[file].level < self.ledger.top_level(file)
    }

    /// Adds an unseen object that stands for `count` of a shared file's users.
    fn add_unseen(&self, selection: &mut Selection, object: usize, mut priority: f64, count: f64) {
        let (mut open_count, mut other_bytes) = (0.0, 0.0);
        let mut needs = Vec::new();
        for &need in self.catalogue.needs(object) {
            let (file, state) = (need as usize, &self.ledger.files[need as usize]);
            if let Some(slot) = self.slot(need) {
                needs.push(slot);
                open_count += f64::from(self.is_open(file));
            } else {
                // A file that is not in view is taken at its first level, split among its users.
                let level = state.level.max(1);
                priority *= self.catalogue.levels(file)[level].quality;
                other_bytes += self.cost(Candidate { file, level }).0 / f64::from(state.user_count);
            }
        }
        // Each incomplete need of the object draws its own sample, so the count is split among
        // them.
        let count = count / open_count;
        let whole = Candidate { file: object, level: self.catalogue.levels(object).len() - 1 };
        let first = self.push_options(selection, whole, priority * count);
        for option in selection.options[first..].iter_mut().filter(|option| option.value > 0.0) {
            option.bytes = (option.bytes + other_bytes) * count;
        }
        selection.add_object(first, &needs, true);
    }

    /// Plans the first level of an object and of all its needs if they fit together, and returns
    /// whether they did.
    fn admit(&mut self, object: usize) -> bool {
        let (bytes, reserved) = self.ledger.entry_cost(self.catalogue, object);
        let is_required = self.catalogue.files[object].is_required;
        let fits =
            self.ledger.budget.can_spare(bytes, if is_required { f64::MAX } else { reserved });
        for file in self.catalogue.bundle(object).filter(|_| fits) {
            self.ledger.raise(self.catalogue, file, 1, self.weight(file));
        }
        fits
    }

    /// Plans the best level that fits, up to the candidate's.
    fn upgrade(&mut self, Candidate { file, level }: Candidate) {
        let fits = |&level: &usize| {
            self.ledger.budget.can_spare(self.cost(Candidate { file, level }).0, 0.0)
        };
        if let Some(level) = (self.ledger.files[file].level + 1..=level).take_while(fits).last() {
            self.ledger.raise(self.catalogue, file, level, self.weight(file));
        }
    }

    fn list_fetches(&mut self, objects: &[Candidate]) -> Vec<Fetch> {
        let catalogue = self.catalogue;
        let mut plan = Vec::new();
        for candidate in objects {
            for file in catalogue.bundle(candidate.file) {
                let state = &mut self.ledger.files[file];
                if let Some(offset) = state.fetch_offset.take() {
                    let id = catalogue.files[file].id;
                    plan.push(Fetch { id, offset, bytes: state.planned_bytes - offset });
                }
            }
        }
        plan
    }

    /// Notes why what is in view and not planned was passed over.
    fn note_skipped(&mut self, objects: &[Candidate]) {
        let catalogue = self.catalogue;
        // The loop runs backwards, so that a shared file keeps the reason of its most important
        // user.
        for candidate in objects.iter().rev() {
            let reason = self.explain(candidate.file);
            catalogue.bundle(candidate.file).for_each(|file| self.ledger.skip(file, reason));
            self.ledger.note_skipped_need(catalogue, candidate.file, reason);
        }
    }

    fn explain(&self, object: usize) -> SkipReason {
        let budget = &self.ledger.budget;
        let rejection = self.rejection(object).filter(|&reason| {
            reason == SkipReason::Capped || !self.catalogue.files[object].is_required
        });
        rejection.unwrap_or(match budget.fits(self.ledger.entry_cost(self.catalogue, object).0) {
            false if budget.is_limited_by_battery() => SkipReason::OverBattery,
            false => SkipReason::OverBudget,
            true if self.policy == Policy::Paper => SkipReason::RoundBudget,
            true => SkipReason::SavedForLater,
        })
    }
}
