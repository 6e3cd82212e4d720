//! Hands each question to the chosen policy.

use super::decision::Decision;
use super::entity::{Entity, EntityState, Kind};
use super::guaranteed::Guaranteed;
use super::options::{Policy, SchedulerOptions};
use super::paper::Paper;
use super::scene::Scene;

pub(super) enum Rules {
    Guaranteed(Guaranteed),
    Paper(Paper),
}

impl Rules {
    pub fn new(options: &SchedulerOptions) -> Self {
        match options.policy {
            Policy::Guaranteed => Self::Guaranteed(Guaranteed::default()),
            Policy::PaperFps | Policy::PaperMmorpg => Self::Paper(Paper::new(options)),
        }
    }

    /// Call when a slot is given to an entity.
    pub fn admit(&mut self, slot: usize) {
        if let Self::Paper(paper) = self {
            paper.forget(slot);
        }
    }

    /// Shows the policy an update before it is applied.
    #[inline]
    pub fn observe(&mut self, _slot: usize, entity: &Entity, state: &EntityState, now_ms: f64) {
        if let Self::Paper(paper) = self
            && let (Some(from), Some(to)) = (entity.heading, state.heading)
            && entity.kind == Kind::Client
            && entity.window.is_none()
            && !state.jumped
        {
            paper.observe_turn(from, to, now_ms - entity.reported_ms);
        }
    }

    pub fn begin_tick(&mut self, scene: &Scene) {
        if let Self::Guaranteed(guaranteed) = self {
            guaranteed.begin_tick(scene);
        }
    }

    /// The window for an awake client that has just been heard from.
    pub fn decide(&mut self, scene: &Scene, slot: usize) -> Decision {
        match self {
            Self::Guaranteed(guaranteed) => guaranteed.decide(scene, slot),
            Self::Paper(paper) => paper.decide(scene, slot),
        }
    }

    /// Whether to call a quiet client back. Asked only while a call would shorten its window.
    pub fn must_wake(&mut self, scene: &Scene, slot: usize) -> bool {
        match self {
            Self::Guaranteed(guaranteed) => guaranteed.must_wake(scene, slot),
            Self::Paper(_) => false,
        }
    }

    pub fn ring_radii(&self, client: &Entity, count: u32) -> Vec<f32> {
        match self {
            Self::Paper(paper) => paper.ring_radii(client, count),
            Self::Guaranteed(_) => Vec::new(),
        }
    }
}
