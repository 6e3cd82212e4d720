//! How much of each file has been planned, and what that cost and earned.

use super::budget::Budget;
use super::catalogue::Catalogue;
use super::policy::SkipReason;
use crate::Result;
use crate::error::{Shown, ensure};

/// Where an object or a shared file stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has never been in view.
    Unseen,
    /// It is in the latest round's plan.
    Chosen,
    /// At least one of its levels was planned in an earlier round, or is cached.
    Streamed,
    /// It has been in view, and it or a file that it needs is not planned.
    Skipped(SkipReason),
}

pub(super) struct Holding {
    status: Status,
    /// Why a file that it needs was passed over when it was last in view.
    waits_because: Option<SkipReason>,
    /// The prefix that is cached or paid for, and the best level within it.
    pub planned_bytes: f64,
    pub level: usize,
    /// The prefix that is known to be with the client, and cannot be refunded.
    arrived_bytes: f64,
    is_under_way: bool,
    pub is_excluded: bool,
    /// How many objects that are not excluded count on it, itself included: all, and the required.
    pub user_count: u32,
    required_count: u32,
    /// Where this round's fetch starts, until it is put in the plan.
    pub fetch_offset: Option<f64>,
}

pub(super) struct Holdings {
    pub files: Vec<Holding>,
    pub budget: Budget,
    /// The files planned in this round.
    chosen: Vec<usize>,
    /// Beside the catalogue's levels: what a file has earned up to each one that is planned, before
    /// the quality of what it needs.
    gains: Vec<f64>,
    /// The sum of that over the objects that need nothing. The others are listed.
    plain_gain: f64,
    needy: Vec<usize>,
}

impl Holdings {
    pub fn new(catalogue: &Catalogue, mut budget: Budget) -> Self {
        let mut files = Vec::with_capacity(catalogue.files.len());
        for (index, file) in catalogue.files.iter().enumerate() {
            let cached = file.cached_bytes;
            let level = if cached > 0.0 { catalogue.level_within(index, cached) } else { 0 };
            let own = [index as u32];
            let users = if index < catalogue.objects.len() { &own } else { catalogue.users(index) };
            let required = users.iter().filter(|&&user| catalogue.files[user as usize].is_required);
            let holding = Holding {
                status: if level > 0 { Status::Streamed } else { Status::Unseen },
                waits_because: None,
                planned_bytes: cached,
                level,
                arrived_bytes: cached,
                is_under_way: false,
                is_excluded: false,
                user_count: users.len() as u32,
                required_count: required.count() as u32,
                fetch_offset: None,
            };
            budget.reserved_bytes += holding.reserve(catalogue, index);
            files.push(holding);
        }
        Self {
            files,
            budget,
            chosen: Vec::new(),
            gains: vec![0.0; catalogue.all_levels.len()],
            plain_gain: 0.0,
            needy: (0..catalogue.objects.len())
                .filter(|&at| !catalogue.needs(at).is_empty())
                .collect(),
        }
    }

    pub fn status(&self, catalogue: &Catalogue, file: usize) -> Status {
        let holding = &self.files[file];
        match holding.waits_because {
            _ if holding.is_excluded => Status::Skipped(SkipReason::Excluded),
            Some(reason) if holding.level > 0 && self.lacks_need(catalogue, file) => {
                Status::Skipped(reason)
            }
            _ => holding.status,
        }
    }

    fn lacks_need(&self, catalogue: &Catalogue, object: usize) -> bool {
        catalogue.needs(object).iter().any(|&need| self.files[need as usize].level == 0)
    }

    /// An object that has its own file is still skipped if a file that it needs is.
    pub fn note_wait(&mut self, catalogue: &Catalogue, object: usize, reason: SkipReason) {
        self.files[object].waits_because = self.lacks_need(catalogue, object).then_some(reason);
    }

    pub fn gained_importance(&self, catalogue: &Catalogue) -> f64 {
        let mut gained = self.plain_gain;
        for &object in &self.needy {
            let needs = catalogue.needs(object).iter().map(|&file| file as usize);
            let quality: f64 = needs.map(|file| self.quality(catalogue, file)).product();
            gained += quality * self.gain(catalogue, object);
        }
        gained
    }

    fn gain(&self, catalogue: &Catalogue, file: usize) -> f64 {
        self.gains[catalogue.files[file].first_level as usize + self.files[file].level]
    }

    pub fn quality(&self, catalogue: &Catalogue, file: usize) -> f64 {
        catalogue.levels(file)[self.files[file].level].quality
    }

    /// What it costs to bring a file to a level, and how much of that is set aside already.
    pub fn cost(&self, catalogue: &Catalogue, file: usize, level: usize) -> (f64, f64) {
        let holding = &self.files[file];
        let bytes = (catalogue.levels(file)[level].bytes - holding.planned_bytes).max(0.0);
        (bytes, holding.reserve(catalogue, file).min(bytes))
    }

    /// As `cost`, for the first levels of an object and of all that it needs.
    pub fn entry_cost(&self, catalogue: &Catalogue, object: usize) -> (f64, f64) {
        let costs = catalogue.bundle(object).map(|file| self.cost(catalogue, file, 1));
        costs.fold((0.0, 0.0), |sum, cost| (sum.0 + cost.0, sum.1 + cost.1))
    }

    pub fn start_round(&mut self) {
        for file in self.chosen.drain(..) {
            if self.files[file].status == Status::Chosen {
                self.files[file].status = Status::Streamed;
            }
        }
    }

    /// Every change to a holding passes through here, which keeps the reserve and the gain in step.
    fn change(&mut self, catalogue: &Catalogue, file: usize, edit: &dyn Fn(&mut Holding)) {
        let (reserve, gain) =
            (self.files[file].reserve(catalogue, file), self.gain(catalogue, file));
        edit(&mut self.files[file]);
        let added = self.files[file].reserve(catalogue, file) - reserve;
        self.budget.reserved_bytes = (self.budget.reserved_bytes + added).max(0.0);
        if catalogue.needs(file).is_empty() {
            self.plain_gain = (self.plain_gain + (self.gain(catalogue, file) - gain)).max(0.0);
        }
    }

    /// Plans a file up to a level, and charges for it. The caller has seen that it fits.
    pub fn raise(&mut self, catalogue: &Catalogue, file: usize, level: usize, weight: f64) {
        let (levels, held) = (catalogue.levels(file), self.files[file].level);
        if level <= held {
            return;
        }
        let gains = &mut self.gains[catalogue.files[file].first_level as usize..];
        for above in held + 1..=level {
            gains[above] = gains[held] + weight * (levels[above].quality - levels[held].quality);
        }
        self.budget.spend(self.cost(catalogue, file, level).0);
        self.change(catalogue, file, &|holding| {
            holding.fetch_offset.get_or_insert(holding.planned_bytes);
            (holding.planned_bytes, holding.level) = (levels[level].bytes, level);
            (holding.status, holding.is_under_way) = (Status::Chosen, true);
        });
        self.chosen.push(file);
    }

    /// Has no effect on a file of which some level is planned.
    pub fn skip(&mut self, file: usize, reason: SkipReason) {
        if self.files[file].level == 0 {
            self.files[file].status = Status::Skipped(reason);
        }
    }

    /// Takes back what was planned past the first `received_bytes`.
    pub fn cancel(&mut self, catalogue: &Catalogue, id: u32, received_bytes: f64) -> Result<()> {
        let file = catalogue.index_of(id)?;
        let Holding { planned_bytes: end, arrived_bytes, is_under_way, .. } = self.files[file];
        ensure!(
            is_under_way,
            InvalidArgument,
            "object {id} is not planned, or has arrived; cancel only what is under way"
        );
        ensure!(
            (0.0..=end).contains(&received_bytes),
            InvalidArgument,
            "receivedBytes must be from 0 to {}, got {}",
            Shown(end),
            Shown(received_bytes)
        );
        let kept = received_bytes.max(arrived_bytes);
        self.budget.spend(kept - end);
        self.keep(catalogue, file, kept, catalogue.level_within(file, kept));
        Ok(())
    }

    pub fn forget(&mut self, catalogue: &Catalogue, file: usize) {
        self.keep(catalogue, file, 0.0, 0);
    }

    fn keep(&mut self, catalogue: &Catalogue, file: usize, bytes: f64, level: usize) {
        self.change(catalogue, file, &|holding| {
            if level < holding.level {
                let cancelled = Status::Skipped(SkipReason::Cancelled);
                holding.status = if level > 0 { Status::Streamed } else { cancelled };
            }
            (holding.planned_bytes, holding.arrived_bytes) = (bytes, bytes);
            (holding.level, holding.is_under_way) = (level, false);
        });
    }

    /// Rules out one file, and ends its claim on what it needs.
    pub fn exclude(&mut self, catalogue: &Catalogue, file: usize) {
        if self.files[file].is_excluded {
            return;
        }
        self.change(catalogue, file, &|holding| holding.is_excluded = true);
        for &need in catalogue.needs(file) {
            self.change(catalogue, need as usize, &|holding| {
                holding.user_count -= 1;
                holding.required_count -= u32::from(catalogue.files[file].is_required);
            });
        }
    }
}

impl Holding {
    /// The bytes that are set aside for it.
    fn reserve(&self, catalogue: &Catalogue, file: usize) -> f64 {
        if self.required_count == 0 || self.is_excluded {
            return 0.0;
        }
        (catalogue.levels(file)[1].bytes - self.planned_bytes).max(0.0)
    }
}
