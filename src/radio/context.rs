//! What a policy may look at while it decides.

use glam::{Vec3, Vec3Swizzles};

use super::entity::{Entity, Kind, NO_AREA};
use super::interest::Interest;
use super::nearby::Nearby;
use super::timing::Timing;
use super::update::Motion;
use crate::world::Doors;
use crate::world::Map;

#[derive(Clone, Copy)]
pub(super) struct TickContext<'a> {
    pub world: &'a Map,
    /// Only the doors that have been shut for as long as anybody has been unheard.
    pub doors: &'a Doors,
    pub entities: &'a [Entity],
    pub nearby: &'a Nearby,
    pub interest: &'a Interest,
    pub timing: &'a Timing,
    pub motion: Motion,
    pub now_ms: f64,
}

impl TickContext<'_> {
    /// The slots of the entities within `radius` of a client, on the ground plane, that it must
    /// not sleep through. A still entity counts until the client has been told of it.
    pub fn others_near<'s>(
        &'s self,
        client: usize,
        radius: f32,
        scratch: &'s mut Vec<u32>,
    ) -> impl Iterator<Item = usize> + Clone + 's {
        let found = self.nearby.search(self.entities[client].position.xy(), radius, scratch);
        found.iter().map(|&index| self.nearby.entries[index as usize].slot as usize).filter(
            move |&other| {
                let is_still = self.entities[other].kind == Kind::Still;
                other != client && (!is_still || self.interest.is_news(client, other))
            },
        )
    }

    /// From one point to another as sight measures it: height plays no part on tiles.
    pub fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        if self.world.tile_radius().is_some() { (to - from).with_z(0.0) } else { to - from }
    }

    pub fn distance(&self, a: &Entity, b: &Entity) -> f32 {
        self.offset(a.position, b.position).length()
    }
}

/// The PVS, taking an unknown area to see everything.
#[inline]
pub(super) fn areas_may_see(world: &Map, a: u32, b: u32) -> bool {
    a.max(b) == NO_AREA || world.can_see(a, b)
}
