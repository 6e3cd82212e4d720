//! Decides whether one client is sent a packet, and how long it may be.

use super::budget::{Budget, Room};
use super::connection::{Connection, write_within};
use super::copy::EntityCopy;
use super::options::ReplicatorOptions;
use super::packet::CHECKSUM_BYTES;
use super::roster::Roster;
use super::sources::Sources;
use super::update::Update;
use crate::radio::Scheduler;

/// Under a budget, a packet waits until it may have this many bytes of news.
pub(super) const WORTHWHILE_BYTES: usize = 8;
/// A longer gap is cut to this, so that the difference of any two is exact.
const LONGEST_GAP_MS: f64 = 1e15;

pub(super) struct Client {
    pub slot: usize,
    pub serial: u64,
    /// `None` until its first packet.
    pub connection: Option<Connection>,
    pub budget: Option<Box<Budget>>,
    pub activity: Option<u32>,
    /// In whole milliseconds: its last packet, and when its copy was last right.
    sent_ms: f64,
    right_ms: f64,
}

impl Client {
    pub fn new(slot: usize, serial: u64, bytes_per_second: Option<u32>) -> Self {
        Self {
            slot,
            serial,
            connection: None,
            budget: bytes_per_second.map(|bytes| Box::new(Budget::new(bytes))),
            activity: Some(0),
            sent_ms: 0.0,
            right_ms: 0.0,
        }
    }

    pub fn copies(&self) -> &[EntityCopy] {
        self.connection.as_ref().map_or(&[], |connection| &connection.known.copies)
    }

    /// Writes its next packet into `bytes`, and tells whether there is one.
    pub fn write(
        &mut self,
        scheduler: &Scheduler,
        sources: &Sources,
        options: &ReplicatorOptions,
        roster: &mut Roster,
        bytes: &mut Vec<u8>,
    ) -> bool {
        let own = (options.own_position || !options.fields.is_empty()).then_some(self.slot as u32);
        let wanted = own.into_iter().chain(scheduler.known_slots(self.slot));
        roster.compare(sources, self.slot, self.copies(), wanted);

        let (now_ms, tick_ms) = (scheduler.last_tick_ms(), scheduler.tick_ms());
        if self.connection.is_none() {
            self.right_ms = (now_ms - tick_ms).round();
            self.sent_ms = self.right_ms;
        }
        let overhead_bytes = options.overhead_bytes as usize;
        let room = self.room(now_ms, tick_ms, overhead_bytes);
        let weights = self.activity.and_then(|row| options.importance.get(row as usize));
        let whole_ms = now_ms.round();
        let mut update = Update {
            sources,
            viewer: self.slot,
            own_position: options.own_position,
            slots: &roster.slots,
            arrivals: &[],
            span_ms: (whole_ms - self.right_ms).min(LONGEST_GAP_MS),
            idle_ms: (self.right_ms - self.sent_ms).min(LONGEST_GAP_MS),
            tick_ms,
            budget: self.budget.as_deref(),
            weights: weights.map_or(&[], Vec::as_slice),
        };
        if update.budget.is_some() {
            roster.arrivals.sort_unstable_by_key(|&slot| {
                let (distance, weight) = update.distance_and_weight(slot);
                (distance / weight.max(f32::MIN_POSITIVE)).to_bits()
            });
        }
        update.arrivals = &roster.arrivals;

        let (has_news, is_inexact) =
            self.connection.as_ref().map_or((true, false), |it| it.known.review(&update));
        if !has_news {
            self.right_ms = whole_ms;
            if let Some(budget) = &mut self.budget {
                budget.steer(0, false, is_inexact);
            }
            return false;
        }
        let written =
            room.and_then(|room| write_within(&mut self.connection, options, &update, room, bytes));
        let Some(written) = written else { return false };
        (self.sent_ms, self.right_ms) = (whole_ms, whole_ms);
        let is_any_coarse =
            self.budget.is_some() && self.copies().iter().any(|copy| copy.coarseness > 0);
        if let Some(budget) = &mut self.budget {
            budget.spend(now_ms, bytes.len() + overhead_bytes);
            budget.steer(bytes.len() + overhead_bytes, written.was_cut, is_any_coarse);
        }
        true
    }

    /// The room for a packet now, less what the transport adds, unless it is too little to use.
    fn room(&mut self, now_ms: f64, tick_ms: f64, overhead_bytes: usize) -> Option<Room> {
        let Some(budget) = &mut self.budget else { return Some(Room::UNLIMITED) };
        // The coder ends a packet with one more byte.
        let fixed_bytes = overhead_bytes + CHECKSUM_BYTES + 1;
        let room = budget.room(now_ms, tick_ms, fixed_bytes + WORTHWHILE_BYTES);
        (room.enough_bytes >= fixed_bytes + WORTHWHILE_BYTES).then(|| Room {
            enough_bytes: room.enough_bytes - fixed_bytes,
            most_bytes: room.most_bytes - overhead_bytes,
        })
    }
}
