//! Finds what one client has in range and in its PVS. This is the hot loop of a tick.

use glam::{Vec3, Vec3Swizzles};

use super::occlusion::{Cover, End, Occlusion};
use crate::marks::Marks;
use crate::radio::context::areas_may_see;
use crate::radio::entity::{Entity, Kind};
use crate::radio::nearby::{Entry, Largest, Nearby};
use crate::radio::options::SchedulerOptions;
use crate::radio::range::{Outlook, ROUNDING};
use crate::world::Map;

/// An oversized set is ranked by band of distance, which needs no sort.
const BANDS: usize = 256;

/// The moving entities that the PVS lets a client see.
#[derive(Clone, Copy, Default)]
pub(in crate::radio) struct InSight {
    pub count: u32,
    /// The slot of the nearest, if there is any. One with a line known to be clear comes first.
    pub nearest: u32,
}

#[derive(Default)]
pub(super) struct SightQuery {
    /// How far past its range a member may go, as a factor.
    pub stretch: f32,
    /// How far from a visible area a member may go.
    edge_margin: f32,
    /// The farthest that an entity goes in a tick.
    step: f32,
    /// Whether this tick has only points on areas, with radii and no lead, which [`Self::look`]
    /// needs.
    pub is_plain: bool,
    occlusion: Occlusion,
    found: Vec<u32>,
    /// Slots, with their squared distances. Only the first `kept` are valid.
    slots: Vec<u32>,
    distances: Vec<f32>,
    kept: usize,
    /// Indices of the candidates that need a second look.
    doubtful: Vec<u32>,
    edge_areas: Vec<u32>,
}

impl SightQuery {
    pub fn new(world: &Map, options: &SchedulerOptions) -> Self {
        // By default: half a tile, a level's smallest gap, or on an engine's areas two ticks of
        // travel.
        let step = options.max_speed * (options.tick_ms / 1000.0) as f32;
        let scale = match world.level() {
            Some(level) => 10.0 * level.smallest_gap(),
            None => world.tile_radius().map_or(20.0 * step, |radius| 5.0 * radius),
        };
        Self {
            stretch: 1.0 + options.hysteresis,
            edge_margin: options.hysteresis * scale,
            step,
            occlusion: Occlusion::new(options.has_solid_walls(world)),
            ..Self::default()
        }
    }

    pub fn note_changed_world(&mut self) {
        self.occlusion.note_changed_world();
    }

    pub fn begin_tick(&mut self, world: &Map, entities: &[Entity], nearby: &Nearby) {
        self.is_plain = nearby.largest == Largest::default() && world.level().is_none();
        self.slots.resize(nearby.entries.len(), 0);
        self.distances.resize(nearby.entries.len(), 0.0);
        self.doubtful.resize(nearby.entries.len(), 0);
        let (step, edge_margin) = (self.step, self.edge_margin);
        let margin_of = |entity: &Entity| match entity.kind {
            Kind::Still => 0.0,
            _ => step * (entity.lead_ticks + nearby.largest.lead_ticks) as f32 + edge_margin,
        };
        self.occlusion.begin_tick(world, entities, nearby, margin_of);
    }

    /// How far each of two may be from the position that the server has, when this tick's packet
    /// reaches the viewer. A position is one leg old, and the packet takes the viewer's leg.
    #[inline]
    pub fn leads(&self, viewer: &Entity, target: &Entity) -> [f32; 2] {
        let lead = |entity: &Entity| self.step * (entity.lead_ticks + viewer.lead_ticks) as f32;
        [lead(viewer), if target.kind == Kind::Still { 0.0 } else { lead(target) }]
    }

    pub fn search_radius(&self, vision_radius: f32) -> f32 {
        vision_radius * self.stretch * ROUNDING
    }

    /// The result of the last [`Self::look`].
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.kept]
    }

    /// Collects what is in sight, and members that have not yet gone far enough to leave. `members`
    /// has the client's last set marked, and `is_news` picks the still entities that it needs.
    pub fn look(
        &mut self,
        world: &Map,
        nearby: &Nearby,
        viewer: &Entry,
        within: f32,
        members: &Marks,
        is_news: impl Fn(u32) -> bool,
    ) -> InSight {
        let radius = self.search_radius(viewer.vision_radius).min(within);
        let found = nearby.search(viewer.position.xy(), radius, &mut self.found);
        let range_of = |other: &Entry| {
            let is_shorter = other.range < viewer.vision_radius;
            ROUNDING * if is_shorter { other.range } else { viewer.vision_radius }
        };

        // Each candidate is written to both lists and counted in at most one, since a branch on
        // whether it is in sight would be mispredicted for most clients.
        let (mut kept, mut doubts, mut nearest) = (0, 0, u64::MAX);
        for &index in found {
            let other = &nearby.entries[index as usize];
            let distance = other.position.distance_squared(viewer.position);
            let in_sight = u32::from(areas_may_see(world, viewer.area, other.area))
                & u32::from(distance <= range_of(other).powi(2))
                & u32::from(other.slot != viewer.slot);
            let is_still = u32::from(other.is_still);
            let keep = in_sight & (is_still ^ 1);
            (self.slots[kept], self.distances[kept]) = (other.slot, distance);
            kept += keep as usize;
            self.doubtful[doubts] = index;
            let lingers = u32::from(members.has(other.slot)) & (in_sight ^ 1) & (is_still ^ 1);
            doubts += (lingers | (in_sight & is_still)) as usize;
            // The bits of a positive float sort as it does.
            let rank = u64::from(distance.to_bits() | keep.wrapping_sub(1));
            nearest = nearest.min(rank << 32 | u64::from(other.slot));
        }
        let in_sight = InSight { count: kept as u32, nearest: nearest as u32 };

        for &index in &self.doubtful[..doubts] {
            let other = &nearby.entries[index as usize];
            let distance = other.position.distance_squared(viewer.position);
            let is_kept = if other.is_still {
                is_news(other.slot)
            } else {
                let ends = [viewer.position, other.position];
                distance <= (range_of(other) * self.stretch).powi(2)
                    && (areas_may_see(world, viewer.area, other.area)
                        || nearly_in_pvs(world, ends, self.edge_margin, &mut self.edge_areas))
            };
            (self.slots[kept], self.distances[kept]) = (other.slot, distance);
            kept += usize::from(is_kept);
        }
        self.kept = kept;
        in_sight
    }

    /// As [`Self::look`], for any world, and with leads, bodies and cameras.
    pub fn look_ahead(
        &mut self,
        (world, entities, nearby): (&Map, &[Entity], &Nearby),
        slot: u32,
        within: f32,
        members: &Marks,
        is_news: impl Fn(u32) -> bool,
    ) -> InSight {
        let client = &entities[slot as usize];
        let [own_lead, _] = self.leads(client, client);
        let present = Outlook::new(world, client, client.position);
        let outlook = present.within(world, own_lead);
        let longest_lead = self.step * (client.lead_ticks + nearby.largest.lead_ticks) as f32;
        let radius = self.search_radius(outlook.farthest())
            + own_lead
            + longest_lead
            + nearby.largest.body_radius;
        let is_flat = world.tile_radius().is_some();
        let center = if is_flat { client.position.with_z(0.0) } else { client.position };

        let mut found = std::mem::take(&mut self.found);
        let (mut in_sight, mut best_rank) = (InSight::default(), (true, f32::INFINITY));
        self.kept = 0;
        for &index in nearby.search(center.xy(), radius.min(within), &mut found) {
            let other = &nearby.entries[index as usize];
            if other.slot == slot || (other.is_still && !is_news(other.slot)) {
                continue;
            }
            let entity = &entities[other.slot as usize];
            let [_, lead] = self.leads(client, entity);
            let lingers = !other.is_still && members.has(other.slot);
            let (stretch, edge) =
                if lingers { (self.stretch, self.edge_margin) } else { (1.0, 0.0) };
            if outlook.gap_to(entity, entity.position, stretch * ROUNDING) > own_lead + lead {
                continue;
            }
            let cover = if outlook.is_over_walls() {
                Cover::Clear
            } else {
                let viewer = End { slot, entity: client, margin: own_lead + edge };
                self.occlusion.cover(
                    world,
                    viewer,
                    End { slot: other.slot, entity, margin: lead + edge },
                )
            };
            if cover == Cover::Hidden {
                continue;
            }
            let distance = other.position.distance_squared(center);
            (self.slots[self.kept], self.distances[self.kept]) = (other.slot, distance);
            self.kept += 1;
            if cover != Cover::Near
                && !other.is_still
                && present.gap_to(entity, entity.position, ROUNDING) <= 0.0
            {
                in_sight.count += 1;
                let rank = (cover != Cover::Clear, distance);
                if rank < best_rank {
                    (best_rank, in_sight.nearest) = (rank, other.slot);
                }
            }
        }
        self.found = found;
        in_sight
    }

    /// Cuts the result down to its nearest. A member counts as nearer than it is, so that it is
    /// not swapped for one barely nearer. Returns about how far away the cut was.
    pub fn keep_nearest(&mut self, most: usize, members: &Marks) -> f32 {
        let (slots, distances) = (&mut self.slots[..self.kept], &mut self.distances[..self.kept]);
        let farthest = distances.iter().map(|distance| distance.to_bits()).max().unwrap_or(0);
        let scale = (BANDS - 1) as f32 / f32::from_bits(farthest).sqrt();
        let scales = [scale, scale / self.stretch];
        // The list of doubtful candidates is no longer needed, so it is reused for each member's
        // band.
        let bands = &mut self.doubtful[..self.kept];
        let mut room_in_band = [0_usize; BANDS];
        for ((band, &slot), distance) in bands.iter_mut().zip(&*slots).zip(distances) {
            *band = (distance.sqrt() * scales[usize::from(members.has(slot))]) as u32;
            room_in_band[*band as usize % BANDS] += 1;
        }
        let (mut room, mut bands_used) = (most, 0);
        for count in &mut room_in_band {
            bands_used += usize::from(room > 0);
            *count = room.min(*count);
            room -= *count;
        }
        self.kept = 0;
        for (index, &band) in bands.iter().enumerate() {
            let room = &mut room_in_band[band as usize % BANDS];
            if *room > 0 {
                *room -= 1;
                slots[self.kept] = slots[index];
                self.kept += 1;
            }
        }
        bands_used as f32 / scale
    }
}

/// Whether moving each end by up to `margin` could bring them into each other's PVS.
fn nearly_in_pvs(world: &Map, ends: [Vec3; 2], margin: f32, areas: &mut Vec<u32>) -> bool {
    areas.clear();
    world.for_areas_within(ends[0], margin, |area, _| areas.push(area));
    let mut sees = false;
    world.for_areas_within(ends[1], margin, |area, _| {
        sees = sees || areas.iter().any(|&own| world.can_see(own, area));
    });
    sees
}
