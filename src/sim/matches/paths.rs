//! Shortest paths on a grid, by A*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use crate::world::Grid;

const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
const STEPS: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
/// Bounds a search for a goal that is walled off or very far.
const MAX_EXPANSIONS: usize = 60_000;

pub(super) struct PathFinder {
    /// For each cell; `u32::MAX` between searches.
    cost: Vec<u32>,
    arrived_by: Vec<u8>,
    touched: Vec<u32>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

impl PathFinder {
    pub fn new(grid: &Grid) -> Self {
        let cells = grid.blocked().len();
        Self {
            cost: vec![u32::MAX; cells],
            arrived_by: vec![0; cells],
            touched: Vec::new(),
            open: BinaryHeap::new(),
        }
    }

    /// The cells of a shortest path, last first. If the goal is out of reach, the path goes to
    /// the nearest cell that was found. Both cells must be inside the grid.
    pub fn find(&mut self, grid: &Grid, start: IVec2, goal: IVec2) -> Vec<IVec2> {
        let width = grid.width() as i32;
        let index = |cell: IVec2| (cell.y * width + cell.x) as usize;
        let estimate = |cell: IVec2| {
            let gap = (goal - cell).abs().as_uvec2();
            STRAIGHT * gap.max_element() + (DIAGONAL - STRAIGHT) * gap.min_element()
        };
        self.cost[index(start)] = 0;
        self.touched.push(index(start) as u32);
        self.open.push(Reverse((estimate(start), index(start) as u32)));
        let mut nearest = start;
        for _ in 0..MAX_EXPANSIONS {
            let Some(Reverse((total, at))) = self.open.pop() else { break };
            let (cell, cost) =
                (IVec2::new(at as i32 % width, at as i32 / width), self.cost[at as usize]);
            if total > cost + estimate(cell) {
                continue;
            }
            if estimate(cell) < estimate(nearest) {
                nearest = cell;
            }
            if cell == goal {
                break;
            }
            for (direction, (dx, dy)) in STEPS.into_iter().enumerate() {
                let next = cell + IVec2::new(dx, dy);
                let corners = [(next.x, next.y), (next.x, cell.y), (cell.x, next.y)];
                if corners.iter().any(|&(x, y)| grid.is_blocked(x, y)) {
                    continue;
                }
                let cost = cost + if dx != 0 && dy != 0 { DIAGONAL } else { STRAIGHT };
                if cost < self.cost[index(next)] {
                    self.cost[index(next)] = cost;
                    self.arrived_by[index(next)] = direction as u8;
                    self.touched.push(index(next) as u32);
                    self.open.push(Reverse((cost + estimate(next), index(next) as u32)));
                }
            }
        }

        let back = |&cell: &IVec2| {
            (cell != start)
                .then(|| cell - IVec2::from(STEPS[self.arrived_by[index(cell)] as usize]))
        };
        let path = std::iter::successors(Some(nearest), back).collect();
        self.open.clear();
        self.touched.drain(..).for_each(|cell| self.cost[cell as usize] = u32::MAX);
        path
    }
}
