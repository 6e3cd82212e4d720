//! Seeded players on the free cells of a grid.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3};

use super::paths::{PathFinder, can_step};
use super::{
    DASH_CHANCE, LONGEST_DASH_MS, LONGEST_PAUSE_MS, Movement, RESPAWN_CHANCE, Start, check_starts,
    step_of, turned,
};
use crate::error::ensure;
use crate::world::{Axes, Grid};
use crate::{Result, Sample};

#[derive(Default)]
struct Bot {
    position: Vec2,
    heading: f32,
    /// A walker's remaining waypoints, last first.
    path: Vec<IVec2>,
    /// An erratic player's direction; zero while it stands.
    dash: Vec2,
    /// The time until the pause, stand or dash is over.
    remaining_ms: f32,
    held_at: Option<Vec2>,
}

/// Players that move at one speed and never enter a wall.
pub struct GridBots {
    /// Its opaque cells are the blocked ones, so that a clear line is one that can be walked.
    grid: Grid,
    axes: Axes,
    movement: Movement,
    step: f32,
    tick_ms: f32,
    free_cells: Vec<u32>,
    paths: PathFinder,
    random: Rng,
    players: Vec<Bot>,
    samples: Vec<Sample>,
}

impl GridBots {
    /// Places `count` bots on free cells. `speed` is in world units a second.
    ///
    /// # Errors
    /// If the grid has no free cell, or the count, speed or tick is out of range.
    pub fn new(
        grid: &Grid,
        movement: Movement,
        count: u32,
        speed: f32,
        tick_ms: f64,
        random_seed: u64,
    ) -> Result<Self> {
        let step = step_of(count, speed, tick_ms)?;
        let mut bots = Self {
            grid: grid.clone().with_opaque(grid.blocked().to_vec())?,
            axes: Axes::default(),
            movement,
            step,
            tick_ms: tick_ms as f32,
            free_cells: free_cells_of(grid)?,
            paths: PathFinder::new(grid),
            random: Rng::with_seed(random_seed),
            players: Vec::new(),
            samples: Vec::new(),
        };
        for _ in 0..count {
            let cell = bots.random_cell();
            let (position, heading) = (bots.center(cell), (bots.random.f32() - 0.5) * TAU);
            bots.players.push(Bot { position, heading, ..Bot::default() });
            bots.samples.push(bots.sample(position, heading, false));
        }
        Ok(bots)
    }

    /// Lays the grid in a world's axes, and puts some bots at their starts. A start in a wall or
    /// off the map moves to the nearest free cell.
    pub(crate) fn place(&mut self, axes: Axes, starts: &[Start]) -> Result<()> {
        check_starts(starts, self.players.len())?;
        self.axes = axes;
        for start in starts {
            let place = axes.to_map(start.position()).truncate();
            let cell = self.nearest_free_cell(self.kept_inside(place));
            let position = if cell == self.cell_of(place) { place } else { self.center(cell) };
            self.players[start.player as usize].position = position;
        }
        let samples = self.players.iter().map(|bot| self.sample(bot.position, bot.heading, false));
        self.samples = samples.collect();
        Ok(())
    }

    /// Follows a change to the grid's cells. A bot whose way is now barred thinks again at once.
    pub(crate) fn set_grid(&mut self, grid: &Grid) -> Result<()> {
        self.free_cells = free_cells_of(grid)?;
        self.grid = grid.clone().with_opaque(grid.blocked().to_vec())?;
        self.paths = PathFinder::new(grid);
        for index in 0..self.players.len() {
            let own = self.cell_of(self.players[index].position);
            let bot = &mut self.players[index];
            let ahead = bot.path.iter().copied().chain([own]);
            let mut steps = ahead.clone().zip(ahead.skip(1));
            if grid.is_blocked(own.x, own.y) || steps.any(|(to, from)| !can_step(grid, from, to)) {
                bot.path.clear();
                bot.remaining_ms = 0.0;
            }
        }
        Ok(())
    }

    /// Where everybody is.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Moves everybody by one tick.
    pub fn advance(&mut self) {
        for index in 0..self.players.len() {
            let mut bot = std::mem::take(&mut self.players[index]);
            let before = bot.position;
            let jumped = match (bot.held_at, self.movement) {
                (Some(place), _) => {
                    bot.position = place;
                    place.distance(before) > self.step
                }
                (None, Movement::Walkers) => {
                    self.walk(&mut bot);
                    false
                }
                (None, Movement::Erratic) => self.dart(&mut bot),
            };
            bot.heading = turned(bot.heading, bot.position - before, self.tick_ms);
            self.samples[index] = self.sample(bot.position, bot.heading, jumped);
            self.players[index] = bot;
        }
    }

    /// Pins a bot to a place from the next tick, or lets it go. The place is kept inside the map.
    pub(crate) fn hold(&mut self, index: usize, place: Option<Vec3>) {
        let place = place.map(|place| self.kept_inside(self.axes.to_map(place).truncate()));
        let bot = &mut self.players[index];
        bot.held_at = place;
        bot.path.clear();
        // A pause after a drag lets the viewer see what it did.
        (bot.dash, bot.remaining_ms) = (Vec2::ZERO, LONGEST_PAUSE_MS / 2.0);
    }

    fn walk(&mut self, bot: &mut Bot) {
        if bot.remaining_ms > 0.0 {
            bot.remaining_ms -= self.tick_ms;
            return;
        }
        if bot.path.is_empty() {
            let (start, goal) = (self.nearest_free_cell(bot.position), self.random_cell());
            bot.path = self.paths.find(&self.grid, start, goal);
        }
        let mut left = self.step;
        while let Some(&cell) = bot.path.last() {
            let waypoint = self.center(cell);
            let distance = waypoint.distance(bot.position);
            if distance > left {
                bot.position = bot.position.move_towards(waypoint, left);
                return;
            }
            (bot.position, left) = (waypoint, left - distance);
            bot.path.pop();
        }
        bot.remaining_ms = self.random.f32() * LONGEST_PAUSE_MS;
    }

    /// Moves an erratic bot by one tick. Returns true if it respawned.
    fn dart(&mut self, bot: &mut Bot) -> bool {
        bot.remaining_ms -= self.tick_ms;
        if bot.remaining_ms <= 0.0 {
            bot.remaining_ms = self.random.f32() * LONGEST_DASH_MS;
            let dashes = self.random.f32() < DASH_CHANCE;
            bot.dash = if dashes { Vec2::from_angle(self.random.f32() * TAU) } else { Vec2::ZERO };
            let cell = self.cell_of(bot.position);
            if self.random.f32() < RESPAWN_CHANCE || self.grid.is_blocked(cell.x, cell.y) {
                let cell = self.random_cell();
                bot.position = self.center(cell);
                return true;
            }
        }
        let next = bot.position + bot.dash * self.step;
        if self.grid.line_is_clear(bot.position, next) {
            bot.position = next;
        }
        false
    }

    fn random_cell(&mut self) -> IVec2 {
        // The index is drawn as a `u32`, so that a seed means the same on 32 and 64 bits.
        let pick = self.random.u32(..self.free_cells.len() as u32);
        self.cell_at(self.free_cells[pick as usize])
    }

    /// The cell itself, unless a drag has left the bot inside a wall.
    fn nearest_free_cell(&self, position: Vec2) -> IVec2 {
        let own = self.cell_of(position);
        if !self.grid.is_blocked(own.x, own.y) {
            return own;
        }
        let cells = self.free_cells.iter().map(|&cell| self.cell_at(cell));
        cells.min_by_key(|cell| cell.as_i64vec2().distance_squared(own.into())).unwrap_or(own)
    }

    fn kept_inside(&self, place: Vec2) -> Vec2 {
        let last = IVec2::new(self.grid.width() as i32, self.grid.height() as i32).as_vec2() - 0.01;
        place.clamp(Vec2::ZERO, last * self.grid.cell_size())
    }

    fn cell_at(&self, index: u32) -> IVec2 {
        IVec2::new((index % self.grid.width()) as i32, (index / self.grid.width()) as i32)
    }

    fn cell_of(&self, position: Vec2) -> IVec2 {
        (position / self.grid.cell_size()).floor().as_ivec2()
    }

    fn center(&self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + 0.5) * self.grid.cell_size()
    }

    fn sample(&self, place: Vec2, heading: f32, jumped: bool) -> Sample {
        let position = self.axes.to_game(place.extend(0.0));
        Sample { position, heading: Some(heading), jumped, ..Sample::default() }
    }
}

fn free_cells_of(grid: &Grid) -> Result<Vec<u32>> {
    let cells = (0..).zip(grid.blocked());
    let free: Vec<u32> = cells.filter(|(_, wall)| **wall == 0).map(|(cell, _)| cell).collect();
    ensure!(!free.is_empty(), InvalidArgument, "the map has no free cell to stand on");
    Ok(free)
}
