//! Announcements positions that plainly do not fit the world, and names the likely cause.

use glam::{Vec3, Vec3Swizzles};
use serde::{Serialize, Serializer};

use super::entity::Entity;
use super::nearby::Entry;
use crate::error::Shown;
use crate::world::Doors;
use crate::world::{Axes, World};
use crate::{Error, ErrorCode, Result};

/// This many entities stand for all.
const SAMPLE: usize = 32;
/// The positions are checked this often, and whenever the number of entities has doubled.
const PERIOD_TICKS: u32 = 200;
/// A pattern in fewer distinct places than this may be chance.
const LEAST_FOR_PATTERN: usize = 3;
/// Cells smaller than this are hardly pixels.
const LEAST_CELL_PIXELS: f32 = 4.0;

/// How most positions fail to fit the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misplacement {
    /// They are outside it: in other units, or about another origin.
    Outside,
    /// They would fit with another axis up.
    UpAxis,
    /// They are in cells, and the world is in pixels.
    InCells,
}

impl Misplacement {
    /// Its name in JavaScript.
    pub fn name(self) -> &'static str {
        match self {
            Self::Outside => "outside",
            Self::UpAxis => "up-axis",
            Self::InCells => "in-cells",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Outside => {
                "most entities are outside the world, where no wall hides them; check the units \
                 (for pixels, give the world a cellSize), its origin and its up axis"
            }
            Self::UpAxis => {
                "the positions fit the world only with y and z swapped; check the world's up axis"
            }
            Self::InCells => {
                "the positions and maxSpeed seem to be in cells, but the world's units are \
                 smaller; check its cellSize"
            }
        }
    }
}

impl Serialize for Misplacement {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Default)]
pub(super) struct PositionCheck {
    /// What the latest check found.
    pub finding: Option<Misplacement>,
    /// The first finding in words, until it is taken.
    pub warning: Option<String>,
    has_warned: bool,
    /// Once the positions have fitted, nothing that entities do later stops the game.
    has_fitted: bool,
    checked_count: usize,
    ticks_to_wait: u32,
}

impl PositionCheck {
    /// Refuses a game whose positions have been plainly wrong from the start.
    pub fn run(
        &mut self,
        world: &World,
        entities: &[Entity],
        entries: &[Entry],
        max_speed: f32,
    ) -> Result<()> {
        self.ticks_to_wait = self.ticks_to_wait.saturating_sub(1);
        if entries.is_empty() || (self.ticks_to_wait > 0 && entries.len() < 2 * self.checked_count)
        {
            return Ok(());
        }
        // Entities that are parked in one place count once.
        let mut sample: Vec<&Entity> = Vec::new();
        for entry in entries.iter().step_by(entries.len().div_ceil(SAMPLE)) {
            let entity = &entities[entry.slot as usize];
            if sample.iter().all(|other| other.position != entity.position) {
                sample.push(entity);
            }
        }
        let found = diagnose(world, &sample, max_speed);
        self.finding = found.map(|(finding, _)| finding);
        self.has_fitted |= found.is_none();
        if let Some((finding, is_sure)) = found {
            if is_sure && !self.has_fitted {
                return Err(Error::new(
                    ErrorCode::InvalidArgument,
                    describe(world, finding, &sample),
                ));
            }
            if !std::mem::replace(&mut self.has_warned, true) {
                self.warning = Some(describe(world, finding, &sample));
            }
        }
        (self.checked_count, self.ticks_to_wait) = (entries.len(), PERIOD_TICKS);
        Ok(())
    }
}

/// The fault, and whether it is sure enough to stop a game that has just begun.
fn diagnose(world: &World, sample: &[&Entity], max_speed: f32) -> Option<(Misplacement, bool)> {
    let (axes, world) = (world.axes(), world.map());
    let count = |test: &dyn Fn(&Entity) -> bool| sample.iter().filter(|it| test(it)).count();
    let is_most = |count: usize| 2 * count > sample.len();
    let (bounds, has_pattern) = (world.bounds(), sample.len() >= LEAST_FOR_PATTERN);
    let is_flat = world.tile_radius().is_some();
    let is_outside = |position: Vec3| {
        if world.area_boxes().is_empty() {
            world.area_at(position).is_none()
        } else {
            bounds.distance_to(position) > bounds.min.distance(bounds.max) / 10.0
        }
    };
    // In a level, a position fits if it has a floor under it.
    let fits = |position: Vec3| match world.level() {
        Some(level) => {
            // A position at the feet is on its floor, so the line starts a little higher.
            let above = position + Vec3::Z * level.smallest_gap() / 2.0;
            let below = position.with_z(bounds.min.z - level.smallest_gap());
            position.z <= bounds.max.z && !level.line_is_clear(above, below, &Doors::default())
        }
        None => !is_outside(position),
    };

    if is_most(count(&|it| !fits(it.shape.eye(it.position)))) {
        let fitting = |turn| count(&|it| fits(it.shape.eye(turned(axes, it.position, turn))));
        if has_pattern && (0..3).any(|turn| 4 * fitting(turn) >= 3 * sample.len()) {
            return Some((Misplacement::UpAxis, true));
        }
        let is_out = is_most(count(&|it| is_outside(it.position)));
        return is_out.then_some((Misplacement::Outside, is_flat && sample.len() > 1));
    }
    if !(is_flat && has_pattern) {
        return None;
    }

    // Heights in place of the ground's second axis put everybody on one thin strip.
    let positions = || sample.iter().map(|entity| entity.position);
    let low = positions().fold(Vec3::INFINITY, Vec3::min);
    let high = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
    let spread = high - low;
    if spread.z > (bounds.max.y - bounds.min.y) / 10.0 && spread.z > 4.0 * spread.y {
        return Some((Misplacement::UpAxis, false));
    }
    let grid = world.grid()?;
    let is_in_corner =
        (high - bounds.min).xy().cmple(glam::uvec2(grid.width(), grid.height()).as_vec2());
    (grid.cell_size() >= LEAST_CELL_PIXELS && max_speed < grid.cell_size() && is_in_corner.all())
        .then_some((Misplacement::InCells, false))
}

/// Where a position would be if the game's y and z were swapped, in one of three ways.
fn turned(axes: Axes, position: Vec3, turn: usize) -> Vec3 {
    let Vec3 { x, y, z } = axes.to_game(position);
    let turns = [Vec3::new(x, z, -y), Vec3::new(x, -z, y), Vec3::new(x, z, y)];
    axes.to_map(turns[turn])
}

fn describe(world: &World, finding: Misplacement, sample: &[&Entity]) -> String {
    let shown = |point: Vec3| {
        let [x, y, z] = point.to_array().map(|along| Shown((along + 0.0).into()));
        format!("({x}, {y}, {z})")
    };
    let bounds = world.map().bounds();
    let is_outside = |entity: &&&Entity| bounds.distance_to(entity.position) > 0.0;
    let example = sample.iter().find(is_outside).unwrap_or(&sample[0]);
    let [a, b, place] =
        [bounds.min, bounds.max, example.position].map(|it| world.axes().to_game(it));
    format!(
        "{}. Entity {} is at {}, and the world runs from {} to {}",
        finding.advice(),
        example.id,
        shown(place),
        shown(a),
        shown(b)
    )
}
