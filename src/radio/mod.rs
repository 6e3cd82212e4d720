//! When a client's link may be quiet, and what each client should be told about.
//!
//! Start at [`Scheduler`]. `docs/radio.md` explains the terms and the policies.

mod balanced;
mod decision;
mod energy;
mod entity;
mod guaranteed;
mod intake;
mod interest;
mod nearby;
mod options;
mod pace;
mod paper;
mod reach;
mod roster;
mod rules;
mod scene;
mod scheduler;
mod sight;
mod threats;

pub use decision::{Aggressiveness, Explanation, Rule};
pub use energy::{RadioModel, SleepStage};
pub use entity::{AreaReport, EntityOptions, EntityState};
#[cfg(feature = "sim")]
pub(crate) use intake::Motion;
pub use interest::Changes;
#[cfg(feature = "sim")]
pub(crate) use options::Timing;
pub use options::{MacroRule, MicroRule, PaperOptions, Policy, SchedulerOptions};
pub use roster::MAX_ENTITIES;
pub use scheduler::{Grant, Scheduler, Stats, TickResult};
