//! Bindings that build and save a world, which only the core has. Zones, boxes and segments cross
//! as the baked format's flat records.

use glam::Vec3;
use wasm_bindgen::prelude::*;

use super::world::RawWorld;
use crate::error::ensure;
use crate::world::{
    AreaMap, AreaOptions, Axes, Door, Grid, TileOptions, TriangleOptions, Triangles, Up, Walls,
    World, Zone, segments_from,
};
use crate::{Error, ErrorCode, Result};

#[wasm_bindgen]
extern "C" {
    /// Receives a build's progress. It never throws, and answers false if the user's callback
    /// threw.
    pub type BuildObserver;

    #[wasm_bindgen(method)]
    fn report(this: &BuildObserver, share: f32) -> bool;
}

impl BuildObserver {
    fn progress(&self) -> impl FnMut(f32) -> Result<()> {
        |share| {
            ensure!(self.report(share), InvalidArgument, "onProgress threw");
            Ok(())
        }
    }
}

/// A part's coordinates and indices.
type Arrays = (Vec<f32>, Option<Vec<u32>>);

/// Collects the parts of a map, one array at a time.
#[wasm_bindgen]
#[derive(Default)]
pub struct RawParts {
    /// The walls, and then each door.
    parts: Vec<Door<Arrays>>,
}

#[wasm_bindgen]
impl RawParts {
    /// Refuses too large a level before any of it is copied.
    pub fn check_size(coordinate_count: f64, index_count: f64) -> Result<()> {
        Triangles::check_size((coordinate_count / 3.0) as usize, index_count as usize)
    }

    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, coordinates: Vec<f32>, indices: Option<Vec<u32>>) {
        self.parts.push(Door { name, shape: (coordinates, indices) });
    }
}

impl RawParts {
    /// The walls and the doors, each made by `shape` from its name in messages and its arrays.
    fn into_shapes<Shape: Default>(
        self,
        shape: impl Fn(&str, &[f32], Option<Vec<u32>>) -> Result<Shape>,
    ) -> Result<(Shape, Vec<Door<Shape>>)> {
        let (mut walls, mut doors) = (Shape::default(), Vec::new());
        for (index, Door { name, shape: (coordinates, indices) }) in (0..).zip(self.parts) {
            if index == 0 {
                walls = shape(&name, &coordinates, indices)?;
            } else {
                let shape = shape(&format!("door \"{name}\""), &coordinates, indices)?;
                doors.push(Door { name, shape });
            }
        }
        Ok((walls, doors))
    }
}

fn triangles(what: &str, coordinates: &[f32], indices: Option<Vec<u32>>) -> Result<Triangles> {
    let (points, rest) = coordinates.as_chunks();
    ensure!(
        rest.is_empty(),
        InvalidArgument,
        "{what} needs x, y and z for each position, got {} numbers",
        coordinates.len()
    );
    Ok(Triangles { positions: points.iter().copied().map(Vec3::from).collect(), indices })
}

/// 1 if y is up, then the origin unless it was left out.
fn axes_from(numbers: &[f32]) -> Axes {
    let up = if numbers.first() == Some(&1.0) { Up::Y } else { Up::Z };
    Axes { origin: numbers.get(1..4).map_or(Vec3::ZERO, Vec3::from_slice), up }
}

/// The vision radius, the tile radius (NaN for the default), then the zones.
fn tile_options(numbers: &[f32]) -> Result<TileOptions> {
    let [vision_radius, tile_radius, ref zones @ ..] = *numbers else {
        return Err(Error::new(ErrorCode::InvalidArgument, "visionRadius is required"));
    };
    let tile_radius = (!tile_radius.is_nan()).then_some(tile_radius);
    Ok(TileOptions { vision_radius, tile_radius, zones: Zone::from_records(zones)? })
}

#[wasm_bindgen]
impl RawWorld {
    pub fn from_triangles(
        parts: RawParts,
        smallest_gap: f32,
        vision_radius: Option<f32>,
        axes: &[f32],
        observer: &BuildObserver,
    ) -> Result<RawWorld> {
        let (level, doors) = parts.into_shapes(triangles)?;
        let options = TriangleOptions { smallest_gap, vision_radius, axes: axes_from(axes) };
        World::from_triangles_with_progress(level, doors, &options, &mut observer.progress())
            .map(Self::from)
    }

    #[expect(clippy::too_many_arguments, reason = "numbers cross with no allocation")]
    pub fn from_grid(
        width: u32,
        height: u32,
        blocked: Vec<u8>,
        opaque: Option<Vec<u8>>,
        cell_size: f32,
        options: &[f32],
        axes: &[f32],
        observer: &BuildObserver,
    ) -> Result<RawWorld> {
        let mut grid = Grid::new(width, height, blocked, cell_size)?;
        if let Some(opaque) = opaque {
            grid = grid.with_opaque(opaque)?;
        }
        let options = tile_options(options)?;
        World::from_grid_in(axes_from(axes), grid, &options, &mut observer.progress())
            .map(Self::from)
    }

    pub fn from_segments(
        width: f32,
        height: f32,
        parts: RawParts,
        options: &[f32],
        axes: &[f32],
        observer: &BuildObserver,
    ) -> Result<RawWorld> {
        let (segments, doors) =
            parts.into_shapes(|what, coordinates, _| segments_from(what, coordinates))?;
        let (walls, options) =
            (Walls::with_doors(width, height, segments, &doors)?, tile_options(options)?);
        if axes.len() == 1 {
            walls.check_needs_no_origin()?;
        }
        World::from_segments_in(axes_from(axes), walls, &options, &mut observer.progress())
            .map(Self::from)
    }

    #[expect(clippy::too_many_arguments, reason = "numbers cross with no allocation")]
    pub fn from_areas(
        boxes: &[f32],
        visible: Vec<u8>,
        spawns: &[f32],
        teleports: &[f32],
        vision_radius: f32,
        lowest_eye: f32,
        highest_eye: f32,
        axes: &[f32],
    ) -> Result<RawWorld> {
        let map = AreaMap { visible, ..AreaMap::from_records(boxes, spawns, teleports) };
        let options = AreaOptions {
            vision_radius: Some(vision_radius),
            eye_height: [lowest_eye, highest_eye],
        };
        World::from_areas_in(axes_from(axes), map, &options).map(Self::from)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.world.snapshot().to_bytes()
    }
}
