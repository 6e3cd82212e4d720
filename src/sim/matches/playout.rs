//! One scheduler, its simulated clients, and the tally of how it did.

use std::sync::Arc;

use glam::Vec3;

use super::Sample;
use super::contacts::Contacts;
use super::link::Link;
use super::score::{Score, Tally};
use crate::Result;
use crate::radio::{EntityOptions, Motion, Rule, Scheduler, SchedulerOptions, Timing};
use crate::world::World;

/// What a player's link did in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum LinkState {
    /// It exchanged an update.
    Awake,
    /// It was quiet, with nobody in sight.
    Quiet,
    /// It was quiet through a contact.
    Missed,
}

pub(super) struct Playout {
    pub scheduler: Scheduler,
    pub timing: Timing,
    pub states: Vec<LinkState>,
    longest_step: f32,
    links: Vec<Link>,
    previous: Vec<Vec3>,
    /// The rule behind each player's latest window.
    rules: Vec<Rule>,
    pub tally: Tally,
    /// Unmarked steps faster than the top speed.
    pub fast_steps: u64,
    tick: u32,
}

impl Playout {
    pub fn new(world: &Arc<World>, options: &SchedulerOptions, players: usize) -> Result<Self> {
        let timing = options.timing()?;
        let mut scheduler = Scheduler::new(Arc::clone(world), options)?;
        for id in 0..players as u32 {
            scheduler.add(id, &EntityOptions::default())?;
        }
        let leg = timing.leg_ticks(options.round_trip_ms);
        Ok(Self {
            scheduler,
            timing,
            states: vec![LinkState::Awake; players],
            longest_step: Motion::new(world.map(), options.max_speed).reach(timing.tick_ms),
            links: (0..players).map(|_| Link::new(leg)).collect(),
            previous: Vec::new(),
            tally: Tally::new(players, timing),
            rules: vec![Rule::NoUpdate; players],
            fast_steps: 0,
            tick: 0,
        })
    }

    pub fn step(&mut self, samples: &[Sample], contacts: &Contacts) -> Result<()> {
        let (tick, now_ms) = (self.tick, self.timing.ms(self.tick));
        for (player, (link, sample)) in self.links.iter_mut().zip(samples).enumerate() {
            let step = self.previous.get(player).map_or(0.0, |at| at.distance(sample.position));
            let too_fast = step > self.longest_step;
            self.fast_steps += u64::from(too_fast && !sample.jumped);
            self.states[player] = match link.act(tick, sample, too_fast || tick == 0) {
                false => LinkState::Awake,
                true if contacts.of(player).is_empty() => LinkState::Quiet,
                true => LinkState::Missed,
            };
            if let Some(state) = link.arrived_update(tick) {
                self.scheduler.update(player as u32, &state, now_ms)?;
            }
        }
        self.previous.clear();
        self.previous.extend(samples.iter().map(|sample| sample.position));
        self.count(contacts);

        let result = self.scheduler.tick(now_ms)?.clone();
        self.tally.wake_calls += result.wake.len() as u64;
        for grant in &result.grants {
            self.rules[grant.id as usize] = self.scheduler.explain(grant.id)?.rule;
            let ticks = self.timing.ticks_within(grant.duration_ms.into());
            self.links[grant.id as usize].send_grant(tick, *grant, ticks);
        }
        for &id in &result.wake {
            self.links[id as usize].send_wake(tick, self.timing.wake_ticks.unwrap_or_default());
        }
        self.links.iter_mut().for_each(|link| link.receive(tick));
        self.tick += 1;
        Ok(())
    }

    /// Follows an edit from the next tick. An opening excuses misses as a jump does.
    pub fn set_world(&mut self, world: &World, has_opened: bool) -> Result<()> {
        if has_opened {
            self.links.iter_mut().for_each(|link| link.note_jump(self.tick));
        }
        self.scheduler.set_world(world)
    }

    pub fn score(&self) -> Score {
        self.tally.score()
    }

    fn count(&mut self, contacts: &Contacts) {
        let latency = self.timing.wake_ticks.unwrap_or(self.timing.max_ticks);
        for (player, (link, &state)) in self.links.iter().zip(&self.states).enumerate() {
            let seen = contacts.of(player);
            self.tally.count(player, state, seen.len());
            match (state, self.rules[player]) {
                (LinkState::Awake, _) => {}
                (_, Rule::SingleRing | Rule::DualRing) => self.tally.macro_and_micro_ticks[0] += 1,
                (_, Rule::Visibility | Rule::Orientation) => {
                    self.tally.macro_and_micro_ticks[1] += 1;
                }
                _ => {}
            }
            if state == LinkState::Missed {
                let others = seen.iter().map(|&other| &self.links[other as usize]);
                let unexcused =
                    others.filter(|other| !link.is_excused_by(other, self.tick, latency));
                self.tally.unexcused_misses += unexcused.count() as u64;
            }
        }
    }
}
