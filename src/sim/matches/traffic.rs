//! What a replicator writes to the players of a match.

use crate::Result;
use crate::radio::{Replicator, ReplicatorOptions, Scheduler};

/// One scheduler's replicator, and the length of each player's packet in the latest tick.
pub(super) struct Traffic {
    pub precision: f64,
    pub bytes: Vec<u32>,
    replicator: Replicator,
}

impl Traffic {
    pub fn new(precision: f64, players: usize) -> Result<Self> {
        let replicator = Replicator::new(ReplicatorOptions::new(precision))?;
        Ok(Self { precision, bytes: vec![0; players], replicator })
    }

    /// Writes to every player, after the scheduler's tick.
    pub fn write(&mut self, scheduler: &Scheduler) -> Result<()> {
        for (id, bytes) in (0..).zip(&mut self.bytes) {
            *bytes = self.replicator.write(scheduler, id)?.map_or(0, |packet| packet.len() as u32);
        }
        Ok(())
    }
}
