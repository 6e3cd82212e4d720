//! One tick: brings the interest sets up to date, then grants windows and calls clients back.

use super::{Grant, Scheduler, TickResult, check_time};
use crate::Result;
use crate::radio::context::TickContext;
use crate::radio::decision::{Decision, Rule};
use crate::radio::entity::{Entity, Kind, Status, Window};

impl Scheduler {
    /// Call once a tick, after the updates.
    ///
    /// # Errors
    /// If time has run backwards, or the positions have plainly never fitted the world.
    pub fn tick(&mut self, now_ms: f64) -> Result<&TickResult> {
        // Updates may be stamped on arrival, a little after the tick was due.
        check_time(now_ms, self.last_tick_ms.max(self.last_update_ms - self.timing.tick_ms))?;
        let radius = self.interest.search_radius(self.world.vision_radius());
        let is_quiet = |entity: &Entity| entity.is_quiet(now_ms, &self.timing);
        self.nearby.rebuild(self.world.map(), &self.table.entities, radius, is_quiet);
        self.earshot.forget_strays();
        let (entities, max_speed) = (&self.table.entities, self.updater.motion.max_speed);
        self.position_check.run(&self.world, entities, &self.nearby.entries, max_speed)?;
        self.last_tick_ms = now_ms;
        self.tick_count += 1;
        self.ticked_serial = self.table.added;
        self.interest.update(self.world.map(), &mut self.table, &self.nearby);
        self.decide(now_ms);
        self.open_and_close_windows(now_ms);
        if self.announcements.count_down() {
            self.follow_announcements()?;
        }
        Ok(&self.result)
    }

    fn decide(&mut self, now_ms: f64) {
        let entities = &self.table.entities;
        let unheard_ms = self.policy.begin_tick(entities, &self.timing, now_ms);
        self.door_history.shut_since(now_ms - unheard_ms, &mut self.long_shut);
        let ctx = TickContext {
            doors: &self.long_shut,
            world: self.world.map(),
            entities,
            nearby: &self.nearby,
            interest: &self.interest,
            timing: &self.timing,
            motion: self.updater.motion,
            now_ms,
        };
        self.result.grants.clear();
        self.result.wake.clear();
        for (slot, client) in entities.iter().enumerate() {
            if client.kind != Kind::Client || client.status != Status::Placed {
                continue;
            }
            if let Some(window) = &client.window {
                let can_shorten = self
                    .timing
                    .back_ms(now_ms)
                    .is_some_and(|back_ms| !window.woken && client.is_quiet(back_ms, &self.timing));
                if can_shorten && (client.held_ticks > 0 || self.policy.must_wake(&ctx, slot)) {
                    self.result.wake.push(client.id);
                }
                continue;
            }
            // Only a client that has just been heard sleeps: one full update between windows.
            self.decisions[slot] = match (client.held_ticks, client.fresh) {
                (0, true) => self.policy.decide(&ctx, slot),
                (0, false) => Decision::awake(Rule::NoUpdate, None),
                _ => Decision::awake(Rule::Forced, None),
            };
            let Decision { ticks, leash, .. } = self.decisions[slot];
            if ticks > 0 {
                self.last_window = self.last_window.checked_add(1).unwrap_or(1);
                self.result.grants.push(Grant {
                    id: client.id,
                    window: self.last_window,
                    duration_ms: self.timing.ms(ticks) as f32,
                    leash,
                    from: self.world.axes().to_game(client.position),
                });
            }
        }
    }

    fn open_and_close_windows(&mut self, now_ms: f64) {
        self.stats.windows += self.result.grants.len() as u64;
        self.stats.wakes += self.result.wake.len() as u64;
        // Both lists are in slot order, so one pass finds their entities.
        let mut grants = self.result.grants.iter().peekable();
        let mut wakes = self.result.wake.iter().peekable();
        for entity in
            self.table.entities.iter_mut().filter(|entity| entity.status == Status::Placed)
        {
            entity.fresh = false;
            entity.held_ticks = entity.held_ticks.saturating_sub(1);
            if let Some(grant) = grants.next_if(|grant| grant.id == entity.id) {
                entity.window = Some(Window {
                    number: grant.window,
                    from: entity.position,
                    leash: grant.leash,
                    granted_ms: now_ms,
                    last_quiet_ms: now_ms + f64::from(grant.duration_ms),
                    woken: false,
                });
            } else if wakes.next_if(|&&id| id == entity.id).is_some()
                && let (Some(window), Some(back_ms)) =
                    (&mut entity.window, self.timing.back_ms(now_ms))
            {
                window.woken = true;
                window.last_quiet_ms = back_ms - self.timing.tick_ms;
            }
        }
    }
}
