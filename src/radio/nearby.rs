//! Finds the entities near a point: a grid of buckets, sorted afresh each tick.
//!
//! Buckets are a search radius tall and a quarter of that wide, and each row of them is contiguous.
//! A search then reads three short runs of packed coordinates.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::entity::{Entity, Kind, Status};
use crate::world::{Aabb, Map};

const COLUMNS_PER_RADIUS: f32 = 4.0;
/// Bounds the cost of clearing the buckets when few entities are spread over a large world.
const BUCKETS_PER_ENTITY: f32 = 8.0;
const LANES: usize = 4;

/// What the interest sets need of an entity, packed in bucket order.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub slot: u32,
    pub area: u32,
    /// With z of zero on tiles, where height plays no part in sight.
    pub position: Vec3,
    pub vision_radius: f32,
    /// Infinite unless the entity has a range of its own.
    pub range: f32,
    pub is_client: bool,
    pub is_quiet: bool,
    pub is_still: bool,
}

/// The most that any listed entity adds to the reach of a search.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Largest {
    pub lead_ticks: u32,
    pub body_radius: f32,
    pub camera_reach: f32,
}

#[derive(Default)]
pub(super) struct Nearby {
    pub largest: Largest,
    pub most_leg_ticks: u32,
    /// The corners of the ground that the entities covered in the last tick.
    occupied: Option<[Vec2; 2]>,
    origin: Vec2,
    buckets_per_unit: Vec2,
    columns: usize,
    rows: usize,
    starts: Vec<u32>,
    bucket_of_slot: Vec<u32>,
    xs: Vec<f32>,
    ys: Vec<f32>,
    pub entries: Vec<Entry>,
}

impl Nearby {
    /// Sorts the entities into buckets that suit searches of about `radius`.
    pub fn rebuild(
        &mut self,
        world: &Map,
        entities: &[Entity],
        radius: f32,
        is_quiet: impl Fn(&Entity) -> bool,
    ) {
        let flat = world.tile_radius().is_some();
        self.lay_out(entities.len(), world.bounds(), radius);
        let unlisted = self.columns * self.rows;
        self.starts.clear();
        self.starts.resize(unlisted + 2, 0);
        self.bucket_of_slot.clear();
        for entity in entities {
            let bucket = if is_listed(entity) {
                self.row(entity.position.y) * self.columns + self.column(entity.position.x)
            } else {
                unlisted
            };
            self.bucket_of_slot.push(bucket as u32);
            self.starts[bucket] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }

        // The coordinates are padded, so that a search may read a whole vector past the last
        // entity.
        self.xs.resize(entities.len() + LANES, 0.0);
        self.ys.resize(entities.len() + LANES, 0.0);
        self.entries.resize(entities.len(), Entry::default());
        let (mut largest, mut low, mut high) =
            (Largest::default(), Vec2::INFINITY, Vec2::NEG_INFINITY);
        self.most_leg_ticks = 0;
        for (slot, entity) in entities.iter().enumerate().rev() {
            if is_listed(entity) {
                (low, high) = (low.min(entity.position.xy()), high.max(entity.position.xy()));
                largest.lead_ticks = largest.lead_ticks.max(entity.lead_ticks);
                self.most_leg_ticks = self.most_leg_ticks.max(entity.leg_ticks);
                if let Some(body) = entity.shape.body {
                    largest.body_radius = largest.body_radius.max(body.radius);
                }
                if let Some(camera) = &entity.camera {
                    largest.camera_reach = largest.camera_reach.max(camera.reach(entity.position));
                }
            }
            let start = &mut self.starts[self.bucket_of_slot[slot] as usize];
            *start -= 1;
            let index = *start as usize;
            self.xs[index] = entity.position.x;
            self.ys[index] = entity.position.y;
            self.entries[index] = Entry {
                slot: slot as u32,
                area: entity.area,
                position: if flat { entity.position.with_z(0.0) } else { entity.position },
                vision_radius: entity.vision_radius,
                range: entity.range.unwrap_or(f32::INFINITY),
                is_client: entity.kind == Kind::Client,
                is_quiet: is_quiet(entity),
                is_still: entity.kind == Kind::Still,
            };
        }
        (self.largest, self.occupied) = (largest, Some([low, high]));
        self.entries.truncate(self.starts[unlisted] as usize);
    }

    /// Lists the members within `radius` of `center` on the ground plane, as indices into
    /// [`Self::entries`].
    pub fn search<'a>(&self, center: Vec2, radius: f32, found: &'a mut Vec<u32>) -> &'a [u32] {
        if found.len() < self.entries.len() + LANES {
            found.resize(self.entries.len() + LANES, 0);
        }
        let (x, y, limit) = (Vec4::splat(center.x), Vec4::splat(center.y), radius * radius);
        let columns = self.column(center.x - radius)..self.column(center.x + radius) + 1;
        let mut count = 0;
        for row in self.row(center.y - radius)..=self.row(center.y + radius) {
            let Range { start: mut index, end } = self.run(row, &columns);
            while index < end {
                let dx = Vec4::from_slice(&self.xs[index..index + LANES]) - x;
                let dy = Vec4::from_slice(&self.ys[index..index + LANES]) - y;
                let in_run = (1 << (end - index).min(LANES)) - 1;
                let hits = (dx * dx + dy * dy).cmple(Vec4::splat(limit)).bitmask() & in_run;
                // This loop has no branch, because whether a lane hits cannot be predicted.
                let out = &mut found[count..count + LANES];
                let mut kept = 0;
                for lane in 0..LANES {
                    out[kept % LANES] = (index + lane) as u32;
                    kept += (hits >> lane & 1) as usize;
                }
                count += kept;
                index += LANES;
            }
        }
        &found[..count]
    }

    fn run(&self, row: usize, columns: &Range<usize>) -> Range<usize> {
        let first = row * self.columns;
        self.starts[first + columns.start] as usize..self.starts[first + columns.end] as usize
    }

    fn lay_out(&mut self, count: usize, bounds: Aabb, radius: f32) {
        // The buckets follow entities out of the world, but not so far that one stray coarsens
        // them.
        let (mut min, mut max) = (bounds.min.xy(), bounds.max.xy());
        if let Some([low, high]) = self.occupied {
            let room = Vec2::splat((max - min).max_element());
            (min, max) = (low.clamp(min - room, min), high.clamp(max, max + room));
        }
        let size = (max - min).max(Vec2::splat(f32::MIN_POSITIVE));
        let most = count as f32 * BUCKETS_PER_ENTITY + 1.0;
        let wanted = (size / radius * Vec2::new(COLUMNS_PER_RADIUS, 1.0)).min(Vec2::splat(most));
        let shrink = (most / wanted.element_product()).sqrt().min(1.0);
        let buckets = (wanted * shrink).floor().max(Vec2::ONE);
        self.origin = min;
        self.buckets_per_unit = buckets / size;
        (self.columns, self.rows) = (buckets.x as usize, buckets.y as usize);
    }

    // The casts saturate, which puts whatever is outside the world in the edge buckets.
    fn column(&self, x: f32) -> usize {
        (((x - self.origin.x) * self.buckets_per_unit.x) as usize).min(self.columns - 1)
    }

    fn row(&self, y: f32) -> usize {
        (((y - self.origin.y) * self.buckets_per_unit.y) as usize).min(self.rows - 1)
    }
}

/// A removed still entity stays listed, so that a client who comes back can be told.
fn is_listed(entity: &Entity) -> bool {
    match entity.status {
        Status::Placed => true,
        Status::Removed => entity.kind == Kind::Still,
        Status::Unplaced | Status::Vacant => false,
    }
}
