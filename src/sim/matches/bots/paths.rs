//! Shortest paths on a grid, by A*.
//!
//! Of equally short paths, the order of the search picks one, and so decides what a seed plays.

use glam::IVec2;

use crate::world::Grid;

const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;
const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(-1, 0),
    IVec2::new(0, 1),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
];
/// Bounds a search for a goal that is walled off or very far.
const MAX_EXPANSIONS: usize = 60_000;
/// A step raises the estimated total by at most two diagonals, so this many never collide.
const BUCKETS: u32 = 16;

pub(super) struct PathFinder {
    /// The cost of reaching each cell, which is `u32::MAX` between searches.
    cost: Vec<u32>,
    arrived_by: Vec<u8>,
    /// For each cell, a bit for each of `STEPS` that is open; 0 until a search has been there.
    exits: Vec<u8>,
    touched: Vec<u32>,
    open: Frontier,
}

impl PathFinder {
    pub fn new(grid: &Grid) -> Self {
        let cells = grid.blocked().len();
        Self {
            cost: vec![u32::MAX; cells],
            arrived_by: vec![0; cells],
            exits: vec![0; cells],
            touched: Vec::new(),
            open: Frontier::default(),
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
        self.open.restart(estimate(start), start);
        let (mut nearest, mut least_left) = (start, u32::MAX);
        for _ in 0..MAX_EXPANSIONS {
            let Some((total, cell)) = self.open.pop() else { break };
            let (at, left) = (index(cell), estimate(cell));
            let cost = self.cost[at];
            if total > cost + left {
                continue;
            }
            if left < least_left {
                (nearest, least_left) = (cell, left);
            }
            if cell == goal {
                break;
            }
            if self.exits[at] == 0 {
                self.exits[at] = exits_of(grid, cell);
            }
            let exits = self.exits[at];
            for (direction, step) in (0..).zip(STEPS) {
                let next = cell + step;
                let cost = cost + if direction < 4 { STRAIGHT } else { DIAGONAL };
                if exits >> direction & 1 == 1 && cost < self.cost[index(next)] {
                    self.cost[index(next)] = cost;
                    self.arrived_by[index(next)] = direction;
                    self.touched.push(index(next) as u32);
                    self.open.push(cost + estimate(next), next);
                }
            }
        }

        let back = |&cell: &IVec2| {
            (cell != start).then(|| cell - STEPS[self.arrived_by[index(cell)] as usize])
        };
        let path = std::iter::successors(Some(nearest), back).collect();
        self.touched.drain(..).for_each(|cell| self.cost[cell as usize] = u32::MAX);
        path
    }
}

/// Whether a walker may go from a cell to its neighbour. A diagonal step may not cut a corner.
pub(super) fn can_step(grid: &Grid, from: IVec2, to: IVec2) -> bool {
    let corners = [(to.x, to.y), (to.x, from.y), (from.x, to.y)];
    !corners.iter().any(|&(x, y)| grid.is_blocked(x, y))
}

fn exits_of(grid: &Grid, cell: IVec2) -> u8 {
    let is_open = |next: IVec2| can_step(grid, cell, next);
    (0..).zip(STEPS).map(|(direction, step)| u8::from(is_open(cell + step)) << direction).sum()
}

/// Gives cells by least total, then by row and column. Totals never fall and lie close together,
/// so a ring of buckets does a heap's work for less.
#[derive(Default)]
struct Frontier {
    least_total: u32,
    /// Each cell is its row above its column. The bucket of the least total is in falling order.
    buckets: [Vec<u32>; BUCKETS as usize],
}

impl Frontier {
    fn restart(&mut self, total: u32, cell: IVec2) {
        self.buckets.iter_mut().for_each(Vec::clear);
        self.least_total = total;
        self.push(total, cell);
    }

    #[inline]
    fn push(&mut self, total: u32, cell: IVec2) {
        let key = (cell.y as u32) << 16 | cell.x as u32;
        let bucket = &mut self.buckets[(total % BUCKETS) as usize];
        bucket.push(key);
        if total == self.least_total {
            // It is a neighbour of the cell last given, so its place is near the end.
            let mut place = bucket.len() - 1;
            while place > 0 && bucket[place - 1] < key {
                bucket.swap(place - 1, place);
                place -= 1;
            }
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(u32, IVec2)> {
        for _ in 0..BUCKETS {
            if let Some(key) = self.buckets[(self.least_total % BUCKETS) as usize].pop() {
                return Some((
                    self.least_total,
                    IVec2::new(key as i32 & 0xffff, (key >> 16) as i32),
                ));
            }
            self.least_total += 1;
            self.buckets[(self.least_total % BUCKETS) as usize].sort_unstable_by_key(|key| !key);
        }
        None
    }
}
