//! Bindings for mesh.

use js_sys::{Array, Float32Array, Uint32Array};
use wasm_bindgen::prelude::*;

use super::heap::keep_room;
use crate::Result;
use crate::mesh::{
    Attribute, AttributeFormat, BuildOptions, Changes, Group, MeshData, ProgressiveMesh, Scalar,
    StreamOptions, StreamTable,
};

const NORMALIZED: u32 = 1;
const DISCRETE: u32 = 2;

/// A mesh on its way in, one array at a time.
#[wasm_bindgen]
pub struct RawMeshData(MeshData);

#[wasm_bindgen]
impl RawMeshData {
    /// `groups` holds a start, a count and a material for each.
    #[wasm_bindgen(constructor)]
    pub fn new(positions: Vec<f32>, indices: Option<Vec<u32>>, groups: &[u32]) -> Self {
        let indices = indices.unwrap_or_else(|| (0..positions.len() as u32 / 3).collect());
        let group = |&[start, count, material]: &[u32; 3]| Group { start, count, material };
        let groups = groups.as_chunks().0.iter().map(group).collect();
        Self(MeshData { positions, indices, attributes: Vec::new(), groups })
    }

    pub fn add_attribute(
        &mut self,
        name: String,
        values: Vec<f32>,
        item_size: usize,
        scalar: u8,
        flags: u32,
        weight: f32,
    ) {
        let format = AttributeFormat {
            scalar: Scalar::from_code(scalar).unwrap_or(Scalar::F32),
            normalized: flags & NORMALIZED != 0,
            discrete: flags & DISCRETE != 0,
            weight,
            ..AttributeFormat::new(name, item_size)
        };
        self.0.attributes.push(Attribute { format, values });
    }

    pub fn build(self, lock_border: bool, change_topology: bool) -> Result<RawMesh> {
        ProgressiveMesh::build(&self.0, BuildOptions { lock_border, change_topology })
            .map(RawMesh::new)
    }
}

#[wasm_bindgen]
pub struct RawMesh(ProgressiveMesh);

impl RawMesh {
    fn new(mesh: ProgressiveMesh) -> Self {
        keep_room();
        Self(mesh)
    }

    pub(super) fn inner(&self) -> &ProgressiveMesh {
        &self.0
    }
}

#[wasm_bindgen]
impl RawMesh {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ProgressiveMesh::from_bytes(bytes).map(Self::new)
    }

    pub fn from_transferable(bytes: &[u8]) -> Result<Self> {
        ProgressiveMesh::from_transferable(bytes).map(Self::new)
    }

    pub fn to_transferable(&self) -> Vec<u8> {
        self.0.to_transferable()
    }

    /// Bytes, triangles and error for each level.
    pub fn read_table(prefix: &[u8]) -> Result<Vec<f64>> {
        let mut numbers = Vec::new();
        for level in StreamTable::read(prefix)?.levels {
            numbers.extend([level.size_bytes as f64, level.triangles as f64, level.error as f64]);
        }
        Ok(numbers)
    }

    pub fn bytes_needed(prefix: &[u8]) -> Result<usize> {
        StreamTable::bytes_needed(prefix)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.append(bytes).inspect(|()| keep_room())
    }

    pub fn discard_partial(&mut self) -> Result<usize> {
        self.0.discard_partial()
    }

    pub fn to_bytes(
        &self,
        position_bits: Option<u32>,
        attribute_bits: Option<u32>,
    ) -> Result<Vec<u8>> {
        let position_bits = position_bits.unwrap_or(StreamOptions::default().position_bits);
        self.0.to_bytes(StreamOptions { position_bits, attribute_bits })
    }

    pub fn full_vertices(&self) -> usize {
        self.0.full_vertices()
    }

    pub fn full_triangles(&self) -> usize {
        self.0.full_triangles()
    }

    pub fn max_vertices(&self) -> usize {
        self.0.max_vertices()
    }

    pub fn max_triangles(&self) -> usize {
        self.0.max_triangles()
    }

    pub fn min_triangles(&self) -> usize {
        self.0.min_triangles()
    }

    pub fn triangles(&self) -> usize {
        self.0.triangles()
    }

    pub fn vertices(&self) -> usize {
        self.0.vertices()
    }

    /// A name, an item size, a scalar type and flags for each attribute.
    pub fn formats(&self) -> Array {
        let describe = |format: &AttributeFormat| {
            let flags =
                u32::from(format.normalized) * NORMALIZED + u32::from(format.discrete) * DISCRETE;
            let numbers = [format.item_size as u32, format.scalar as u32, flags].map(JsValue::from);
            Array::of4(&format.name.as_str().into(), &numbers[0], &numbers[1], &numbers[2])
        };
        self.0.formats().map(describe).collect()
    }

    pub fn groups(&self) -> Vec<u32> {
        self.0
            .groups()
            .iter()
            .flat_map(|group| [group.start, group.count, group.material])
            .collect()
    }

    pub fn error_at(&self, triangles: f64) -> f32 {
        self.0.error_at(triangles as usize)
    }

    pub fn triangles_for_error(&self, error: f32) -> usize {
        self.0.triangles_for_error(error)
    }

    pub fn set_triangles(&mut self, count: f64) -> usize {
        self.0.set_triangles(count as usize)
    }

    pub fn blend_toward(&mut self, triangles: f64, amount: f32) -> Result<()> {
        self.0.blend_toward(triangles as usize, amount)
    }

    pub fn take_changes(&mut self, is_new_target: bool, merge_gap: u32) -> Array {
        if is_new_target {
            self.0.forget_changes();
        }
        changes_to_js(&self.0.take_changes(merge_gap))
    }

    pub fn whole_level(&self) -> Array {
        changes_to_js(&self.0.whole_level())
    }
}

/// Vertex ranges, index ranges, indices, positions, then each attribute.
fn changes_to_js(changes: &Changes) -> Array {
    let arrays = Array::new();
    for whole in [
        changes.vertex_ranges.as_flattened(),
        changes.index_ranges.as_flattened(),
        &changes.indices,
    ] {
        arrays.push(&Uint32Array::from(whole));
    }
    for values in std::iter::once(&changes.positions).chain(&changes.attributes) {
        arrays.push(&Float32Array::from(&values[..]));
    }
    arrays
}
