//! What the server has to tell one client in one tick.

use super::budget::Budget;
use super::copy::EntityCopy;
use super::fields::fields_for;
use super::sources::{Pose, Sources, VACANT};

/// What one packet is written from.
pub(super) struct Update<'a> {
    pub sources: &'a Sources,
    /// The slot of the client itself.
    pub viewer: usize,
    pub own_position: bool,
    /// For each copy, the slot that its entity is in now, or [`LEAVING`](super::roster::LEAVING).
    pub slots: &'a [u32],
    /// The slots of the entities that the client lacks, the most important first.
    pub arrivals: &'a [u32],
    /// The time since the client's copy was last right, and how long it had been so without a
    /// packet.
    pub span_ms: f64,
    pub idle_ms: f64,
    pub tick_ms: f64,
    pub budget: Option<&'a Budget>,
    /// How much each kind matters to the client now.
    pub weights: &'a [f32],
}

impl Update<'_> {
    #[inline]
    pub fn pose(&self, slot: u32) -> &Pose {
        let is_withheld = slot as usize == self.viewer && !self.own_position;
        if is_withheld { &VACANT } else { &self.sources.poses[slot as usize] }
    }

    /// The distance to an entity, and its weight.
    pub fn distance_and_weight(&self, slot: u32) -> (f32, f32) {
        let [own, other] = [self.viewer, slot as usize].map(|slot| &self.sources.poses[slot]);
        let kind = self.sources.records[other.source as usize].kind;
        let weight = kind.and_then(|kind| self.weights.get(kind as usize));
        ((own.lanes - other.lanes).truncate().length() as f32, weight.copied().unwrap_or(1.0))
    }

    #[inline]
    pub fn coarseness(&self, copy: &EntityCopy, slot: u32) -> u8 {
        let Some(budget) = self.budget else { return 0 };
        let (distance, weight) = self.distance_and_weight(slot);
        let age_seconds = f32::from(copy.age) * (self.tick_ms / 1000.0) as f32;
        Budget::coarseness(budget.level(distance, weight, age_seconds), copy.coarseness)
    }

    /// Whether a field that this client may see differs from its copy.
    #[inline]
    pub fn has_field_news(&self, copy: &EntityCopy, slot: u32, words: &[f64]) -> bool {
        let pose = &self.sources.poses[slot as usize];
        if pose.revision == copy.revision || self.sources.is_outdated(pose) {
            return false;
        }
        let truth = self.sources.words_of(copy.source);
        fields_for(&self.sources.fields, copy.audience)
            .any(|(_, _, run)| truth[run.clone()] != words[run])
    }
}
