//! The planner's face: its settings, its rounds and its books.

use super::budget::{Battery, Budget};
use super::catalogue::{Catalogue, SceneObject};
use super::forecast::Forecast;
use super::holdings::{Holdings, Status};
use super::importance::Importance;
use super::levels::{ObjectDetails, SharedFile};
use super::policy::Policy;
use super::round::Round;
use super::spatial::SpatialIndex;
use super::steps::Steps;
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
    /// The id of an object or a shared file.
    pub id: u32,
    /// Where in its file to start: above 0 for an upgrade, or after a prefix that the client has.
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
    /// Only [`Policy::Optimal`] looks ahead.
    forecast: Option<Forecast>,
    holdings: Holdings,
    /// Room for a round to number the shared files in view; all `None` between rounds.
    seats: Vec<Option<u32>>,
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
        Self::with_shared(objects, details, &[], importance, options)
    }

    /// As [`with_details`](Self::with_details), with files that objects may need.
    ///
    /// # Errors
    /// As for `with_details`, and if an object needs an id that is not a shared file's.
    pub fn with_shared(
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
        let holdings = Holdings::new(&catalogue, Budget::new(total_bytes, battery)?);
        let mut forecast = None;
        if policy == Policy::Optimal {
            let steps = Steps::new(&catalogue, &holdings, &importance)?;
            forecast = Some(Forecast::new(steps, &holdings.budget));
        }
        let (index, seats) = (SpatialIndex::new(objects, radius), vec![None; shared.len()]);
        Ok(Self { catalogue, importance, index, policy, forecast, holdings, seats })
    }

    /// One round: what to fetch now, required objects and then most important first (nearest first
    /// under [`Policy::Distance`]). A shared file comes before the first object that needs it.
    /// Each is charged until it is cancelled.
    ///
    /// # Errors
    /// If the position is not finite or the activity is not in the table.
    pub fn plan(&mut self, view: View) -> Result<Vec<Fetch>> {
        let View { x, y, activity } = view;
        let activity_count = self.importance.activity_count();
        ensure!(
            x.is_finite() && y.is_finite(),
            InvalidArgument,
            "x and y must be finite, got {} and {}",
            Shown(x),
            Shown(y)
        );
        ensure!(
            activity < activity_count,
            UnknownId,
            "activity must be below {activity_count}, got {activity}"
        );
        let round = Round {
            catalogue: &self.catalogue,
            importance: &self.importance,
            policy: self.policy,
            activity,
            holdings: &mut self.holdings,
            forecast: self.forecast.as_mut(),
            seats: &mut self.seats,
        };
        Ok(round.play(&self.index, x, y))
    }

    /// Gives up a file's planned downloads, and refunds the bytes that were not received.
    /// `received_bytes` is how much of the file the client now has, from its start. The client
    /// keeps that, and a later round may plan the rest.
    ///
    /// # Errors
    /// If the id is unknown or not planned, or `received_bytes` is negative or past what was planned.
    pub fn cancel(&mut self, id: u32, received_bytes: f64) -> Result<()> {
        self.holdings.cancel(&self.catalogue, id, received_bytes)
    }

    /// Takes bytes that buy nothing, such as a failed try's, if they fit under the limit. Says
    /// whether they did.
    ///
    /// # Errors
    /// If they are negative or not finite.
    pub fn charge(&mut self, bytes: f64) -> Result<bool> {
        self.holdings.budget.charge_waste(bytes)
    }

    /// Gives back the unused part of a [`charge`](Self::charge).
    ///
    /// # Errors
    /// If it is negative, or more than those charges hold.
    pub fn refund(&mut self, bytes: f64) -> Result<()> {
        self.holdings.budget.refund_waste(bytes)
    }

    /// The client's copy is lost or bad. Nothing is refunded, and it may be planned again from 0.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn forget(&mut self, id: u32) -> Result<()> {
        self.holdings.forget(&self.catalogue, self.catalogue.index_of(id)?);
        Ok(())
    }

    /// The file cannot be had. Neither it nor an object that needs it is planned again, and no bytes
    /// are kept back for them. Nothing is refunded: [`cancel`](Self::cancel) what is under way.
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn exclude(&mut self, id: u32) -> Result<()> {
        let index = self.catalogue.index_of(id)?;
        for lost in self.catalogue.users(index).iter().map(|&user| user as usize).chain([index]) {
            self.holdings.exclude(&self.catalogue, lost);
            let Some(forecast) = &mut self.forecast else { continue };
            for file in self.catalogue.bundle(lost) {
                if file == lost || self.holdings.files[file].user_count == 0 {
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
        self.holdings.budget.set_total_bytes(bytes)
    }

    /// Changes or lifts the battery limit. Nothing is taken back.
    ///
    /// # Errors
    /// If the allowance is negative, or the cost is not finite and above 0.
    pub fn set_battery(&mut self, battery: Option<Battery>) -> Result<()> {
        self.holdings.budget.set_battery(battery)
    }

    /// The bytes charged so far.
    pub fn spent_bytes(&self) -> f64 {
        self.holdings.budget.spent_bytes()
    }

    /// The tighter of the total and the battery's allowance.
    pub fn limit_bytes(&self) -> f64 {
        self.holdings.budget.limit_bytes()
    }

    /// The sum of each planned object's weight for the activity in which it was planned, times the
    /// quality that was added, times the quality of each file that it needs.
    pub fn gained_importance(&self) -> f64 {
        self.holdings.gained_importance(&self.catalogue)
    }

    /// Where one object or shared file stands.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn status(&self, id: u32) -> Result<Status> {
        Ok(self.holdings.status(&self.catalogue, self.catalogue.index_of(id)?))
    }

    /// Where each object stands, in the order that they were given.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        (0..self.catalogue.objects.len())
            .map(|object| self.holdings.status(&self.catalogue, object))
    }
}
