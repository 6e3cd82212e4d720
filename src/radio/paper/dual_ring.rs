//! The dual ring (section 2.2.1): look past the AoI in rings 100 ms of travel apart, and sleep
//! 100 ms for each that is empty.

use super::{Potential, STEP_MS};
use crate::radio::entity::Entity;

pub(super) fn spacing(speed_estimate: f32) -> f32 {
    speed_estimate * (STEP_MS / 1000.0) as f32
}

/// The sleep, and how many of the `most` rings were tried to find it.
pub(super) fn sleep(
    client: &Entity,
    neighbours: &[(usize, f32)],
    spacing: f32,
    most: u32,
) -> (Potential, u32) {
    // Widening ring by ring stops at the nearest entity's ring, so go straight there.
    let mut potential = Potential::UNLIMITED;
    let mut tried = most;
    for &(slot, distance) in neighbours {
        let ring = (((distance - client.ring_radius()) / spacing).ceil() as u32).max(1);
        tried = tried.min(ring);
        potential.limit(f64::from(ring - 1) * STEP_MS, slot);
    }
    (potential, tried)
}
