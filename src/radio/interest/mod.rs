//! Interest sets: what each client should be told about, and what changed since it was last told.
//!
//! All sets live in one buffer that is written afresh each tick, so a tick allocates nothing once
//! the buffers have grown.

mod changes;
mod crowd;
mod far_reaching;
mod marks;
mod still;

use glam::{Vec3, Vec3Swizzles};

pub use changes::Changes;

use super::entity::{Entity, Kind, Life};
use super::nearby::{Member, Nearby};
use super::options::SchedulerOptions;
use super::roster::Roster;
use super::scene::areas_may_see;
use crate::world::World;
use changes::ChangeLog;
use far_reaching::FarReaching;
use marks::Marks;
use still::StillMemory;

/// Once the sets of one tick hold this many members, the rest are cut to [`OVERFLOW_SET_SIZE`].
const MAX_MEMBERS: usize = 1 << 25;
const OVERFLOW_SET_SIZE: usize = 16;
/// Keeps an entity exactly at the edge of range inside it, whatever the rounding.
const RANGE_ROUNDING: f32 = 1.000_01;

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
struct Record {
    set: Span,
    /// While the client is quiet: the set that it last heard of.
    told: Option<Span>,
    /// The nearest moving entity that the PVS lets it see.
    nearest: Option<u32>,
}

pub(super) struct Interest {
    /// How far past its range a member may go, as a factor.
    stretch: f32,
    /// How far from a visible area a member may go.
    edge_margin: f32,
    max_relevant: usize,
    records: Vec<Record>,
    /// Slots, set after set.
    members: Vec<u32>,
    previous: Vec<u32>,
    marks: Marks,
    /// For each slot, how many clients still have to hear that it is gone.
    holders: Vec<u32>,
    /// Slots of removed entities, and whether each was held when this tick began.
    retired: Vec<(u32, bool)>,
    far_reaching: FarReaching,
    still: StillMemory,
    log: ChangeLog,
    found: Vec<u32>,
    edge_areas: Vec<u32>,
    pub cut_sets: u64,
}

impl Interest {
    pub fn new(world: &World, options: &SchedulerOptions) -> Self {
        let step = options.max_speed * (options.tick_ms / 1000.0) as f32;
        Self {
            stretch: 1.0 + options.hysteresis,
            edge_margin: options.hysteresis * world.tile_radius().map_or(20.0 * step, |r| 5.0 * r),
            max_relevant: options.max_relevant.map_or(usize::MAX, |most| most as usize),
            records: Vec::new(),
            members: Vec::new(),
            previous: Vec::new(),
            marks: Marks::default(),
            holders: Vec::new(),
            retired: Vec::new(),
            far_reaching: FarReaching::default(),
            still: StillMemory::default(),
            log: ChangeLog::default(),
            found: Vec::new(),
            edge_areas: Vec::new(),
            cut_sets: 0,
        }
    }

    /// The radius of the search for one set.
    pub fn search_radius(&self, vision_radius: f32) -> f32 {
        vision_radius * self.stretch * RANGE_ROUNDING
    }

    /// Call when a slot is given to an entity.
    pub fn admit(&mut self, slot: usize, entity: &Entity, world: &World) {
        if slot >= self.records.len() {
            self.records.resize(slot + 1, Record::default());
            self.holders.resize(slot + 1, 0);
            self.marks.cover(slot);
        }
        self.records[slot] = Record::default();
        self.log.forget(slot);
        self.far_reaching.admit(slot, entity, world);
    }

    /// Call when an entity is removed from its slot.
    pub fn retire(&mut self, slot: usize) {
        if let Some(told) = self.records[slot].told.take() {
            told.of(&self.members).iter().for_each(|&held| self.holders[held as usize] -= 1);
        }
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

    pub fn nearest(&self, client: usize) -> Option<usize> {
        self.records[client].nearest.map(|slot| slot as usize)
    }

    pub fn changes(&self, client: usize) -> Changes<'_> {
        self.log.of(client)
    }

    pub fn changed_clients(&self) -> &[u32] {
        self.log.clients()
    }

    /// Whether a client has yet to hear of a still entity, or of its removal.
    pub fn is_news(&self, client: usize, slot: usize, entity: &Entity) -> bool {
        self.still.is_news(client, slot, entity)
    }

    pub fn update(&mut self, world: &World, roster: &mut Roster, nearby: &Nearby) {
        std::mem::swap(&mut self.members, &mut self.previous);
        self.members.clear();
        self.log.clear();
        for (slot, was_held) in &mut self.retired {
            *was_held = self.holders[*slot as usize] > 0;
        }
        // In bucket order, so that neighbours' coordinates and PVS rows are still in the cache.
        for (index, viewer) in nearby.members.iter().enumerate() {
            if viewer.is_client {
                self.update_client(world, roster, nearby, index);
            }
        }
        // A slot released in this tick is still in a set, so it waits one more.
        self.retired.retain(|&(slot, was_held)| {
            let held = was_held || self.holders[slot as usize] > 0;
            if !held {
                self.far_reaching.note_vacancy();
                roster.vacate(slot as usize);
            }
            held
        });
        self.far_reaching.drop_vacant(&roster.entities);
    }

    fn update_client(&mut self, world: &World, roster: &Roster, nearby: &Nearby, index: usize) {
        let viewer = &nearby.members[index];
        let client = viewer.slot as usize;
        let before = self.records[client];
        let was_member = self.marks.set_all(before.set.of(&self.previous));

        let start = self.members.len();
        let nearest = self.collect_in_sight(world, &roster.entities, nearby, index, was_member);
        let most = if start > MAX_MEMBERS { OVERFLOW_SET_SIZE } else { self.max_relevant };
        if self.members.len() - start > most {
            let stretch = |slot| if self.marks.has(slot, was_member) { self.stretch } else { 1.0 };
            crowd::keep_nearest(&mut self.members, start, most, &roster.entities, client, stretch);
            self.cut_sets += 1;
        }
        if !self.far_reaching.is_empty() {
            self.collect_far_reaching(&roster.entities, client, start, was_member);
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
            let unchanged = before.told.is_none()
                && now.len() == before.set.of(&self.previous).len()
                && now.iter().all(|&slot| self.marks.has(slot, was_member));
            if !unchanged {
                self.report(roster, client, before, set);
            }
        }
        self.records[client] = Record { set, told, nearest };
    }

    /// Appends what is in range and in the PVS, and returns the nearest that moves.
    fn collect_in_sight(
        &mut self,
        world: &World,
        entities: &[Entity],
        nearby: &Nearby,
        index: usize,
        was_member: u32,
    ) -> Option<u32> {
        let viewer = &nearby.members[index];
        let eye = nearby.position(index);
        let radius = self.search_radius(viewer.vision_radius);
        let (mut nearest, mut nearest_squared) = (None, f32::INFINITY);
        for &found in nearby.search(eye.xy(), radius, &mut self.found) {
            let other = &nearby.members[found as usize];
            let distance_squared = nearby.position(found as usize).distance_squared(eye);
            let range = viewer.vision_radius.min(other.range) * RANGE_ROUNDING;
            let in_pvs = areas_may_see(world, viewer.area, other.area);
            let in_sight = in_pvs && distance_squared <= range * range;
            if other.is_still {
                let slot = other.slot as usize;
                if in_sight && self.still.is_news(viewer.slot as usize, slot, &entities[slot]) {
                    self.members.push(other.slot);
                }
                continue;
            }
            if found as usize == index {
                continue;
            }
            if in_sight && distance_squared < nearest_squared {
                (nearest, nearest_squared) = (Some(other.slot), distance_squared);
            }
            let stays = || {
                let position = |member: &Member| entities[member.slot as usize].position;
                self.marks.has(other.slot, was_member)
                    && distance_squared <= (range * self.stretch).powi(2)
                    && (in_pvs || {
                        let ends = [position(viewer), position(other)];
                        nearly_in_pvs(world, ends, self.edge_margin, &mut self.edge_areas)
                    })
            };
            if in_sight || { stays }() {
                self.members.push(other.slot);
            }
        }
        nearest
    }

    /// Appends teammates, always-relevant entities and those with a long range.
    fn collect_far_reaching(
        &mut self,
        entities: &[Entity],
        client: usize,
        start: usize,
        was_member: u32,
    ) {
        self.found.clear();
        let viewer = &entities[client];
        for slot in self.far_reaching.candidates(viewer) {
            let other = &entities[slot as usize];
            let stretch = if self.marks.has(slot, was_member) { self.stretch } else { 1.0 };
            let wanted = if other.kind == Kind::Still {
                self.still.is_news(client, slot as usize, other)
            } else {
                other.life == Life::Placed && slot as usize != client
            };
            if wanted && FarReaching::reaches(other, viewer, stretch) {
                self.found.push(slot);
            }
        }
        self.marks.extend_without_repeats(&mut self.members, start, &self.found);
    }

    /// Logs the difference between a client's set and the one that it last heard of.
    fn report(&mut self, roster: &Roster, client: usize, before: Record, set: Span) {
        let entities = &roster.entities;
        let heard = before.told.unwrap_or(before.set).of(&self.previous);
        let now = set.of(&self.members);
        let is_still = |slot: u32| entities[slot as usize].kind == Kind::Still;

        let was_heard = self.marks.set_all(heard);
        for &slot in now {
            if !is_still(slot) && !self.marks.has(slot, was_heard) {
                let id = entities[slot as usize].id;
                // The id may have belonged to a still entity that the client has not been back to.
                if self.still.unlearn(client, id, &mut self.holders) {
                    self.log.leave(id, true);
                }
                self.log.enter(id);
            }
        }
        let is_member = self.marks.set_all(now);
        for &slot in heard {
            let entity = &entities[slot as usize];
            if !is_still(slot) && !self.marks.has(slot, is_member) {
                self.log.leave(entity.id, entity.life == Life::Removed);
            }
            self.holders[slot as usize] -= u32::from(before.told.is_some());
        }
        let stills = now.iter().filter(|&&slot| is_still(slot));
        let stills = stills.map(|&slot| (slot, &entities[slot as usize]));
        // New copies first: one that replaces an old copy makes the old one's removal no news.
        for (slot, entity) in stills.clone().filter(|(_, entity)| entity.life == Life::Placed) {
            self.still.learn(client, slot, entity.id, &mut self.holders);
            self.log.enter(entity.id);
        }
        for (slot, entity) in stills {
            if self.still.is_news(client, slot as usize, entity) {
                self.still.unlearn(client, entity.id, &mut self.holders);
                // The id may live on elsewhere: moved, or added again.
                self.log.leave(entity.id, roster.find(entity.id).is_none());
            }
        }
        self.log.close(client, entities[client].id);
    }
}

/// Whether moving each end by up to `margin` could bring them into each other's PVS.
fn nearly_in_pvs(world: &World, ends: [Vec3; 2], margin: f32, areas: &mut Vec<u32>) -> bool {
    areas.clear();
    world.for_areas_within(ends[0], margin, |area, _| areas.push(area));
    let mut sees = false;
    world.for_areas_within(ends[1], margin, |area, _| {
        sees = sees || areas.iter().any(|&own| world.can_see(own, area));
    });
    sees
}
