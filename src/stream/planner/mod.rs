//! The public planner: its options, its rounds and its budget.

mod edits;

use super::budget::{Battery, Budget};
use super::catalogue::{Catalogue, SceneObject};
use super::importance::Importance;
use super::ledger::{Ledger, Status};
use super::levels::{ObjectDetails, SharedFile};
use super::live_forecast::LiveForecast;
use super::policy::Policy;
use super::prospects::{Prospect, Prospects};
use super::round::{Fetch, Round};
use super::sort::sorted_by;
use super::spatial::{SpatialIndex, Sphere};
use super::steps::check_shared_count;
use crate::Result;
use crate::error::{Shown, ensure};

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
    /// The player's x position, in world units.
    pub x: f64,
    /// The player's y position, in world units.
    pub y: f64,
    /// A row of the [`Importance`] table.
    pub activity: usize,
}

/// Decides, round by round, which objects to download within a budget for the whole level.
pub struct StreamPlanner {
    catalogue: Catalogue,
    importance: Importance,
    index: SpatialIndex,
    policy: Policy,
    /// Only [`Policy::Optimal`] looks ahead.
    live: Option<LiveForecast>,
    ledger: Ledger,
    prospects: Prospects,
    /// Scratch space in which a round numbers the shared files in view. All are `None` between
    /// rounds.
    slots: Vec<Option<u32>>,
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
        Self::with_details(objects, &[], &[], importance, options)
    }

    /// As [`new`](Self::new), where some objects, named by id, are required, cached, have levels
    /// or need `shared` files.
    ///
    /// # Errors
    /// As for `new`, and if details are out of range, repeated or not an object's, or an object
    /// needs an id that is not a shared file's.
    pub fn with_details(
        objects: &[SceneObject],
        details: &[(u32, ObjectDetails)],
        shared: &[SharedFile],
        importance: Importance,
        options: PlannerOptions,
    ) -> Result<Self> {
        let PlannerOptions { total_bytes, vision_radius: radius, policy, battery } = options;
        ensure!(
            radius > 0.0,
            InvalidArgument,
            "visionRadius must be above 0, got {}",
            Shown(radius)
        );
        if let Policy::Threshold(Some(least)) = policy {
            ensure!(
                least >= 0.0,
                InvalidArgument,
                "threshold must be 0 or more, got {}",
                Shown(least)
            );
        }
        let catalogue = Catalogue::new(objects, details, shared, importance.kind_count())?;
        let ledger = Ledger::new(&catalogue, Budget::new(total_bytes, battery)?);
        check_shared_count(shared.len(), &importance)?;
        let mut index = SpatialIndex::new(radius);
        for (at, object) in objects.iter().enumerate() {
            index.insert(at, object.sphere()?);
        }
        let prospects = Prospects::default();
        let live = (policy == Policy::Optimal)
            .then(|| LiveForecast::new(&catalogue, &ledger, &importance));
        Ok(Self {
            catalogue,
            importance,
            index,
            policy,
            live,
            ledger,
            prospects,
            slots: Vec::new(),
        })
    }

    /// One round: what to fetch now, required objects and then most important first (nearest first
    /// under [`Policy::Distance`]). A shared file comes before the first object that needs it.
    /// Each is charged until it is cancelled.
    ///
    /// # Errors
    /// If the position is not finite or the activity is not in the table.
    pub fn plan(&mut self, view: View) -> Result<Vec<Fetch>> {
        self.plan_at(view, None)
    }

    /// As [`plan`](Self::plan), where the player may have a position on a third axis.
    ///
    /// # Errors
    /// As for `plan`.
    pub fn plan_at(&mut self, view: View, z: Option<f64>) -> Result<Vec<Fetch>> {
        let View { x, y, activity } = view;
        let in_view = self.find(Sphere { x, y, z, radius: self.index.vision_radius })?;
        self.run_round(in_view, activity)
    }

    /// The ids of the objects that reach into a sphere, in no fixed order.
    ///
    /// # Errors
    /// If its centre is not finite.
    pub fn near(&self, around: Sphere) -> Result<Vec<u32>> {
        Ok(self.find(around)?.iter().map(|&(object, _)| self.catalogue.files[object].id).collect())
    }

    fn find(&self, around: Sphere) -> Result<Vec<(usize, f64)>> {
        let (x, y, z) = (around.x, around.y, around.z.unwrap_or(0.0));
        ensure!(
            x.is_finite() && y.is_finite(),
            InvalidArgument,
            "x and y must be finite, got {} and {}",
            Shown(x),
            Shown(y)
        );
        ensure!(z.is_finite(), InvalidArgument, "z must be finite, got {}", Shown(z));
        let mut found = Vec::new();
        self.index.visit(around, &mut |object, distance| found.push((object, distance)));
        Ok(found)
    }

    fn run_round(&mut self, in_view: Vec<(usize, f64)>, activity: usize) -> Result<Vec<Fetch>> {
        let activity_count = self.importance.activity_count();
        ensure!(
            activity < activity_count,
            UnknownId,
            "activity must be below {activity_count}, got {activity}"
        );
        if let Some(live) = &mut self.live {
            live.refresh(&self.catalogue, &self.importance, &self.ledger.budget);
        }
        self.slots.resize(self.catalogue.shared_count(), None);
        let round = Round {
            catalogue: &self.catalogue,
            importance: &self.importance,
            policy: self.policy,
            activity,
            prospects: &self.prospects,
            ledger: &mut self.ledger,
            forecast: self.live.as_mut().map(|live| &mut live.forecast),
            slots: &mut self.slots,
        };
        Ok(round.run(in_view))
    }

    /// Says how objects stand to the player's course, for every round until the next call. An
    /// object that is left out has a worth of 1, and is planned only in view.
    ///
    /// # Errors
    /// If a worth is not from 0 to 1e6.
    pub fn set_prospects(&mut self, prospects: &[Prospect]) -> Result<()> {
        self.prospects = Prospects::new(prospects)?;
        Ok(())
    }

    /// Gives up a file's planned downloads, and refunds the bytes that were not received.
    /// `received_bytes` is how much of the file the client now has, from its start. The client
    /// keeps that, and a later round may plan the rest.
    ///
    /// # Errors
    /// If the id is unknown or not planned, or `received_bytes` is negative or past what was
    /// planned.
    pub fn cancel(&mut self, id: u32, received_bytes: f64) -> Result<()> {
        self.ledger.cancel(&self.catalogue, id, received_bytes)
    }

    /// Charges bytes that buy nothing, such as those of a failed request, if they fit under the
    /// limit. Returns whether they did.
    ///
    /// # Errors
    /// If they are negative or not finite.
    pub fn charge(&mut self, bytes: f64) -> Result<bool> {
        self.ledger.budget.charge_waste(bytes)
    }

    /// Gives back the unused part of a [`charge`](Self::charge).
    ///
    /// # Errors
    /// If it is negative, or more than those charges hold.
    pub fn refund(&mut self, bytes: f64) -> Result<()> {
        self.ledger.budget.refund_waste(bytes)
    }

    /// Forgets a file whose copy is lost or corrupt, so that it may be planned again from its
    /// start. Nothing is refunded.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn forget(&mut self, id: u32) -> Result<()> {
        self.ledger.forget(&self.catalogue, self.catalogue.index_of(id)?);
        Ok(())
    }

    /// Rules out a file that cannot be fetched. Neither it nor an object that needs it is planned
    /// again, and no bytes are saved for them. Nothing is refunded: [`cancel`](Self::cancel) what
    /// is under way.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn exclude(&mut self, id: u32) -> Result<()> {
        let index = self.catalogue.index_of(id)?;
        for lost in self.catalogue.users(index).iter().map(|&user| user as usize).chain([index]) {
            self.ledger.exclude(&self.catalogue, lost);
            let Some(LiveForecast { forecast, .. }) = &mut self.live else { continue };
            for file in self.catalogue.bundle(lost) {
                if file == lost || self.ledger.files[file].user_count == 0 {
                    forecast.see(file, None);
                }
            }
        }
        Ok(())
    }

    /// Changes the total, which counts what is already spent. Nothing is taken back.
    ///
    /// # Errors
    /// If it is negative or NaN.
    pub fn set_total_bytes(&mut self, bytes: f64) -> Result<()> {
        self.ledger.budget.set_total_bytes(bytes)
    }

    /// Changes or lifts the battery limit. Nothing is taken back.
    ///
    /// # Errors
    /// If the allowance is negative, or the cost is not finite and above 0.
    pub fn set_battery(&mut self, battery: Option<Battery>) -> Result<()> {
        self.ledger.budget.set_battery(battery)
    }

    /// The bytes charged so far.
    pub fn spent_bytes(&self) -> f64 {
        self.ledger.budget.spent_bytes()
    }

    /// The bytes kept for the first levels of required objects that are not yet planned.
    pub fn reserved_bytes(&self) -> f64 {
        self.ledger.budget.reserved_bytes
    }

    /// The tighter of the total and the battery's allowance.
    pub fn limit_bytes(&self) -> f64 {
        self.ledger.budget.limit_bytes()
    }

    /// The sum of each planned object's weight for the activity in which it was planned, times the
    /// quality that was added, times the quality of each file that it needs.
    pub fn gained_importance(&self) -> f64 {
        self.ledger.gained_importance(&self.catalogue)
    }

    /// The status of one object or shared file.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn status(&self, id: u32) -> Result<Status> {
        Ok(self.ledger.status(&self.catalogue, self.catalogue.index_of(id)?))
    }

    /// The status of each object, in the order in which the objects were given and added.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        let mut objects: Vec<_> = self.catalogue.objects().collect();
        let serial = |object: usize| self.catalogue.files[object].serial;
        if !objects.is_sorted_by_key(|&object| serial(object)) {
            let oldest = sorted_by(objects.len(), |at| serial(objects[at]));
            objects = oldest.iter().map(|entry| objects[entry.1 as usize]).collect();
        }
        objects.into_iter().map(|object| self.ledger.status(&self.catalogue, object))
    }
}
