//! Which of an engine's areas an entity can walk to.
//!
//! A ball around a player reaches through walls into rooms that see far. A player does not: it
//! goes from an area only to one that touches it and is visible from it. That is relied on only
//! if the game says so, and only while the match bears it out.

use glam::Vec3;

use crate::world::{Aabb, Map};

pub(crate) struct Walking {
    is_trusted: bool,
    /// Boxes this close are taken to touch.
    tolerance: f32,
    /// For each area, once it is first needed: its neighbours, and where it meets each.
    openings: Vec<Option<Vec<(u32, Aabb)>>>,
    /// The walking distance to each area, which is infinite between floods.
    distances: Vec<f32>,
    queue: Vec<u32>,
}

impl Walking {
    /// `step` is the farthest that an entity goes in a tick.
    pub fn new(world: &Map, solid_walls: bool, step: f32) -> Self {
        let count = world.area_boxes().len();
        Self {
            is_trusted: solid_walls && count > 0,
            tolerance: step / 32.0,
            openings: vec![None; count],
            distances: vec![f32::INFINITY; count],
            queue: Vec::new(),
        }
    }

    pub fn is_trusted(&self) -> bool {
        self.is_trusted
    }

    /// Checks a change of area that was not a jump. False if it went through a wall, which ends
    /// the trust for good.
    pub fn observe(&mut self, world: &Map, from: (Vec3, u32), to: u32, reach: f32) -> bool {
        if !self.is_trusted {
            return true;
        }
        let mut is_walkable = self.openings_of(world, from.1).iter().any(|&(area, _)| area == to);
        if !is_walkable {
            self.flood(world, from, reach, |area, _| is_walkable |= area == to);
        }
        self.is_trusted = is_walkable;
        is_walkable
    }

    /// Visits each area that can be walked to from a position and its area without leaving the
    /// ball, with the smallest radius for which that holds. False if the position is in no area.
    pub fn flood(
        &mut self,
        world: &Map,
        (center, area): (Vec3, u32),
        radius: f32,
        mut visit: impl FnMut(u32, f32),
    ) -> bool {
        self.queue.clear();
        world.for_areas_within(center, 0.0, |area, _| self.queue.push(area));
        let is_inside = !self.queue.is_empty();
        self.queue.push(area);
        for &area in &self.queue {
            self.distances[area as usize] = 0.0;
        }
        let mut next = 0;
        while let Some(&area) = self.queue.get(next) {
            next += 1;
            self.openings_of(world, area);
            let so_far = self.distances[area as usize];
            for (beyond, opening) in self.openings[area as usize].iter().flatten() {
                let known = &mut self.distances[*beyond as usize];
                if so_far < *known {
                    let distance = opening.distance_to(center).max(so_far);
                    if distance <= radius && distance < *known {
                        *known = distance;
                        self.queue.push(*beyond);
                    }
                }
            }
        }
        for &area in &self.queue {
            let distance = std::mem::replace(&mut self.distances[area as usize], f32::INFINITY);
            if distance.is_finite() {
                visit(area, distance);
            }
        }
        is_inside
    }

    fn openings_of(&mut self, world: &Map, area: u32) -> &[(u32, Aabb)] {
        self.openings[area as usize].get_or_insert_with(|| world.openings_of(area, self.tolerance))
    }
}
