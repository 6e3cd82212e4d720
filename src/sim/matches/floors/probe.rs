//! Feels a level with rays, as a player of some size would meet it.

use glam::{IVec2, Vec2, Vec3};

use crate::world::World;

// These lengths are in eye heights, with their sizes for an eye at 1.6 m.
/// Between the columns of a floor's lattice: 0.48 m, so that one lies in every doorway.
pub(super) const SPACING: f32 = 0.3;
/// The most that a floor rises between two columns: 0.8 m, which is two stairs but no window sill.
const CLIMB: f32 = 0.5;
const HEAD: f32 = 1.1;
/// Half of a player's width: 0.19 m.
const SHOULDER: f32 = 0.12;
/// Rays start this far off a floor, so that they do not meet it.
const SOLE: f32 = 0.02;
/// The cosine of the steepest slope that can be walked, 50 degrees.
pub(super) const STEEPEST: f32 = 0.64;
/// Keeps the columns off the round coordinates at which walls are built.
const PHASE: Vec2 = Vec2::new(0.437, 0.461);

/// Where a player may stand: on a column of the lattice, with its feet at a height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub column: IVec2,
    pub height: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    pub world: &'a World,
    pub eye_height: f32,
}

impl Probe<'_> {
    /// The point at `lift` eye heights over a spot.
    fn over(self, spot: Spot, lift: f32) -> Vec3 {
        let flat = (spot.column.as_vec2() + PHASE) * SPACING * self.eye_height;
        self.world.axes().turn(flat.extend(spot.height + lift * self.eye_height))
    }

    pub fn eye_at(self, spot: Spot) -> Vec3 {
        self.over(spot, 1.0)
    }

    pub fn is_clear(self, from: Vec3, to: Vec3) -> bool {
        self.world.first_hit(from, to).is_none()
    }

    /// Whether two spots of one column are on the same floor.
    pub fn is_level(self, a: Spot, b: Spot) -> bool {
        (a.height - b.height).abs() < SOLE * self.eye_height
    }

    /// The floor within a climb of `near`, above or below.
    fn floor_near(self, near: Spot) -> Option<Spot> {
        let (top, bottom) = (self.over(near, CLIMB), self.over(near, -CLIMB));
        let (share, normal) = self.world.first_hit(top, bottom)?;
        let height = near.height + (1.0 - 2.0 * share) * CLIMB * self.eye_height;
        (self.world.axes().turn(normal).z.abs() >= STEEPEST).then_some(Spot { height, ..near })
    }

    /// A spot with room to stand, close to a point of a floor and on its side of any wall.
    pub fn spot_near(self, point: Vec3) -> Option<Spot> {
        let upright = self.world.axes().turn(point);
        let column = (upright.truncate() / (SPACING * self.eye_height) - PHASE).round().as_ivec2();
        let near = Spot { column, height: upright.z };
        let knee = point + self.world.axes().turn(Vec3::Z) * CLIMB * self.eye_height;
        let spot = self.floor_near(near)?;
        (self.is_clear(knee, self.over(near, CLIMB)) && self.has_room(spot)).then_some(spot)
    }

    /// Where one step from `from` lands, if no wall is in the way of the knees or the eyes.
    pub fn step(self, from: Spot, direction: IVec2) -> Option<Spot> {
        let ahead = Spot { column: from.column.saturating_add(direction), ..from };
        let to = self.floor_near(ahead)?;
        let is_open = self.is_clear(self.over(from, CLIMB), self.over(ahead, CLIMB))
            && self.is_clear(self.eye_at(from), self.eye_at(to));
        is_open.then_some(to)
    }

    pub fn has_room(self, spot: Spot) -> bool {
        let eye = self.eye_at(spot);
        let fits = |axis: Vec3| {
            let shoulder = self.world.axes().turn(axis) * SHOULDER * self.eye_height;
            self.is_clear(eye - shoulder, eye + shoulder)
        };
        self.is_clear(self.over(spot, SOLE), self.over(spot, HEAD))
            && fits(Vec3::X)
            && fits(Vec3::Y)
    }

    /// Whether there is a ceiling within `reach` eye heights over a spot.
    pub fn is_sheltered(self, spot: Spot, reach: f32) -> bool {
        !self.is_clear(self.eye_at(spot), self.over(spot, reach))
    }
}
