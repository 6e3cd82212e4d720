//! Collects a PLY file's polygons and strips. They become triangles last, since a file may list
//! them before its vertices.

use super::body::Body;
use super::header::Element;
use crate::error::ensure;
use crate::import::faces::Polygons;
use crate::import::mesh_file::{MeshFile, finite_or_zero};
use crate::{Error, ErrorCode, Result};

#[derive(Default)]
pub struct Faces {
    polygons: Polygons,
    /// One for each corner, where faces carry a `texcoord` list.
    corner_uvs: Vec<[f32; 2]>,
}

impl Faces {
    pub fn are_in(element: &Element) -> bool {
        element.name == "face" || element.name == "tristrips"
    }

    pub fn read(&mut self, body: &mut Body, element: &Element) -> Result<()> {
        let column = element.list_column("vertex_indices").or(element.list_column("vertex_index"));
        let column = column.ok_or_else(|| {
            Error::new(ErrorCode::BadData, "PLY faces need a list property named vertex_indices")
        })?;
        let uv_column = element.list_column("texcoord");
        body.read_rows(element, |row| {
            if element.name == "tristrips" {
                return self.add_strips(row.values(column));
            }
            self.add_polygon(row.values(column), uv_column.map_or(&[], |it| row.values(it)))
        })
    }

    fn add_polygon(&mut self, corners: &[f64], uvs: &[f64]) -> Result<()> {
        let face = self.polygons.len();
        if uvs.len() == corners.len() * 2 {
            let finite = |value: f64| finite_or_zero(value as f32);
            self.corner_uvs.resize(self.polygons.corners.len(), [0.0; 2]);
            self.corner_uvs.extend(uvs.chunks_exact(2).map(|uv| [finite(uv[0]), finite(uv[1])]));
        }
        for &vertex in corners {
            ensure!(
                vertex as u32 as f64 == vertex,
                BadData,
                "PLY face {face} uses vertex {vertex}; vertices are whole numbers from 0"
            );
            self.polygons.corners.push(vertex as u32);
        }
        self.polygons.close(corners.len())
    }

    /// -1 starts a new strip, and a repeated vertex turns a corner without a triangle.
    fn add_strips(&mut self, vertices: &[f64]) -> Result<()> {
        for strip in vertices.split(|&vertex| vertex == -1.0) {
            for (step, &[a, b, c]) in strip.array_windows().enumerate() {
                if a != b && b != c && a != c {
                    self.add_polygon(&if step % 2 == 0 { [a, b, c] } else { [b, a, c] }, &[])?;
                }
            }
        }
        Ok(())
    }

    pub fn add_to(mut self, mesh: &mut MeshFile) -> Result<()> {
        self.check_corners(mesh.positions.len() / 3)?;
        ensure!(
            self.polygons.triangle_count > 0,
            BadData,
            "this PLY file has no face with three or more corners"
        );
        if !self.corner_uvs.is_empty() {
            mesh.uvs = Some(self.polygons.split_seams(mesh, self.corner_uvs.into_iter())?);
        }
        mesh.indices = self.polygons.triangulate(mesh)?;
        Ok(())
    }

    fn check_corners(&self, vertex_count: usize) -> Result<()> {
        for (face, polygon) in self.polygons.iter().enumerate() {
            for &vertex in polygon {
                ensure!(
                    (vertex as usize) < vertex_count,
                    BadData,
                    "PLY face {face} uses vertex {vertex}, but the vertices run from 0 to {}",
                    vertex_count - 1
                );
            }
        }
        Ok(())
    }
}
