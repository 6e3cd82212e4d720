//! What a scheduler gives the server: each tick's grants and wake calls, and its running totals.

use glam::Vec3;

use crate::radio::misplacement::Misplacement;

/// Permission for a client to send and receive nothing in the ticks of `(now, now + duration_ms]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grant {
    /// The client.
    pub id: u32,
    /// The window's number, never 0, which the client repeats in its updates.
    pub window: u32,
    /// A whole number of ticks.
    pub duration_ms: f32,
    /// A client that gets farther than this from `from` ends the window itself. May be infinite.
    pub leash: f32,
    /// The last position that the server had.
    pub from: Vec3,
}

/// What the server must send after a tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickResult {
    /// The windows granted in this tick.
    pub grants: Vec<Grant>,
    /// The clients to call back early.
    pub wake: Vec<u32>,
}

/// Running totals since the scheduler was made.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stats {
    /// Windows granted.
    pub windows: u64,
    /// Wake calls made.
    pub wakes: u64,
    /// Unmarked moves faster than the top speed. The guarantee does not cover them.
    pub speed_breaches: u64,
    /// The fastest breach, in units a second.
    pub fastest_breach: f32,
    /// The entity that made the latest breach.
    pub last_breach_id: Option<u32>,
    /// Whether an unmarked move went through a wall that the option `solid_walls` called
    /// solid. On an engine's areas, walls then limit nobody's reach any more.
    pub wall_crossed: bool,
    /// The number of such moves in a world of triangles, where each counts as a jump.
    pub wall_crossings: u64,
    /// How most positions failed to fit the world when they were last checked, if they did.
    pub misplacement: Option<Misplacement>,
    /// Interest sets that were cut to their nearest members.
    pub cut_sets: u64,
}
