//! How much of each object has been planned, and what that cost and earned.

use std::ops::Range;

use super::budget::Budget;
use super::catalogue::Catalogue;
use super::policy::SkipReason;
use crate::Result;
use crate::error::ensure;

/// Where an object stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has never been in view.
    Unseen,
    /// It is in the latest round's plan.
    Chosen,
    /// At least one of its levels was planned in an earlier round, or is cached.
    Streamed,
    /// It has been in view and is not planned.
    Skipped(SkipReason),
}

#[derive(Clone, Copy)]
struct Holding {
    status: Status,
    /// Its steps before this one are planned.
    next_step: u32,
    /// Its steps before this one are known to have arrived, and cannot be refunded.
    arrived_step: u32,
    /// Whether one of its levels is known to be with the client.
    has_arrived: bool,
}

pub(super) struct Holdings {
    objects: Vec<Holding>,
    /// The objects planned in this round.
    chosen: Vec<usize>,
    /// What each planned step earned, and their sum.
    gains: Vec<f64>,
    gained_importance: f64,
}

impl Holdings {
    pub fn new(catalogue: &Catalogue) -> Self {
        let holding = |(&first, &is_cached): (&u32, &bool)| Holding {
            status: if is_cached { Status::Streamed } else { Status::Unseen },
            next_step: first,
            arrived_step: first,
            has_arrived: is_cached,
        };
        Self {
            objects: catalogue.first_steps.iter().zip(&catalogue.is_cached).map(holding).collect(),
            chosen: Vec::new(),
            gains: vec![0.0; catalogue.steps.len()],
            gained_importance: 0.0,
        }
    }

    pub fn status(&self, object: usize) -> Status {
        self.objects[object].status
    }

    pub fn gained_importance(&self) -> f64 {
        self.gained_importance
    }

    pub fn unplanned_steps(&self, catalogue: &Catalogue, object: usize) -> Range<usize> {
        self.objects[object].next_step as usize..catalogue.first_steps[object + 1] as usize
    }

    pub fn start_round(&mut self) {
        for object in self.chosen.drain(..) {
            if self.objects[object].status == Status::Chosen {
                self.objects[object].status = Status::Streamed;
            }
        }
    }

    /// Records the object's next step as planned.
    pub fn advance(&mut self, object: usize, gain: f64) {
        let holding = &mut self.objects[object];
        self.gains[holding.next_step as usize] = gain;
        self.gained_importance += gain;
        holding.next_step += 1;
        holding.status = Status::Chosen;
        self.chosen.push(object);
    }

    /// Has no effect on an object of which some level is planned.
    pub fn skip(&mut self, object: usize, reason: SkipReason) {
        if matches!(self.status(object), Status::Unseen | Status::Skipped(_)) {
            self.objects[object].status = Status::Skipped(reason);
        }
    }

    /// Takes back every step that does not lie wholly within the first `received_bytes`.
    pub fn cancel(
        &mut self,
        catalogue: &Catalogue,
        budget: &mut Budget,
        id: u32,
        received_bytes: f64,
    ) -> Result<()> {
        let holding = &mut self.objects[catalogue.index_of(id)?];
        let open = holding.arrived_step as usize..holding.next_step as usize;
        ensure!(
            !open.is_empty(),
            InvalidArgument,
            "object {id} is not planned, or has arrived; cancel only what is under way"
        );
        let end = catalogue.steps[open.end - 1].end;
        ensure!(
            (0.0..=end).contains(&received_bytes),
            InvalidArgument,
            "receivedBytes must be from 0 to {end}, got {received_bytes}"
        );
        for index in open {
            let step = &catalogue.steps[index];
            if step.end <= received_bytes {
                holding.arrived_step += 1;
                holding.has_arrived = true;
            } else {
                budget.refund(step, step.end - received_bytes.max(step.offset));
                self.gained_importance = (self.gained_importance - self.gains[index]).max(0.0);
            }
        }
        if holding.next_step > holding.arrived_step {
            holding.next_step = holding.arrived_step;
            let cancelled = Status::Skipped(SkipReason::Cancelled);
            holding.status = if holding.has_arrived { Status::Streamed } else { cancelled };
        }
        Ok(())
    }
}
