//! How far a viewer's sight goes, walls aside: a radius, or a camera's rectangle.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::Deserialize;

use super::entity::Entity;
use crate::Result;
use crate::error::check_range;
use crate::world::{Map, ZoneShape};

/// Keeps an entity exactly at the edge of range inside it, whatever the rounding.
pub(super) const ROUNDING: f32 = 1.000_01;
const MAX_SIDE: f64 = 1e12;
/// A stretch widens a rectangle by this share of what it would add to the circle inside. A screen
/// has a known size, so a narrow band is enough.
const SCREEN_STRETCH_SHARE: f32 = 0.5;

/// What a camera shows from above: a rectangle on the ground that follows the client.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct View {
    /// Along x, in world units.
    pub width: f32,
    /// Along the other axis of the ground.
    pub height: f32,
    /// From the client to the middle of the rectangle, along the same two axes.
    pub offset: [f32; 2],
    /// Whether all that is on the screen is seen; true. If not, walls and the vision radius hide.
    pub over_walls: bool,
    /// Whether the camera stops at the edges of the world; false.
    pub stays_in_world: bool,
}

impl Default for View {
    /// Not valid until it has a size.
    fn default() -> Self {
        Self::new(f32::NAN, f32::NAN)
    }
}

impl View {
    /// A rectangle that is centred on the client and sees over walls.
    pub fn new(width: f32, height: f32) -> Self {
        Self { width, height, offset: [0.0; 2], over_walls: true, stays_in_world: false }
    }
}

/// A checked [`View`], in the world's own frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    half_size: Vec2,
    offset: Vec2,
    /// The least and the greatest that its middle can be.
    stops: [Vec2; 2],
    pub over_walls: bool,
}

impl Camera {
    pub fn new(view: &View, world: &Map) -> Result<Self> {
        check_range("view.width", view.width.into(), 0.0, MAX_SIDE)?;
        check_range("view.height", view.height.into(), 0.0, MAX_SIDE)?;
        for along in view.offset {
            check_range("view.offset", along.into(), -MAX_SIDE, MAX_SIDE)?;
        }
        let (half_size, bounds) = (Vec2::new(view.width, view.height) / 2.0, world.bounds());
        let (low, high) = (bounds.min.xy() + half_size, bounds.max.xy() - half_size);
        let stops = if view.stays_in_world {
            [low.min(high), low.max(high)]
        } else {
            [Vec2::NEG_INFINITY, Vec2::INFINITY]
        };
        Ok(Self { half_size, offset: view.offset.into(), stops, over_walls: view.over_walls })
    }

    /// The middle never moves faster than the client, so a client's reach bounds the screen's.
    fn middle(&self, viewer: Vec3) -> Vec2 {
        (viewer.xy() + self.offset).clamp(self.stops[0], self.stops[1])
    }

    /// Whether a place is on the screen, walls aside.
    #[cfg(feature = "sim")]
    pub fn shows(&self, viewer: Vec3, place: Vec3) -> bool {
        (place.xy() - self.middle(viewer)).abs().cmple(self.half_size).all()
    }

    /// How far the farthest corner is from the client.
    pub fn reach(&self, viewer: Vec3) -> f32 {
        ((self.middle(viewer) - viewer.xy()).abs() + self.half_size).length()
    }
}

/// An entity's sight from one place.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    from: Vec3,
    vision_radius: f32,
    camera: Option<&'a Camera>,
    /// Scales an offset: height plays no part on tiles.
    axes: Vec3,
}

impl<'a> Outlook<'a> {
    #[inline]
    pub fn new(world: &Map, viewer: &'a Entity, from: Vec3) -> Self {
        let axes = Vec3::new(1.0, 1.0, f32::from(world.tile_radius().is_none()));
        Self { from, vision_radius: viewer.vision_radius, camera: viewer.camera.as_deref(), axes }
    }

    /// Takes the longest vision radius that the viewer could have within `doubt` of its place.
    #[inline]
    pub fn within(mut self, world: &Map, doubt: f32) -> Self {
        if !world.zones().is_empty() {
            self.vision_radius = longest_vision(world, self.from.xy(), doubt);
        }
        self
    }

    #[inline]
    pub fn is_over_walls(&self) -> bool {
        self.camera.is_some_and(|camera| camera.over_walls)
    }

    /// No point that it sees is farther than this, on the ground.
    pub fn farthest(&self) -> f32 {
        self.camera.map_or(self.vision_radius, |camera| camera.reach(self.from))
    }

    /// How far `target`, at `place`, is outside this sight, once that is widened by the factor
    /// `stretch`. Zero or less if it is inside.
    #[inline]
    pub fn gap_to(&self, target: &Entity, place: Vec3, stretch: f32) -> f32 {
        let vision = if self.is_over_walls() { f32::INFINITY } else { self.vision_radius };
        let range = target.range.map_or(vision, |range| range.min(vision));
        let mut gap = ((place - self.from) * self.axes).length() - range * stretch;
        if let Some(camera) = self.camera {
            let outside = (place.xy() - camera.middle(self.from)).abs() - camera.half_size;
            let band = camera.half_size.min_element() * (stretch - 1.0) * SCREEN_STRETCH_SHARE;
            gap = gap.max(outside.max(Vec2::ZERO).length() - band);
        }
        gap - target.shape.radius()
    }
}

/// The vision radius outside every zone.
pub(super) fn usual_vision(world: &Map) -> f32 {
    // No zone holds a NaN point.
    world.vision_radius_at(Vec3::NAN)
}

/// The longest vision radius anywhere in a disc.
fn longest_vision(world: &Map, center: Vec2, radius: f32) -> f32 {
    let mut longest = 0.0_f32;
    for zone in world.zones().iter().rev() {
        // The distance to the edge is negative inside the zone.
        let to_edge = match zone.shape {
            ZoneShape::Circle { center: middle, radius } => center.distance(middle) - radius,
            ZoneShape::Box { min, max } => (min - center).max(center - max).max_element(),
        };
        if to_edge <= radius {
            longest = longest.max(zone.vision_radius);
        }
        if to_edge < -radius {
            return longest;
        }
    }
    longest.max(usual_vision(world))
}
