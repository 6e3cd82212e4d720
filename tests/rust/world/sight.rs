//! Lines of sight worked out without the library.

use fastrand::Rng;
use hexnap::Vec2;
use hexnap::world::Grid;

use super::random_point;

/// Amanatides and Woo's walk from cell to cell. For points in general position.
pub fn walks_clear(grid: &Grid, a: Vec2, b: Vec2) -> bool {
    let size = f64::from(grid.cell_size());
    let start = |from: f32, to: f32| {
        let (from, to) = (f64::from(from) / size, f64::from(to) / size);
        let (cell, period) = (from as i32, 1.0 / (to - from).abs());
        let ahead = if to >= from { f64::from(cell + 1) - from } else { from - f64::from(cell) };
        (cell, if to >= from { 1 } else { -1 }, ahead * period, period)
    };
    let (mut x, step_x, mut next_x, period_x) = start(a.x, b.x);
    let (mut y, step_y, mut next_y, period_y) = start(a.y, b.y);
    while !grid.is_blocked(x, y) {
        if next_x >= 1.0 && next_y >= 1.0 {
            return true;
        }
        if next_x < next_y {
            (x, next_x) = (x + step_x, next_x + period_x);
        } else {
            (y, next_y) = (y + step_y, next_y + period_y);
        }
    }
    false
}

/// In whole numbers, for points given in half cells: whether each stretch of the line between two
/// grid lines lies in or on some free cell.
pub fn stays_on_free_cells(grid: &Grid, a: [i32; 2], b: [i32; 2]) -> bool {
    let step = [b[0] - a[0], b[1] - a[1]];
    let parts = 2 * step[0].abs().max(1) * step[1].abs().max(1);
    (1..parts).step_by(2).all(|part| {
        let [columns, rows] = [0, 1].map(|axis| {
            let at = a[axis] * parts + step[axis] * part;
            [(at - 1).div_euclid(2 * parts), at / (2 * parts)]
        });
        columns.iter().any(|&column| rows.iter().any(|&row| !grid.is_blocked(column, row)))
    })
}

/// Uniform pairs of free points that are within `range` of each other.
pub fn pairs_in_range(grid: &Grid, range: f32, seed: u64) -> impl Iterator<Item = (Vec2, Vec2)> {
    let mut rng = Rng::with_seed(seed);
    let (width, size) = (grid.width(), grid.cell_size());
    let free: Vec<u32> =
        (0..).zip(grid.blocked()).filter(|cell| *cell.1 == 0).map(|cell| cell.0).collect();
    let is_free = move |point: Vec2| {
        point.x >= 0.0
            && point.y >= 0.0
            && !grid.is_blocked((point.x / size) as i32, (point.y / size) as i32)
    };
    let candidates = std::iter::repeat_with(move || {
        let cell = free[rng.usize(..free.len())];
        let corner = Vec2::new((cell % width) as f32, (cell / width) as f32);
        let a = (corner + random_point(&mut rng, Vec2::ONE)) * size;
        (a, a + random_point(&mut rng, Vec2::splat(2.0 * range)) - range)
    });
    let off_grid_lines = move |point: Vec2| (point / size).fract().min_element() > 0.0;
    let general = candidates.filter(move |&(a, b)| off_grid_lines(a) && off_grid_lines(b));
    general.filter(move |&(a, b)| is_free(b) && a.distance(b) <= range)
}

/// Whether the line properly crosses none of the walls.
pub fn crosses_nothing(walls: &[[Vec2; 2]], a: Vec2, b: Vec2) -> bool {
    let (origin, ray) = (a.as_dvec2(), b.as_dvec2() - a.as_dvec2());
    !walls.iter().any(|[start, end]| {
        let (offset, wall) = (start.as_dvec2() - origin, end.as_dvec2() - start.as_dvec2());
        let shares = [offset.perp_dot(wall), offset.perp_dot(ray)];
        shares
            .iter()
            .map(|share| share / ray.perp_dot(wall))
            .all(|share| share > 0.0 && share < 1.0)
    })
}
