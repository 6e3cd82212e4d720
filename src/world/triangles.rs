//! A 3D level as a game gives it, checked and built.

use glam::Vec3;

use super::level::Level;
use super::progress::with_progress;
use super::{Aabb, Axes, Door, Progress, Up, check_length, check_vision_radius};
use crate::Result;
use crate::error::ensure;

pub(super) const MAX_TRIANGLES: usize = 1 << 21;
const FARTHEST: f32 = 1e12;

/// Triangles that block sight from both sides. They need not form a closed surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    /// The corners, in the game's axes.
    pub positions: Vec<Vec3>,
    /// Three for each triangle. Without them, every three positions are a triangle.
    pub indices: Option<Vec<u32>>,
}

/// Settings for a world of triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleOptions {
    /// Sight through an opening at least this wide is never hidden. Narrower cracks may count as
    /// closed. Halving it takes four times the time and memory.
    pub smallest_gap: f32,
    /// How far anyone sees. By default, without limit.
    pub vision_radius: Option<f32>,
    /// By default y is up, as in glTF.
    pub axes: Axes,
}

impl TriangleOptions {
    /// With y up, and no limit to vision.
    pub fn new(smallest_gap: f32) -> Self {
        Self { smallest_gap, vision_radius: None, axes: Axes::with_up(Up::Y) }
    }
}

impl Triangles {
    /// Refuses a level that is too large, for callers that must do so before they copy it.
    pub(crate) fn check_size(position_count: usize, corner_count: usize) -> Result<()> {
        ensure!(
            position_count.max(corner_count) <= 3 * MAX_TRIANGLES,
            LimitExceeded,
            "a level has at most {MAX_TRIANGLES} triangles, and three times as many positions; \
             leave out what is too small to hide a player"
        );
        Ok(())
    }

    fn corner_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.len(), Vec::len)
    }

    /// The corners of each triangle.
    pub(super) fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let position = |corner: usize| {
            self.positions[self.indices.as_ref().map_or(corner, |all| all[corner] as usize)]
        };
        (0..self.corner_count() / 3).map(move |index| [0, 1, 2].map(|at| position(3 * index + at)))
    }

    fn check(&self, what: &str) -> Result<()> {
        let (count, corners) = (self.positions.len(), self.corner_count());
        ensure!(
            corners.is_multiple_of(3),
            InvalidArgument,
            "{what} needs three {} for each triangle, got {corners}",
            if self.indices.is_some() { "indices" } else { "positions, or else indices," }
        );
        for (index, position) in self.positions.iter().enumerate() {
            ensure!(
                position.abs().cmple(Vec3::splat(FARTHEST)).all(),
                InvalidArgument,
                "position {index} of {what} must be finite, and within 1e12 of zero"
            );
        }
        for (at, &index) in self.indices.iter().flatten().enumerate() {
            ensure!(
                (index as usize) < count,
                InvalidArgument,
                "indices[{at}] of {what} is {index}, but it has {count} positions"
            );
        }
        Ok(())
    }
}

/// A built level, with what it was built from, which is all that a baked world stores.
#[derive(Debug)]
pub(super) struct BuiltLevel {
    pub level: Level,
    pub walls: Triangles,
    pub doors: Vec<Triangles>,
    pub options: TriangleOptions,
}

impl BuiltLevel {
    pub fn new(
        walls: Triangles,
        doors: Vec<Door<Triangles>>,
        options: TriangleOptions,
        progress: Progress,
    ) -> Result<Self> {
        check_length("smallestGap", options.smallest_gap)?;
        check_vision_radius("visionRadius", options.vision_radius.unwrap_or(f32::INFINITY))?;
        let parts = || std::iter::once(&walls).chain(doors.iter().map(|door| &door.shape));
        let corner_count = parts().map(Triangles::corner_count).sum();
        Triangles::check_size(parts().map(|part| part.positions.len()).sum(), corner_count)?;
        walls.check("the level")?;
        for Door { name, shape } in &doors {
            shape.check(&format!("door \"{name}\""))?;
            ensure!(shape.corner_count() > 0, InvalidArgument, "door \"{name}\" has no triangles");
        }
        ensure!(corner_count > 0, InvalidArgument, "the level has no triangles");

        let mut triangles = Vec::with_capacity(corner_count / 3);
        for (part, door) in parts().zip(std::iter::once(None).chain((0..).map(Some))) {
            triangles.extend(part.corners().map(|corners| (upright(corners, options.axes), door)));
        }
        let level = with_progress(progress, |progress| {
            Level::new(&triangles, options.smallest_gap, progress)
        })?;
        let doors = doors.into_iter().map(|door| door.shape).collect();
        Ok(Self { level, walls, doors, options })
    }

    pub fn vision_radius(&self) -> f32 {
        self.options.vision_radius.unwrap_or(f32::INFINITY)
    }

    /// The box round a door, in the map's frame.
    pub fn door_bounds(&self, door: u16) -> Aabb {
        let corners = self.doors[usize::from(door)].corners().flatten();
        Aabb::around(corners.map(|corner| self.options.axes.turn(corner)))
    }
}

/// A triangle with z up. Swapping two axes is a reflection, so the corners are swapped too, which
/// keeps its front.
fn upright(corners: [Vec3; 3], axes: Axes) -> [Vec3; 3] {
    let [a, b, c] = corners.map(|corner| axes.turn(corner));
    if axes.up == Up::Y { [a, c, b] } else { [a, b, c] }
}
