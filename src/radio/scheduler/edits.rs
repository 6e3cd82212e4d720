//! Follows changes to the world's doors and cells, and those that the game announces beforehand.

use super::Scheduler;
use crate::Result;
use crate::error::{check_range, ensure};
use crate::radio::announcements::Opening;
use crate::world::World;

impl Scheduler {
    /// Takes the doors and cells of `world`, an edited clone of the one that the scheduler was made
    /// with. What has opened counts as a jump, unless it was announced.
    ///
    /// # Errors
    /// If `world` is another map.
    pub fn set_world(&mut self, world: &World) -> Result<()> {
        let outline = |world: &World| (world.axes(), world.bounds(), world.area_count());
        ensure!(
            outline(world) == outline(&self.world),
            InvalidArgument,
            "a scheduler keeps to one map; make a new scheduler for another"
        );
        self.announcements.actual = world.clone();
        self.follow_announcements()
    }

    /// Takes a door as open in the next tick and for `for_ms` after it, so that whoever it will
    /// reveal is awake and in the sets by the time that it opens.
    ///
    /// # Errors
    /// If the world has no such door, or the time is negative or over an hour.
    pub fn announce_door(&mut self, name: &str, for_ms: f64) -> Result<()> {
        self.announce(Opening::Door(name.into()), for_ms)
    }

    /// As [`Self::announce_door`], for a cell of a grid that is about to be destroyed.
    ///
    /// # Errors
    /// If the world has no such cell, or the time is negative or over an hour.
    pub fn announce_cell(&mut self, column: u32, row: u32, for_ms: f64) -> Result<()> {
        self.announce(Opening::Cell { column, row }, for_ms)
    }

    fn announce(&mut self, opening: Opening, for_ms: f64) -> Result<()> {
        check_range("forMs", for_ms, 0.0, 3_600_000.0)?;
        self.announcements.announce(
            &mut self.world,
            opening,
            self.timing.ticks_covering(for_ms) + 1,
        )?;
        self.note_changed_world();
        Ok(())
    }

    pub(super) fn follow_announcements(&mut self) -> Result<()> {
        self.world = self.announcements.expected_world()?;
        self.note_changed_world();
        Ok(())
    }

    fn note_changed_world(&mut self) {
        // The change came at some time before the next tick.
        let latest_ms = self.last_tick_ms.max(self.last_update_ms) + self.timing.tick_ms;
        self.door_history.note(self.world.map(), latest_ms);
        self.interest.note_changed_world();
    }
}
