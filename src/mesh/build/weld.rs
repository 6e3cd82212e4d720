//! Finds which vertices are one point, and which are one wedge.

use glam::{IVec3, Vec3A};

use super::surface::Surface;
use crate::Result;
use crate::error::ensure;
use crate::mesh::data::{MAX_ATTRIBUTE_VALUES, MeshData};
use crate::mesh::history::NONE;
use crate::mesh::layout::FIRST_CHANNEL;

/// Positions this close, as a share of the diagonal, are one point.
const TOLERANCE: f32 = 1e-6;
/// A cell's width in tolerances. Most positions are then far enough from their cell's walls to need
/// one look-up.
const CELL_SIZE: f32 = 32.0;
/// The diagonal that the mesh is scaled to, so that eighth powers of lengths fit in an `f32`.
const WORKING_DIAGONAL: f32 = 1024.0;

pub(super) struct Welded {
    /// The points' positions multiplied by `scale`, which is a power of two and so loses nothing.
    pub positions: Vec<Vec3A>,
    pub faces: Vec<[u32; 3]>,
    pub scale: f32,
    pub diagonal: f32,
}

/// A hash table of consecutive numbers, whose keys the caller keeps.
struct Chains {
    heads: Vec<u32>,
    next: Vec<u32>,
}

impl Chains {
    fn new(capacity: usize) -> Self {
        Self {
            heads: vec![NONE; (capacity * 2).next_power_of_two()],
            next: Vec::with_capacity(capacity),
        }
    }

    fn bucket(&self, hash: u32) -> usize {
        (hash ^ (hash >> 15)) as usize & (self.heads.len() - 1)
    }

    fn find(&self, hash: u32, matches: impl Fn(usize) -> bool) -> Option<u32> {
        let mut entry = self.heads[self.bucket(hash)];
        while entry != NONE && !matches(entry as usize) {
            entry = self.next[entry as usize];
        }
        (entry != NONE).then_some(entry)
    }

    fn push(&mut self, hash: u32) -> u32 {
        let (bucket, entry) = (self.bucket(hash), self.next.len() as u32);
        self.next.push(std::mem::replace(&mut self.heads[bucket], entry));
        entry
    }
}

pub(super) fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(13) ^ value).wrapping_mul(0x9E37_79B1)
}

fn hash_cell(cell: IVec3) -> u32 {
    mix(mix(mix(0, cell.x as u32), cell.y as u32), cell.z as u32)
}

pub(super) fn weld_points(mesh: &MeshData) -> Welded {
    let position = |vertex: usize| Vec3A::from_slice(&mesh.positions[vertex * 3..]);
    let mut point_of = vec![NONE; mesh.positions.len() / 3];
    for &vertex in &mesh.indices {
        point_of[vertex as usize] = 0;
    }
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for vertex in (0..point_of.len()).filter(|&vertex| point_of[vertex] != NONE) {
        (low, high) = (low.min(position(vertex)), high.max(position(vertex)));
    }
    let diagonal = (high - low).as_dvec3().length() as f32;
    let wanted = (WORKING_DIAGONAL / diagonal).min(1e20);
    let scale = f32::from_bits(wanted.to_bits() & 0x7F80_0000);
    let (low, diagonal) = (low * scale, diagonal * scale);
    let tolerance = (diagonal * TOLERANCE).max(1e-12);
    let cell_of = |offset: Vec3A| (offset * (CELL_SIZE * tolerance).recip() + 0.5).as_ivec3();

    let mut positions: Vec<Vec3A> = Vec::with_capacity(point_of.len());
    let mut table = Chains::new(point_of.len());
    for (vertex, point) in point_of.iter_mut().enumerate().filter(|(_, point)| **point != NONE) {
        let here = position(vertex) * scale;
        let is_near =
            |point: usize| positions[point].distance_squared(here) <= tolerance * tolerance;
        let (first, last) = (cell_of(here - low - tolerance), cell_of(here - low + tolerance));
        let mut found = None;
        for x in first.x..=last.x {
            for y in first.y..=last.y {
                for z in first.z..=last.z {
                    found = found.or_else(|| table.find(hash_cell(IVec3::new(x, y, z)), is_near));
                }
            }
        }
        *point = found.unwrap_or_else(|| {
            positions.push(here);
            table.push(hash_cell(cell_of(here - low)))
        });
    }
    let face = |face: &[u32; 3]| face.map(|vertex| point_of[vertex as usize]);
    Welded {
        positions,
        faces: mesh.indices.as_chunks().0.iter().map(face).collect(),
        scale,
        diagonal,
    }
}

/// One row for each distinct point, material and set of attributes, and each face's three rows.
pub(super) fn weld_wedges(
    mesh: &MeshData,
    input_faces: &[u32],
    stride: usize,
    face_groups: &[u16],
    surface: &Surface,
) -> Result<(Vec<f32>, Vec<[u32; 3]>)> {
    let vertices = mesh.positions.len() / 3;
    let (mut rows, mut groups) = (Vec::<f32>::new(), Vec::new());
    let mut faces = vec![[0; 3]; surface.faces.len()];
    let mut table = Chains::new(vertices);
    let mut last_wedge = vec![NONE; vertices];
    for corner in 0..mesh.indices.len() {
        let vertex = mesh.indices[input_faces[corner / 3] as usize * 3 + corner % 3];
        let (vertex, group) = (vertex as usize, face_groups.get(corner / 3).copied().unwrap_or(0));
        if groups.get(last_wedge[vertex] as usize) != Some(&group) {
            let (point, start) = (surface.faces[corner / 3][corner % 3], rows.len());
            rows.extend((surface.position(point) / surface.scale).extend(point as f32).to_array());
            for attribute in &mesh.attributes {
                let size = attribute.format.item_size;
                rows.extend_from_slice(&attribute.values[vertex * size..][..size]);
            }
            // Adding zero makes -0 hash as 0 does.
            let hash = rows[start..]
                .iter()
                .fold(group as u32, |hash, value| mix(hash, (value + 0.0).to_bits()));
            let is_same = |wedge: usize| {
                groups[wedge] == group && rows[wedge * stride..][..stride] == rows[start..]
            };
            last_wedge[vertex] = table.find(hash, is_same).unwrap_or_else(|| {
                groups.push(group);
                table.push(hash)
            });
            rows.truncate(groups.len() * stride);
            ensure!(
                groups.len() * (stride - FIRST_CHANNEL) <= MAX_ATTRIBUTE_VALUES,
                LimitExceeded,
                "a mesh's distinct vertices may have {MAX_ATTRIBUTE_VALUES} attribute values in all; build it in parts"
            );
        }
        faces[corner / 3][corner % 3] = last_wedge[vertex];
    }
    Ok((rows, faces))
}
