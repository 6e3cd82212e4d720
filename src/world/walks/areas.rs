//! Walks over an engine's areas, from each to those that touch it and can be seen from it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::Walk;
use crate::world::{Aabb, Map};

/// Boxes touch if they are within this share of the map's diagonal, as engines round them.
const TOLERANCE: f32 = 1e-4;

/// The shortest walk into an area, and where it enters.
#[derive(Clone, Copy, Debug)]
struct Entry {
    walk: f32,
    position: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct AreaWalks {
    /// The ways out of each area, once they are first needed.
    exits: Vec<Option<Vec<Exit>>>,
    start: u32,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Exit {
    to: u32,
    opening: Aabb,
    /// Where a teleport comes out.
    landing: Option<Vec3>,
}

impl AreaWalks {
    /// Finds the walks of up to `radius`. Returns false from outside every area.
    pub fn search(&mut self, map: &Map, from: Vec3, radius: f32) -> bool {
        let Some(start) = map.area_at(from) else { return false };
        self.start = start;
        let count = map.area_count() as usize;
        self.exits.resize(count, None);
        self.entries.clear();
        self.entries.resize(count, Entry { walk: f32::INFINITY, position: from });
        self.entries[start as usize].walk = 0.0;
        // The bits of floats that are not negative are in the floats' own order.
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        while let Some(Reverse((bits, area))) = open.pop() {
            let entry = self.entries[area as usize];
            if f32::from_bits(bits) > entry.walk {
                continue;
            }
            for exit in self.exits[area as usize].get_or_insert_with(|| exits_of(map, area)) {
                let nearest = entry.position.max(exit.opening.min).min(exit.opening.max);
                let walk = entry.walk + entry.position.distance(nearest);
                let known = &mut self.entries[exit.to as usize];
                if walk < known.walk && walk <= radius {
                    *known = Entry { walk, position: exit.landing.unwrap_or(nearest) };
                    open.push(Reverse((walk.to_bits(), exit.to)));
                }
            }
        }
        true
    }

    /// The walk to a point, by the last search. Nothing is known to hide a point that is in no
    /// area.
    pub fn walk_to(&self, map: &Map, point: Vec3, radius: f32) -> Walk {
        let hidden = map.area_at(point).filter(|&area| !map.can_see(self.start, area));
        let Some(area) = hidden else { return Walk::Straight };
        let entry = self.entries[area as usize];
        let walk = entry.walk + entry.position.distance(point);
        if walk <= radius { Walk::Found(walk) } else { Walk::Over(radius) }
    }
}

fn exits_of(map: &Map, area: u32) -> Vec<Exit> {
    let bounds = map.bounds();
    let openings = map.openings_of(area, TOLERANCE * bounds.min.distance(bounds.max));
    let walks = openings.into_iter().map(|(to, opening)| Exit { to, opening, landing: None });
    let own = map.area_boxes()[area as usize];
    let teleports = map.teleports().iter().filter(|teleport| teleport.from.touches(&own));
    let jumps = teleports.filter_map(|teleport| {
        let landing = Some(teleport.to);
        Some(Exit { to: map.area_at(teleport.to)?, opening: teleport.from, landing })
    });
    walks.chain(jumps).collect()
}
