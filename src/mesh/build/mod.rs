//! Collapses a mesh as far as it will go, and records the way back.

mod channels;
mod collapse;
mod log;
mod passes;
mod quadric;
mod rules;
mod surface;
mod wedges;
mod weld;

use super::data::{BuildOptions, MeshData};
use super::history::History;
use super::layout::Layout;
use crate::Result;
use collapse::Simplifier;
use surface::Surface;
use wedges::Wedges;

pub(super) fn build(
    mesh: &MeshData,
    layout: &Layout,
    face_groups: &[u16],
    options: BuildOptions,
) -> Result<History> {
    let mut surface = Surface::new(weld::weld_points(mesh));
    // Without attributes or materials each point is its own only wedge.
    let plain = layout.columns.is_empty() && face_groups.is_empty();
    let wedges =
        if plain { None } else { Some(Wedges::new(mesh, layout, face_groups, &mut surface)?) };
    surface.mark_features(wedges.as_ref(), options.lock_border);
    let mut simplifier = Simplifier::new(surface, wedges, face_groups);
    passes::collapse_all(&mut simplifier);
    Ok(simplifier.into_history(layout.stride))
}
