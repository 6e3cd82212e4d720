//! Collects a PLY file's polygons and strips. They become triangles last, since a file may list
//! them before its vertices.

use std::collections::HashMap;

use glam::Vec3;

use super::body::Body;
use super::header::Element;
use super::polygon::Triangulator;
use super::{MAX_ROWS, PlyMesh};
use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

#[derive(Default)]
pub struct Faces {
    /// The vertices of every polygon, one polygon after another.
    corners: Vec<u32>,
    sizes: Vec<u32>,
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
        let face = self.sizes.len();
        if uvs.len() == corners.len() * 2 {
            let finite = |value: f64| Some(value as f32).filter(|it| it.is_finite()).unwrap_or(0.0);
            self.corner_uvs.resize(self.corners.len(), [0.0; 2]);
            self.corner_uvs.extend(uvs.chunks_exact(2).map(|uv| [finite(uv[0]), finite(uv[1])]));
        }
        for &vertex in corners {
            ensure!(
                vertex as u32 as f64 == vertex,
                BadData,
                "PLY face {face} uses vertex {vertex}; vertices are whole numbers from 0"
            );
            self.corners.push(vertex as u32);
        }
        self.sizes.push(corners.len() as u32);
        ensure!(
            self.corners.len() <= MAX_ROWS * 3,
            LimitExceeded,
            "a PLY mesh may have at most {MAX_ROWS} triangles"
        );
        Ok(())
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

    pub fn add_to(mut self, mesh: &mut PlyMesh) -> Result<()> {
        self.check_corners(mesh.positions.len() / 3)?;
        let triangles: usize = self.sizes.iter().map(|&size| size.saturating_sub(2) as usize).sum();
        ensure!(triangles > 0, BadData, "this PLY file has no face with three or more corners");
        ensure!(
            triangles <= MAX_ROWS,
            LimitExceeded,
            "a PLY mesh may have at most {MAX_ROWS} triangles, got {triangles}"
        );
        if !self.corner_uvs.is_empty() {
            self.split_uv_seams(mesh);
        }
        mesh.indices.reserve_exact(triangles * 3);
        let mut triangulator = Triangulator::default();
        let position = |vertex: u32| Vec3::from_slice(&mesh.positions[vertex as usize * 3..]);
        for polygon in self.polygons() {
            triangulator.triangulate(polygon, position, &mut mesh.indices)?;
        }
        Ok(())
    }

    fn polygons(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.corners[..];
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size as usize))
    }

    fn check_corners(&self, vertex_count: usize) -> Result<()> {
        for (face, polygon) in self.polygons().enumerate() {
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

    /// A vertex keeps the first coordinates that a face gives it; each other pair gets a copy.
    fn split_uv_seams(&mut self, mesh: &mut PlyMesh) {
        let vertex_count = mesh.positions.len() / 3;
        let mut uvs = vec![[0.0; 2]; vertex_count];
        let mut claimed = vec![false; vertex_count];
        let mut copies = HashMap::new();
        for (corner, &uv) in self.corners.iter_mut().zip(&self.corner_uvs) {
            let vertex = *corner as usize;
            if !std::mem::replace(&mut claimed[vertex], true) {
                uvs[vertex] = uv;
            } else if uvs[vertex] != uv {
                *corner = *copies.entry((vertex, uv.map(f32::to_bits))).or_insert_with(|| {
                    let triples =
                        [Some(&mut mesh.positions), mesh.normals.as_mut(), mesh.colors.as_mut()];
                    for values in triples.into_iter().flatten() {
                        values.extend_from_within(vertex * 3..vertex * 3 + 3);
                    }
                    uvs.push(uv);
                    uvs.len() as u32 - 1
                });
            }
        }
        mesh.uvs = Some(uvs.into_flattened());
    }
}
