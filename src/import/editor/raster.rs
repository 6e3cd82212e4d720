//! Sizes a grid to a map's walls, and paints them on it.
//!
//! A tile is the fewest of 1, 2, 4 or 8 cells across that holds every wall exactly. Slanted or
//! curved walls get the finest of `DIVISIONS` that the map's size allows.

use glam::{DVec2, dvec2};

use super::canvas::{Canvas, bounds_of, edges, is_slanted};
use super::choice::{Choice, Plan};
use super::map::{Extent, Map};
use super::walls::{Figure, Tracer};
use crate::Result;
use crate::error::ensure;
use crate::import::map_file::{MapOptions, Opaque};
use crate::world::Grid;

/// The most points in all the shapes placed on the map. Each tile may bring many.
const MAX_PLACED_POINTS: usize = 1 << 24;
/// Each default number of cells across a tile, with the most cells that its grid may have.
const DIVISIONS: [(u32, f64); 3] = [(8, 262_144.0), (4, 16_777_216.0), (2, 16_777_216.0)];
/// The rounding error allowed in a projected point, in cells.
const TOLERANCE_CELLS: f64 = 1e-6;

pub(super) struct Raster {
    pub grid: Grid,
    pub origin: DVec2,
    pub cells_per_tile: u32,
    /// Whether every wall follows the sides of cells.
    pub is_exact: bool,
    /// The number of walls that lie outside the map.
    pub missed: usize,
    pub has_walls: bool,
}

struct Survey {
    low: DVec2,
    high: DVec2,
    /// A point at which cells meet.
    anchor: DVec2,
    /// The least power of two, in cells a unit, at which all outlines follow the sides of cells.
    exact_at: Option<u32>,
    point_count: usize,
}

impl Survey {
    fn cover(&mut self, points: &[DVec2]) {
        let (low, high) = bounds_of(points);
        (self.low, self.high) = (self.low.min(low), self.high.max(high));
    }

    fn measure(&mut self, figure: Figure, points: &[DVec2]) -> Result<()> {
        self.point_count += if figure == Figure::Place { 0 } else { points.len() };
        ensure!(
            self.point_count <= MAX_PLACED_POINTS,
            LimitExceeded,
            "the walls' shapes have at most {MAX_PLACED_POINTS} points in all"
        );
        let fits = |cells: &u32| {
            let scaled = points.iter().map(|&point| (point - self.anchor) * f64::from(*cells));
            scaled.into_iter().all(|point| point.abs_diff_eq(point.round(), TOLERANCE_CELLS))
        };
        self.exact_at = self
            .exact_at
            .filter(|_| figure != Figure::Line && !edges(points).any(is_slanted))
            .and_then(|least| {
                [1, 2, 4, 8, 16, 32].into_iter().filter(|&it| it >= least).find(fits)
            });
        Ok(())
    }

    fn cells_per_tile(&self) -> u32 {
        let area = (self.high - self.low).element_product();
        let affordable =
            DIVISIONS.iter().find(|(cells, most)| area * f64::from(cells * cells) <= *most);
        affordable.map_or(1, |(cells, _)| *cells).min(self.exact_at.unwrap_or(u32::MAX))
    }
}

fn survey(map: &Map, plan: &Plan) -> Result<Survey> {
    let exact_at = (!map.layout.is_staggered()).then_some(1);
    let (low, high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    let mut survey = Survey { low, high, anchor: DVec2::ZERO, exact_at, point_count: 0 };
    let mut cover = |_, points: &[DVec2]| {
        survey.cover(points);
        Ok(())
    };
    let mut tracer = Tracer::new(&map.layout, &mut cover);
    let painted = [&plan.blocking, &plan.doubtful, &plan.opaque];
    match &map.extent {
        Extent::Fixed(size) => {
            // The last row or column but one may be the shifted one.
            for back in [dvec2(1.0, 1.0), dvec2(2.0, 1.0), dvec2(1.0, 2.0)] {
                tracer.place((size - back).max(DVec2::ZERO), DVec2::ZERO)?;
            }
            survey.low = DVec2::ZERO;
        }
        Extent::Infinite => {
            for layer in &map.layers {
                layer.tiles().try_for_each(|(place, _)| tracer.place(place, layer.offset))?;
            }
        }
        Extent::Levels(levels) => {
            levels.iter().try_for_each(|level| tracer.level(level))?;
            survey.anchor = survey.low;
        }
    }

    let is_infinite = matches!(map.extent, Extent::Infinite);
    let mut measure = |figure, points: &[DVec2]| {
        if is_infinite {
            survey.cover(points);
        }
        survey.measure(figure, points)
    };
    let mut tracer = Tracer::new(&map.layout, &mut measure);
    painted.into_iter().try_for_each(|choices| tracer.walls(choices))?;
    if let Extent::Levels(levels) = &map.extent {
        levels.iter().try_for_each(|level| tracer.level(level))?;
    }
    if is_infinite {
        ensure!(survey.low.is_finite(), BadData, "the map is infinite, and has no tiles or walls");
        survey.low = (survey.low + TOLERANCE_CELLS).floor();
        survey.high = (survey.high - TOLERANCE_CELLS).ceil().max(survey.low + 1.0);
    }
    Ok(survey)
}

/// Paints a plan. Its doubtful layers join the blocking ones if they turn out to be walls, and
/// pictures of walls leave it if they hide nothing.
pub(super) fn rasterise(map: &Map, plan: &mut Plan, options: &MapOptions) -> Result<Raster> {
    let survey = survey(map, plan)?;
    let cells_per_tile = options.cells_per_tile.unwrap_or_else(|| survey.cells_per_tile());
    let scale = f64::from(cells_per_tile);
    let size =
        ((survey.high - survey.low) * scale - TOLERANCE_CELLS).ceil().max(DVec2::ONE).as_uvec2();
    Grid::check_size(size.x, size.y)?;
    let blank = || Canvas::new([size.x as usize, size.y as usize], survey.low, scale);
    let paint = |choices: &[Choice]| -> Result<Canvas> {
        let mut canvas = blank();
        let mut visit = |figure, points: &[DVec2]| canvas.paint(figure, points);
        Tracer::new(&map.layout, &mut visit).walls(choices)?;
        Ok(canvas)
    };

    let Canvas { cells: mut blocked, missed, .. } = paint(&plan.blocking)?;
    if !plan.doubtful.is_empty() {
        // Walls that no collision touches are not its picture, as beside "Water collision".
        let doubtful = paint(&plan.doubtful)?.cells;
        if !overlap(&blocked, &doubtful) {
            combine(&mut blocked, &doubtful, |a, b| a | b);
            plan.blocking.append(&mut plan.doubtful);
        }
    }
    let (own, pictures): (Vec<_>, Vec<_>) = plan.walls.drain(..).partition(|walls| {
        plan.blocking.iter().any(|choice| std::ptr::eq(choice.layer, walls.layer))
    });
    plan.walls = own;
    if !pictures.is_empty() && overlap(&blocked, &paint(&pictures)?.cells) {
        plan.walls.extend(pictures);
    }
    let mut opaque = paint(&plan.walls)?.cells;
    combine(&mut opaque, &blocked, |wall, is_blocked| wall & is_blocked);
    let mut has_walls = blocked.contains(&1);
    if options.invert {
        let hides = u8::from(opaque.contains(&1));
        for cell in &mut blocked {
            *cell ^= 1;
        }
        combine(&mut opaque, &blocked, |_, is_blocked| is_blocked & hides);
    }
    combine(&mut opaque, &paint(&plan.opaque)?.cells, |a, b| a | b);
    has_walls |= opaque.contains(&1);
    if let Some(floor) = paint_floor(map, blank)? {
        combine(&mut blocked, &floor, |cell, is_floor| cell | (is_floor ^ 1));
    }
    if matches!(options.opaque, Opaque::Blocked) {
        opaque.clone_from(&blocked);
    }
    let unit = map.layout.unit_length();
    // Adding zero turns -0 into 0.
    let origin = survey.low * unit + 0.0;
    Ok(Raster {
        grid: Grid::new(size.x, size.y, blocked, (unit / scale) as f32)?.with_opaque(opaque)?,
        origin,
        cells_per_tile,
        is_exact: survey.exact_at.is_some_and(|least| cells_per_tile.is_multiple_of(least)),
        missed,
        has_walls,
    })
}

fn overlap(cells: &[u8], others: &[u8]) -> bool {
    cells.iter().zip(others).any(|(a, b)| a & b != 0)
}

fn combine(cells: &mut [u8], others: &[u8], rule: impl Fn(u8, u8) -> u8) {
    cells.iter_mut().zip(others).for_each(|(cell, &other)| *cell = rule(*cell, other));
}

/// The cells that are on the map, unless all are. Gaps between levels are not, nor are the notches
/// along a staggered map's sides.
fn paint_floor(map: &Map, blank: impl Fn() -> Canvas) -> Result<Option<Vec<u8>>> {
    let mut canvas = None;
    let mut paint =
        |figure, points: &[DVec2]| canvas.get_or_insert_with(&blank).paint(figure, points);
    let mut tracer = Tracer::new(&map.layout, &mut paint);
    match &map.extent {
        Extent::Levels(levels) => levels.iter().try_for_each(|level| tracer.level(level))?,
        Extent::Fixed(places) if map.layout.is_staggered() => {
            let most = super::MAX_TILES;
            ensure!(
                places.element_product() <= most as f64,
                LimitExceeded,
                "a map has at most {most} tiles"
            );
            for row in 0..places.y as u32 {
                for column in 0..places.x as u32 {
                    tracer.place(dvec2(column.into(), row.into()), DVec2::ZERO)?;
                }
            }
        }
        _ => {}
    }
    Ok(canvas.map(|canvas| canvas.cells))
}
