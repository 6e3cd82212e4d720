//! The truth: who could see whom in this tick.

use glam::Vec3Swizzles;

use super::Sample;
use crate::radio::AreaReport;
use crate::world::World;

#[derive(Default)]
pub(super) struct Contacts {
    /// For each player, the others that it could see.
    seen: Vec<Vec<u32>>,
    areas: Vec<Option<u32>>,
    vision_radii: Vec<f32>,
}

impl Contacts {
    pub fn of(&self, player: usize) -> &[u32] {
        &self.seen[player]
    }

    /// The latest area that each player was known to be in. Empty on tiles.
    pub fn areas(&self) -> &[Option<u32>] {
        &self.areas
    }

    pub fn find(&mut self, world: &World, samples: &[Sample]) {
        self.seen.resize_with(samples.len(), Vec::new);
        self.seen.iter_mut().for_each(Vec::clear);
        self.vision_radii.clear();
        self.vision_radii.extend(samples.iter().map(|at| world.vision_radius_at(at.position)));
        let on_tiles = world.tile_radius().is_some();
        if !on_tiles {
            self.track_areas(world, samples);
        }
        for (a, from) in samples.iter().enumerate() {
            for (b, to) in samples.iter().enumerate().skip(a + 1) {
                let offset = to.position - from.position;
                let distance = if on_tiles { offset.xy().length() } else { offset.length() };
                let in_range = [a, b].map(|viewer| distance <= self.vision_radii[viewer]);
                let is_open = || match world.line_is_clear(from.position.xy(), to.position.xy()) {
                    Some(is_clear) => is_clear,
                    None => {
                        self.areas[a].zip(self.areas[b]).is_some_and(|(a, b)| world.can_see(a, b))
                    }
                };
                if in_range.contains(&true) && is_open() {
                    self.seen[a].extend(in_range[0].then_some(b as u32));
                    self.seen[b].extend(in_range[1].then_some(a as u32));
                }
            }
        }
    }

    fn track_areas(&mut self, world: &World, samples: &[Sample]) {
        self.areas.resize(samples.len(), None);
        for (known, sample) in self.areas.iter_mut().zip(samples) {
            let area = match sample.area {
                AreaReport::FromPosition => world.area_at(sample.position),
                AreaReport::Unknown => None,
                AreaReport::In(area) => Some(area),
            };
            *known = area.or(*known);
        }
    }
}
