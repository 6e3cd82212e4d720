//! The truth: who could see whom in this tick.

use glam::{UVec2, Vec3, Vec3Swizzles};

use super::Sample;
use super::wall_counts::WallCounts;
use crate::Result;
use crate::radio::{AreaReport, Camera, SchedulerOptions};
use crate::world::{Map, World};

#[derive(Default)]
pub(super) struct Contacts {
    /// For each player, the others that it could see.
    seen: Vec<Vec<u32>>,
    /// In the map's frame, with z up.
    positions: Vec<Vec3>,
    areas: Vec<Option<u32>>,
    vision_radii: Vec<f32>,
    camera: Option<Camera>,
    wall_counts: Option<WallCounts>,
    cells: Vec<Option<UVec2>>,
}

impl Contacts {
    pub fn new(world: &World, options: &SchedulerOptions) -> Result<Self> {
        let mut new = Self::default();
        new.set_view(world, options)?;
        new.follow_cells(world);
        Ok(new)
    }

    /// Gives every player the camera that the scheduler takes it to have.
    pub fn set_view(&mut self, world: &World, options: &SchedulerOptions) -> Result<()> {
        self.camera = options.view.map(|view| Camera::new(&view, world.map())).transpose()?;
        Ok(())
    }

    /// Must follow each change to a grid's cells.
    pub fn follow_cells(&mut self, world: &World) {
        self.wall_counts = world.grid().and_then(WallCounts::new);
    }

    pub fn of(&self, player: usize) -> &[u32] {
        &self.seen[player]
    }

    /// The latest area that each player was known to be in. Empty unless the world is an engine's.
    pub fn areas(&self) -> &[Option<u32>] {
        &self.areas
    }

    pub fn find(&mut self, world: &World, samples: &[Sample]) {
        self.seen.resize_with(samples.len(), Vec::new);
        self.seen.iter_mut().for_each(Vec::clear);
        self.positions.clear();
        self.positions.extend(samples.iter().map(|at| world.axes().to_map(at.position)));
        self.vision_radii.clear();
        self.vision_radii.extend(samples.iter().map(|at| world.vision_radius_at(at.position)));
        let on_tiles = world.tile_radius().is_some();
        if !world.area_boxes().is_empty() {
            self.track_areas(world, samples);
        }
        if let Some(wall_counts) = &self.wall_counts {
            self.cells.clear();
            self.cells.extend(self.positions.iter().map(|at| wall_counts.cell_of(at.xy())));
        }
        let over_walls = self.camera.is_some_and(|camera| camera.over_walls);
        if over_walls {
            self.vision_radii.fill(f32::INFINITY);
        }
        let furthest = self.vision_radii.iter().copied().fold(0.0, f32::max);
        for (a, from) in self.positions.iter().enumerate() {
            for (b, to) in self.positions.iter().enumerate().skip(a + 1) {
                let offset = to - from;
                if (offset.x.abs() > furthest) | (offset.y.abs() > furthest) {
                    continue;
                }
                let distance = if on_tiles { offset.xy().length() } else { offset.length() };
                let sees = |viewer: usize, eye: Vec3, other: Vec3| {
                    distance <= self.vision_radii[viewer]
                        && self.camera.is_none_or(|camera| camera.shows(eye, other))
                };
                let (a_sees, b_sees) = (sees(a, *from, *to), sees(b, *to, *from));
                if (a_sees || b_sees) && (over_walls || self.is_open(world.map(), a, b)) {
                    self.seen[a].extend(a_sees.then_some(b as u32));
                    self.seen[b].extend(b_sees.then_some(a as u32));
                }
            }
        }
    }

    fn is_open(&self, map: &Map, a: usize, b: usize) -> bool {
        let in_one_clearing = self.wall_counts.as_ref().is_some_and(|wall_counts| {
            self.cells[a].zip(self.cells[b]).is_some_and(|(a, b)| wall_counts.joins(a, b))
        });
        let by_areas = || self.areas[a].zip(self.areas[b]).is_some_and(|(a, b)| map.can_see(a, b));
        let (from, to) = (self.positions[a], self.positions[b]);
        in_one_clearing || map.line_is_clear_3d(from, to).unwrap_or_else(by_areas)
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
