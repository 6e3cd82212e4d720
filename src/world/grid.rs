//! Maps of square cells, which may stop movement, sight or both.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2, Vec2Swizzles};

use super::cells::{Axis, Cells, CellsBuilder, Edge, Gap};
use super::check_length;
use crate::Result;
use crate::error::ensure;

const MAX_SIDE: u32 = 65_536;
const MAX_CELLS: u64 = 1 << 26;

/// A map of square cells. Cell (c, r) covers [c, c+1] x [r, r+1] times the cell size.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    width: u32,
    height: u32,
    blocked: Arc<Vec<u8>>,
    opaque: Arc<Vec<u8>>,
    /// A bit for each cell that hid nobody when it was last blocked.
    see_through: Arc<Vec<u8>>,
    cell_size: f32,
}

impl Grid {
    /// `blocked` holds the rows one after another; any value but 0 stops movement, and sight too
    /// unless [`Self::with_opaque`] says otherwise.
    ///
    /// # Errors
    /// If `blocked` is not `width * height` long, the cell size is not a positive length, or the
    /// grid is empty, has a side over 65,536, or has over 2^26 cells.
    pub fn new(width: u32, height: u32, blocked: Vec<u8>, cell_size: f32) -> Result<Self> {
        let count = Self::check_size(width, height)?;
        ensure!(
            blocked.len() == count,
            InvalidArgument,
            "blocked must hold {width} x {height} = {count} cells, got {}",
            blocked.len()
        );
        check_length("cellSize", cell_size)?;
        let (blocked, see_through) = (Arc::new(blocked), Arc::new(vec![0; count.div_ceil(8)]));
        Ok(Self { width, height, opaque: Arc::clone(&blocked), blocked, see_through, cell_size })
    }

    /// The same grid, in which only the cells that are not 0 in `opaque` stop sight.
    ///
    /// # Errors
    /// If `opaque` is not as long as `blocked`.
    pub fn with_opaque(self, opaque: Vec<u8>) -> Result<Self> {
        let count = self.blocked.len();
        ensure!(
            opaque.len() == count,
            InvalidArgument,
            "opaque must hold {} x {} = {count} cells, got {}",
            self.width,
            self.height,
            opaque.len()
        );
        let mut see_through = vec![0; count.div_ceil(8)];
        for (cell, (&blocked, &opaque)) in self.blocked.iter().zip(&opaque).enumerate() {
            see_through[cell / 8] |= u8::from(blocked != 0 && opaque == 0) << (cell % 8);
        }
        Ok(Self { opaque: Arc::new(opaque), see_through: Arc::new(see_through), ..self })
    }

    /// The same grid with one cell changed.
    pub(super) fn with_cell(&self, cell: UVec2, is_blocked: bool, is_opaque: bool) -> Self {
        let (mut grid, cell) = (self.clone(), (cell.y * self.width + cell.x) as usize);
        Arc::make_mut(&mut grid.blocked)[cell] = is_blocked.into();
        if Arc::ptr_eq(&self.blocked, &self.opaque) && is_blocked == is_opaque {
            grid.opaque = Arc::clone(&grid.blocked);
        } else {
            Arc::make_mut(&mut grid.opaque)[cell] = is_opaque.into();
        }
        if is_blocked {
            let bits = &mut Arc::make_mut(&mut grid.see_through)[cell / 8];
            *bits = *bits & !(1 << (cell % 8)) | u8::from(!is_opaque) << (cell % 8);
        }
        grid
    }

    /// Whether a cell hid nobody when it was last blocked.
    pub(super) fn is_see_through(&self, cell: UVec2) -> bool {
        let cell = (cell.y * self.width + cell.x) as usize;
        self.see_through[cell / 8] >> (cell % 8) & 1 == 1
    }

    pub(super) fn see_through_bits(&self) -> &[u8] {
        &self.see_through
    }

    pub(super) fn add_see_through_bits(&mut self, bits: &[u8]) {
        let own = Arc::make_mut(&mut self.see_through);
        own.iter_mut().zip(bits).for_each(|(own, bits)| *own |= bits);
    }

    /// Whether `blocked` says all that there is to say.
    pub(super) fn is_plain(&self) -> bool {
        self.blocked == self.opaque && self.see_through.iter().all(|&bits| bits == 0)
    }

    /// The number of cells, for callers that must refuse a size before they allocate it.
    pub(crate) fn check_size(width: u32, height: u32) -> Result<usize> {
        let count = u64::from(width) * u64::from(height);
        ensure!(count > 0, InvalidArgument, "a grid must be 1 x 1 or more, got {width} x {height}");
        ensure!(
            width.max(height) <= MAX_SIDE && count <= MAX_CELLS,
            LimitExceeded,
            "a grid has at most {MAX_SIDE} cells a side and {MAX_CELLS} in all, got {width} x {height}"
        );
        Ok(count as usize)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The side of a cell, in world units.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The rows one after another; any value but 0 stops movement.
    pub fn blocked(&self) -> &[u8] {
        &self.blocked
    }

    /// The rows one after another; any value but 0 stops sight.
    pub fn opaque(&self) -> &[u8] {
        &self.opaque
    }

    /// Whether a cell stops movement. Everything outside the grid does.
    #[inline]
    pub fn is_blocked(&self, column: i32, row: i32) -> bool {
        self.is_set(&self.blocked, column, row)
    }

    /// Whether a cell stops sight. Everything outside the grid does.
    #[inline]
    pub fn is_opaque(&self, column: i32, row: i32) -> bool {
        self.is_set(&self.opaque, column, row)
    }

    #[inline]
    fn is_set(&self, cells: &[u8], column: i32, row: i32) -> bool {
        let (column, row) = (column as u32, row as u32);
        column >= self.width
            || row >= self.height
            || cells[(row * self.width + column) as usize] != 0
    }

    /// Whether the straight line between two points stays out of the opaque cells. It may touch a
    /// corner, run along a face, or slip between two that meet only at a corner.
    pub fn line_is_clear(&self, a: Vec2, b: Vec2) -> bool {
        let (Some(a), Some(b)) = (self.in_cells(a), self.in_cells(b)) else { return false };
        let steep = (b.y - a.y).abs() > (b.x - a.x).abs();
        let (a, b) = if steep { (a.yx(), b.yx()) } else { (a, b) };
        let (a, b) = if a.x <= b.x { (a, b) } else { (b, a) };
        let is_free = |x, y| !if steep { self.is_opaque(y, x) } else { self.is_opaque(x, y) };
        // The cells on either side of a coordinate: the same one, unless it is on a grid line.
        let sides = |at: f64| (at.ceil() as i32 - 1, at as i32);
        let touches_free = |x, y| is_free(x, sides(y).0) || is_free(x, sides(y).1);
        if a == b {
            return touches_free(sides(a.x).0, a.y) || touches_free(sides(a.x).1, a.y);
        }
        let offset = b - a;
        let mut entry = a.y;
        (a.x as i32..b.x.ceil() as i32).all(|x| {
            let end = f64::from(x + 1);
            // Dividing last keeps a line through a corner exactly on it.
            let exit = if end < b.x { a.y + (end - a.x) * offset.y / offset.x } else { b.y };
            let (low, high) = if entry < exit { (entry, exit) } else { (exit, entry) };
            entry = exit;
            if low == high {
                return touches_free(x, low);
            }
            (low as i32..high.ceil() as i32).all(|y| is_free(x, y))
        })
    }

    /// A point in units of cells, unless it is outside by more than rounding.
    fn in_cells(&self, point: Vec2) -> Option<DVec2> {
        let size = DVec2::new(self.width.into(), self.height.into());
        let point = point.as_dvec2() / f64::from(self.cell_size);
        let limit = size * (1.0 + 2.0 * f64::from(f32::EPSILON));
        (point.cmpge(DVec2::ZERO).all() && point.cmple(limit).all()).then(|| point.min(size))
    }

    pub(super) fn size(&self) -> DVec2 {
        DVec2::new(self.width.into(), self.height.into()) * f64::from(self.cell_size)
    }

    /// The clear space in a window as rectangles: runs of cells, joined where they repeat along
    /// `axis`.
    pub(super) fn cells(&self, axis: Axis, window: [DVec2; 2]) -> Result<Cells> {
        let size = DVec2::new(self.width.into(), self.height.into());
        let [min, max] = window.map(|corner| corner / f64::from(self.cell_size));
        let [min, max] = [min.floor(), max.ceil()].map(|at| axis.turn(at.min(size)).as_usizevec2());
        let (slab_stride, stride) = match axis {
            Axis::X => (1, self.width as usize),
            Axis::Y => (self.width as usize, 1),
        };
        let opaque = self.opaque();
        let scaled = |index: usize| index as f64 * f64::from(self.cell_size);
        let edge = |index: usize| Edge { id: index as u32, start: scaled(index), slope: 0.0 };
        // A portal of no width is the gap between two cells that meet at a corner.
        let mut builder = CellsBuilder::new(0.0);
        let mut gaps = Vec::new();
        for slab in min.x..max.x {
            gaps.clear();
            let mut start = min.y;
            for index in min.y..=max.y {
                if index == max.y || opaque[slab * slab_stride + index * stride] != 0 {
                    if start < index {
                        gaps.push(Gap { floor: edge(start), ceiling: edge(index) });
                    }
                    start = index + 1;
                }
            }
            builder.add_slab(scaled(slab), scaled(slab + 1), &gaps, &[])?;
        }
        Ok(builder.finish())
    }
}
