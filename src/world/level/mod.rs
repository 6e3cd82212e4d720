//! Sight in a 3D level, from its triangles. `lattice.rs` has the argument that none is hidden.
//!
//! The triangles make faces of a [lattice] solid. Those cut space into cells, and the open faces
//! between two cells are their portals. Two regions may see each other if some way from one to the
//! other has all of its portals inside the [shaft] between them.

mod cell_sight;
mod doors;
mod lattice;
mod partition;
mod parts;
mod portals;
mod region;
mod search;
mod shaft;
mod solids;
mod surfaces;
#[cfg(test)]
mod tests;
mod view;

use glam::{Vec3, Vec3A};

use super::Doors;
pub(crate) use region::Region;
pub(crate) use search::Search;

use super::doors::Obstacle;
use super::{Aabb, Progress};
use crate::Result;
use doors::Gates;
use lattice::{Block, Frame};
use partition::Partition;
use portals::Portals;
use region::Extent;
use surfaces::{Surfaces, Triangle};

/// The share of a build that goes to finding solid faces.
const SOLIDS_SHARE: f32 = 0.4;

/// What is built from a level's triangles. Rooms share it, and each has its own [`Doors`].
#[derive(Clone, Debug)]
pub(crate) struct Level {
    frame: Frame,
    surfaces: Surfaces,
    partition: Partition,
    portals: Portals,
    gates: Gates,
    /// Round the triangles that are not scenery, in the game's units.
    pub bounds: Aabb,
}

impl Level {
    /// Each triangle has the number of its door, if it has one. There must be one at least, and
    /// every corner must be finite.
    pub fn new(
        triangles: &[([Vec3; 3], Option<u16>)],
        smallest_gap: f32,
        progress: Progress,
    ) -> Result<Self> {
        let median = |axis: usize| {
            let mut along: Vec<f32> =
                triangles.iter().map(|(corners, _)| corners[0][axis]).collect();
            *along.select_nth_unstable_by(triangles.len() / 2, f32::total_cmp).1
        };
        let frame = Frame::new(Vec3::from([0, 1, 2].map(median)), smallest_gap);
        let triangles: Vec<Triangle> = triangles
            .iter()
            .map(|&(corners, door)| Triangle {
                corners: corners.map(|corner| frame.to_lattice(corner).into()),
                door,
            })
            .collect();

        let solids = solids::find_solids(&triangles, &mut |share| progress(share * SOLIDS_SHARE))?;
        // Players may be beside or above the triangles, as on an open field with one wall.
        let margin =
            (solids.bounds.max - solids.bounds.min).max_element().max(solids::DETAIL_REACH + 1.0);
        let root = Block::around(solids.bounds, margin);
        let mut report = |share| progress(SOLIDS_SHARE + share * (1.0 - SOLIDS_SHARE));
        let (partition, portals) =
            portals::build_cells(root, solids.faces, &solids.door_faces, &mut report)?;
        let [min, max] =
            [solids.bounds.min, solids.bounds.max].map(|corner| frame.to_world(corner.into()));
        let surfaces = Surfaces::new(triangles);
        Ok(Self {
            frame,
            surfaces,
            partition,
            portals,
            gates: solids.gates,
            bounds: Aabb { min, max },
        })
    }

    /// Whether the straight line between two points meets no wall and no shut door.
    pub fn line_is_clear(&self, a: Vec3, b: Vec3, doors: &Doors) -> bool {
        let [a, b] = [a, b].map(|end| self.frame.to_lattice(end));
        !self.surfaces.hits(a, b).any(|(triangle, _)| triangle.blocks(doors))
    }

    /// The share of the way along a line at which a wall or a shut door first stands, and its
    /// normal.
    #[cfg(feature = "sim")]
    pub fn first_hit(&self, from: Vec3, to: Vec3, doors: &Doors) -> Option<(f32, Vec3)> {
        let [from, to] = [from, to].map(|end| self.frame.to_lattice(end));
        let hits = self.surfaces.hits(from, to).filter(|(triangle, _)| triangle.blocks(doors));
        let (&Triangle { corners: [p, q, r], .. }, share) =
            hits.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((share, (q - p).cross(r - p).normalize_or_zero()))
    }

    /// The worst that a line meets.
    pub(super) fn obstacle(&self, a: Vec3, b: Vec3) -> Obstacle {
        let [a, b] = [a, b].map(|end| self.frame.to_lattice(end));
        Obstacle::worst_of(self.surfaces.hits(a, b).map(|(triangle, _)| triangle.door))
    }

    /// The height of the first surface below a point that is no door's, and any door above that.
    pub(super) fn floor_below(&self, point: Vec3) -> Option<(f32, Option<u16>)> {
        let bottom = point.with_z(self.bounds.min.z.min(point.z) - self.smallest_gap());
        let [from, to] = [point, bottom].map(|end| self.frame.to_lattice(end));
        let (mut floor, mut hatch) = (f32::INFINITY, (f32::INFINITY, None));
        for (triangle, share) in self.surfaces.hits(from, to) {
            match triangle.door {
                None => floor = floor.min(share),
                door if share < hatch.0 => hatch = (share, door),
                Some(_) => {}
            }
        }
        let door = hatch.1.filter(|_| hatch.0 < floor);
        floor.is_finite().then(|| (point.lerp(bottom, floor).z, door))
    }

    pub fn cell_count(&self) -> u32 {
        self.partition.cells.len() as u32
    }

    /// The box round a cell.
    pub fn cell_bounds(&self, cell: u32) -> Aabb {
        let Aabb { min, max } = self.partition.cells[cell as usize];
        Aabb { min: self.frame.to_world(min.into()), max: self.frame.to_world(max.into()) }
    }

    fn extent(&self, bounds: Aabb, radius: f32) -> Extent {
        let scale = self.frame.voxels_per_unit();
        let half_size = Vec3A::from(bounds.max - bounds.min) * (scale / 2.0);
        Extent { center: self.frame.to_lattice(bounds.center()), half_size, radius: radius * scale }
    }

    fn holds(&self, extent: Extent) -> bool {
        let (inner, outer) = (extent.bounds().grown(2.0), self.partition.root.to_aabb());
        inner.min.cmpge(outer.min).all() && inner.max.cmple(outer.max).all()
    }

    /// Sets `region` to everywhere within `radius` of `body` that can be reached from `eye`, a
    /// point of it, without leaving that space or passing through a wall.
    pub fn reach(
        &self,
        eye: Vec3,
        body: Aabb,
        radius: f32,
        doors: &Doors,
        search: &mut Search,
        region: &mut Region,
    ) {
        region.extent = self.extent(body, radius);
        region.cells.clear();
        if self.holds(region.extent) {
            self.cells_at(self.frame.to_lattice(eye), doors, &mut region.cells);
            self.flood(region, doors, search);
        }
    }

    /// Sets `region` to everywhere within `radius` of a box, on both sides of any wall.
    pub fn surround(&self, bounds: Aabb, radius: f32, region: &mut Region) {
        region.extent = self.extent(bounds, radius);
        region.cells.clear();
        if self.holds(region.extent) {
            self.for_cells_in(region.extent, |cell| region.cells.push(cell));
        }
    }
}
