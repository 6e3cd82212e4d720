//! Walks from cell to cell through open portals.

use super::doors::NO_DOOR;
use super::portals::Portal;
use super::region::Region;
use super::shaft::Shaft;
use super::{Doors, Level};
use crate::marks::Marks;
use crate::world::Aabb;

/// The working memory of searches, which keeps them from allocating.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    seen: Marks,
    goals: Marks,
    stack: Vec<u32>,
    has_passed_door: bool,
    /// Regions that keep their memory between uses.
    pub(super) spare: Vec<Region>,
}

impl Search {
    /// Whether the last answer of [`Level::may_see`] might change if a door were shut.
    pub fn has_passed_door(&self) -> bool {
        self.has_passed_door
    }
}

impl Level {
    /// Whether some point of one region may see some point of the other.
    pub fn may_see(&self, a: &Region, b: &Region, doors: &Doors, search: &mut Search) -> bool {
        search.has_passed_door = false;
        a.cells.is_empty() || b.cells.is_empty() || self.are_joined(a, b, doors, search, |_| true)
    }

    /// Whether a way joins two regions through portals that are in their shaft and that `may_pass`.
    #[inline]
    pub(super) fn are_joined(
        &self,
        a: &Region,
        b: &Region,
        doors: &Doors,
        search: &mut Search,
        may_pass: impl Fn(&Aabb) -> bool,
    ) -> bool {
        // The shaft is narrow at the smaller region, so a wall there ends the walk soonest.
        let (from, to) = if a.cells.len() <= b.cells.len() { (a, b) } else { (b, a) };
        let Search { seen, goals, stack, has_passed_door, .. } = search;
        goals.grow_to(self.partition.cells.len());
        goals.reset(&to.cells);
        if from.cells.iter().any(|&cell| goals.has(cell)) {
            return true;
        }
        let shaft = Shaft::new(&from.extent, &to.extent);
        stack.clone_from(&from.cells);
        let is_inside = |bounds: &Aabb| shaft.touches(bounds) && may_pass(bounds);
        self.walk(stack, seen, doors, is_inside, |portal| {
            *has_passed_door |= portal.gate != NO_DOOR;
            goals.has(portal.to)
        })
    }

    /// Adds the cells that open portals inside the region's extent join to those that it has.
    pub(super) fn flood(&self, region: &mut Region, doors: &Doors, search: &mut Search) {
        let Region { extent, cells } = region;
        search.stack.clone_from(cells);
        let add = |portal: &Portal| {
            cells.push(portal.to);
            false
        };
        self.walk(&mut search.stack, &mut search.seen, doors, |portal| extent.touches(portal), add);
    }

    /// Enters each cell that can be reached from those in `stack`, through the portals that
    /// `may_pass`. Stops and returns true when `enter` does.
    #[inline]
    fn walk(
        &self,
        stack: &mut Vec<u32>,
        seen: &mut Marks,
        doors: &Doors,
        may_pass: impl Fn(&Aabb) -> bool,
        mut enter: impl FnMut(&Portal) -> bool,
    ) -> bool {
        seen.grow_to(self.partition.cells.len());
        seen.reset(stack);
        while let Some(cell) = stack.pop() {
            for portal in self.portals.out_of(cell) {
                if seen.has(portal.to)
                    || !may_pass(&portal.bounds)
                    || !self.gates.is_open(portal.gate, doors)
                {
                    continue;
                }
                if enter(portal) {
                    return true;
                }
                seen.insert(portal.to);
                stack.push(portal.to);
            }
        }
        false
    }
}
