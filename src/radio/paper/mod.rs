//! Bhojan, Akhihebbal, Chan and Balan, "ARIVU: Making Networked Mobile Games Green" (2011): the
//! resource controller of section 2.2. `docs/papers.md` lists where the paper had to be mended.

mod dual_ring;
mod orientation;
mod recent;
mod single_ring;

pub(super) use orientation::FIELD_OF_VIEW;

use super::context::{TickContext, areas_may_see};
use super::decision::{Aggressiveness, Decision, Rule};
use super::entity::Entity;
use super::options::{MacroRule, MicroRule, Policy, SchedulerOptions};
use super::timing::Timing;
use orientation::TurnRate;
use recent::RecentTable;

/// The visibility rule's fixed sleep, and the dual ring's step.
const STEP_MS: f64 = 100.0;

/// The paper's potential sleep duration, with the slot of the entity that set it.
#[derive(Clone, Copy)]
struct Potential {
    sleep_ms: f64,
    limited_by: Option<usize>,
}

impl Potential {
    const UNLIMITED: Self = Self { sleep_ms: f64::INFINITY, limited_by: None };

    fn limit(&mut self, sleep_ms: f64, by: usize) {
        if sleep_ms < self.sleep_ms {
            *self = Self { sleep_ms, limited_by: Some(by) };
        }
    }
}

pub(super) struct Paper {
    macro_rule: MacroRule,
    micro_rule: MicroRule,
    nearest: usize,
    speed_estimate: f32,
    turn_rate: TurnRate,
    recent: RecentTable,
    scratch: Vec<u32>,
    /// Slots with their distances.
    neighbours: Vec<(usize, f32)>,
}

impl Paper {
    pub fn new(options: &SchedulerOptions) -> Self {
        let defaults = match options.policy {
            Policy::PaperMmorpg => (MacroRule::DualRing, MicroRule::Orientation),
            _ => (MacroRule::SingleRing, MicroRule::Visibility),
        };
        let paper = &options.paper;
        Self {
            macro_rule: paper.macro_rule.unwrap_or(defaults.0),
            micro_rule: paper.micro_rule.unwrap_or(defaults.1),
            nearest: paper.nearest as usize,
            speed_estimate: paper.speed_estimate.unwrap_or(2.0 * options.max_speed),
            turn_rate: TurnRate::new(paper.turn_rate),
            recent: RecentTable::new(paper.recent as usize),
            scratch: Vec::new(),
            neighbours: Vec::new(),
        }
    }

    pub fn observe_turn(&mut self, from: f32, to: f32, elapsed_ms: f64) {
        self.turn_rate.observe(from, to, elapsed_ms);
    }

    pub fn forget(&mut self, slot: usize) {
        self.recent.forget(slot);
    }

    /// The radii of the first `count` look-ahead rings.
    pub fn ring_radii(&self, client: &Entity, count: u32) -> Vec<f32> {
        let spacing = dual_ring::spacing(self.speed_estimate * margin(client));
        (1..=count).map(|ring| client.ring_radius() + ring as f32 * spacing).collect()
    }

    pub fn decide(&mut self, ctx: &TickContext, slot: usize) -> Decision {
        let client = &ctx.entities[slot];
        let round_trip_ms = f64::from(client.round_trip_ms);
        self.gather(ctx, slot, client.ring_radius());
        let critical = !self.neighbours.is_empty();
        if self.macro_rule == MacroRule::SingleRing {
            self.recent.note(slot, self.neighbours.iter().map(|&(other, _)| other), ctx.entities);
        }

        let mut rings = 0;
        let (rule, mut potential) = match (critical, self.micro_rule, self.macro_rule) {
            (true, MicroRule::Visibility, _) => (Rule::Visibility, self.visibility(ctx, slot)),
            (true, MicroRule::Orientation, _) => {
                let turn_rate = self.turn_rate.radians_per_second() * margin(client);
                (Rule::Orientation, orientation::sleep(ctx, client, &self.neighbours, turn_rate))
            }
            (false, _, MacroRule::SingleRing) => {
                self.gather_nearest_and_recent(ctx, slot);
                (Rule::SingleRing, single_ring::sleep(ctx, client, &self.neighbours))
            }
            (false, _, MacroRule::DualRing) => {
                let spacing = dual_ring::spacing(self.speed_estimate * margin(client));
                let most = (horizon_ms(ctx, client) / STEP_MS).ceil() as u32;
                self.gather(ctx, slot, client.ring_radius() + spacing * most as f32);
                let potential;
                (potential, rings) = dual_ring::sleep(client, &self.neighbours, spacing, most);
                (Rule::DualRing, potential)
            }
        };
        if rule != Rule::Visibility {
            potential.sleep_ms -= round_trip_ms;
        }
        Decision {
            rule,
            ticks: effective_ticks(potential.sleep_ms, ctx.timing),
            leash: f32::INFINITY,
            limited_by: potential.limited_by.map(|other| ctx.entities[other].id),
            rings,
            critical,
        }
    }

    fn visibility(&self, ctx: &TickContext, slot: usize) -> Potential {
        let client = &ctx.entities[slot];
        let in_pvs =
            |&other: &usize| areas_may_see(ctx.world, client.area, ctx.entities[other].area);
        let limited_by = if ctx.world.level().is_some() || client.camera.is_some() {
            // There is no table of areas to look in, and the interest set stands for one.
            let in_sight = ctx.interest.in_sight(slot);
            (in_sight.count > 0).then_some(in_sight.nearest as usize)
        } else {
            self.neighbours.iter().map(|&(other, _)| other).find(in_pvs)
        };
        Potential { sleep_ms: if limited_by.is_some() { 0.0 } else { STEP_MS }, limited_by }
    }

    fn gather(&mut self, ctx: &TickContext, slot: usize, radius: f32) {
        let client = &ctx.entities[slot];
        self.neighbours.clear();
        self.neighbours.extend(
            ctx.others_near(slot, radius, &mut self.scratch)
                .map(|other| (other, ctx.distance(client, &ctx.entities[other])))
                .filter(|&(_, distance)| distance <= radius),
        );
    }

    fn gather_nearest_and_recent(&mut self, ctx: &TickContext, slot: usize) {
        let client = &ctx.entities[slot];
        self.neighbours.clear();
        if self.nearest > 0 {
            // Nobody farther could arrive within the longest window.
            let reach = 2.0 * ctx.motion.max_speed * (horizon_ms(ctx, client) / 1000.0) as f32;
            self.gather(ctx, slot, client.ring_radius() + reach);
            single_ring::keep_nearest(&mut self.neighbours, self.nearest);
        }
        for other in self.recent.of(slot, ctx.entities) {
            self.neighbours.push((other, ctx.distance(client, &ctx.entities[other])));
        }
    }
}

fn margin(client: &Entity) -> f32 {
    Aggressiveness::from_battery(client.battery_level).margin()
}

/// How far ahead the macro rules must look to grant the longest window.
fn horizon_ms(ctx: &TickContext, client: &Entity) -> f64 {
    ctx.timing.ms(ctx.timing.max_ticks) + f64::from(client.round_trip_ms)
}

/// The client's clamp of section 2.2.3, from potential to effective sleep duration.
fn effective_ticks(sleep_ms: f64, timing: &Timing) -> u32 {
    let ticks = timing.ticks_within(sleep_ms).min(timing.max_ticks);
    if ticks < timing.min_ticks { 0 } else { ticks }
}
