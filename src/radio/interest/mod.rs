//! Interest sets: what each client should be told about, and what changed since it was last told.
//!
//! All sets live in one buffer that is written afresh each tick, so a tick allocates nothing once
//! the buffers have grown.

mod changes;
mod far_reaching;
mod occlusion;
mod patches;
mod query;
mod still;

pub use changes::Changes;
pub(super) use query::InSight;

use super::entity::{Entity, Kind, Status};
use super::entity_table::EntityTable;
use super::nearby::{Entry, Nearby};
use super::options::SchedulerOptions;
use crate::marks::Marks;
use crate::world::Map;
use changes::ChangeLog;
use far_reaching::FarReaching;
use query::SightQuery;
use still::StillMemory;

/// Once the sets of one tick hold this many members, the rest are cut to [`OVERFLOW_SET_SIZE`].
const MAX_MEMBERS: usize = 1 << 25;
const OVERFLOW_SET_SIZE: usize = 16;

/// How much farther off the members of a cut set may be a tick later.
const CROWD_DRIFT: f32 = 1.3;
/// Records are read in no order. Fetching this many together overlaps their cache misses.
const BATCH: usize = 64;

/// A removed still entity waits for its clients to come by. Once more than this many wait, and they
/// outnumber the live entities, every client is told at once, so that they do not pile up.
const MAX_WAITING: usize = 1024;
/// The least time between two such purges, which lets quiet clients come back for the first.
const PURGE_TICKS: u32 = 100;

/// A run of the member buffer.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn of(self, buffer: &[u32]) -> &[u32] {
        &buffer[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Copy, Default)]
struct SetRecord {
    set: Span,
    /// While the client is quiet: the set that it last heard of.
    told: Option<Span>,
    in_sight: InSight,
    /// If its set was cut: how far the next search need go.
    cut_at: Option<f32>,
}

/// What a set needs of each member. Sets read these in no order, so they are kept apart from the
/// entities, small enough to stay in the cache.
#[derive(Clone, Copy, Default)]
struct MemberInfo {
    id: u32,
    is_still: bool,
    is_removed: bool,
}

#[derive(Default)]
pub(super) struct Interest {
    max_relevant: usize,
    records: Vec<SetRecord>,
    infos: Vec<MemberInfo>,
    /// The slots of all members, set after set.
    members: Vec<u32>,
    previous: Vec<u32>,
    /// The current client's set of the tick before, and its set of this tick.
    old_marks: Marks,
    new_marks: Marks,
    /// For each slot, how many clients still have to hear that it is gone.
    holders: Vec<u32>,
    /// Slots of removed entities, and whether each was held when this tick began.
    retired: Vec<(u32, bool)>,
    /// Slots of the clients that have no position yet, and so are in no search.
    unplaced_clients: Vec<u32>,
    query: SightQuery,
    far_reaching: FarReaching,
    still: StillMemory,
    ticks_to_purge: u32,
    log: ChangeLog,
    pub cut_sets: u64,
}

impl Interest {
    pub fn new(world: &Map, options: &SchedulerOptions) -> Self {
        Self {
            max_relevant: options.max_relevant.map_or(usize::MAX, |most| most as usize),
            query: SightQuery::new(world, options),
            ..Self::default()
        }
    }

    /// The radius of the search for one set.
    pub fn search_radius(&self, vision_radius: f32) -> f32 {
        self.query.search_radius(vision_radius)
    }

    pub fn note_changed_world(&mut self) {
        self.query.note_changed_world();
    }

    /// Call when a slot is given to an entity.
    pub fn admit(&mut self, slot: usize, entity: &Entity, world: &Map) {
        if slot >= self.records.len() {
            self.records.resize(slot + 1, SetRecord::default());
            self.infos.resize(slot + 1, MemberInfo::default());
            self.holders.resize(slot + 1, 0);
            self.old_marks.grow_to(slot + 1);
            self.new_marks.grow_to(slot + 1);
        }
        self.records[slot] = SetRecord::default();
        let is_still = entity.kind == Kind::Still;
        self.infos[slot] = MemberInfo { id: entity.id, is_still, is_removed: false };
        self.log.forget(slot);
        self.far_reaching.admit(slot, entity, world);
        if entity.kind == Kind::Client {
            self.unplaced_clients.push(slot as u32);
        }
    }

    /// Call when an entity is removed from its slot.
    pub fn retire(&mut self, slot: usize) {
        if let Some(told) = self.records[slot].told.take() {
            told.of(&self.members).iter().for_each(|&held| self.holders[held as usize] -= 1);
        }
        self.infos[slot].is_removed = true;
        self.still.forget_client(slot, &mut self.holders);
        self.retired.push((slot as u32, false));
    }

    /// Whether any client has a copy of this entity that it has not been told to drop.
    pub fn is_held(&self, slot: usize) -> bool {
        self.holders[slot] > 0
    }

    /// The slots in a client's set, as of the last tick.
    pub fn set(&self, client: usize) -> &[u32] {
        self.records[client].set.of(&self.members)
    }

    /// The ids in a client's set that have not been removed since.
    pub fn relevant(&self, client: usize) -> impl Iterator<Item = u32> {
        let infos = self.set(client).iter().map(|&slot| self.infos[slot as usize]);
        infos.filter(|info| !info.is_removed).map(|info| info.id)
    }

    pub fn in_sight(&self, client: usize) -> InSight {
        self.records[client].in_sight
    }

    /// The slots that an awake client has a copy of: its set's, and the still entities that it was
    /// sent.
    pub fn known_slots(&self, client: usize) -> impl Iterator<Item = u32> {
        let moves = |&slot: &u32| {
            let member = self.infos[slot as usize];
            !member.is_still && !member.is_removed
        };
        self.set(client).iter().copied().filter(moves).chain(self.still.known_to(client))
    }

    pub fn id_of(&self, slot: usize) -> u32 {
        self.infos[slot].id
    }

    pub fn changes(&self, client: usize) -> Changes<'_> {
        self.log.of(client)
    }

    pub fn changed_clients(&self) -> &[u32] {
        self.log.clients()
    }

    /// Whether a client has yet to hear of a still entity, or of its removal.
    pub fn is_news(&self, client: usize, slot: usize) -> bool {
        self.still.is_news(client, slot as u32, &self.infos)
    }

    pub fn update(&mut self, world: &Map, table: &mut EntityTable, nearby: &Nearby) {
        std::mem::swap(&mut self.members, &mut self.previous);
        self.members.clear();
        self.log.clear();
        for (slot, was_held) in &mut self.retired {
            *was_held = self.holders[*slot as usize] > 0;
        }
        self.ticks_to_purge = self.ticks_to_purge.saturating_sub(1);
        if self.ticks_to_purge == 0
            && self.retired.len() > MAX_WAITING.max(nearby.entries.len() / 2)
        {
            self.still.order_purge();
            self.ticks_to_purge = PURGE_TICKS;
        }
        self.query.begin_tick(world, &table.entities, nearby);
        // Clients go in bucket order, so that neighbours' coordinates and PVS rows stay in the
        // cache.
        for batch in nearby.entries.chunks(BATCH) {
            let mut records = [SetRecord::default(); BATCH];
            for (record, viewer) in records.iter_mut().zip(batch) {
                *record = self.records[viewer.slot as usize];
            }
            for (before, viewer) in records.iter().zip(batch).filter(|(_, viewer)| viewer.is_client)
            {
                self.update_client(world, table, nearby, viewer, *before);
            }
        }
        self.update_unplaced_clients(world, table);
        // A slot released in this tick is still in a set, so it waits one more.
        self.retired.retain(|&(slot, was_held)| {
            let held = was_held || self.holders[slot as usize] > 0;
            if !held {
                self.far_reaching.note_vacancy();
                table.vacate(slot as usize);
            }
            held
        });
        self.far_reaching.drop_vacant(&table.entities);
    }

    fn update_client(
        &mut self,
        world: &Map,
        table: &EntityTable,
        nearby: &Nearby,
        viewer: &Entry,
        before: SetRecord,
    ) {
        let client = viewer.slot as usize;
        self.old_marks.reset(before.set.of(&self.previous));

        let is_news = |slot| self.still.is_news(client, slot, &self.infos);
        let start = self.members.len();
        let overflow = if start > MAX_MEMBERS { OVERFLOW_SET_SIZE } else { usize::MAX };
        let most = self.max_relevant.min(overflow);
        // In a crowd the nearest are about as near as they were, so the search starts there.
        let (mut within, mut cut_at) = (before.cut_at.unwrap_or(f32::INFINITY), None);
        let in_sight = loop {
            let in_sight = if self.query.is_plain {
                self.query.look(world, nearby, viewer, within, &self.old_marks, is_news)
            } else {
                let scene = (world, &table.entities[..], nearby);
                self.query.look_ahead(scene, viewer.slot, within, &self.old_marks, is_news)
            };
            if self.query.slots().len() > most {
                cut_at = Some(self.query.keep_nearest(most, &self.old_marks) * CROWD_DRIFT);
                self.cut_sets += 1;
            } else if within.is_finite() {
                within = f32::INFINITY;
                continue;
            }
            break in_sight;
        };
        self.members.extend(self.query.slots().iter().copied());
        if !self.far_reaching.is_empty() {
            self.add_far_reaching(world, &table.entities, client, start);
        }
        if !viewer.is_quiet
            && let Some(removed) = self.still.take_purge(client, &self.infos)
        {
            self.new_marks.reset(&self.members[start..]);
            self.members.extend(removed.filter(|&slot| !self.new_marks.has(slot)));
        }
        let set = Span { start: start as u32, end: self.members.len() as u32 };

        let mut told = None;
        if viewer.is_quiet {
            let heard = before.told.unwrap_or(before.set).of(&self.previous);
            if before.told.is_none() {
                for &held in heard {
                    self.holders[held as usize] += 1;
                }
            }
            self.members.extend_from_slice(heard);
            told = Some(Span { start: set.end, end: self.members.len() as u32 });
        } else {
            let now = set.of(&self.members);
            let stayed = now.iter().filter(|&&slot| self.old_marks.has(slot)).count();
            let heard = before.set.of(&self.previous);
            if before.told.is_some() || stayed != now.len() || stayed != heard.len() {
                self.report(table, client, before, set);
            }
        }
        self.records[client] = SetRecord { set, told, in_sight, cut_at };
    }

    /// A client with no position has nothing in sight and is never quiet.
    fn update_unplaced_clients(&mut self, world: &Map, table: &EntityTable) {
        self.unplaced_clients
            .retain(|&slot| table.entities[slot as usize].status == Status::Unplaced);
        for index in 0..self.unplaced_clients.len() {
            let client = self.unplaced_clients[index] as usize;
            let (before, start) = (self.records[client], self.members.len());
            self.old_marks.reset(before.set.of(&self.previous));
            self.add_far_reaching(world, &table.entities, client, start);
            let set = Span { start: start as u32, end: self.members.len() as u32 };
            self.report(table, client, before, set);
            self.records[client].set = set;
        }
    }

    /// Appends teammates, always-relevant entities and those with a long range.
    fn add_far_reaching(&mut self, world: &Map, entities: &[Entity], client: usize, start: usize) {
        self.new_marks.reset(&self.members[start..]);
        self.new_marks.insert(client as u32);
        let viewer = &entities[client];
        for slot in self.far_reaching.candidates(world, viewer) {
            let other = &entities[slot as usize];
            let stretch = if self.old_marks.has(slot) { self.query.stretch } else { 1.0 };
            let leads = self.query.leads(viewer, other);
            let widen = |range| range * stretch + leads[0] + leads[1] + other.shape.radius();
            let is_wanted = match other.kind {
                Kind::Still => self.still.is_news(client, slot, &self.infos),
                _ => matches!(other.status, Status::Placed | Status::Unplaced),
            };
            if is_wanted
                && !self.new_marks.has(slot)
                && FarReaching::reaches(world, other, viewer, widen)
            {
                self.new_marks.insert(slot);
                self.members.push(slot);
            }
        }
    }

    /// Logs the difference between a client's set and the one that it last heard of.
    fn report(&mut self, table: &EntityTable, client: usize, before: SetRecord, set: Span) {
        let heard = before.told.unwrap_or(before.set).of(&self.previous);
        let now = set.of(&self.members);
        if before.told.is_some() {
            self.old_marks.reset(heard);
            for &held in heard {
                self.holders[held as usize] -= 1;
            }
        }
        self.new_marks.reset(now);
        for &slot in heard.iter().filter(|&&slot| !self.new_marks.has(slot)) {
            let info = self.infos[slot as usize];
            if !info.is_still {
                self.log.leave(info.id, info.is_removed);
            }
        }

        let mut has_removed_stills = false;
        for &slot in now {
            let info = self.infos[slot as usize];
            if info.is_removed {
                has_removed_stills = true;
            } else if info.is_still {
                self.still.learn(client, slot, info.id, &mut self.holders);
                self.log.enter(info.id);
            } else if !self.old_marks.has(slot) {
                // The id may have belonged to a still entity that the client has not been back to.
                if self.still.unlearn(client, info.id, &mut self.holders) {
                    self.log.leave(info.id, true);
                }
                self.log.enter(info.id);
            }
        }
        // Removed still entities come last, since a new copy makes the old one's removal no news.
        for &slot in if has_removed_stills { now } else { &[] } {
            let info = self.infos[slot as usize];
            if info.is_removed && self.still.is_news(client, slot, &self.infos) {
                self.still.unlearn(client, info.id, &mut self.holders);
                // The id may live on elsewhere: moved, or added again.
                self.log.leave(info.id, table.find(info.id).is_none());
            }
        }
        self.log.close(client, self.infos[client].id);
    }
}
