//! Turns interest sets into bytes for `hexnap/replica`. `packet.rs` has the format.
//!
//! The server keeps each client's *copy* of every entity that it knows. Both sides move the copies
//! on by the same prediction, and a packet holds only what that got wrong.

mod budget;
mod client;
mod client_table;
mod connection;
mod copy;
mod fields;
mod known;
mod news;
mod options;
mod packet;
mod range_coder;
mod replicator;
mod roster;
mod sources;
mod update;

pub use fields::{Audience, Field, FieldKind, Value};
pub use options::ReplicatorOptions;
pub use replicator::Replicator;
