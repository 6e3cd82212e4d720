//! A file's polygons, held until all of its vertices are known.

use std::collections::HashMap;

use super::mesh_file::{MeshFile, check_count};
use super::polygon::Triangulator;
use crate::Result;

#[derive(Default)]
pub struct Polygons {
    /// The vertices of every polygon, one polygon after another.
    pub corners: Vec<u32>,
    sizes: Vec<u32>,
    pub triangle_count: usize,
}

impl Polygons {
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// Makes a polygon of the last `size` corners.
    pub fn close(&mut self, size: usize) -> Result<()> {
        self.sizes.push(size as u32);
        self.triangle_count += size.saturating_sub(2);
        check_count(self.triangle_count.max(self.corners.len() / 3), "triangles")
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.corners[..];
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size as usize))
    }

    /// Turns a value for each corner into one for each vertex. A vertex keeps the first value that
    /// a face gives it; each other value gets a copy of the vertex.
    pub fn split_seams<const N: usize>(
        &mut self,
        mesh: &mut MeshFile,
        corner_values: impl Iterator<Item = [f32; N]>,
    ) -> Result<Vec<f32>> {
        let vertex_count = mesh.positions.len() / 3;
        let mut values = vec![[0.0; N]; vertex_count];
        let mut claimed = vec![false; vertex_count];
        let mut copies = HashMap::new();
        for (corner, value) in self.corners.iter_mut().zip(corner_values) {
            let vertex = *corner as usize;
            if !std::mem::replace(&mut claimed[vertex], true) {
                values[vertex] = value;
            } else if values[vertex] != value {
                // Adding zero makes -0 and 0 one key.
                let key = (vertex, value.map(|number| (number + 0.0).to_bits()));
                *corner = *copies.entry(key).or_insert_with(|| {
                    mesh.append_copy_of(vertex);
                    values.push(value);
                    values.len() as u32 - 1
                });
                check_count(values.len(), "vertices")?;
            }
        }
        Ok(values.into_flattened())
    }

    pub fn triangulate(&self, mesh: &MeshFile) -> Result<Vec<u32>> {
        let mut indices = Vec::with_capacity(self.triangle_count * 3);
        let mut triangulator = Triangulator::default();
        for polygon in self.iter() {
            triangulator.triangulate(polygon, |vertex| mesh.position(vertex), &mut indices)?;
        }
        Ok(indices)
    }
}
