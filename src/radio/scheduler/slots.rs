//! What a replicator reads of a scheduler. It names entities by slot, which spares it a look-up.

use super::Scheduler;
use crate::Result;
use crate::radio::entity::{Entity, Kind};

impl Scheduler {
    pub(in crate::radio) fn entities(&self) -> &[Entity] {
        &self.table.entities
    }

    pub(in crate::radio) fn slot_of(&self, id: u32) -> Result<usize> {
        self.table.slot(id)
    }

    pub(in crate::radio) fn slot_near(&self, id: u32, guess: usize) -> Result<usize> {
        self.table.slot_near(id, guess)
    }

    pub(in crate::radio) fn is_slot_quiet(&self, slot: usize) -> bool {
        let entity = &self.table.entities[slot];
        let just_granted = entity.window.is_some_and(|open| open.granted_ms == self.last_tick_ms);
        entity.is_quiet(self.last_tick_ms, &self.timing) && !just_granted
    }

    pub(in crate::radio) fn set_of(&self, client: usize) -> &[u32] {
        self.interest.set(client)
    }

    pub(in crate::radio) fn known_slots(&self, client: usize) -> impl Iterator<Item = u32> {
        self.interest.known_slots(client)
    }

    pub(in crate::radio) fn was_in_last_tick(&self, slot: usize) -> bool {
        self.table.entities[slot].serial <= self.ticked_serial
    }

    pub(in crate::radio) fn tick_count(&self) -> u64 {
        self.tick_count
    }

    pub(in crate::radio) fn last_tick_ms(&self) -> f64 {
        self.last_tick_ms
    }

    pub(in crate::radio) fn tick_ms(&self) -> f64 {
        self.timing.tick_ms
    }

    /// Has a still entity sent again, as an update would. Gives the entity's slot.
    pub(in crate::radio) fn renew_if_still(&mut self, id: u32) -> Result<usize> {
        let slot = self.table.slot(id)?;
        if self.table.entities[slot].kind == Kind::Still {
            self.reissue_still(id)
        } else {
            Ok(slot)
        }
    }
}
