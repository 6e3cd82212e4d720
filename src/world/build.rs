//! The ways to make a [`World`].

use std::sync::Arc;

use super::areas::Areas;
use super::map::Space;
use super::tiles::{Terrain, Tiles};
use super::triangles::BuiltLevel;
use super::{
    AreaMap, AreaOptions, Axes, Door, Doors, Grid, Progress, TileOptions, TriangleOptions,
    Triangles, Walls, World,
};
use crate::Result;

impl World {
    /// A 3D level, from its triangles and those of its doors.
    ///
    /// # Errors
    /// If there is no triangle, a position is not finite, an index or an option is out of range,
    /// two doors share a name, or there are over 2^21 triangles or 4,096 doors, or `smallest_gap`
    /// is far too small for the level.
    pub fn from_triangles(
        level: Triangles,
        doors: Vec<Door<Triangles>>,
        options: &TriangleOptions,
    ) -> Result<Self> {
        Self::from_triangles_with_progress(level, doors, options, &mut |_| Ok(()))
    }

    /// [`Self::from_triangles`], reporting about once in each hundredth of the work.
    ///
    /// # Errors
    /// Also whatever `progress` returns.
    pub fn from_triangles_with_progress(
        level: Triangles,
        doors: Vec<Door<Triangles>>,
        options: &TriangleOptions,
        progress: Progress,
    ) -> Result<Self> {
        options.axes.check()?;
        let states = Doors::new(&doors)?;
        let built = BuiltLevel::new(level, doors, *options, progress)?;
        Ok(Self::new(Space::Level(Arc::new(built), states), options.axes))
    }

    /// Hex tiles over a grid.
    ///
    /// # Errors
    /// If an option is out of range, or there would be over 2^24 tiles or 256 MiB of PVS.
    pub fn from_grid(grid: Grid, options: &TileOptions) -> Result<Self> {
        Self::from_grid_in(Axes::default(), grid, options, &mut |_| Ok(()))
    }

    /// [`Self::from_grid`], on the ground of `axes`, reporting about once in each hundredth of the
    /// work. Zones are in the game's coordinates.
    ///
    /// # Errors
    /// Also if the origin is not finite, and whatever `progress` returns.
    pub fn from_grid_in(
        axes: Axes,
        grid: Grid,
        options: &TileOptions,
        progress: Progress,
    ) -> Result<Self> {
        axes.check()?;
        Self::from_terrain(axes, Terrain::Grid(grid), options, progress)
    }

    /// Hex tiles over wall segments.
    ///
    /// # Errors
    /// As [`Self::from_grid`], or if the walls cross each other over 2^20 times, or plainly belong
    /// to a rectangle that begins below zero, which needs [`Self::from_segments_in`].
    pub fn from_segments(walls: Walls, options: &TileOptions) -> Result<Self> {
        walls.check_needs_no_origin()?;
        Self::from_segments_in(Axes::default(), walls, options, &mut |_| Ok(()))
    }

    /// [`Self::from_segments`], on the ground of `axes`, reporting about once in each hundredth of
    /// the work. Segments and zones are in the game's coordinates.
    ///
    /// # Errors
    /// Also if the origin is not finite, and whatever `progress` returns.
    pub fn from_segments_in(
        axes: Axes,
        mut walls: Walls,
        options: &TileOptions,
        progress: Progress,
    ) -> Result<Self> {
        axes.check()?;
        walls.shift(-axes.ground_origin())?;
        Self::from_terrain(axes, Terrain::Walls(walls), options, progress)
    }

    fn from_terrain(
        axes: Axes,
        terrain: Terrain,
        options: &TileOptions,
        progress: Progress,
    ) -> Result<Self> {
        let zones = options.zones.iter().map(|zone| zone.shifted(-axes.ground_origin())).collect();
        let tiles = Tiles::new(terrain, &TileOptions { zones, ..*options })?;
        let pvs = tiles.build_pvs(progress)?;
        Ok(Self::new(Space::Tiles(tiles, pvs), axes))
    }

    /// An engine's own areas. Two see each other if either is in the other's row.
    ///
    /// # Errors
    /// If `visible` has the wrong length, a box is inside out, a number is not finite, or there
    /// are no areas or over 32,768.
    pub fn from_areas(map: AreaMap, options: &AreaOptions) -> Result<Self> {
        Self::from_areas_in(Axes::default(), map, options)
    }

    /// [`Self::from_areas`], with the up axis and the origin of `axes`.
    ///
    /// # Errors
    /// Also if the origin is not finite.
    pub fn from_areas_in(axes: Axes, mut map: AreaMap, options: &AreaOptions) -> Result<Self> {
        axes.check()?;
        let visible = std::mem::take(&mut map.visible);
        let areas = Areas::new(map.placed(Axes::with_up(axes.up)), options)?;
        let pvs = areas.symmetric_pvs(&visible)?;
        Ok(Self::new(Space::Areas(Arc::new(areas), pvs), axes))
    }
}
