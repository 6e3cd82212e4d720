//! Whether walls keep an entity out of a client's set, when either may yet move a little.

use super::patches::Patches;
use crate::radio::context::areas_may_see;
use crate::radio::entity::Entity;
use crate::radio::nearby::Nearby;
use crate::radio::sight::{Ball, LevelSight};
use crate::world::Doors;
use crate::world::Map;
use crate::world::level::Level;

/// From this many entities on, a level's pairs go through its [`Patches`] first.
const CROWD: usize = 100;
/// Once a tick has this many pairs that their patches do not hide, the rest are taken as visible.
const MAX_CLOSE_LOOKS: u32 = 1 << 14;
/// How often a region is halved. See [`Level::may_see_closely`].
const SPLITS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    Hidden,
    /// Hidden where the two are, but perhaps not within their margins.
    Near,
    /// In the PVS.
    Open,
    /// The line between the eyes is known to be clear.
    Clear,
}

/// One end of a pair, with how far it may move.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub slot: u32,
    pub entity: &'a Entity,
    pub margin: f32,
}

#[derive(Default)]
pub(super) struct Occlusion {
    level: LevelSight,
    patches: Patches,
    is_crowd: bool,
    is_coarse: bool,
    /// The pairs of this tick that their patches did not hide.
    close_looks: u32,
    /// The areas near one viewer, with their distances, and the slot and margin that they are for.
    own_areas: Vec<(u32, f32)>,
    listed: Option<(u32, f32)>,
}

impl Occlusion {
    pub fn new(are_walls_solid: bool) -> Self {
        Self {
            level: LevelSight::new(are_walls_solid, SPLITS),
            patches: Patches::new(are_walls_solid),
            ..Self::default()
        }
    }

    pub fn note_changed_world(&mut self) {
        self.patches.note_moved_doors();
    }

    /// `margin_of` gives the largest margin that an entity has in any pair.
    pub fn begin_tick(
        &mut self,
        world: &Map,
        entities: &[Entity],
        nearby: &Nearby,
        margin_of: impl Fn(&Entity) -> f32 + Copy,
    ) {
        self.listed = None;
        let Some(level) = world.level() else { return };
        self.level.clear();
        // Close looks resume at half the limit, so that sets do not swing between two sizes.
        self.is_coarse &= std::mem::take(&mut self.close_looks) > MAX_CLOSE_LOOKS / 2;
        self.is_crowd = nearby.entries.len() >= CROWD;
        if self.is_crowd {
            let spots = nearby.entries.iter().map(|entry| {
                let entity = &entities[entry.slot as usize];
                let (eye, body) =
                    (entity.shape.eye(entity.position), entity.shape.bounds(entity.position));
                let size = (eye - body.min).max(body.max - eye).length();
                (entry.slot, (eye, size + margin_of(entity)))
            });
            self.patches.assign(level, &spots);
        }
    }

    #[inline]
    pub fn cover(&mut self, world: &Map, viewer: End, target: End) -> Cover {
        if let Some(level) = world.level() {
            self.cover_in_level(level, world.doors(), viewer, target)
        } else if areas_may_see(world, viewer.entity.area, target.entity.area) {
            Cover::Open
        } else if self.is_nearly_in_pvs(world, viewer, target) {
            Cover::Near
        } else {
            Cover::Hidden
        }
    }

    fn cover_in_level(&mut self, level: &Level, doors: &Doors, viewer: End, target: End) -> Cover {
        if self.is_crowd {
            if !self.patches.may_see(level, doors, [viewer.slot, target.slot]) {
                return Cover::Hidden;
            }
            self.close_looks = self.close_looks.saturating_add(1);
            self.is_coarse |= self.close_looks > MAX_CLOSE_LOOKS;
            if self.is_coarse {
                return Cover::Open;
            }
        }
        let eyes =
            [viewer, target].map(|end| (end.slot, end.entity.shape.eye(end.entity.position)));
        if self.level.line_is_clear(level, doors, eyes) {
            return Cover::Clear;
        }
        let [viewer, target] = [viewer, target]
            .map(|end| (Ball::around(end.slot as usize, end.entity, end.margin), end.entity.shape));
        if self.level.may_see(level, doors, viewer, target) { Cover::Open } else { Cover::Hidden }
    }

    /// Whether moving each end by up to its margin could bring them into each other's PVS.
    fn is_nearly_in_pvs(&mut self, world: &Map, viewer: End, target: End) -> bool {
        let radius = target.margin + target.entity.shape.radius();
        if viewer.margin + radius == 0.0 {
            return false;
        }
        if !self.listed.is_some_and(|(slot, margin)| slot == viewer.slot && margin >= viewer.margin)
        {
            self.own_areas.clear();
            world.for_areas_within(viewer.entity.position, viewer.margin, |area, distance| {
                self.own_areas.push((area, distance));
            });
            self.listed = Some((viewer.slot, viewer.margin));
        }
        let mut sees = false;
        world.for_areas_within(target.entity.position, radius, |area, _| {
            let sees_it = |&(own, distance): &(u32, f32)| {
                distance <= viewer.margin && world.can_see(own, area)
            };
            sees = sees || self.own_areas.iter().any(sees_it);
        });
        sees
    }
}
