//! The world as a scheduler takes it: the game's own, with the openings that the game has
//! announced.

use crate::Result;
use crate::world::World;

#[derive(Clone, PartialEq)]
pub(super) enum Opening {
    Door(String),
    Cell { column: u32, row: u32 },
}

impl Opening {
    fn open(&self, world: &mut World) -> Result<()> {
        match self {
            Self::Door(name) => world.set_door(name, true),
            Self::Cell { column, row } => world.set_blocked(*column, *row, false),
        }
    }
}

struct Announcement {
    opening: Opening,
    /// How many more ticks take it as open.
    ticks_left: u32,
}

pub(super) struct Announcements {
    /// The world as the game last gave it.
    pub actual: World,
    active: Vec<Announcement>,
}

impl Announcements {
    pub fn new(actual: World) -> Self {
        Self { actual, active: Vec::new() }
    }

    /// Opens something in `world` for some ticks, in addition to those announced before.
    pub fn announce(&mut self, world: &mut World, opening: Opening, ticks: u32) -> Result<()> {
        opening.open(world)?;
        match self.active.iter_mut().find(|known| known.opening == opening) {
            Some(known) => known.ticks_left = known.ticks_left.max(ticks),
            None => self.active.push(Announcement { opening, ticks_left: ticks }),
        }
        Ok(())
    }

    /// Call after each tick. True if an announcement has run out.
    pub fn count_down(&mut self) -> bool {
        let before = self.active.len();
        self.active.retain_mut(|known| {
            known.ticks_left -= 1;
            known.ticks_left > 0
        });
        self.active.len() < before
    }

    pub fn expected_world(&self) -> Result<World> {
        let mut world = self.actual.clone();
        self.active.iter().try_for_each(|known| known.opening.open(&mut world))?;
        Ok(world)
    }
}
