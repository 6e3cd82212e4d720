//! One triangle as the camera sees it, in tiles.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use super::tiles::SIDE;

/// Edges move out by this share of a tile, which seals the seam where a corner meets an edge.
const SEAM: f64 = 1.0 / 512.0;

/// Each function of the picture here is linear, and is given by its factors for x, y and 1.
pub(super) struct Outline {
    /// The triangle is where none of these is negative: its sides, and the near plane.
    pub edges: [DVec3; 4],
    /// Greater for what is nearer: 1 over the depth, or minus the depth if the view is
    /// orthographic.
    pub nearness: DVec3,
    /// The nearness of the farthest corner.
    pub farthest: f64,
    /// The rectangle round the triangle.
    pub low: DVec2,
    pub high: DVec2,
}

impl Outline {
    /// `None` for a triangle that is out of the picture, or seen from behind: a renderer draws
    /// nothing there. A corner's z is how far it is past the near plane.
    pub fn new(corners: [DVec4; 3], is_flat: bool) -> Option<Self> {
        // Edges in homogeneous coordinates need no clipping (Olano and Greer).
        let [a, b, c] = corners.map(Vec4Swizzles::xyw);
        let sides = [b.cross(c), c.cross(a), a.cross(b)];
        let area = a.dot(sides[0]);
        if area <= 0.0 {
            return None;
        }
        let (low, high) = rectangle(corners)?;
        let blend = |[p, q, r]: [f64; 3]| (sides[0] * p + sides[1] * q + sides[2] * r) / area;
        let past_near = blend(corners.map(|corner| corner.z));
        let last = corners[0].max(corners[1]).max(corners[2]);
        let (nearness, farthest) =
            if is_flat { (-past_near, -last.z) } else { (blend([1.0; 3]), last.w.recip()) };
        let is_cut = corners.iter().any(|corner| corner.z < 0.0);
        let near_edge = if is_cut { moved_out(past_near, -SEAM) } else { DVec3::Z };
        let [first, second, third] = sides.map(|side| moved_out(side, SEAM));
        let edges = [first, second, third, near_edge];
        let is_finite = nearness.is_finite() && edges.iter().all(|edge| edge.is_finite());
        is_finite.then_some(Self { edges, nearness, farthest, low, high })
    }
}

fn moved_out(edge: DVec3, distance: f64) -> DVec3 {
    edge / (edge.x.abs() + edge.y.abs()).max(edge.z.abs() * 1e-9) + DVec3::Z * distance
}

/// The rectangle round what is past the near plane, unless it misses the picture.
fn rectangle(corners: [DVec4; 3]) -> Option<(DVec2, DVec2)> {
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    let mut include = |point: DVec4| {
        let place = point.xy() / point.w;
        (low, high) = (low.min(place), high.max(place));
    };
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
        if from.z >= 0.0 {
            include(from);
        }
        if (from.z < 0.0) != (to.z < 0.0) {
            include(from.lerp(to, from.z / (from.z - to.z)));
        }
    }
    (high.min_element() >= 0.0 && low.max_element() < SIDE as f64).then_some((low, high))
}
