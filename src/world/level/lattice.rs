//! The lattice that stands in for a level's triangles.
//!
//! Space is cut into voxels, half of `smallest_gap` wide, with a node in the middle of each. The
//! face between two voxels is *solid* if a triangle crosses the edge between their nodes. All of
//! this module's lengths are in voxels.
//!
//! # Why no sight is hidden
//!
//! Two entities may see each other if open faces join them without leaving the hull of the two,
//! grown by half a gap.
//!
//! 1. A line passes only openings of `smallest_gap` or more if a ball of that diameter can travel
//!    from one end to the other, always touching the line and never a triangle.
//! 2. The ball's centre passes through a chain of voxels. As it crosses a face, the nodes on both
//!    sides are within √3/4 of a gap of it, so they and the edge between them lie inside the ball.
//! 3. No triangle is in the ball, so that face is open. Triangles are grown by 1/16 of a gap to
//!    seal their seams, which fits in the 0.067 of a gap that is left.
//! 4. The centre is within half a gap of the line, so each of those faces touches the grown hull,
//!    and the search can follow the whole chain.
//!
//! Merging voxels into cells, merging faces into portals and leaving out scenery only add ways
//! through. The line from eye to eye is also tested exactly against the triangles, so it is kept
//! even through a narrower crack.

use glam::{DMat4, DVec3, IVec3, Vec2, Vec3, Vec3A};

use crate::world::Aabb;

/// Coordinates have this many bits, so the lattice is a million voxels wide.
const BITS: u32 = 20;
pub(super) const HALF_WIDTH: i32 = 1 << (BITS - 1);
/// Triangles grow by this at their edges, which seals the seams between them. A ball as wide as
/// `smallest_gap` has 1 - sqrt(3)/2 = 0.134 to spare round the nodes that follow its centre.
const SEAM: f32 = 0.125;
/// A node this near to a triangle is cut off from both sides, so rounding cannot let it join them.
const TOUCH: f32 = 1.0 / 128.0;
/// Keeps the nodes off the round coordinates at which walls are built.
const PHASE: DVec3 = DVec3::new(0.137, 0.171, 0.193);

/// Converts between a game's positions and the lattice's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    origin: DVec3,
    voxels_per_unit: f64,
}

impl Frame {
    pub fn new(middle: Vec3, smallest_gap: f32) -> Self {
        let step = f64::from(smallest_gap) / 2.0;
        let origin = ((middle.as_dvec3() / step).round() + PHASE) * step;
        Self { origin, voxels_per_unit: 1.0 / step }
    }

    pub fn to_lattice(self, position: Vec3) -> Vec3A {
        ((position.as_dvec3() - self.origin) * self.voxels_per_unit).as_vec3a()
    }

    pub fn to_world(self, position: Vec3A) -> Vec3 {
        (position.as_dvec3() / self.voxels_per_unit + self.origin).as_vec3()
    }

    pub fn to_world_matrix(self) -> DMat4 {
        let scale = DVec3::splat(self.voxels_per_unit.recip());
        DMat4::from_translation(self.origin) * DMat4::from_scale(scale)
    }

    pub fn voxels_per_unit(self) -> f32 {
        self.voxels_per_unit as f32
    }
}

/// The voxels from `min` up to, but without, `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub min: IVec3,
    pub max: IVec3,
}

impl Block {
    pub const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };

    pub fn of_voxel(voxel: IVec3) -> Self {
        Self { min: voxel, max: voxel + 1 }
    }

    /// The voxels of the lattice that lie within `margin` of a box.
    pub fn around(bounds: Aabb, margin: f32) -> Self {
        let limit = Vec3::splat((HALF_WIDTH - 1) as f32);
        let clamped = |corner: Vec3| corner.clamp(-limit, limit).as_ivec3();
        Self {
            min: clamped((bounds.min - margin).floor()),
            max: clamped((bounds.max + margin).ceil()),
        }
    }

    pub fn size(self) -> IVec3 {
        self.max - self.min
    }

    pub fn volume(self) -> i64 {
        self.size().as_i64vec3().element_product()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn split(self, axis: usize, plane: i32) -> [Self; 2] {
        let (mut low, mut high) = (self, self);
        (low.max[axis], high.min[axis]) = (plane, plane);
        [low, high]
    }

    /// Where a voxel comes in [`Self::voxels`].
    pub fn index_of(self, voxel: IVec3) -> usize {
        let (at, size) = (voxel - self.min, self.size());
        ((at.z * size.y + at.y) * size.x + at.x) as usize
    }

    pub fn voxels(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = self;
        (min.z..max.z).flat_map(move |z| {
            (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec3::new(x, y, z)))
        })
    }

    pub fn to_aabb(self) -> Aabb {
        Aabb { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

/// The face on the low side of a voxel, along one axis. A level has millions, so it is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Face(u64);

impl Face {
    fn new(voxel: IVec3, axis: usize) -> Self {
        let [x, y, z] = (voxel + HALF_WIDTH).to_array().map(|at| at as u64);
        Self((((z << BITS | y) << BITS | x) << 2 | axis as u64) << 1)
    }

    /// The same face, marked as solid only while a door is shut. It sorts just after the plain one.
    pub fn of_door(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn is_door(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn axis(self) -> usize {
        (self.0 >> 1 & 3) as usize
    }

    pub fn along(self, axis: usize) -> i32 {
        (self.0 >> (3 + BITS * axis as u32) & ((1 << BITS) - 1)) as i32 - HALF_WIDTH
    }

    pub fn voxel(self) -> IVec3 {
        IVec3::new(self.along(0), self.along(1), self.along(2))
    }
}

/// Adds the faces in `block` that a triangle makes solid. The time goes with the faces found.
pub(super) fn add_solid_faces(corners: [Vec3A; 3], block: Block, faces: &mut Vec<Face>) {
    for axis in 0..3 {
        let (across, up) = ((axis + 1) % 3, (axis + 2) % 3);
        // From here on, nodes are at whole numbers.
        let flat = corners.map(|corner| Vec2::new(corner[across], corner[up]) - 0.5);
        let depths = Vec3::from(corners.map(|corner| corner[axis] - 0.5));
        let heights = Vec3::from(flat.map(|corner| corner.y));
        for row in nodes_between(heights.min_element(), heights.max_element(), block, up) {
            let (left, right) = span_near_row(flat, row as f32);
            for column in nodes_between(left, right, block, across) {
                let node = Vec2::new(column as f32, row as f32);
                let Some(weights) = weights_near(flat, node) else { continue };
                let depth = weights.dot(depths - depths.x) + depths.x;
                let first = ((depth - TOUCH).ceil() as i32).max(block.min[axis]);
                let last = ((depth + TOUCH).ceil() as i32).min(block.max[axis] - 1);
                for layer in first..=last {
                    let mut voxel = IVec3::ZERO;
                    (voxel[axis], voxel[across], voxel[up]) = (layer, column, row);
                    faces.push(Face::new(voxel, axis));
                }
            }
        }
    }
}

fn nodes_between(low: f32, high: f32, block: Block, axis: usize) -> std::ops::RangeInclusive<i32> {
    let first = ((low - SEAM).ceil() as i32).max(block.min[axis]);
    first..=((high + SEAM).floor() as i32).min(block.max[axis] - 1)
}

/// How far left and right a flat triangle reaches within a seam's width of a row.
fn span_near_row(flat: [Vec2; 3], row: f32) -> (f32, f32) {
    let (mut left, mut right) = (f32::INFINITY, f32::NEG_INFINITY);
    for (from, to) in [(flat[0], flat[1]), (flat[1], flat[2]), (flat[2], flat[0])] {
        let (low, high) = if from.y <= to.y { (from, to) } else { (to, from) };
        if high.y < row - SEAM || low.y > row + SEAM {
            continue;
        }
        let at = |y: f32| low.x + (high.x - low.x) * (y - low.y) / (high.y - low.y);
        let start = if low.y < row - SEAM { at(row - SEAM) } else { low.x };
        let end = if high.y > row + SEAM { at(row + SEAM) } else { high.x };
        (left, right) = (left.min(start).min(end), right.max(start).max(end));
    }
    (left, right)
}

/// The corners' weights at the point of a flat triangle nearest to `node`, if it is within a seam.
fn weights_near(flat: [Vec2; 3], node: Vec2) -> Option<Vec3> {
    let [a, b, c] = flat.map(|corner| corner - node);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let whole = areas.element_sum();
    if areas.min_element() > 0.0 || areas.max_element() < 0.0 {
        return Some(areas / whole);
    }
    let mut nearest = (SEAM * SEAM, None);
    for (index, (from, to)) in [(a, b), (b, c), (c, a)].into_iter().enumerate() {
        let edge = to - from;
        let share =
            (-from.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let distance = (from + edge * share).length_squared();
        if distance <= nearest.0 {
            let mut weights = Vec3::ZERO;
            (weights[index], weights[(index + 1) % 3]) = (1.0 - share, share);
            nearest = (distance, Some(weights));
        }
    }
    nearest.1
}
