//! Doors: the parts of a map that a running game opens and shuts by name.

use std::sync::Arc;

use crate::Result;
use crate::error::{ensure, refusal};

pub(super) const MAX_DOORS: usize = 4096;
const MAX_NAME_BYTES: usize = 1024;
/// A message names at most this many doors.
const MAX_LISTED: usize = 8;

/// Segments or triangles that block sight only while they are shut. A door starts open.
#[derive(Clone, Debug, PartialEq)]
pub struct Door<Shape> {
    /// What [`World::set_door`](super::World::set_door) calls it.
    pub name: String,
    /// What it fills when it is shut.
    pub shape: Shape,
}

/// What stands in a walker's way, whether doors are open or shut. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Nothing,
    Door(u16),
    Wall,
}

impl Obstacle {
    /// The worst of some surfaces, each given by the door that it belongs to, if any.
    pub fn worst_of(surfaces: impl Iterator<Item = Option<u16>>) -> Self {
        surfaces.map(|door| door.map_or(Self::Wall, Self::Door)).fold(Self::Nothing, Self::max)
    }

    /// `None` for a wall, and otherwise the door in the way, if any.
    #[expect(clippy::option_option, reason = "callers give up on a wall with `?`")]
    pub fn passable(self) -> Option<Option<u16>> {
        match self {
            Self::Nothing => Some(None),
            Self::Door(door) => Some(Some(door)),
            Self::Wall => None,
        }
    }
}

/// The state of one room's doors, which are numbered in the order that they were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doors {
    names: Arc<[String]>,
    shut: Vec<bool>,
}

impl Doors {
    /// All open.
    pub(super) fn new<Shape>(doors: &[Door<Shape>]) -> Result<Self> {
        let count = doors.len();
        ensure!(count <= MAX_DOORS, LimitExceeded, "at most {MAX_DOORS} doors, got {count}");
        for (index, Door { name, .. }) in doors.iter().enumerate() {
            ensure!(
                (1..=MAX_NAME_BYTES).contains(&name.len()),
                InvalidArgument,
                "doors[{index}] needs a name of 1 to {MAX_NAME_BYTES} bytes"
            );
            ensure!(
                doors[..index].iter().all(|other| other.name != *name),
                InvalidArgument,
                "two doors are named \"{name}\"; rename one, or join them into one door"
            );
        }
        let names = doors.iter().map(|door| door.name.clone()).collect();
        Ok(Self { names, shut: vec![false; count] })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of a door.
    pub fn find(&self, name: &str) -> Result<u16> {
        if let Some(door) = self.names.iter().position(|other| other == name) {
            return Ok(door as u16);
        }
        ensure!(!self.names.is_empty(), UnknownId, "no door \"{name}\"; this world has no doors");
        let listed = self.names[..self.names.len().min(MAX_LISTED)].join(", ");
        let more = if self.names.len() > MAX_LISTED { " and more" } else { "" };
        Err(refusal!(UnknownId, "no door \"{name}\"; the doors are {listed}{more}"))
    }

    #[inline]
    pub fn is_shut(&self, door: u16) -> bool {
        self.shut.get(usize::from(door)) == Some(&true)
    }

    pub fn set_shut(&mut self, door: u16, is_shut: bool) {
        self.shut.resize(self.shut.len().max(usize::from(door) + 1), false);
        self.shut[usize::from(door)] = is_shut;
    }
}
