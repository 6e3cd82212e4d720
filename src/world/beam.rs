//! Sets of lines, held exactly as convex polygons in line space.
//!
//! The line `y = slope * x + intercept` is the point (slope, intercept). The lines that pass above
//! a place form a half-plane, so passing through a portal is two polygon clips.

use glam::DVec2;

use super::polygon::Polygon;

/// Slopes this close are not worth separate beams.
const SAME_SLOPE: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Beam(Polygon);

impl Beam {
    /// Holds every line through `source` with a slope in the range. It holds no other if no edge
    /// of `source` has a slope strictly inside the range.
    pub fn around(source: &Polygon, [least, most]: [f64; 2]) -> Self {
        let (lower, upper) = (source.extent(-least), source.extent(-most));
        let corners = [(least, lower[0]), (most, upper[0]), (most, upper[1]), (least, lower[1])];
        Self(Polygon::new(corners.map(DVec2::from)))
    }

    /// Exactly the lines through `source` with a slope in the range. They are not one convex set:
    /// the corners that bound them change at the slope of each edge.
    pub fn through(source: &Polygon, [mut least, most]: [f64; 2]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let mut from = *source.corners().last().filter(|_| least < most)?;
            let mut next = most;
            for &to in source.corners() {
                let slope = (to.y - from.y) / (to.x - from.x);
                if slope > least + SAME_SLOPE && slope < next - SAME_SLOPE {
                    next = slope;
                }
                from = to;
            }
            Some(Self::around(source, [std::mem::replace(&mut least, next), next]))
        })
    }

    /// The least and greatest y of its lines at `x`. Some line has each y between.
    #[inline]
    pub fn span_at(&self, x: f64) -> [f64; 2] {
        self.0.extent(x)
    }

    /// Keeps the lines that are at or above `y` at `x`.
    #[inline]
    pub fn keep_above(&mut self, x: f64, y: f64) {
        self.0.clip(DVec2::new(x, 1.0), y);
    }

    /// Keeps the lines that are at or below `y` at `x`.
    #[inline]
    pub fn keep_below(&mut self, x: f64, y: f64) {
        self.0.clip(DVec2::new(-x, -1.0), -y);
    }

    /// Whether a line passes within `slack` of `target`. Both are connected, so it is enough that
    /// the target is neither wholly above the beam nor wholly below it.
    pub fn meets(&self, target: &Polygon, slack: f64) -> bool {
        let (mut not_above, mut not_below) = (false, false);
        target.corners().iter().any(|corner| {
            let [low, high] = self.span_at(corner.x);
            not_above |= corner.y <= high + slack;
            not_below |= corner.y >= low - slack;
            not_above && not_below
        })
    }
}
