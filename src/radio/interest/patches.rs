//! A coarse PVS of a world of triangles, for crowds. It is worked out as the crowd needs it.
//!
//! A *patch* is the part of one cube of space that hangs together, with room to spare round it.
//! An entity is in one patch, so whether two may see each other is a look in a table.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::world::Aabb;
use crate::world::Doors;
use crate::world::level::{Level, Region, Search};

/// The side of a cube at first, in smallest gaps. It doubles when a crowd fills the table.
const FIRST_SIDE: f32 = 8.0;
/// The room to spare comes in steps of this share of a side.
const MARGIN_STEP: f32 = 0.125;
/// The table of verdicts takes a byte for each pair of patches.
const MAX_PATCHES: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Unknown,
    Hidden,
    Visible,
    /// Visible while all doors are open, and not yet tested with the doors as they are.
    Gated,
    /// Gated, and hidden with the doors as they are.
    GatedHidden,
    /// Gated, and visible with the doors as they are.
    GatedVisible,
}

/// An entity's eye, and how far from it any part of the entity may soon be.
pub(super) type Spot = (Vec3, f32);

#[derive(Default)]
pub(super) struct Patches {
    are_walls_solid: bool,
    doublings: i32,
    /// Each patch's region. Regions pass through doors, so they stay valid when a door moves.
    regions: Vec<Region>,
    /// The patches of each cube and margin.
    of_cube: BTreeMap<([i32; 3], u32), Vec<u16>>,
    of_slot: Vec<Option<(Spot, u16)>>,
    verdicts: Vec<Verdict>,
    /// The places in `verdicts` that hold only until a door moves.
    gated: Vec<u32>,
    all_open: Doors,
    search: Search,
    at_eye: Region,
}

impl Patches {
    pub fn new(are_walls_solid: bool) -> Self {
        Self { are_walls_solid, ..Self::default() }
    }

    pub fn note_moved_doors(&mut self) {
        for place in self.gated.drain(..) {
            self.verdicts[place as usize] = Verdict::Gated;
        }
    }

    /// Finds the patch of each entity.
    pub fn assign(&mut self, level: &Level, spots: &(impl Iterator<Item = (u32, Spot)> + Clone)) {
        self.verdicts.resize(MAX_PATCHES * MAX_PATCHES, Verdict::Unknown);
        while !spots.clone().all(|(slot, spot)| self.place(level, slot as usize, spot)) {
            self.doublings += 1;
            self.regions.clear();
            self.of_cube.clear();
            self.of_slot.clear();
            self.gated.clear();
            self.verdicts.fill(Verdict::Unknown);
        }
    }

    /// False only if the entities in these slots cannot see each other.
    #[inline]
    pub fn may_see(&mut self, level: &Level, doors: &Doors, slots: [u32; 2]) -> bool {
        let [Some((_, a)), Some((_, b))] = slots.map(|slot| self.of_slot[slot as usize]) else {
            return true;
        };
        let (a, b) = (usize::from(a), usize::from(b));
        loop {
            let known = self.verdicts[a * MAX_PATCHES + b];
            let verdict = match known {
                Verdict::Visible | Verdict::GatedVisible => return true,
                Verdict::Hidden | Verdict::GatedHidden => return false,
                Verdict::Unknown if !self.test(level, &Doors::default(), a, b) => Verdict::Hidden,
                Verdict::Unknown if self.search.has_passed_door() => Verdict::Gated,
                Verdict::Unknown => Verdict::Visible,
                Verdict::Gated => {
                    self.gated
                        .extend([a * MAX_PATCHES + b, b * MAX_PATCHES + a].map(|at| at as u32));
                    let sees = self.test(level, doors, a, b);
                    if sees { Verdict::GatedVisible } else { Verdict::GatedHidden }
                }
            };
            self.verdicts[a * MAX_PATCHES + b] = verdict;
            self.verdicts[b * MAX_PATCHES + a] = verdict;
        }
    }

    fn test(&mut self, level: &Level, doors: &Doors, a: usize, b: usize) -> bool {
        level.may_see(&self.regions[a], &self.regions[b], doors, &mut self.search)
    }

    /// False if the table is full.
    fn place(&mut self, level: &Level, slot: usize, eye_and_margin: Spot) -> bool {
        if slot >= self.of_slot.len() {
            self.of_slot.resize(slot + 1, None);
        }
        if self.of_slot[slot].is_some_and(|(known, _)| known == eye_and_margin) {
            return true;
        }
        let (eye, margin) = eye_and_margin;
        level.reach(
            eye,
            Aabb { min: eye, max: eye },
            0.0,
            &self.all_open,
            &mut self.search,
            &mut self.at_eye,
        );
        self.of_slot[slot] = None;
        if self.at_eye.cells().is_empty() {
            return true;
        }

        let side = level.smallest_gap() * FIRST_SIDE * 2.0_f32.powi(self.doublings);
        let (cube, steps) = ((eye / side).floor(), (margin / (side * MARGIN_STEP)).ceil());
        let known = self.of_cube.entry((cube.as_ivec3().to_array(), steps as u32)).or_default();
        let holds_eye = |&patch: &u16| self.regions[usize::from(patch)].holds(&self.at_eye);
        let patch = match known.iter().copied().find(holds_eye) {
            Some(patch) => patch,
            None if self.regions.len() == MAX_PATCHES => return false,
            None => {
                let bounds = Aabb { min: cube * side, max: (cube + 1.0) * side };
                let (radius, mut region) = (steps * side * MARGIN_STEP, Region::default());
                if self.are_walls_solid {
                    level.reach(eye, bounds, radius, &self.all_open, &mut self.search, &mut region);
                } else {
                    level.surround(bounds, radius, &mut region);
                }
                region.sort();
                known.push(self.regions.len() as u16);
                self.regions.push(region);
                self.regions.len() as u16 - 1
            }
        };
        self.of_slot[slot] = Some((eye_and_margin, patch));
        true
    }
}
