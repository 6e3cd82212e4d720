//! The [`Map`]: one interface over tiles, engine areas and triangles, in one frame.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};

use super::areas::Areas;
use super::history::History;
use super::level::{Level, Search};
use super::pvs::Pvs;
use super::tiles::{Terrain, Tiles};
use super::triangles::BuiltLevel;
use super::{Aabb, Doors, Grid, Teleport, Walls, Zone};

/// A [`World`](super::World) in the frame that the crate works in: z is up, and a 2D map begins at
/// zero. Its methods answer as the world's of the same names do, and follow every door and edit.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub(super) space: Space,
    pub(super) history: History,
}

#[derive(Clone, Debug)]
pub(super) enum Space {
    Tiles(Tiles, Pvs),
    Areas(Arc<Areas>, Pvs),
    Level(Arc<BuiltLevel>, Doors),
}

impl Map {
    /// Rises with each change to a door or a cell.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.history.revision
    }

    /// Boxes round the doors and cells that stopped blocking sight after `revision`. Those of long
    /// ago are merged into one. On a 2D map they lie at z = 0.
    pub fn opened_since(&self, revision: u64) -> impl Iterator<Item = Aabb> {
        self.history.opened_since(revision)
    }

    /// What was built from triangles, if the map was. Its queries take [`Self::doors`].
    #[inline]
    pub fn level(&self) -> Option<&Level> {
        match &self.space {
            Space::Level(built, _) => Some(&built.level),
            _ => None,
        }
    }

    #[inline]
    pub fn doors(&self) -> &Doors {
        static NONE: LazyLock<Doors> = LazyLock::new(Doors::default);
        match &self.space {
            Space::Level(_, doors) => doors,
            _ => self.walls().map_or_else(|| &*NONE, |walls| &walls.doors),
        }
    }

    pub fn smallest_gap(&self) -> Option<f32> {
        match &self.space {
            Space::Level(built, _) => Some(built.options.smallest_gap),
            _ => None,
        }
    }

    #[inline]
    pub fn area_count(&self) -> u32 {
        match &self.space {
            Space::Tiles(_, pvs) | Space::Areas(_, pvs) => pvs.area_count(),
            Space::Level(built, _) => built.level.cell_count(),
        }
    }

    #[inline]
    pub fn area_at(&self, position: Vec3) -> Option<u32> {
        match &self.space {
            Space::Tiles(tiles, _) => tiles.layout.tile_at(position.truncate()),
            Space::Areas(areas, _) => areas.area_at(position),
            Space::Level(built, doors) => built.level.cell_at(position, doors),
        }
    }

    /// On triangles it searches and allocates; a tick should ask the [`Level`] about regions.
    #[inline]
    pub fn can_see(&self, a: u32, b: u32) -> bool {
        match &self.space {
            Space::Tiles(_, pvs) | Space::Areas(_, pvs) => pvs.contains(a, b),
            Space::Level(built, doors) => built.level.cells_may_see(
                [a, b],
                built.vision_radius(),
                doors,
                &mut Search::default(),
            ),
        }
    }

    pub fn visible_from(&self, area: u32) -> impl Iterator<Item = u32> {
        let (stored, searched) = match &self.space {
            Space::Tiles(_, pvs) | Space::Areas(_, pvs) => (Some(pvs.visible_from(area)), None),
            Space::Level(built, doors) => {
                let (level, mut search) = (&built.level, Search::default());
                let is_seen = move |&other: &u32| {
                    level.cells_may_see([area, other], built.vision_radius(), doors, &mut search)
                };
                (None, Some((0..level.cell_count()).filter(is_seen)))
            }
        };
        stored.into_iter().flatten().chain(searched.into_iter().flatten())
    }

    #[inline]
    pub fn area_center(&self, area: u32) -> Vec3 {
        match &self.space {
            _ if area >= self.area_count() => Vec3::NAN,
            Space::Tiles(tiles, _) => tiles.layout.center(area).as_vec2().extend(0.0),
            Space::Areas(areas, _) => areas.boxes[area as usize].center(),
            Space::Level(built, _) => built.level.cell_bounds(area).center(),
        }
    }

    #[inline]
    pub fn for_areas_within(&self, position: Vec3, radius: f32, mut visit: impl FnMut(u32, f32)) {
        match &self.space {
            _ if !(radius >= 0.0) => {}
            Space::Tiles(tiles, _) if position.truncate().is_finite() => {
                tiles.layout.for_tiles_within(position.truncate(), radius, visit);
            }
            Space::Areas(areas, _) if position.is_finite() => {
                areas.for_areas_within(position, radius, visit);
            }
            Space::Level(built, _) if position.is_finite() => {
                built.level.for_cells_within(position, radius, &mut visit);
            }
            _ => {}
        }
    }

    pub fn bounds(&self) -> Aabb {
        match &self.space {
            Space::Tiles(tiles, _) => {
                Aabb { min: Vec3::ZERO, max: tiles.layout.size.as_vec2().extend(0.0) }
            }
            Space::Areas(areas, _) => areas.bounds,
            Space::Level(built, _) => built.level.bounds,
        }
    }

    #[inline]
    pub fn vision_radius(&self) -> f32 {
        match &self.space {
            Space::Tiles(tiles, _) => tiles.largest_vision_radius,
            Space::Areas(areas, _) => areas.vision_radius,
            Space::Level(built, _) => built.vision_radius(),
        }
    }

    #[inline]
    pub fn vision_radius_at(&self, position: Vec3) -> f32 {
        match self.tiles() {
            Some(tiles) => tiles.vision_radius_at(position.truncate()),
            None => self.vision_radius(),
        }
    }

    /// `None` unless the map is 2D.
    pub fn line_is_clear(&self, a: Vec2, b: Vec2) -> Option<bool> {
        Some(match &self.tiles()?.terrain {
            Terrain::Grid(grid) => grid.line_is_clear(a, b),
            Terrain::Walls(walls) => walls.line_is_clear(a, b),
        })
    }

    /// `None` on an engine's areas. A 2D map ignores z.
    pub fn line_is_clear_3d(&self, a: Vec3, b: Vec3) -> Option<bool> {
        match &self.space {
            Space::Level(built, doors) => Some(built.level.line_is_clear(a, b, doors)),
            _ => self.line_is_clear(a.truncate(), b.truncate()),
        }
    }

    pub fn tile_radius(&self) -> Option<f32> {
        Some(self.tiles()?.layout.radius as f32)
    }

    pub fn grid(&self) -> Option<&Grid> {
        match &self.tiles()?.terrain {
            Terrain::Grid(grid) => Some(grid),
            Terrain::Walls(_) => None,
        }
    }

    pub fn walls(&self) -> Option<&Walls> {
        match &self.tiles()?.terrain {
            Terrain::Grid(_) => None,
            Terrain::Walls(walls) => Some(walls),
        }
    }

    pub fn zones(&self) -> &[Zone] {
        self.tiles().map_or(&[], |tiles| &tiles.zones)
    }

    /// Empty but for an engine's areas.
    pub fn area_boxes(&self) -> &[Aabb] {
        self.areas().map_or(&[], |areas| &areas.boxes)
    }

    /// The engine's areas that come within `tolerance` of one and can be seen from it, each with
    /// the box of reported positions that the two share.
    pub fn openings_of(&self, area: u32, tolerance: f32) -> Vec<(u32, Aabb)> {
        let [least, most] = self.eye_height();
        let stance = |area: u32| {
            let Aabb { min, max } = self.area_boxes()[area as usize];
            Aabb { min: min - Vec3::Z * most - tolerance, max: max - Vec3::Z * least + tolerance }
        };
        let (own, mut openings) = (stance(area), Vec::new());
        let radius = own.min.distance(own.max) / 2.0 + 2.0 * tolerance;
        let Space::Areas(areas, pvs) = &self.space else { return openings };
        areas.for_areas_within(own.center(), radius, |other, _| {
            let theirs = stance(other);
            let opening = Aabb { min: own.min.max(theirs.min), max: own.max.min(theirs.max) };
            if other != area && opening.min.cmple(opening.max).all() && pvs.contains(area, other) {
                openings.push((other, opening));
            }
        });
        openings
    }

    pub fn eye_height(&self) -> [f32; 2] {
        self.areas().map_or([0.0; 2], |areas| areas.eye_height)
    }

    pub fn spawns(&self) -> &[Vec3] {
        self.areas().map_or(&[], |areas| &areas.spawns)
    }

    pub fn teleports(&self) -> &[Teleport] {
        self.areas().map_or(&[], |areas| &areas.teleports)
    }

    #[inline]
    fn tiles(&self) -> Option<&Tiles> {
        match &self.space {
            Space::Tiles(tiles, _) => Some(tiles),
            _ => None,
        }
    }

    fn areas(&self) -> Option<&Areas> {
        match &self.space {
            Space::Areas(areas, _) => Some(areas),
            _ => None,
        }
    }
}
