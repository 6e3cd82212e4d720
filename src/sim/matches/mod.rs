//! Matches played through a scheduler and scored against the truth.
//!
//! Bots or a recording say where everybody really is. Each player's link obeys its grants as a
//! real client would, and a referee counts what that saved and what it missed.

mod bots;
mod contacts;
mod link;
mod live;
mod paths;
mod playout;
mod score;

use glam::Vec3;

pub use bots::{Bots, Movement};
pub use live::Match;
pub use playout::LinkState;
pub use score::Score;

/// The most players in a simulated match. The referee tests every pair in every tick.
pub const MAX_PLAYERS: u32 = 4096;

/// Where one player truly is in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// In world units.
    pub position: Vec3,
    /// Radians from +x toward +y.
    pub heading: Option<f32>,
    /// The engine's own area.
    pub area: crate::radio::AreaReport,
    /// The first sample after a respawn or teleport.
    pub jumped: bool,
}
