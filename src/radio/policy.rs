//! Hands each question to the chosen policy.

use super::balanced::Balanced;
use super::context::TickContext;
use super::decision::Decision;
use super::entity::{Entity, Kind, NO_AREA};
use super::guaranteed;
use super::options::{Policy, SchedulerOptions};
use super::paper::Paper;
use super::sight::Sight;
use super::threats::Threats;
use super::timing::Timing;
use super::update::{Motion, Move};
use crate::world::Map;

enum PolicyState {
    Guaranteed,
    Balanced(Balanced),
    Paper(Paper),
}

pub(super) struct ActivePolicy {
    state: PolicyState,
    threats: Threats,
    motion: Motion,
    pub wall_crossed: bool,
}

impl ActivePolicy {
    pub fn new(world: &Map, options: &SchedulerOptions, timing: &Timing, motion: Motion) -> Self {
        let state = match options.policy {
            Policy::Guaranteed => PolicyState::Guaranteed,
            Policy::Balanced => PolicyState::Balanced(Balanced::new(options, timing)),
            Policy::PaperFps | Policy::PaperMmorpg => PolicyState::Paper(Paper::new(options)),
        };
        let sight = Sight::new(world, options.has_solid_walls(world), motion.reach(timing.tick_ms));
        Self { state, threats: Threats::new(sight), motion, wall_crossed: false }
    }

    /// Call when a slot is given to an entity.
    pub fn admit(&mut self, slot: usize) {
        match &mut self.state {
            PolicyState::Guaranteed => {}
            PolicyState::Balanced(balanced) => balanced.admit(slot),
            PolicyState::Paper(paper) => paper.forget(slot),
        }
    }

    /// Shows the policy the move that has brought an entity to where it is.
    #[inline]
    pub fn observe(&mut self, world: &Map, slot: usize, entity: &Entity, step: &Move) {
        match &mut self.state {
            PolicyState::Guaranteed => {}
            PolicyState::Balanced(balanced) => balanced.observe(world, slot, entity, step),
            PolicyState::Paper(paper) => {
                let was_awake = entity.kind == Kind::Client && !step.ended_window && !step.is_jump;
                if let (true, Some(from), Some(to)) = (was_awake, step.from_heading, entity.heading)
                {
                    paper.observe_turn(from, to, step.elapsed_ms);
                }
                return;
            }
        }
        if !step.is_jump && step.from_area != entity.area && step.from_area != NO_AREA {
            let (from, reach) = ((step.from, step.from_area), self.motion.reach(step.elapsed_ms));
            let walked = self.threats.sight.walking().observe(world, from, entity.area, reach);
            self.wall_crossed |= !walked;
        }
    }

    /// Returns for how long any entity may have moved since the position that the server has.
    pub fn begin_tick(&mut self, entities: &[Entity], timing: &Timing, now_ms: f64) -> f64 {
        match &mut self.state {
            PolicyState::Guaranteed => {}
            PolicyState::Balanced(balanced) => balanced.begin_tick(),
            PolicyState::Paper(_) => return 0.0,
        }
        self.threats.begin_tick(entities, timing, now_ms);
        self.threats.longest_unheard_ms
    }

    /// The window for an awake client that has just been heard from.
    pub fn decide(&mut self, ctx: &TickContext, slot: usize) -> Decision {
        let decision = match &mut self.state {
            PolicyState::Guaranteed => guaranteed::decide(&mut self.threats, ctx, slot),
            PolicyState::Balanced(balanced) => balanced.decide(&mut self.threats, ctx, slot),
            PolicyState::Paper(paper) => return paper.decide(ctx, slot),
        };
        Decision { critical: ctx.interest.in_sight(slot).count > 0, ..decision }
    }

    /// Whether to call a quiet client back. Asked in each tick in which that would shorten its
    /// window.
    pub fn must_wake(&mut self, ctx: &TickContext, slot: usize) -> bool {
        match &mut self.state {
            PolicyState::Guaranteed => guaranteed::must_wake(&mut self.threats, ctx, slot),
            PolicyState::Balanced(balanced) => balanced.must_wake(&mut self.threats, ctx, slot),
            PolicyState::Paper(_) => false,
        }
    }

    pub fn ring_radii(&self, client: &Entity, count: u32) -> Vec<f32> {
        match &self.state {
            PolicyState::Paper(paper) => paper.ring_radii(client, count),
            _ => Vec::new(),
        }
    }
}
