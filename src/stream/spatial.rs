//! Finds the objects in view at a cost that follows their number, not the level's size.
//!
//! Objects are listed by the square cell of x and y that they stand in. Empty cells take no memory,
//! so a far outlier costs nothing. Objects of very different radii have separate grids, so one
//! large object does not widen the search for the rest.

use std::collections::HashMap;

use crate::Result;
use crate::error::{Shown, ensure};

/// Each grid holds objects up to this many times as large as those of the grid before.
const GRID_RATIO: f64 = 4.0;

/// Where an object is, and how far it extends from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// The centre's x position, in world units.
    pub x: f64,
    /// The centre's y position, in world units.
    pub y: f64,
    /// A third axis, which counts in a distance only if both ends have it.
    pub z: Option<f64>,
    /// The object is in view when any point within this distance of its centre is.
    pub radius: f64,
}

impl Sphere {
    pub(super) fn check(self, id: u32) -> Result<Self> {
        let (Self { x, y, radius, .. }, z) = (self, self.z.unwrap_or(0.0));
        ensure!(
            x.is_finite() && y.is_finite(),
            InvalidArgument,
            "object {id}: x and y must be finite, got {} and {}",
            Shown(x),
            Shown(y)
        );
        ensure!(z.is_finite(), InvalidArgument, "object {id}: z must be finite, got {}", Shown(z));
        ensure!(
            radius >= 0.0 && radius.is_finite(),
            InvalidArgument,
            "object {id}: radius must be finite and 0 or more, got {}",
            Shown(radius)
        );
        Ok(self)
    }
}

type Cell = [i32; 2];

struct Grid {
    /// No object in this grid has a greater radius.
    radius: f64,
    side: f64,
    cells: HashMap<Cell, Vec<(Sphere, u32)>>,
}

impl Grid {
    /// The cast saturates, so whatever lies beyond the last cell shares it.
    fn cell_of(&self, x: f64, y: f64) -> Cell {
        [x, y].map(|at| (at / self.side).floor() as i32)
    }
}

/// Where an object is listed.
#[derive(Clone, Copy, Default)]
struct Place {
    grid: u32,
    cell: Cell,
    at: u32,
}

pub(super) struct SpatialIndex {
    pub vision_radius: f64,
    grids: Vec<Grid>,
    places: Vec<Place>,
}

impl SpatialIndex {
    pub fn new(vision_radius: f64) -> Self {
        Self { vision_radius, grids: Vec::new(), places: Vec::new() }
    }

    pub fn insert(&mut self, object: usize, sphere: Sphere) {
        let number = self.grid_for(sphere.radius);
        let grid = &mut self.grids[number];
        let cell = grid.cell_of(sphere.x, sphere.y);
        let entries = grid.cells.entry(cell).or_insert_with(|| Vec::with_capacity(1));
        if self.places.len() <= object {
            self.places.resize(object + 1, Place::default());
        }
        self.places[object] = Place { grid: number as u32, cell, at: entries.len() as u32 };
        entries.push((sphere, object as u32));
    }

    pub fn get(&self, object: usize) -> Sphere {
        let Place { grid, cell, at } = self.places[object];
        self.grids[grid as usize].cells[&cell][at as usize].0
    }

    pub fn remove(&mut self, object: usize) {
        let Place { grid, cell, at } = self.places[object];
        let cells = &mut self.grids[grid as usize].cells;
        let Some(entries) = cells.get_mut(&cell) else { return };
        entries.swap_remove(at as usize);
        if let Some(&(_, moved)) = entries.get(at as usize) {
            self.places[moved as usize].at = at;
        } else if entries.is_empty() {
            cells.remove(&cell);
        }
    }

    fn grid_for(&mut self, object_radius: f64) -> usize {
        let mut radius = (self.vision_radius / GRID_RATIO).max(f64::MIN_POSITIVE);
        while radius < object_radius {
            radius *= GRID_RATIO;
        }
        self.grids.iter().position(|grid| grid.radius == radius).unwrap_or_else(|| {
            let side = self.vision_radius + radius;
            self.grids.push(Grid { radius, side, cells: HashMap::new() });
            self.grids.len() - 1
        })
    }

    /// Calls back with each object that reaches into `around`, and its distance from the centre.
    pub fn visit(&self, around: Sphere, visit: &mut dyn FnMut(usize, f64)) {
        let Sphere { x, y, z, .. } = around;
        let mut visit_cell = |entries: &[(Sphere, u32)]| {
            for &(sphere, object) in entries {
                let (dx, dy) = (sphere.x - x, sphere.y - y);
                let dz = sphere.z.zip(z).map_or(0.0, |(to, from)| to - from);
                let (squared, reach) = (dx * dx + dy * dy + dz * dz, around.radius + sphere.radius);
                if squared <= reach * reach {
                    visit(object as usize, (squared.sqrt() - sphere.radius).max(0.0));
                }
            }
        };
        for grid in &self.grids {
            // The reach is slightly too long, so that rounding cannot lose an object on the rim.
            let reach = (around.radius + grid.radius) * (1.0 + 1e-9);
            let [left, top] = grid.cell_of(x - reach, y - reach);
            let [right, bottom] = grid.cell_of(x + reach, y + reach);
            let span = |low: i32, high: i32| f64::from(high) - f64::from(low) + 1.0;
            if reach.is_infinite()
                || span(left, right) * span(top, bottom) > grid.cells.len() as f64
            {
                grid.cells.values().for_each(|entries| visit_cell(entries));
                continue;
            }
            for row in top..=bottom {
                for column in left..=right {
                    if let Some(entries) = grid.cells.get(&[column, row]) {
                        visit_cell(entries);
                    }
                }
            }
        }
    }
}
