//! Changes to a map in a running game: doors, and cells that are built or destroyed.

use glam::{UVec2, Vec2};

use super::map::Space;
use super::tiles::{Terrain, Tiles};
use super::{Aabb, Map};
use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

impl Map {
    /// The box round a door.
    pub fn door_bounds(&self, door: u16) -> Aabb {
        if let Space::Level(built, _) = &self.space {
            return built.door_bounds(door);
        }
        let segments = self.walls().map_or(&[][..], |walls| walls.door(door));
        Aabb::around(segments.as_flattened().iter().map(|end| end.extend(0.0)))
    }

    pub(super) fn set_door(&mut self, name: &str, is_open: bool) -> Result<()> {
        let door = self.doors().find(name)?;
        if self.doors().is_shut(door) != is_open {
            return Ok(());
        }
        match &mut self.space {
            Space::Level(_, doors) => doors.set_shut(door, !is_open),
            Space::Tiles(tiles, pvs) => {
                let mut edited = tiles.clone();
                let mut changed = Vec::new();
                if let Terrain::Walls(walls) = &mut edited.terrain {
                    walls.doors.set_shut(door, !is_open);
                    changed = walls.door(door).to_vec();
                }
                *pvs = edited.patched_pvs(pvs, &changed, is_open)?;
                *tiles = edited;
            }
            Space::Areas(..) => {}
        }
        self.history.record(is_open.then(|| self.door_bounds(door)));
        Ok(())
    }

    /// Without `is_opaque`, a cell stops sight if it is blocked, unless it was last see-through.
    pub(super) fn set_cell(
        &mut self,
        cell: UVec2,
        is_blocked: bool,
        is_opaque: Option<bool>,
    ) -> Result<()> {
        let no_grid = || {
            let message = "only a grid has cells to build or destroy; give other worlds doors";
            Error::new(ErrorCode::Unsupported, message)
        };
        let Space::Tiles(tiles, pvs) = &mut self.space else { return Err(no_grid()) };
        let Terrain::Grid(grid) = &tiles.terrain else { return Err(no_grid()) };
        let (width, height) = (grid.width(), grid.height());
        ensure!(
            cell.x < width && cell.y < height,
            InvalidArgument,
            "no cell at column {}, row {}; the grid is {width} x {height}",
            cell.x,
            cell.y
        );
        let is_opaque = is_opaque.unwrap_or(is_blocked && !grid.is_see_through(cell));
        let (column, row) = (cell.x as i32, cell.y as i32);
        let was_opaque = grid.is_opaque(column, row);
        if (grid.is_blocked(column, row), was_opaque) == (is_blocked, is_opaque) {
            return Ok(());
        }
        let corners @ [min, max]: [Vec2; 2] =
            [cell, cell + 1].map(|corner| corner.as_vec2() * grid.cell_size());
        // The map changes only once nothing can fail.
        let terrain = Terrain::Grid(grid.with_cell(cell, is_blocked, is_opaque));
        let edited = Tiles { terrain, ..tiles.clone() };
        if was_opaque != is_opaque {
            *pvs = edited.patched_pvs(pvs, &[corners], was_opaque)?;
        }
        *tiles = edited;
        let bounds = Aabb { min: min.extend(0.0), max: max.extend(0.0) };
        self.history.record((was_opaque && !is_opaque).then_some(bounds));
        Ok(())
    }
}
