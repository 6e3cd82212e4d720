//! The cells that an entity may be in.

use glam::Vec3A;

use super::lattice::Block;
use super::surfaces::Triangle;
use super::{Doors, Level};
use crate::world::Aabb;

/// How far a line may pass from the open faces that stand for its opening. It touches a free ball
/// of radius 1, whose centre goes through them.
pub(super) const SLACK: f32 = 1.0;
/// A free ball of radius 1 that holds a point also holds a node this near to it, along each axis.
const NODE_REACH: f32 = 1.5;

/// A box with rounded edges, in the lattice's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub center: Vec3A,
    pub half_size: Vec3A,
    pub radius: f32,
}

impl Extent {
    /// Whether a box comes within the slack.
    #[inline]
    pub fn touches(&self, bounds: &Aabb) -> bool {
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let gap = ((min - self.center).max(self.center - max) - self.half_size).max(Vec3A::ZERO);
        gap.length_squared() <= (self.radius + SLACK).powi(2)
    }

    pub fn half_bounds(&self) -> Vec3A {
        self.half_size + self.radius
    }

    pub fn bounds(&self) -> Aabb {
        let half = self.half_bounds();
        Aabb { min: (self.center - half).into(), max: (self.center + half).into() }
    }
}

/// A part of a level: the points of some cells that lie in one extent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub(super) extent: Extent,
    /// Empty if the region is not wholly inside the level, so that nothing is known to hide it.
    pub(super) cells: Vec<u32>,
}

impl Region {
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// False only if both are inside the level and have no cell in common.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.cells.is_empty()
            || other.cells.is_empty()
            || other.cells.iter().any(|cell| self.cells.contains(cell))
    }

    pub fn sort(&mut self) {
        self.cells.sort_unstable();
    }

    /// Whether this region, which must be sorted, has every cell of another or lies outside.
    pub fn holds(&self, other: &Self) -> bool {
        self.cells.is_empty()
            || other.cells.iter().all(|cell| self.cells.binary_search(cell).is_ok())
    }
}

impl Level {
    pub fn smallest_gap(&self) -> f32 {
        2.0 / self.frame.voxels_per_unit()
    }

    /// Lists the cells whose nodes `point` has a clear line to. The node of its own voxel may be
    /// behind a wall.
    pub(super) fn cells_at(&self, point: Vec3A, doors: &Doors, cells: &mut Vec<u32>) {
        let reach = Aabb { min: point.into(), max: point.into() }.grown(NODE_REACH);
        let voxels = Block::around(reach, -0.5);
        let mut leaves = Vec::new();
        self.partition
            .for_leaves(self.partition.whole_tree(), voxels, &mut |leaf| leaves.push(leaf));
        if let [leaf] = leaves[..]
            && self.partition.is_whole(leaf)
        {
            return cells.push(self.partition.cell_at(leaf, voxels.min));
        }
        let near: Vec<&Triangle> =
            self.surfaces.near(reach).filter(|it| it.blocks(doors)).collect();
        for leaf in leaves {
            for voxel in leaf.block.overlap(voxels).voxels() {
                let (cell, offset) =
                    (self.partition.cell_at(leaf, voxel), voxel.as_vec3a() + 0.5 - point);
                if !cells.contains(&cell) && near.iter().all(|it| it.hit(point, offset).is_none()) {
                    cells.push(cell);
                }
            }
        }
    }

    /// Visits the cells that come within the slack of an extent, on either side of any wall.
    pub(super) fn for_cells_in(&self, extent: Extent, mut visit: impl FnMut(u32)) {
        let voxels = Block::around(extent.bounds(), SLACK);
        self.partition.for_leaves(self.partition.whole_tree(), voxels, &mut |leaf| {
            let is_near = |&cell: &u32| extent.touches(&self.partition.cells[cell as usize]);
            self.partition.cells_of(leaf).filter(is_near).for_each(&mut visit);
        });
    }
}
