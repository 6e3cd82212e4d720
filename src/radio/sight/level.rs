//! Sight between balls in a world of triangles. Regions and answers are kept for one tick.
//!
//! Each ball is flooded from the eye without passing a wall. Open portals must join the two inside
//! their convex hull, and again between their halves. A door counts as open until everybody has
//! reported since it shut.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;

use glam::Vec3;

use super::Ball;
use crate::radio::body::Shape;
use crate::radio::entity_table::IdHasher;
use crate::world::Aabb;
use crate::world::Doors;
use crate::world::level::{Level, Region, Search};

/// These bound the memory of a tick with thousands of entities.
const MAX_REGIONS: usize = 1 << 14;
const MAX_ANSWERS: usize = 1 << 16;

/// Answers about pairs, which are the same both ways round.
type Answers = HashMap<(u32, u32), bool, BuildHasherDefault<IdHasher>>;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    slot: usize,
    body: Aabb,
    radius: f32,
}

#[derive(Default)]
pub(in crate::radio) struct LevelSight {
    are_walls_solid: bool,
    /// See [`Level::may_see_closely`].
    splits: u32,
    search: Search,
    /// The first `keys.len()` are in use. The rest keep their memory.
    regions: Vec<Region>,
    /// Each region's key, and one more than the place of the same entity's previous region.
    keys: Vec<(Key, u32)>,
    latest_of_slot: Vec<u32>,
    regions_see: Answers,
    lines_are_clear: Answers,
}

impl LevelSight {
    pub fn new(are_walls_solid: bool, splits: u32) -> Self {
        Self { are_walls_solid, splits, ..Self::default() }
    }

    pub fn clear(&mut self) {
        for (key, _) in self.keys.drain(..) {
            self.latest_of_slot[key.slot] = 0;
        }
        self.regions_see.clear();
        self.lines_are_clear.clear();
    }

    /// Whether the line between two entities' eyes is clear. Each slot has one eye in a tick.
    pub fn line_is_clear(&mut self, level: &Level, doors: &Doors, eyes: [(u32, Vec3); 2]) -> bool {
        self.make_room();
        let [a, b] = if eyes[0].0 < eyes[1].0 { eyes } else { [eyes[1], eyes[0]] };
        let answer = self.lines_are_clear.entry((a.0, b.0));
        *answer.or_insert_with(|| level.line_is_clear(a.1, b.1, doors))
    }

    /// Whether an eye somewhere in one ball may see a body somewhere in the other.
    pub fn may_see(
        &mut self,
        level: &Level,
        doors: &Doors,
        viewer: (Ball, Shape),
        target: (Ball, Shape),
    ) -> bool {
        self.make_room();
        let eye = self.region(level, doors, viewer.0, viewer.1.eye_alone());
        let body = self.region(level, doors, target.0, target.1);
        let Self { regions, search, splits, .. } = self;
        *self.regions_see.entry((eye.min(body), eye.max(body))).or_insert_with(|| {
            let (eye, body) = (&regions[eye as usize], &regions[body as usize]);
            level.may_see_closely(eye, body, *splits, doors, search)
        })
    }

    fn make_room(&mut self) {
        let answers = self.regions_see.len() + self.lines_are_clear.len();
        if self.keys.len() > MAX_REGIONS || answers > MAX_ANSWERS {
            self.clear();
        }
    }

    fn region(&mut self, level: &Level, doors: &Doors, ball: Ball, shape: Shape) -> u32 {
        let key = Key { slot: ball.slot, body: shape.bounds(ball.center), radius: ball.radius };
        if ball.slot >= self.latest_of_slot.len() {
            self.latest_of_slot.resize(ball.slot + 1, 0);
        }
        let mut link = self.latest_of_slot[ball.slot];
        while let Some(place) = link.checked_sub(1) {
            let (known, previous) = self.keys[place as usize];
            if known == key {
                return place;
            }
            link = previous;
        }

        let place = self.keys.len();
        if place == self.regions.len() {
            self.regions.push(Region::default());
        }
        let (eye, region) = (shape.eye(ball.center), &mut self.regions[place]);
        if self.are_walls_solid && !shape.ignores_walls {
            level.reach(eye, key.body, key.radius, doors, &mut self.search, region);
        } else {
            level.surround(key.body, key.radius, region);
        }
        self.keys.push((key, self.latest_of_slot[ball.slot]));
        self.latest_of_slot[ball.slot] = self.keys.len() as u32;
        place as u32
    }
}
