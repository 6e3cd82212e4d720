//! The entities, in slots that stay put so that sets can refer to them by a small index.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::entity::{Entity, Status};
use crate::Result;
use crate::error::{ensure, refusal};

/// The most entities that one scheduler holds.
pub const MAX_ENTITIES: usize = 1 << 21;

/// A map keyed by id. Ids come from the game's server, so a fast unkeyed hash is safe.
pub(super) type IdMap = HashMap<u32, u32, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub(super) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        // The table reads the low bits and, on wasm32, bits 25 to 31: fold the good ones down.
        self.0 ^ (self.0 >> 32)
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u32(byte.into());
        }
    }

    fn write_u32(&mut self, id: u32) {
        self.0 = (self.0 ^ u64::from(id)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

#[derive(Default)]
pub(super) struct EntityTable {
    pub entities: Vec<Entity>,
    slots: IdMap,
    vacant: Vec<u32>,
    /// The serial of the latest entity.
    pub added: u64,
}

impl EntityTable {
    pub fn find(&self, id: u32) -> Option<usize> {
        self.slots.get(&id).map(|&slot| slot as usize)
    }

    pub fn slot(&self, id: u32) -> Result<usize> {
        self.find(id).ok_or_else(|| refusal!(UnknownId, "no entity has id {id}; add it first"))
    }

    /// As [`Self::slot`], without hashing when the guess is right. Games send ids in the order
    /// that they added them.
    pub fn slot_near(&self, id: u32, guess: usize) -> Result<usize> {
        match self.entities.get(guess) {
            Some(entity) if entity.id == id && entity.status == Status::Placed => Ok(guess),
            _ => self.slot(id),
        }
    }

    pub fn add(&mut self, entity: Entity) -> Result<usize> {
        let id = entity.id;
        ensure!(self.find(id).is_none(), DuplicateId, "id {id} is in use; remove it first");
        ensure!(
            self.slots.len() < MAX_ENTITIES,
            LimitExceeded,
            "a scheduler holds at most {MAX_ENTITIES} entities"
        );
        self.added += 1;
        Ok(self.insert(Entity { serial: self.added, ..entity }))
    }

    /// Takes the id out of use. The slot stays taken until [`Self::vacate`].
    pub fn retire(&mut self, slot: usize) {
        self.slots.remove(&self.entities[slot].id);
        self.entities[slot].status = Status::Removed;
    }

    /// Gives the entity a new slot, and leaves the old one retired where it was.
    pub fn reissue(&mut self, slot: usize) -> usize {
        let successor = self.entities[slot].clone();
        self.retire(slot);
        self.insert(successor)
    }

    pub fn vacate(&mut self, slot: usize) {
        self.entities[slot].status = Status::Vacant;
        self.vacant.push(slot as u32);
    }

    fn insert(&mut self, entity: Entity) -> usize {
        let id = entity.id;
        let slot = if let Some(slot) = self.vacant.pop() {
            self.entities[slot as usize] = entity;
            slot as usize
        } else {
            self.entities.push(entity);
            self.entities.len() - 1
        };
        self.slots.insert(id, slot as u32);
        slot
    }
}
