//! The paper's Algorithm 1: find what is in view, weigh it, choose, and charge for the choice.

use super::budget::{Battery, Budget};
use super::catalogue::{Catalogue, SceneObject};
use super::forecast::{Forecast, Level};
use super::importance::Importance;
use super::order::{falling, rising, sorted_by};
use super::policy::{self, Offer, Policy, SkipReason};
use super::spatial::SpatialIndex;
use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

/// The settings of a [`StreamPlanner`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlannerOptions {
    /// The most that the whole level may download. May be infinite.
    pub total_bytes: f64,
    /// Objects up to this far from the player are in view. May be infinite.
    pub vision_radius: f64,
    /// Default [`Policy::Optimal`].
    pub policy: Policy,
    /// A second limit; the tighter one holds. Default none.
    pub battery: Option<Battery>,
}

impl PlannerOptions {
    /// The defaults, with the two settings that have none.
    pub fn new(total_bytes: f64, vision_radius: f64) -> Self {
        Self { total_bytes, vision_radius, policy: Policy::default(), battery: None }
    }
}

/// Where the player is, and what they are doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In world units.
    pub x: f64,
    /// In world units.
    pub y: f64,
    /// A row of the [`Importance`] table.
    pub activity: usize,
}

/// One download of a round's plan.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fetch {
    /// The object's id.
    pub id: u32,
    /// What was charged for it.
    pub bytes: f64,
}

/// Where an object stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has never been in view.
    Unseen,
    /// It is in the latest round's plan.
    Chosen,
    /// It was planned in an earlier round.
    Streamed,
    /// It has been in view and is not planned.
    Skipped(SkipReason),
}

#[derive(Clone, Copy)]
enum Entry {
    Unseen,
    Skipped(SkipReason),
    Planned { round: u64, activity: u8 },
}

/// Decides, round by round, which objects to download within a budget for the whole level.
pub struct StreamPlanner {
    catalogue: Catalogue,
    importance: Importance,
    index: SpatialIndex,
    policy: Policy,
    budget: Budget,
    /// Only [`Policy::Optimal`] looks ahead.
    forecast: Option<Forecast>,
    entries: Vec<Entry>,
    round: u64,
    gained_importance: f64,
}

impl StreamPlanner {
    /// A planner for a level, with nothing spent.
    ///
    /// # Errors
    /// If an option or object is out of range, two objects share an id, or there are over two
    /// million objects.
    pub fn new(
        objects: &[SceneObject],
        importance: Importance,
        options: PlannerOptions,
    ) -> Result<Self> {
        let PlannerOptions { total_bytes, vision_radius: radius, policy, battery } = options;
        ensure!(radius > 0.0, InvalidArgument, "visionRadius must be above 0, got {radius}");
        if let Policy::Threshold(Some(least)) = policy {
            ensure!(least >= 0.0, InvalidArgument, "threshold must be 0 or more, got {least}");
        }
        let budget = Budget::new(total_bytes, battery)?;
        let catalogue = Catalogue::new(objects, importance.kind_count())?;
        let level = Level { objects, importance: &importance };
        let forecast = (policy == Policy::Optimal).then(|| Forecast::new(level, &budget));
        Ok(Self {
            catalogue,
            importance,
            index: SpatialIndex::new(objects, radius),
            policy,
            budget,
            forecast,
            entries: vec![Entry::Unseen; objects.len()],
            round: 0,
            gained_importance: 0.0,
        })
    }

    /// One round: what to fetch now, most important first (nearest first under
    /// [`Policy::Distance`]). Each is charged until it is cancelled.
    ///
    /// # Errors
    /// If the position is not finite or the activity is not in the table.
    pub fn plan(&mut self, view: View) -> Result<Vec<Fetch>> {
        let View { x, y, activity } = view;
        let activity_count = self.importance.activity_count();
        ensure!(
            x.is_finite() && y.is_finite(),
            InvalidArgument,
            "x and y must be finite, got {x} and {y}"
        );
        ensure!(
            activity < activity_count,
            UnknownId,
            "activity must be below {activity_count}, got {activity}"
        );
        self.round += 1;
        let mut offers = self.gather(view);
        self.choose(&mut offers, activity);
        let plan = self.charge(&offers, activity);
        for offer in &offers {
            if !matches!(self.entries[offer.object], Entry::Planned { .. }) {
                self.entries[offer.object] = Entry::Skipped(self.explain(offer, activity));
            }
        }
        Ok(plan)
    }

    /// An offer for each unplanned object in view, wanted unless it is ruled out on its own.
    fn gather(&mut self, View { x, y, activity }: View) -> Vec<Offer> {
        let level = Level { objects: &self.catalogue.objects, importance: &self.importance };
        let mut offers = Vec::new();
        self.index.visit(x, y, |object, distance_squared| {
            match (self.entries[object], &mut self.forecast) {
                (Entry::Planned { .. }, _) => return,
                (Entry::Unseen, Some(forecast)) => forecast.see(level, object, activity),
                _ => {}
            }
            let SceneObject { kind, bytes, .. } = level.objects[object];
            let priority = level.importance.priority(activity, kind);
            offers.push(Offer { object, bytes, priority, distance_squared, is_wanted: false });
        });
        for offer in &mut offers {
            offer.is_wanted =
                self.objection(offer, activity).is_none() && self.budget.affords(offer.bytes);
        }
        offers
    }

    /// Why the policy would not take this offer at any budget.
    fn objection(&self, offer: &Offer, activity: usize) -> Option<SkipReason> {
        match self.policy {
            Policy::Distance => None,
            Policy::Threshold(least) => {
                let least = least.unwrap_or(self.importance.top_weight(activity) / 2.0);
                (self.weight(offer.object, activity) < least).then_some(SkipReason::BelowThreshold)
            }
            Policy::Optimal | Policy::Paper => {
                (offer.priority == 0.0).then_some(SkipReason::Unimportant)
            }
        }
    }

    fn choose(&mut self, offers: &mut [Offer], activity: usize) {
        let left_bytes = self.budget.left_bytes();
        if let Some(forecast) = &mut self.forecast {
            let level = Level { objects: &self.catalogue.objects, importance: &self.importance };
            forecast.follow(level, &self.budget, activity);
            policy::keep_worth_the_price(offers, forecast, level, left_bytes);
        } else if self.policy == Policy::Paper {
            let (level_bytes, limit_bytes) =
                (self.catalogue.level_bytes, self.budget.limit_bytes());
            let round_bytes = policy::round_budget(offers, level_bytes, limit_bytes);
            policy::keep_best(offers, &[], round_bytes.min(left_bytes));
        }
    }

    /// Ranks the wanted offers, and takes each that still fits.
    fn charge(&mut self, offers: &[Offer], activity: usize) -> Vec<Fetch> {
        let wanted: Vec<&Offer> = offers.iter().filter(|offer| offer.is_wanted).collect();
        let nearest = sorted_by(wanted.len(), |at| rising(wanted[at].distance_squared));
        let by_distance = |at: usize| wanted[nearest[at].1 as usize];
        // Ties keep their order, so equally important objects come nearest first.
        let ranked = sorted_by(wanted.len(), |at| match self.policy {
            Policy::Distance => 0,
            _ => falling(by_distance(at).priority),
        });
        let mut plan = Vec::new();
        for (_, at) in ranked {
            let &Offer { object, bytes, .. } = by_distance(at as usize);
            if self.budget.try_charge(bytes) {
                self.entries[object] =
                    Entry::Planned { round: self.round, activity: activity as u8 };
                self.gained_importance += self.weight(object, activity);
                plan.push(Fetch { id: self.catalogue.objects[object].id, bytes });
            }
        }
        plan
    }

    fn explain(&self, offer: &Offer, activity: usize) -> SkipReason {
        self.objection(offer, activity).unwrap_or(match self.budget.affords(offer.bytes) {
            false if self.budget.is_limited_by_battery() => SkipReason::OverBattery,
            false => SkipReason::OverBudget,
            true if self.policy == Policy::Paper => SkipReason::RoundBudget,
            true => SkipReason::SavedForLater,
        })
    }

    fn weight(&self, object: usize, activity: usize) -> f64 {
        self.importance.weight(activity, self.catalogue.objects[object].kind)
    }

    /// Gives up a planned download and refunds the bytes that were not received. A later round may
    /// plan the object again, at its full size. One that was received whole stays streamed.
    ///
    /// # Errors
    /// If the id is unknown or not planned, or `received_bytes` is not from 0 to the object's size.
    pub fn cancel(&mut self, id: u32, received_bytes: f64) -> Result<()> {
        let object = self.catalogue.index_of(id)?;
        let Entry::Planned { activity, .. } = self.entries[object] else {
            let message = format!("object {id} is not planned; cancel only what plan returned");
            return Err(Error::new(ErrorCode::InvalidArgument, message));
        };
        let bytes = self.catalogue.objects[object].bytes;
        ensure!(
            (0.0..=bytes).contains(&received_bytes),
            InvalidArgument,
            "receivedBytes must be from 0 to {bytes}, got {received_bytes}"
        );
        if received_bytes < bytes {
            self.budget.refund(bytes - received_bytes);
            let weight = self.weight(object, activity.into());
            self.gained_importance = (self.gained_importance - weight).max(0.0);
            self.entries[object] = Entry::Skipped(SkipReason::Cancelled);
        }
        Ok(())
    }

    /// Changes the total, which counts what is already spent. Nothing is taken back.
    ///
    /// # Errors
    /// If it is negative or NaN.
    pub fn set_total_bytes(&mut self, bytes: f64) -> Result<()> {
        self.budget.set_total_bytes(bytes)
    }

    /// Changes or lifts the battery limit. Nothing is taken back.
    ///
    /// # Errors
    /// If the allowance is negative, or the cost is not finite and above 0.
    pub fn set_battery(&mut self, battery: Option<Battery>) -> Result<()> {
        self.budget.set_battery(battery)
    }

    /// The bytes charged so far.
    pub fn spent_bytes(&self) -> f64 {
        self.budget.spent_bytes()
    }

    /// The tighter of the total and the battery's allowance.
    pub fn limit_bytes(&self) -> f64 {
        self.budget.limit_bytes()
    }

    /// The sum of each planned object's weight for the activity in which it was planned.
    pub fn gained_importance(&self) -> f64 {
        self.gained_importance
    }

    /// Where one object stands.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn status(&self, id: u32) -> Result<Status> {
        Ok(self.status_of(self.entries[self.catalogue.index_of(id)?]))
    }

    /// Where each object stands, in the order that they were given.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        self.entries.iter().map(|&entry| self.status_of(entry))
    }

    fn status_of(&self, entry: Entry) -> Status {
        match entry {
            Entry::Unseen => Status::Unseen,
            Entry::Skipped(reason) => Status::Skipped(reason),
            Entry::Planned { round, .. } if round == self.round => Status::Chosen,
            Entry::Planned { .. } => Status::Streamed,
        }
    }
}
