//! The policy that trades a few misses for quiet.
//!
//! Where the guaranteed policy asks whether a contact is possible, this asks how likely it is, and
//! takes as much risk as the miss budget has earned. A guard that trusts no guess holds the delay.

mod budget;
mod predict;

use super::context::TickContext;
use super::decision::{Decision, Rule};
use super::entity::{Entity, Kind};
use super::options::SchedulerOptions;
use super::pace::Pace;
use super::reach;
use super::sight::Ball;
use super::threats::{Threats, in_plain_sight};
use super::timing::Timing;
use super::update::Move;
use crate::world::Map;
use budget::Budget;
use predict::Predictor;

/// About this many clients have their contacts counted in a tick, in turn, and stand for the rest.
const COUNTED_CLIENTS: u32 = 256;
/// At most this many members of a set are tested. A crowd then earns less, never more.
const MOST_COUNTED: usize = 16;
/// True misses for each that a replay finds, since a replay cannot see a contact that came and
/// went. The PVS of an engine's areas flickers more than a line of sight does.
const MISSES_PER_ESTIMATE_BY_LINES: f32 = 1.2;
const MISSES_PER_ESTIMATE_ON_AREAS: f32 = 1.5;
/// The shortest leash, in ticks of the client's pace, with an empty account and with an ample one.
const LEASH_TICKS: [f32; 2] = [7.0, 27.0];
/// The share of the delay limit that the guard waits for when nothing is saved up.
const CAUTIOUS_PATIENCE: f32 = 0.8;
/// The guard allows for this share of the worst overspeed seen, since nobody keeps it up for long.
const OVERSPEED_SHARE: f32 = 0.4;
const MAX_GUARD_SPEEDUP: f32 = 1.6;

#[derive(Clone, Copy)]
struct GuardState {
    /// For how many ticks in a row the client may have been quiet and in contact.
    suspect_ticks: u32,
    /// The move that ended its window, until the next decision.
    returned: Option<Move>,
    jumped_ms: f64,
}

pub(super) struct Balanced {
    delay_ticks: u32,
    max_speed: f32,
    guard_speed: f32,
    budget: Budget,
    predictor: Predictor,
    guards: Vec<GuardState>,
    tick: u32,
}

impl Balanced {
    pub fn new(options: &SchedulerOptions, timing: &Timing) -> Self {
        Self {
            delay_ticks: timing.ticks_within(options.max_delay_ms).min(timing.max_ticks),
            max_speed: options.max_speed,
            guard_speed: options.max_speed,
            budget: Budget::new(options.miss_budget),
            predictor: Predictor::default(),
            guards: Vec::new(),
            tick: 0,
        }
    }

    pub fn admit(&mut self, slot: usize) {
        let blank = GuardState { suspect_ticks: 0, returned: None, jumped_ms: f64::NEG_INFINITY };
        self.guards.resize(self.guards.len().max(slot + 1), blank);
        self.guards[slot] = blank;
    }

    #[inline]
    pub fn observe(&mut self, world: &Map, slot: usize, entity: &Entity, step: &Move) {
        self.predictor.observe(world, entity);
        if let Some(speed) = step.breach {
            let allowed = self.max_speed + (speed - self.max_speed) * OVERSPEED_SHARE;
            self.guard_speed =
                self.guard_speed.max(allowed.min(self.max_speed * MAX_GUARD_SPEEDUP));
        }
        if step.is_jump {
            self.guards[slot].jumped_ms = entity.reported_ms;
        }
        if step.ended_window {
            self.guards[slot].returned = Some(*step);
        }
    }

    pub fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.budget.begin_tick();
    }

    pub fn must_wake(&mut self, threats: &mut Threats, ctx: &TickContext, slot: usize) -> bool {
        let (client, timing) = (&ctx.entities[slot], ctx.timing);
        let wake_ticks = timing.wake_ticks.unwrap_or(0);
        let ahead_ms = timing.ms(wake_ticks);
        let mut guarded = *ctx;
        guarded.motion.max_speed = self.guard_speed;
        threats.gather(&guarded, reach::while_quiet(&guarded, slot, ahead_ms), ahead_ms);

        // The guard assumes contact ever since one was first possible, and holds that to the delay
        // limit.
        let own = reach::while_quiet(&guarded, slot, 0.0);
        let mut slowest_leg = None;
        for &other in &threats.others {
            let leg = Some(ctx.entities[other].leg_ticks);
            let theirs = reach::of_other(&guarded, slot, other, 0.0);
            if leg > slowest_leg && threats.sight.may_meet(ctx, own, theirs) {
                slowest_leg = leg;
            }
        }
        let suspect_ticks = &mut self.guards[slot].suspect_ticks;
        *suspect_ticks = slowest_leg.map_or(0, |_| *suspect_ticks + 1);
        let share = (CAUTIOUS_PATIENCE + 2.0 * self.budget.surplus()).min(1.0);
        let patience = (self.delay_ticks as f32 * share).round() as u32;
        // News of a jump takes one leg to arrive, and the wake call another.
        if slowest_leg
            .is_some_and(|leg| *suspect_ticks + leg + wake_ticks + client.leg_ticks > patience)
        {
            return true;
        }
        let own = reach::while_quiet(ctx, slot, ahead_ms);
        self.likely_threat(threats, ctx, own, ahead_ms).is_some()
    }

    pub fn decide(&mut self, threats: &mut Threats, ctx: &TickContext, slot: usize) -> Decision {
        let (client, timing) = (&ctx.entities[slot], ctx.timing);
        let returned = self.guards[slot].returned.take();
        self.guards[slot].suspect_ticks = 0;
        if let Some(other) = in_plain_sight(ctx, slot) {
            self.settle_account(ctx, slot, returned);
            return Decision::awake(Rule::Contact, Some(other));
        }

        // The guard needs a wake call that lands inside the limit. Without one, no window may be
        // longer than the limit, since anybody may respawn next to the client.
        let call = timing.wake_ticks.filter(|wake| wake + 2 * client.leg_ticks <= self.delay_ticks);
        let longest = if call.is_some() { timing.max_ticks } else { self.delay_ticks };
        let watched = call.unwrap_or(longest).max(timing.min_ticks).min(longest);
        let pace = Pace::of(ctx, client);
        let own = |radius| Ball::around(slot, client, radius);
        let wanted = pace.leash_for(longest);
        threats.gather(ctx, own(wanted), timing.ms(watched));

        let (mut ticks, mut threat) = (0, None);
        for ahead in timing.min_ticks..=watched {
            let sure = own(pace.full_leash_for(ahead).min(wanted));
            threat = self.likely_threat(threats, ctx, sure, timing.ms(ahead));
            if threat.is_some() {
                break;
            }
            ticks = if ahead == watched { longest } else { ahead };
        }
        let id_of = |other: usize| ctx.entities[other].id;
        if ticks == 0 {
            return Decision::awake(Rule::LikelyReach, threat.map(id_of));
        }
        // Near others, a shorter leash keeps the guesses about this client fresh.
        let [cautious, bold] = LEASH_TICKS;
        let shortest =
            pace.leash_for((cautious + (bold - cautious) * self.budget.surplus()) as u32);
        let (room, nearest) =
            if shortest < wanted { threats.room(ctx, own(wanted), 0.0) } else { (wanted, None) };
        let leash = room.max(shortest).min(wanted);
        Decision::quiet(Rule::LikelyReach, ticks, leash, threat.or(nearest).map(id_of))
    }

    /// The gathered entity with which the risk of a contact `ahead_ms` from now becomes too high.
    fn likely_threat(
        &self,
        threats: &mut Threats,
        ctx: &TickContext,
        own: Ball,
        ahead_ms: f64,
    ) -> Option<usize> {
        let Some(tolerated) = self.budget.tolerated_risk() else {
            return threats.first(ctx, own, ahead_ms);
        };
        let client = &ctx.entities[own.slot];
        let arrival_ms = ahead_ms + ctx.timing.ms(client.leg_ticks);
        let caution = 1.0 - self.budget.surplus();
        let scatter = |ball| self.predictor.scatter(ctx, ball, arrival_ms, caution);
        let (mut own_places, mut risk) = (None, 0.0);
        threats.others.iter().copied().find(|&other| {
            let sure = reach::of_other(ctx, own.slot, other, ahead_ms);
            threats.sight.may_meet(ctx, own, sure) && {
                let own_places = own_places.get_or_insert_with(|| scatter(own));
                let pair = [client, &ctx.entities[other]];
                risk += predict::chance(ctx, pair, own_places, &scatter(sure));
                risk > tolerated
            }
        })
    }

    /// Pays in an awake client's contacts, and draws out the misses estimated for its last window.
    fn settle_account(&mut self, ctx: &TickContext, slot: usize, returned: Option<Move>) {
        let client = &ctx.entities[slot];
        let set = ctx.interest.set(slot).iter().take(MOST_COUNTED).map(|&other| other as usize);
        let set = set.filter(|&other| ctx.entities[other].kind != Kind::Still);
        let meets =
            |own, other: &Entity, place| predict::in_contact(ctx, [client, other], own, place);
        let period = (ctx.entities.len() as u32).div_ceil(COUNTED_CLIENTS);
        if self.tick.wrapping_add(slot as u32).is_multiple_of(period) {
            let others = set.clone().map(|other| &ctx.entities[other]);
            let own = (client.position, client.area);
            let seen = others.filter(|other| meets(own, other, (other.position, other.area)));
            self.budget.earn(period * seen.count() as u32);
        }

        // Replay the end of its window with everybody on straight lines, and count the contacts.
        let Some(step) = returned else { return };
        let timing = ctx.timing;
        let quiet_ticks =
            timing.ticks_within(step.elapsed_ms).saturating_sub(1).min(self.delay_ticks);
        let was_missed = |other: usize, back_ms: f64| {
            let own = if client.velocity.is_some() {
                self.predictor.reckon(ctx, client, -back_ms)
            } else {
                (step.from, step.from_area)
            };
            let entity = &ctx.entities[other];
            ctx.now_ms - back_ms + timing.tick_ms / 2.0 >= self.guards[other].jumped_ms
                && meets(own, entity, self.predictor.reckon(ctx, entity, -back_ms))
        };
        let ticks_missed = |other| {
            (1..=quiet_ticks).take_while(|&back| was_missed(other, timing.ms(back))).count()
        };
        let misses: usize = set.map(ticks_missed).sum();
        let on_areas = !ctx.world.area_boxes().is_empty();
        let factor =
            if on_areas { MISSES_PER_ESTIMATE_ON_AREAS } else { MISSES_PER_ESTIMATE_BY_LINES };
        self.budget.spend(misses as f32 * factor);
    }
}
