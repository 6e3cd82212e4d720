//! Sight between two discs on a grid, without the slack of tiles.
//!
//! The lines that cross both discs form a convex polygon in line space. The sweep carries that
//! polygon column by column from one disc to the other, and cuts it to each run of free cells.
//! If nothing is left, no line is clear.

use glam::{DVec2, Vec2};

use crate::world::Grid;

/// Free runs are widened by this many cells, so a line that grazes a corner counts as clear.
const GRAZE: f64 = 1e-4;
/// The sine of the widest fan of lines that is swept. With it every line advances along the main
/// axis; discs that are closer than it allows are taken to see each other.
const MAX_SPREAD: f64 = 0.66;
const MAX_CORNERS: usize = 16;
/// More separate beams than this are taken to get through.
const MAX_BEAMS: usize = 32;

/// A convex set of lines. Each corner is a line: its height at the first disc's centre, and its
/// slope.
#[derive(Clone, Copy)]
struct Beam {
    corners: [DVec2; MAX_CORNERS],
    count: usize,
}

impl Beam {
    fn corners(&self) -> &[DVec2] {
        &self.corners[..self.count]
    }

    /// The least and greatest height of its lines at `x`.
    fn heights(&self, x: f64) -> (f64, f64) {
        self.corners().iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), line| {
            let y = line.x + line.y * x;
            (if y < low { y } else { low }, if y > high { y } else { high })
        })
    }

    /// Keeps the lines whose height at `x` is within the run. False if none is left.
    fn confine(&mut self, x: f64, run: Run) -> bool {
        self.cut(|line| line.x + line.y * x - run.low);
        self.cut(|line| run.high - line.x - line.y * x);
        self.count > 0
    }

    fn cut(&mut self, inside: impl Fn(DVec2) -> f64) {
        // Skipping a cut only keeps more lines.
        if self.count == MAX_CORNERS || self.corners().iter().all(|&line| inside(line) >= 0.0) {
            return;
        }
        let before = *self;
        self.count = 0;
        let mut from = before.corners[before.count - 1];
        for &to in before.corners() {
            let (from_depth, to_depth) = (inside(from), inside(to));
            let crossing = ((from_depth >= 0.0) != (to_depth >= 0.0))
                .then(|| from.lerp(to, from_depth / (from_depth - to_depth)));
            for corner in crossing.into_iter().chain((to_depth >= 0.0).then_some(to)) {
                if self.count == MAX_CORNERS {
                    *self = before;
                    return;
                }
                self.corners[self.count] = corner;
                self.count += 1;
            }
            from = to;
        }
    }
}

/// Free cells in one column, as heights.
#[derive(Clone, Copy)]
struct Run {
    low: f64,
    high: f64,
}

#[derive(Clone, Copy)]
struct Disc {
    center: DVec2,
    radius: f64,
}

impl Disc {
    /// The heights that it covers in a column.
    fn heights(self, column: i32) -> Option<(f64, f64)> {
        let gap = ((self.center.x - f64::from(column) - 0.5).abs() - 0.5).max(0.0);
        let half = (self.radius * self.radius - gap * gap).sqrt();
        (gap <= self.radius).then_some((self.center.y - half, self.center.y + half))
    }
}

/// The grid, turned so that the sweep runs along +x.
struct Columns<'a> {
    grid: &'a Grid,
    transposed: bool,
}

impl Columns<'_> {
    fn is_opaque(&self, column: i32, row: i32) -> bool {
        if self.transposed {
            self.grid.is_opaque(row, column)
        } else {
            self.grid.is_opaque(column, row)
        }
    }

    fn size(&self) -> (i32, i32) {
        let (width, height) = (self.grid.width() as i32, self.grid.height() as i32);
        if self.transposed { (height, width) } else { (width, height) }
    }

    /// The runs of free cells between two heights, cut off there.
    fn runs(&self, column: i32, (low, high): (f64, f64)) -> impl Iterator<Item = Run> {
        let mut row = ((low - GRAZE).floor() as i32).max(0);
        let last = ((high + GRAZE).floor() as i32).min(self.size().1 - 1);
        std::iter::from_fn(move || {
            let first = (row..=last).find(|&row| !self.is_opaque(column, row))?;
            row = (first..=last).find(|&row| self.is_opaque(column, row)).unwrap_or(last + 1);
            Some(Run { low: f64::from(first) - GRAZE, high: f64::from(row) + GRAZE })
        })
    }
}

#[derive(Default)]
pub(in crate::radio) struct Sweep {
    beams: Vec<Beam>,
    next: Vec<Beam>,
}

impl Sweep {
    /// False only if no point of one disc has a clear line to any point of the other.
    pub fn discs_may_see(&mut self, grid: &Grid, a: (Vec2, f32), b: (Vec2, f32)) -> bool {
        let offset = (b.0 - a.0).abs();
        let columns = Columns { grid, transposed: offset.y > offset.x };
        let [mut source, mut target] = [a, b].map(|(center, radius)| {
            let center = if columns.transposed { Vec2::new(center.y, center.x) } else { center };
            let cell = f64::from(grid.cell_size());
            Disc { center: center.as_dvec2() / cell, radius: f64::from(radius) / cell + GRAZE }
        });
        if source.center.x > target.center.x {
            std::mem::swap(&mut source, &mut target);
        }
        lines_through(source, target).is_none_or(|all| self.passes(&columns, &all, source, target))
    }

    fn passes(&mut self, columns: &Columns, all: &Beam, source: Disc, target: Disc) -> bool {
        let touches = |heights: Option<(f64, f64)>, run: Run| {
            heights.is_some_and(|(low, high)| low <= run.high && high >= run.low)
        };
        let span = |beam: &Beam, x: f64| {
            let (enter, exit) = (beam.heights(x), beam.heights(x + 1.0));
            (enter.0.min(exit.0), enter.1.max(exit.1))
        };
        self.beams.clear();
        let first = ((source.center.x - source.radius).floor() as i32).max(0);
        let last = ((target.center.x + target.radius).floor() as i32).min(columns.size().0 - 1);
        for column in first..=last {
            let x = f64::from(column) - source.center.x;
            let (in_source, in_target) = (source.heights(column), target.heights(column));
            if in_source.is_none() && self.beams.is_empty() && x > 0.0 {
                return false;
            }
            self.next.clear();
            // Any line may start in a run that the source touches.
            let whole = in_source.map(|_| span(all, x));
            for run in whole.into_iter().flat_map(|heights| columns.runs(column, heights)) {
                if touches(in_source, run) {
                    if touches(in_target, run) {
                        return true;
                    }
                    let mut beam = *all;
                    if beam.confine(x + 1.0, run) {
                        self.next.push(beam);
                    }
                }
            }
            for beam in &self.beams {
                for run in columns.runs(column, span(beam, x)) {
                    if touches(in_source, run) {
                        continue;
                    }
                    let mut beam = *beam;
                    if beam.confine(x, run) {
                        if touches(in_target, run) {
                            return true;
                        }
                        if beam.confine(x + 1.0, run) {
                            self.next.push(beam);
                        }
                    }
                }
            }
            if self.next.len() > MAX_BEAMS {
                return true;
            }
            std::mem::swap(&mut self.beams, &mut self.next);
        }
        false
    }
}

/// A polygon that holds every line through both discs, or `None` if they are too close.
fn lines_through(source: Disc, target: Disc) -> Option<Beam> {
    let axis = target.center - source.center;
    let length = axis.length();
    let spread = (source.radius + target.radius) / length;
    if !(spread <= MAX_SPREAD) {
        return None;
    }
    // Such a line crosses the perpendicular through each centre within this many radii of it.
    let across = axis.perp() / length / (1.0 - spread * spread).sqrt();
    let mut beam = Beam { corners: [DVec2::ZERO; MAX_CORNERS], count: 4 };
    let sides = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)];
    for (corner, (near, far)) in beam.corners.iter_mut().zip(sides) {
        let from = across * near * source.radius;
        let direction = axis + across * far * target.radius - from;
        let slope = direction.y / direction.x;
        *corner = DVec2::new(source.center.y + from.y - slope * from.x, slope);
    }
    Some(beam)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Never hides a sampled clear line, and seldom keeps a pair for which sampling finds none.
    #[test]
    fn agrees_with_sampled_lines() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut sweep, mut hidden, mut kept_in_vain) = (Sweep::default(), 0, 0);
        for round in 0..60 {
            let cell = [1.0, 0.3, 32.0][round % 3];
            let blocked = (0..40 * 30).map(|_| (random.f32() < 0.18).into()).collect();
            let grid = Grid::new(40, 30, blocked, cell).unwrap();
            for _ in 0..150 {
                let discs = [(); 2].map(|()| {
                    let center = Vec2::new(random.f32() * 40.0, random.f32() * 30.0);
                    // Half of them on the lattice, where lines graze corners.
                    let center = if random.bool() { center.round() } else { center };
                    (center * cell, random.f32().powi(2) * 2.0 * cell)
                });
                let is_clear = (0..300).any(|_| {
                    let [a, b] = discs.map(|(center, radius)| {
                        let way = Vec2::from_angle(random.f32() * std::f32::consts::TAU);
                        center + way * radius * (random.f32() * 1.5).min(0.999)
                    });
                    grid.line_is_clear(a, b)
                });
                let may_see = sweep.discs_may_see(&grid, discs[0], discs[1]);
                assert!(may_see || !is_clear, "round {round}: {discs:?}");
                hidden += u32::from(!may_see);
                kept_in_vain += u32::from(may_see && !is_clear);
            }
        }
        assert!(kept_in_vain * 10 < hidden, "{kept_in_vain} kept in vain, {hidden} hidden");
    }
}
