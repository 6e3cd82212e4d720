//! Remembers which still entities each client has been sent, so that each is sent once.
//!
//! A still entity that moves or changes gets a new slot. What a client knows is therefore a slot,
//! and knowing a retired one means that its copy is out of date.

use super::MemberInfo;
use crate::radio::entity_table::IdMap;

#[derive(Default)]
pub(super) struct StillMemory {
    /// For each client's slot: from a still entity's id to the slot that the client was sent.
    known: Vec<IdMap>,
    /// For each client's slot: whether it is to hear of every removal, wherever it is.
    is_purge_due: Vec<bool>,
}

impl StillMemory {
    pub fn is_news(&self, client: usize, slot: u32, infos: &[MemberInfo]) -> bool {
        let info = infos[slot as usize];
        let is_known = self.known.get(client).and_then(|known| known.get(&info.id)) == Some(&slot);
        is_known == info.is_removed
    }

    pub fn order_purge(&mut self) {
        self.is_purge_due = vec![true; self.known.len()];
    }

    /// The removed entities that a client knows, once after each order.
    pub fn take_purge<'a>(
        &'a mut self,
        client: usize,
        infos: &'a [MemberInfo],
    ) -> Option<impl Iterator<Item = u32>> {
        std::mem::take(self.is_purge_due.get_mut(client)?).then(|| {
            self.known[client].values().copied().filter(|&slot| infos[slot as usize].is_removed)
        })
    }

    pub fn known_to(&self, client: usize) -> impl Iterator<Item = u32> {
        self.known.get(client).into_iter().flat_map(|known| known.values().copied())
    }

    pub fn learn(&mut self, client: usize, slot: u32, id: u32, holders: &mut [u32]) {
        if client >= self.known.len() {
            self.known.resize_with(client + 1, IdMap::default);
        }
        holders[slot as usize] += 1;
        if let Some(outdated) = self.known[client].insert(id, slot) {
            holders[outdated as usize] -= 1;
        }
    }

    /// Forgets a client's copy of a still entity. Returns false if it had none.
    pub fn unlearn(&mut self, client: usize, id: u32, holders: &mut [u32]) -> bool {
        let known = self.known.get_mut(client).and_then(|known| known.remove(&id));
        known.inspect(|&slot| holders[slot as usize] -= 1).is_some()
    }

    pub fn forget_client(&mut self, client: usize, holders: &mut [u32]) {
        if let Some(known) = self.known.get_mut(client) {
            for slot in std::mem::take(known).into_values() {
                holders[slot as usize] -= 1;
            }
        }
    }
}
