//! When a client's link may be quiet, and what each client should be told about.
//!
//! Start at [`Scheduler`], whose interest sets a [`Replicator`] turns into bytes. `docs/radio.md`
//! explains the terms and the policies.

mod announcements;
mod balanced;
mod body;
mod context;
mod decision;
mod earshot;
mod energy;
mod entity;
mod entity_table;
mod guaranteed;
mod interest;
mod misplacement;
mod nearby;
mod options;
mod pace;
mod paper;
mod policy;
mod range;
mod reach;
mod replication;
mod scheduler;
mod sight;
mod threats;
mod timing;
mod update;
mod walls;

pub use body::Body;
pub use decision::{Aggressiveness, Explanation, Rule};
pub use energy::{RadioModel, SleepStage};
pub use entity::{AreaReport, EntityOptions, EntityState};
pub use entity_table::MAX_ENTITIES;
pub use interest::Changes;
pub use misplacement::Misplacement;
pub use options::{MacroRule, MicroRule, PaperOptions, Policy, SchedulerOptions};
#[cfg(feature = "sim")]
pub(crate) use range::Camera;
pub use range::View;
pub use replication::{Audience, Field, FieldKind, Replicator, ReplicatorOptions, Value};
pub use scheduler::{Grant, Scheduler, Stats, TickResult};
#[cfg(feature = "sim")]
pub(crate) use timing::Timing;
#[cfg(feature = "sim")]
pub(crate) use update::Motion;
