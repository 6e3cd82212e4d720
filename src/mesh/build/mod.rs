//! Collapses a mesh as far as it will go, and records the way back.

mod channels;
mod collapse;
mod foliage;
mod lanes;
mod leaves;
mod locality;
mod log;
mod passes;
mod pose;
mod quadric;
mod rules;
mod surface;
mod wedges;
mod weld;

use super::data::{BuildOptions, MeshData};
use super::history::History;
use super::layout::Layout;
use crate::Result;
use crate::error::ensure;
use collapse::Simplifier;
use foliage::Foliage;
use surface::Surface;
use wedges::Wedges;

pub(super) fn build(
    mesh: &MeshData,
    layout: &Layout,
    face_groups: &[u16],
    options: BuildOptions,
    locks: &[u32],
) -> Result<History> {
    let mut welded = weld::weld_points(mesh);
    let input_faces = locality::sort_by_place(&mut welded);
    let face_groups: Vec<u16> =
        input_faces.iter().filter_map(|&face| face_groups.get(face as usize).copied()).collect();
    let locked_points = points_of(locks, mesh, &input_faces, &welded.faces)?;
    let mut surface = Surface::new(welded);
    if options.change_topology {
        surface.flags.fill(surface::NON_MANIFOLD);
    }
    for point in locked_points {
        surface.flags[point as usize] |= surface::LOCKED;
    }
    // Without attributes or materials each point is its own only wedge.
    let plain = layout.columns.is_empty() && face_groups.is_empty();
    let wedges = if plain {
        None
    } else {
        Some(Wedges::new(mesh, &input_faces, layout, &face_groups, &mut surface)?)
    };
    surface.mark_features(wedges.as_ref(), options.lock_border);
    let foliage = Foliage::new(&mut surface, &face_groups);
    let mut simplifier = Simplifier::new(surface, wedges, &face_groups);
    passes::collapse_all(&mut simplifier, foliage);
    Ok(simplifier.into_history(layout.stride))
}

/// The points that these vertices were welded into. `faces` are the mesh's `input_faces`, in
/// points.
fn points_of(
    vertices: &[u32],
    mesh: &MeshData,
    input_faces: &[u32],
    faces: &[[u32; 3]],
) -> Result<Vec<u32>> {
    if vertices.is_empty() {
        return Ok(Vec::new());
    }
    let count = mesh.positions.len() / 3;
    let mut is_listed = vec![false; count];
    for &vertex in vertices {
        ensure!(
            (vertex as usize) < count,
            InvalidArgument,
            "vertex {vertex} cannot be locked, as the mesh has only {count}"
        );
        is_listed[vertex as usize] = true;
    }
    let corners = input_faces.iter().flat_map(|&face| &mesh.indices[face as usize * 3..][..3]);
    let listed =
        corners.zip(faces.as_flattened()).filter(|(vertex, _)| is_listed[**vertex as usize]);
    Ok(listed.map(|(_, &point)| point).collect())
}
