//! Follows every sight line from a convex source through the cells of a map, with no sampling.
//!
//! This is portal stabbing (Teller and Séquin, "Visibility preprocessing for interactive
//! walkthroughs", 1991) in line space. It knows nothing of tiles: any convex source will do, and
//! the caller tests its own targets against each beam. Lines are followed toward +x only, so a
//! caller covers all directions by sweeping both axes, from both ends of a pair.

use glam::DVec2;

use super::beam::Beam;
use super::cells::{Cell, Cells, Portal};
use super::polygon::{Polygon, greater, lesser};

/// The points within `radius` of a box around the source. Nothing beyond is visited.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub min: DVec2,
    pub max: DVec2,
    pub radius: f64,
}

impl Reach {
    fn touches(&self, x: f64, low: f64, high: f64) -> bool {
        let across = greater(x - self.max.x, 0.0);
        let along = greater(greater(low - self.max.y, self.min.y - high), 0.0);
        across * across + along * along <= self.radius * self.radius
    }
}

pub(super) struct Sweep<'a> {
    cells: &'a Cells,
    /// Portals are this much wider at each end, so that a line which grazes a wall is kept.
    slack: f64,
    forks: Vec<(u32, Beam)>,
}

impl<'a> Sweep<'a> {
    pub fn new(cells: &'a Cells, slack: f64) -> Self {
        Self { cells, slack, forks: Vec::new() }
    }

    /// Visits each cell that sight lines from `source` enter, with those lines. A point of the
    /// cell is seen exactly if it is on one of them.
    ///
    /// The source must lie in the cell `start`, or pass [`Self::is_in_the_open`] from it.
    pub fn run(
        &mut self,
        source: &Polygon,
        start: u32,
        slopes: [f64; 2],
        reach: &Reach,
        mut visit: impl FnMut(&Cell, &Beam),
    ) {
        self.forks.extend(Beam::through(source, slopes).map(|beam| (start, beam)));
        while let Some((index, mut beam)) = self.forks.pop() {
            let mut next = Some(index);
            while let Some(index) = next {
                let first = &self.cells.all()[index as usize];
                let left = greater(first.left, reach.min.x);
                let (cell, right) = self.glide(first, left, &beam, reach);
                if right > left {
                    visit(&Cell::open_stretch(left, right), &beam);
                }
                let Some(cell) = cell else { break };
                visit(cell, &beam);
                next = self.leave(cell, &mut beam, reach);
            }
        }
    }

    /// Crosses the cells in which the beam loses no line. Most cells end at the corner of some far
    /// wall, so this spares most visits. Gives the first other cell in reach, and how far it came.
    #[inline]
    fn glide(
        &self,
        mut cell: &'a Cell,
        left: f64,
        beam: &Beam,
        reach: &Reach,
    ) -> (Option<&'a Cell>, f64) {
        let fits = |x: f64, [floor, ceiling]: [f64; 2]| {
            let [low, high] = beam.span_at(x);
            floor - 2.0 * self.slack <= low && high <= ceiling + 2.0 * self.slack
        };
        if !fits(left, cell.span_at(left)) {
            return (Some(cell), left);
        }
        let end = reach.max.x + reach.radius;
        while cell.right < end {
            let [low, high] = beam.span_at(cell.right);
            match self.portals_from(cell, low).first() {
                Some(portal) if portal.low <= low && high <= portal.high => {
                    cell = &self.cells.all()[portal.to as usize];
                }
                _ => return (Some(cell), cell.left),
            }
            if !reach.touches(cell.left, low, high) {
                return (None, cell.left);
            }
        }
        if fits(end, cell.span_at(end)) { (None, end) } else { (Some(cell), cell.left) }
    }

    /// The portals of a cell that are not wholly below `y`.
    #[inline]
    fn portals_from(&self, cell: &Cell, y: f64) -> &'a [Portal] {
        let portals = self.cells.portals(cell);
        let below = portals.partition_point(|portal| portal.high + self.slack < y);
        &portals[below..]
    }

    /// Narrows the beam to the last portal that it passes, and forks it at any others.
    #[inline]
    fn leave(&mut self, cell: &Cell, beam: &mut Beam, reach: &Reach) -> Option<u32> {
        let x = cell.right;
        let [low, high] = beam.span_at(x);
        let narrow = |beam: &mut Beam, floor: f64, ceiling: f64| {
            if low < floor {
                beam.keep_above(x, floor);
            }
            if high > ceiling {
                beam.keep_below(x, ceiling);
            }
        };
        let mut last = None;
        for portal in self.portals_from(cell, low) {
            let (floor, ceiling) = (portal.low - self.slack, portal.high + self.slack);
            if floor > high {
                break;
            }
            if reach.touches(x, greater(floor, low), lesser(ceiling, high))
                && let Some((to, floor, ceiling)) = last.replace((portal.to, floor, ceiling))
            {
                let mut fork = *beam;
                narrow(&mut fork, floor, ceiling);
                self.forks.push((to, fork));
            }
        }
        let (to, floor, ceiling) = last?;
        narrow(beam, floor, ceiling);
        Some(to)
    }

    /// Whether the lines through `source` meet no wall between its left end, which must be over
    /// the cell `start`, and its right end. If so it can be swept whole, not piece by piece.
    pub fn is_in_the_open(
        &self,
        source: &Polygon,
        start: u32,
        slopes: [f64; 2],
        [left, right]: [f64; 2],
    ) -> bool {
        let beam = Beam::around(source, slopes);
        let fits = |x: f64, [floor, ceiling]: [f64; 2]| {
            let [low, high] = beam.span_at(x);
            floor <= low && high <= ceiling
        };
        let mut cell = &self.cells.all()[start as usize];
        if !fits(left, cell.span_at(left)) {
            return false;
        }
        while cell.right < right {
            let mut portals = self.cells.portals(cell).iter();
            let Some(portal) = portals.find(|portal| fits(cell.right, [portal.low, portal.high]))
            else {
                return false;
            };
            cell = &self.cells.all()[portal.to as usize];
        }
        fits(right, cell.span_at(right))
    }
}
