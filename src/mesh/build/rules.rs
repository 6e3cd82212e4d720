//! Which collapses are allowed, and where the merged point must go to keep the volume.

use glam::Vec3A;

use super::surface::{Spoke, Surface, TANGLED};

/// A face may turn by about 78 degrees in one collapse, and lean as far from the original surface.
const LEAST_COSINE: f32 = 0.2;
/// Height over length, below which a face is a sliver whose normal means little.
const LEAST_ASPECT: f32 = 2e-3;
/// Faces around an edge that agree less than this form a crease, which should stay sharp.
const SMOOTH_AGREEMENT: f32 = 0.6;

/// `normal·x = offset`. All zeros is no constraint.
pub(super) struct Plane {
    normal: Vec3A,
    offset: f32,
}

impl Plane {
    pub fn nearest_to(&self, x: Vec3A) -> Vec3A {
        x - self.normal * (self.normal.dot(x) - self.offset)
    }
}

/// The faces around an edge that is about to collapse.
#[derive(Default)]
pub(super) struct Neighbourhood {
    pub ends: [u32; 2],
    /// The faces on the edge, as the first end sees them.
    pub shared: Vec<Spoke>,
    /// The other faces: the first end's, then the second's.
    pub ring: Vec<Spoke>,
    first_count: usize,
    is_open: [bool; 2],
}

impl Neighbourhood {
    pub fn fill(&mut self, ends: [u32; 2], spokes: [&[Spoke]; 2]) {
        self.ends = ends;
        self.shared.clear();
        self.ring.clear();
        for side in 0..2 {
            self.first_count = self.ring.len();
            // Around a closed fan, every neighbour comes once as `next` and once as `previous`.
            let mut unmatched = 0;
            for &spoke in spokes[side] {
                unmatched ^= spoke.next ^ spoke.previous;
                if !spoke.touches(ends[1 - side]) {
                    self.ring.push(spoke);
                } else if side == 0 {
                    self.shared.push(spoke);
                }
            }
            self.is_open[side] = unmatched != 0;
        }
    }

    pub fn side(&self, side: usize) -> &[Spoke] {
        let (first, second) = self.ring.split_at(self.first_count);
        [first, second][side]
    }

    /// The link condition (Dey and others 1999), except that a three-edged hole may close.
    pub fn keeps_topology(&self, surface: &Surface) -> bool {
        if self.ends.iter().any(|&end| surface.flags[end as usize] & TANGLED != 0) {
            return true;
        }
        let on_border = self.shared.len() == 1;
        if self.is_open == [true, true] && !on_border {
            return false;
        }
        if let [a, b] = self.ring[..]
            && a.next == b.previous
            && a.previous == b.next
        {
            return false;
        }
        let faces_at =
            |side, point| self.side(side).iter().filter(|spoke| spoke.touches(point)).count();
        // One bit for each of the second end's neighbours rules most of the first's out at a glance.
        let bit = |point: u32| 1u64 << (point % 64);
        let seen =
            self.side(1).iter().fold(0, |seen, spoke| seen | bit(spoke.next) | bit(spoke.previous));
        let is_allowed = |neighbour| {
            seen & bit(neighbour) == 0
                || self.shared.iter().any(|spoke| spoke.touches(neighbour))
                || faces_at(1, neighbour) == 0
                || (on_border && faces_at(0, neighbour) == 1 && faces_at(1, neighbour) == 1)
        };
        self.side(0)
            .iter()
            .all(|spoke| is_allowed(spoke.next) && (!self.is_open[0] || is_allowed(spoke.previous)))
    }

    /// The places for the merged point, measured from the first end, at which the collapse sweeps
    /// no net volume (Lindstrom and Turk 1998). Quadrics alone put points near the surface, which
    /// leaves the faces between them inside it wherever it is convex.
    pub fn level_plane(&self, surface: &Surface) -> Plane {
        let (mut normal, mut total_length, mut offset) = (Vec3A::ZERO, 0.0, 0.0);
        for (spokes, end) in [(self.side(0), 0), (self.side(1), 1), (&self.shared, 0)] {
            let apex = surface.position(self.ends[end]);
            let mut fan_normal = Vec3A::ZERO;
            for spoke in spokes {
                let face_normal = (surface.position(spoke.next) - apex)
                    .cross(surface.position(spoke.previous) - apex);
                fan_normal += face_normal;
                total_length += face_normal.length();
            }
            normal += fan_normal;
            offset += fan_normal.dot(apex - surface.position(self.ends[0]));
        }
        let length = normal.length();
        let scale = if length > (SMOOTH_AGREEMENT * total_length).max(1e-10) {
            length.recip()
        } else {
            0.0
        };
        Plane { normal: normal * scale, offset: offset * scale }
    }

    /// Whether every face stays right side up with the merged point at `position`. Small turns can
    /// add up, so each face is held against the original surface as well as its last shape.
    pub fn keeps_facing(&self, surface: &Surface, position: Vec3A) -> bool {
        let [first, second] = self.ends.map(|end| surface.points[end as usize]);
        let merged_normal = first.normal + second.normal;
        let stays_up = |spoke: &Spoke, apex: Vec3A| {
            let (b, c) =
                (&surface.points[spoke.next as usize], &surface.points[spoke.previous as usize]);
            let before = (b.position - apex).cross(c.position - apex);
            let (to_b, to_c) = (b.position - position, c.position - position);
            let after = to_b.cross(to_c);
            let size = after.length_squared();
            let is_near = |direction: Vec3A, least: f32| {
                let dot = after.dot(direction);
                dot * dot.abs() >= least * least * size * direction.length_squared()
            };
            // A face that the input already had in a bad way may stay so, if it gets no worse.
            let is_no_worse = |direction: Vec3A| {
                after.normalize_or_zero().dot(direction)
                    >= before.normalize_or_zero().dot(direction)
            };
            let sliver = (LEAST_ASPECT * (to_b * to_b + to_c * to_c).element_sum()).powi(2) / 4.0;
            let original = merged_normal + b.normal + c.normal;
            // On a two-sided sheet the original faces no way at all.
            let cancels_out = || original.length_squared() < 0.01 * before.length_squared();
            (size > sliver || size >= before.length_squared())
                && is_near(before, LEAST_COSINE)
                && (is_near(original, LEAST_COSINE) || is_no_worse(original) || cancels_out())
                && surface.up.is_none_or(|up| is_near(up, 0.05) || is_no_worse(up))
        };
        let apexes = [first.position, second.position];
        self.ring
            .iter()
            .enumerate()
            .all(|(index, spoke)| stays_up(spoke, apexes[usize::from(index >= self.first_count)]))
    }
}
