//! Seeded players, on a grid or on the floors of a 3D level.

mod grid;
mod level;
mod paths;

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::MAX_PLAYERS;
use crate::Result;
use crate::error::ensure;
pub use grid::GridBots;
pub(super) use level::LevelBots;

const TURN_RADIANS_PER_SECOND: f32 = TAU;
const LONGEST_PAUSE_MS: f32 = 3000.0;
const LONGEST_DASH_MS: f32 = 2000.0;
/// The chance that an erratic player dashes next, and does not stand.
const DASH_CHANCE: f32 = 0.6;
/// The chance that an erratic player respawns at the end of a dash or a stand.
const RESPAWN_CHANCE: f32 = 0.04;

/// How bots move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Movement {
    /// Follow shortest paths to random places, and pause.
    #[default]
    Walkers,
    /// Stand, dash at full speed in random directions, and respawn.
    Erratic,
}

/// The bots of a match. They move at the scheduler's top speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BotOptions {
    /// How they move.
    pub movement: Movement,
    /// How many.
    pub count: u32,
    /// The same seed gives the same match.
    pub seed: u64,
    /// Above the floor of a 3D level. It sets their whole size. A grid ignores it.
    pub eye_height: f32,
}

/// Where one bot begins, instead of the place that the seed picks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Start {
    /// Its number, from 0.
    pub player: u32,
    /// In world units.
    pub x: f32,
    /// In world units.
    pub y: f32,
    /// In world units.
    #[serde(default)]
    pub z: f32,
}

impl Start {
    fn position(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

/// Checks the bots' count and speed, and returns how far one moves in a tick.
fn step_of(count: u32, speed: f32, tick_ms: f64) -> Result<f32> {
    ensure!(count > 0, InvalidArgument, "players must be 1 or more");
    ensure!(count <= MAX_PLAYERS, LimitExceeded, "at most {MAX_PLAYERS} players, got {count}");
    let step = speed * (tick_ms / 1000.0) as f32;
    ensure!(
        step > 0.0 && step.is_finite(),
        InvalidArgument,
        "the bots' speed and tick must be above 0, got {speed} and {tick_ms}"
    );
    Ok(step)
}

fn check_starts(starts: &[Start], count: usize) -> Result<()> {
    let mut placed = vec![false; count];
    for start in starts {
        let (player, index) = (start.player, start.player as usize);
        ensure!(index < count, UnknownId, "starts: no player {player}; the match has {count}");
        ensure!(!placed[index], DuplicateId, "starts: player {player} is listed twice");
        ensure!(start.position().is_finite(), InvalidArgument, "starts: x, y and z must be finite");
        placed[index] = true;
    }
    Ok(())
}

/// A heading after one tick of turning toward a move along the ground.
fn turned(heading: f32, moved: Vec2, tick_ms: f32) -> f32 {
    if moved == Vec2::ZERO {
        return heading;
    }
    let turn = (moved.to_angle() - heading + PI).rem_euclid(TAU) - PI;
    let most = TURN_RADIANS_PER_SECOND * tick_ms / 1000.0;
    (heading + turn.clamp(-most, most) + PI).rem_euclid(TAU) - PI
}
