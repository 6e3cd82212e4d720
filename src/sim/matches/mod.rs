//! Matches played through a scheduler and scored against the truth.
//!
//! Bots or a recording say where everybody really is. Each player's link obeys its grants as a
//! real client would, and a referee counts what that saved and what it missed.

mod bots;
mod contacts;
mod floors;
mod link;
mod live;
mod oracle;
mod playout;
mod score;
mod simulation;
mod source;
mod traffic;
mod wall_counts;

pub use bots::{BotOptions, GridBots, Movement, Start};
pub use floors::{StandingPlaces, heights_above_floor, standing_places};
pub use live::Match;
pub use playout::LinkState;
pub use score::Score;
pub use simulation::{Energy, Outcome, Players, Report, Simulation};

use crate::Sample;

/// The most players in a simulated match. The referee tests every pair in every tick.
pub const MAX_PLAYERS: u32 = 4096;
