//! Maps whose walls are line segments of no thickness.

use glam::{DVec2, Vec2};

use super::box_tree::BoxTree;
use super::{Aabb, check_length};
use crate::Result;
use crate::error::ensure;

const MAX_SEGMENTS: usize = 1 << 18;

/// A rectangle from the origin to (width, height), with walls that may meet, cross or leave it.
#[derive(Clone, Debug)]
pub struct Walls {
    size: Vec2,
    segments: Vec<[Vec2; 2]>,
    tree: BoxTree,
}

impl Walls {
    /// # Errors
    /// If a side is not a positive length, a coordinate is not finite or is vastly far off,
    /// or there are over 262,144 segments.
    pub fn new(width: f32, height: f32, segments: Vec<[Vec2; 2]>) -> Result<Self> {
        check_length("width", width)?;
        check_length("height", height)?;
        let count = segments.len();
        ensure!(
            count <= MAX_SEGMENTS,
            LimitExceeded,
            "at most {MAX_SEGMENTS} segments, got {count}"
        );
        // From farther off, a wall's place on the map would be lost to rounding.
        let farthest = Vec2::splat(1e8 * width.max(height));
        for (index, [a, b]) in segments.iter().enumerate() {
            ensure!(
                a.abs().cmple(farthest).all() && b.abs().cmple(farthest).all(),
                InvalidArgument,
                "segment {index} must be finite, and within 1e8 times the map's size of it"
            );
        }
        let boxes: Vec<Aabb> = segments.iter().map(|&[a, b]| bounds(a, b)).collect();
        Ok(Self { size: Vec2::new(width, height), segments, tree: BoxTree::new(&boxes) })
    }

    /// The extent along x.
    pub fn width(&self) -> f32 {
        self.size.x
    }

    /// The extent along y.
    pub fn height(&self) -> f32 {
        self.size.y
    }

    /// The two ends of each wall.
    pub fn segments(&self) -> &[[Vec2; 2]] {
        &self.segments
    }

    /// Whether the straight line between two points of the map crosses no wall. It may end on a
    /// wall, run along one or graze a corner, but not pass through the joint of two, or of one and
    /// the edge of the map.
    pub fn line_is_clear(&self, a: Vec2, b: Vec2) -> bool {
        let inside = |point: Vec2| point.cmpge(Vec2::ZERO).all() && point.cmple(self.size).all();
        if !inside(a) || !inside(b) {
            return false;
        }
        let line = [a.as_dvec2(), b.as_dvec2()];
        // A wall that only touches the line blocks it on one side. It needs one side free.
        let (mut left, mut right) = (false, false);
        if (a.cmpeq(b) & (a.cmpeq(Vec2::ZERO) | a.cmpeq(self.size))).any() {
            // Along the edge of the map, the outer side is not free.
            right = side(line, self.size() / 2.0) > 0.0;
            left = !right;
        }
        for wall in self.near(a, b) {
            if side(wall, line[0]) * side(wall, line[1]) >= 0.0 {
                continue;
            }
            let (start, end) = (side(line, wall[0]), side(line, wall[1]));
            left |= (start > 0.0) != (end > 0.0);
            right |= (start < 0.0) != (end < 0.0);
            if left && right {
                return false;
            }
        }
        true
    }

    /// The walls whose boxes touch the box of a line.
    pub(super) fn near(&self, a: Vec2, b: Vec2) -> impl Iterator<Item = [DVec2; 2]> {
        let query = bounds(a, b);
        let found = self.tree.search(move |other| other.touches(&query));
        found.map(|(index, _)| self.segments[index as usize].map(DVec2::from))
    }

    pub(super) fn size(&self) -> DVec2 {
        self.size.as_dvec2()
    }
}

/// Positive when `point` is to the left of the line.
pub(super) fn side([start, end]: [DVec2; 2], point: DVec2) -> f64 {
    (end - start).perp_dot(point - start)
}

fn bounds(a: Vec2, b: Vec2) -> Aabb {
    Aabb { min: a.min(b).extend(0.0), max: a.max(b).extend(0.0) }
}
