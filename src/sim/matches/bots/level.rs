//! Seeded players on the floors of a 3D level.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::{
    BotOptions, DASH_CHANCE, LONGEST_DASH_MS, LONGEST_PAUSE_MS, Movement, RESPAWN_CHANCE, Start,
    check_starts, step_of, turned,
};
use crate::sim::matches::floors::Floors;
use crate::world::World;
use crate::{Result, Sample};

/// A bot starts at the loneliest of this many random places.
const START_CHOICES: usize = 8;
/// A dash goes on while some step is within 50 degrees of its direction.
const LEAST_ALIGNMENT: f32 = 0.64;

#[derive(Default)]
struct Bot {
    /// Its eye.
    position: Vec3,
    heading: f32,
    /// The latest place that it reached.
    place: u32,
    /// The places that it has yet to reach, last first.
    path: Vec<u32>,
    /// An erratic player's direction; zero while it stands.
    dash: Vec3,
    /// The time until the pause, stand or dash is over.
    remaining_ms: f32,
    held_at: Option<Vec3>,
}

/// Players that move at one speed, keep to connected floors and never pass through a wall.
pub(crate) struct LevelBots {
    floors: Floors,
    movement: Movement,
    step: f32,
    tick_ms: f32,
    random: Rng,
    players: Vec<Bot>,
    samples: Vec<Sample>,
}

impl LevelBots {
    pub fn new(world: &World, options: &BotOptions, speed: f32, tick_ms: f64) -> Result<Self> {
        let mut bots = Self {
            step: step_of(options.count, speed, tick_ms)?,
            floors: Floors::of_level(world, options.eye_height)?,
            movement: options.movement,
            tick_ms: tick_ms as f32,
            random: Rng::with_seed(options.seed),
            players: Vec::new(),
            samples: Vec::new(),
        };
        for _ in 0..options.count {
            let place = bots.lonely_place();
            let (position, heading) = (bots.floors.eye(place), (bots.random.f32() - 0.5) * TAU);
            bots.players.push(Bot { position, heading, place, ..Bot::default() });
            bots.samples.push(Sample { position, heading: Some(heading), ..Sample::default() });
        }
        Ok(bots)
    }

    /// A start moves to the nearest place on the floors.
    pub fn place(&mut self, starts: &[Start]) -> Result<()> {
        check_starts(starts, self.players.len())?;
        for start in starts {
            let (index, place) = (start.player as usize, self.floors.nearest(start.position()));
            let position = self.floors.eye(place);
            (self.players[index].place, self.players[index].position) = (place, position);
            self.samples[index].position = position;
        }
        Ok(())
    }

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Pins a bot to the place nearest to a point from the next tick, or lets it go.
    pub fn hold(&mut self, index: usize, point: Option<Vec3>) {
        let bot = &mut self.players[index];
        if let Some(point) = point {
            bot.place = self.floors.nearest(point);
        }
        bot.held_at = point.map(|_| self.floors.eye(bot.place));
        bot.path.clear();
        // A pause after a drag lets the viewer see what it did.
        (bot.dash, bot.remaining_ms) = (Vec3::ZERO, LONGEST_PAUSE_MS / 2.0);
    }

    /// Moves everybody by one tick.
    pub fn advance(&mut self, world: &World) {
        for index in 0..self.players.len() {
            let mut bot = std::mem::take(&mut self.players[index]);
            let before = bot.position;
            let jumped = match (bot.held_at, self.movement) {
                (Some(eye), _) => {
                    bot.position = eye;
                    eye.distance(before) > self.step || world.first_hit(before, eye).is_some()
                }
                (None, Movement::Walkers) => {
                    self.walk(world, &mut bot);
                    false
                }
                (None, Movement::Erratic) => self.dart(world, &mut bot),
            };
            let moved = world.axes().turn(bot.position - before).truncate();
            bot.heading = turned(bot.heading, moved, self.tick_ms);
            let (position, heading) = (bot.position, Some(bot.heading));
            self.samples[index] = Sample { position, heading, jumped, ..Sample::default() };
            self.players[index] = bot;
        }
    }

    fn walk(&mut self, world: &World, bot: &mut Bot) {
        if bot.remaining_ms > 0.0 {
            bot.remaining_ms -= self.tick_ms;
            return;
        }
        if bot.path.is_empty() {
            let goal = self.random_place();
            bot.path = self.floors.path(bot.place, goal);
        }
        self.follow_path(world, bot);
        if bot.path.is_empty() {
            bot.remaining_ms = self.random.f32() * LONGEST_PAUSE_MS;
        }
    }

    /// Moves an erratic bot by one tick. Returns true if it respawned.
    fn dart(&mut self, world: &World, bot: &mut Bot) -> bool {
        bot.remaining_ms -= self.tick_ms;
        if bot.remaining_ms <= 0.0 {
            bot.remaining_ms = self.random.f32() * LONGEST_DASH_MS;
            let dashes = self.random.f32() < DASH_CHANCE;
            let flat = if dashes { Vec2::from_angle(self.random.f32() * TAU) } else { Vec2::ZERO };
            bot.dash = world.axes().turn(flat.extend(0.0));
            if self.random.f32() < RESPAWN_CHANCE {
                bot.place = self.random_place();
                (bot.position, bot.path) = (self.floors.eye(bot.place), Vec::new());
                return true;
            }
            bot.path = self.dash_path(bot);
        }
        self.follow_path(world, bot);
        false
    }

    /// The places that a dash passes before its time is up or a wall stops it, last first.
    fn dash_path(&self, bot: &Bot) -> Vec<u32> {
        // A bot between two places first reaches the one that it was making for.
        let mut place = bot.path.last().copied().unwrap_or(bot.place);
        let mut path = vec![place];
        let mut left = self.step * bot.remaining_ms / self.tick_ms;
        while left > 0.0 {
            let offset = |next: u32| self.floors.eye(next) - self.floors.eye(place);
            let alignment = |next: u32| offset(next).normalize().dot(bot.dash);
            let ahead = self.floors.neighbours(place).filter(|&it| alignment(it) > LEAST_ALIGNMENT);
            let Some(next) = ahead.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b))) else {
                break;
            };
            left -= offset(next).length();
            path.push(next);
            place = next;
        }
        path.reverse();
        path
    }

    /// Moves one step along the path. A tick's move is a clear line, so it never cuts a corner.
    fn follow_path(&self, world: &World, bot: &mut Bot) {
        let (start, mut left) = (bot.position, self.step);
        while let Some(&place) = bot.path.last() {
            let waypoint = self.floors.eye(place);
            let next = bot.position.move_towards(waypoint, left);
            if world.first_hit(start, next).is_some() {
                // Only a door that has shut can stop the first move of a tick.
                if bot.position == start {
                    bot.path.clear();
                }
                return;
            }
            (left, bot.position) = (left - next.distance(bot.position), next);
            if next != waypoint {
                return;
            }
            bot.place = place;
            bot.path.pop();
        }
    }

    fn random_place(&mut self) -> u32 {
        self.random.u32(..self.floors.place_count())
    }

    fn lonely_place(&mut self) -> u32 {
        let choices: [u32; START_CHOICES] = std::array::from_fn(|_| self.random_place());
        let rooms = choices.map(|place| {
            let eye = self.floors.eye(place);
            let others = self.players.iter().map(|other| other.position.distance_squared(eye));
            (others.fold(f32::INFINITY, f32::min), place)
        });
        rooms.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(choices[0], |(_, place)| place)
    }
}
