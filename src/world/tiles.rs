//! Hex tiles over a grid or over walls.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::cells::Axis;
use super::hex::HexLayout;
use super::hex_pvs::{Aim, sweep_axis};
use super::progress::{Progress, with_progress};
use super::pvs::Pvs;
use super::zones::check_zones;
use super::{Grid, Walls, Zone, check_vision_radius, trapezoids};
use crate::Result;
use crate::error::ensure;

/// Settings for a world of hex tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct TileOptions {
    /// How far anyone sees outside the zones. May be infinite, if `tile_radius` is given.
    pub vision_radius: f32,
    /// From centre to corner; by default `vision_radius / 16`. Smaller tiles hide more pairs, and
    /// halving the radius takes 16 times the memory.
    pub tile_radius: Option<f32>,
    /// Places with a vision radius of their own. At most 4,096.
    pub zones: Vec<Zone>,
}

impl TileOptions {
    /// The default tile radius, and no zones.
    pub fn new(vision_radius: f32) -> Self {
        Self { vision_radius, tile_radius: None, zones: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Terrain {
    Grid(Grid),
    Walls(Walls),
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    pub terrain: Terrain,
    pub layout: HexLayout,
    pub zones: Arc<[Zone]>,
    /// The vision radius outside the zones.
    pub vision_radius: f32,
    pub largest_vision_radius: f32,
}

impl Tiles {
    pub fn new(terrain: Terrain, options: &TileOptions) -> Result<Self> {
        let TileOptions { vision_radius, tile_radius, ref zones } = *options;
        check_vision_radius("visionRadius", vision_radius)?;
        ensure!(
            vision_radius.is_finite() || tile_radius.is_some(),
            InvalidArgument,
            "an unlimited visionRadius needs a tileRadius"
        );
        check_zones(zones)?;
        let size = match &terrain {
            Terrain::Grid(grid) => grid.size(),
            Terrain::Walls(walls) => walls.size(),
        };
        let layout = HexLayout::new(size, tile_radius.unwrap_or(vision_radius / 16.0))?;
        let radii = zones.iter().map(|zone| zone.vision_radius);
        let largest_vision_radius = radii.fold(vision_radius, f32::max);
        Ok(Self { terrain, layout, zones: zones[..].into(), vision_radius, largest_vision_radius })
    }

    pub fn pvs(&self, rows: Option<&[u8]>) -> Result<Pvs> {
        let runs = self.layout.steps(&self.layout.window(self.largest_vision_radius.into()));
        Pvs::check_size(self.layout.count(), runs.iter().map(ExactSizeIterator::len).sum())?;
        Pvs::new(self.layout.count(), runs.into_iter().flatten().collect(), rows)
    }

    pub fn build_pvs(&self, progress: Progress) -> Result<Pvs> {
        let mut pvs = self.pvs(None)?;
        let range = self.largest_vision_radius.into();
        with_progress(progress, |progress| {
            // The second axis covers twice the angle.
            for (axis, start, weight) in [(Axis::X, 0.0, 0.35), (Axis::Y, 0.35, 0.65)] {
                let cells = match &self.terrain {
                    Terrain::Grid(grid) => grid.cells(axis, [DVec2::ZERO, self.layout.size])?,
                    Terrain::Walls(walls) => trapezoids::cells(walls, axis)?,
                };
                let mut report = |done: f64| progress((start + weight * done) as f32);
                let aim = |_, _| Some(Aim::ALL);
                sweep_axis(&mut pvs, &self.layout, range, axis, &cells, &aim, &mut report)?;
            }
            Ok(pvs)
        })
    }

    #[inline]
    pub fn vision_radius_at(&self, point: Vec2) -> f32 {
        let zone = self.zones.iter().rfind(|zone| zone.contains(point));
        zone.map_or(self.vision_radius, |zone| zone.vision_radius)
    }
}
