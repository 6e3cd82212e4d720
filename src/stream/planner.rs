//! The paper's Algorithm 1: find what is in view, weigh it, choose, and charge for the choice.

use super::budget::{Battery, Budget};
use super::catalogue::{Catalogue, SceneObject};
use super::forecast::{Forecast, Level};
use super::holdings::{Holdings, Status};
use super::importance::Importance;
use super::order::{falling, rising, sorted_by};
use super::policy::{self, Offer, Policy, SkipReason};
use super::spatial::SpatialIndex;
use super::steps::ObjectDetails;
use crate::Result;
use crate::error::ensure;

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
    /// Where in its file to start: above 0 for an upgrade, or after a cached prefix.
    pub offset: f64,
    /// How much to fetch from there, and what was charged.
    pub bytes: f64,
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
    holdings: Holdings,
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
        Self::with_details(objects, &[], importance, options)
    }

    /// As [`new`](Self::new), where some objects, named by id, are required, cached or have levels.
    ///
    /// # Errors
    /// As for `new`, and if details are out of range, repeated or for an unknown id.
    pub fn with_details(
        objects: &[SceneObject],
        details: &[(u32, ObjectDetails)],
        importance: Importance,
        options: PlannerOptions,
    ) -> Result<Self> {
        let PlannerOptions { total_bytes, vision_radius: radius, policy, battery } = options;
        ensure!(radius > 0.0, InvalidArgument, "visionRadius must be above 0, got {radius}");
        if let Policy::Threshold(Some(least)) = policy {
            ensure!(least >= 0.0, InvalidArgument, "threshold must be 0 or more, got {least}");
        }
        let catalogue = Catalogue::new(objects, details, importance.kind_count())?;
        let budget = Budget::new(total_bytes, battery, &catalogue.steps)?;
        let level = Level { steps: &catalogue.steps, importance: &importance };
        let forecast = (policy == Policy::Optimal).then(|| Forecast::new(level, &budget));
        Ok(Self {
            holdings: Holdings::new(&catalogue),
            catalogue,
            importance,
            index: SpatialIndex::new(objects, radius),
            policy,
            budget,
            forecast,
        })
    }

    /// One round: what to fetch now, required objects and then most important first (nearest first under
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
        self.holdings.start_round();
        let mut offers = self.gather(view);
        self.choose(&mut offers, activity);
        let plan = self.charge(&offers, activity);
        for steps in offers.chunk_by(|a, b| a.object == b.object) {
            self.holdings.skip(steps[0].object, self.explain(&steps[0], activity));
        }
        Ok(plan)
    }

    /// An offer for each unplanned step in view, wanted unless it is ruled out on its own.
    fn gather(&mut self, View { x, y, activity }: View) -> Vec<Offer> {
        let level = Level { steps: &self.catalogue.steps, importance: &self.importance };
        let mut offers = Vec::new();
        self.index.visit(x, y, |object, distance_squared| {
            for step in self.holdings.unplanned_steps(&self.catalogue, object) {
                if let Some(forecast) = &mut self.forecast {
                    forecast.see(level, step, activity);
                }
                let upgrade = &level.steps[step];
                offers.push(Offer {
                    object,
                    step,
                    bytes: upgrade.bytes(),
                    priority: level.importance.priority(activity, upgrade.kind) * upgrade.quality,
                    distance_squared,
                    is_required: upgrade.is_required,
                    is_wanted: false,
                });
            }
        });
        for steps in offers.chunk_by_mut(|a, b| a.object == b.object) {
            let mut bytes = 0.0;
            for offer in steps {
                bytes += offer.bytes;
                let is_eligible = !offer.is_required && self.objection(offer, activity).is_none();
                offer.is_wanted = is_eligible && self.budget.fits(bytes);
            }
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
            let level = Level { steps: &self.catalogue.steps, importance: &self.importance };
            forecast.follow(level, &self.budget, activity);
            policy::keep_worth_the_price(offers, forecast, level, left_bytes);
        } else if self.policy == Policy::Paper {
            let (level_bytes, limit_bytes) =
                (self.catalogue.level_bytes, self.budget.limit_bytes());
            let round_bytes = policy::round_budget(offers, level_bytes, limit_bytes);
            policy::keep_best(offers, &[], round_bytes.min(left_bytes));
        }
    }

    /// Ranks the objects, and takes each one's wanted steps while they still fit.
    fn charge(&mut self, offers: &[Offer], activity: usize) -> Vec<Fetch> {
        let is_taken = |offer: &Offer| offer.is_wanted || offer.is_required;
        let objects: Vec<&[Offer]> = offers
            .chunk_by(|a, b| a.object == b.object)
            .filter(|steps| is_taken(&steps[0]))
            .collect();
        let nearest = sorted_by(objects.len(), |at| rising(objects[at][0].distance_squared));
        let by_distance = |at: usize| objects[nearest[at].1 as usize];
        // Ties keep their order, so equally important objects come nearest first.
        let ranked = sorted_by(objects.len(), |at| {
            let Offer { object, is_required, .. } = by_distance(at)[0];
            let weight =
                if self.policy == Policy::Distance { 0.0 } else { self.weight(object, activity) };
            falling(if is_required { f64::INFINITY } else { weight })
        });
        let mut plan = Vec::new();
        for (_, at) in ranked {
            let mut fetch = None;
            for offer in by_distance(at as usize) {
                let step = self.catalogue.steps[offer.step];
                if !(is_taken(offer) && self.budget.try_charge(&step)) {
                    break;
                }
                self.holdings
                    .advance(offer.object, self.weight(offer.object, activity) * step.quality);
                let id = self.catalogue.objects[offer.object].id;
                let offset = fetch.map_or(step.offset, |earlier: Fetch| earlier.offset);
                fetch = Some(Fetch { id, offset, bytes: step.end - offset });
            }
            plan.extend(fetch);
        }
        plan
    }

    fn explain(&self, offer: &Offer, activity: usize) -> SkipReason {
        let objection = self.objection(offer, activity).filter(|_| !offer.is_required);
        objection.unwrap_or(match self.budget.fits(offer.bytes) {
            false if self.budget.is_limited_by_battery() => SkipReason::OverBattery,
            false => SkipReason::OverBudget,
            true if self.policy == Policy::Paper => SkipReason::RoundBudget,
            true => SkipReason::SavedForLater,
        })
    }

    fn weight(&self, object: usize, activity: usize) -> f64 {
        self.importance.weight(activity, self.catalogue.objects[object].kind)
    }

    /// Gives up an object's planned downloads, and refunds the bytes that were not received.
    /// `received_bytes` is how much of the file the client now has, from its start. Levels that
    /// arrived whole stay streamed; a later round may plan the rest again, at its full size.
    ///
    /// # Errors
    /// If the id is unknown or not planned, or `received_bytes` is negative or past what was planned.
    pub fn cancel(&mut self, id: u32, received_bytes: f64) -> Result<()> {
        self.holdings.cancel(&self.catalogue, &mut self.budget, id, received_bytes)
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

    /// The sum of each planned object's weight for the activity in which it was planned, times the
    /// quality that was added.
    pub fn gained_importance(&self) -> f64 {
        self.holdings.gained_importance()
    }

    /// Where one object stands.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn status(&self, id: u32) -> Result<Status> {
        Ok(self.holdings.status(self.catalogue.index_of(id)?))
    }

    /// Where each object stands, in the order that they were given.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        (0..self.catalogue.objects.len()).map(|object| self.holdings.status(object))
    }
}
