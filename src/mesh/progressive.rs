//! `ProgressiveMesh`, which ties the builder, the stream and the current level together.

use super::build::build;
use super::changes::{Changes, StaleSet, members};
use super::codec::{Decoder, StreamOptions, encode};
use super::data::{Attribute, AttributeFormat, BuildOptions, Group, MeshData};
use super::history::History;
use super::layout::Layout;
use super::morph::Morph;
use super::slots::Slots;
use crate::error::{Shown, ensure};
use crate::{Error, ErrorCode, Result};

/// A mesh at any level of detail. Changing level costs only the change.
pub struct ProgressiveMesh {
    pub(super) history: History,
    pub(super) layout: Layout,
    pub(super) materials: Vec<u32>,
    slots: Slots,
    morph: Morph,
    /// The level that `take_changes` last reported.
    reported_level: Option<usize>,
    stale_vertices: StaleSet,
    stale_indices: StaleSet,
    /// The counts at full detail, which a mesh that is still arriving has yet to reach.
    pub(super) full_vertices: usize,
    pub(super) full_triangles: usize,
    decoder: Option<Decoder>,
}

impl ProgressiveMesh {
    /// Builds every level, and starts at full detail.
    ///
    /// # Errors
    /// If lengths disagree, a number is not finite, or the mesh is past a limit in `docs/mesh.md`.
    pub fn build(mesh: &MeshData, options: BuildOptions) -> Result<Self> {
        Self::build_with_locks(mesh, options, &[])
    }

    /// As [`build`](Self::build), and keeps the listed vertices in place for as long as a face uses
    /// them.
    ///
    /// # Errors
    /// As `build`, or if the list names a vertex that the mesh lacks.
    pub fn build_with_locks(mesh: &MeshData, options: BuildOptions, locks: &[u32]) -> Result<Self> {
        let layout = Layout::new(mesh.attributes.iter().map(|a| a.format.clone()).collect())?;
        mesh.check()?;
        let (materials, face_groups) = mesh.materials()?;
        let face_groups = if materials.len() > 1 { face_groups } else { Vec::new() };
        let history = build(mesh, &layout, &face_groups, options, locks)?;
        Ok(Self::at_level(history, layout, materials, usize::MAX))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, or any prefix of it that holds the base
    /// mesh, and starts at the finest level that it holds.
    ///
    /// # Errors
    /// If the bytes are damaged, of another version, or too few.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (decoder, history) = Decoder::start(bytes)?;
        let (layout, materials) = (decoder.layout().clone(), decoder.materials().to_vec());
        let mesh = Self::at_level(history, layout, materials, usize::MAX);
        let (full_vertices, full_triangles) = (decoder.full_vertices(), decoder.full_triangles());
        Ok(Self { full_vertices, full_triangles, decoder: Some(decoder), ..mesh })
    }

    /// Takes the next bytes of the stream, cut anywhere. The level stays, and
    /// [`max_triangles`](Self::max_triangles) grows.
    ///
    /// # Errors
    /// If the mesh did not come from a stream, or the bytes are damaged or run past its end.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.decoder.as_mut().ok_or_else(not_streamed)?.append(bytes, &mut self.history)?;
        self.make_room();
        Ok(())
    }

    /// Drops the bytes past the last whole level, where damage may be waiting after a refusal, and
    /// returns the offset in the stream that [`append`](Self::append) now goes on from.
    ///
    /// # Errors
    /// If the mesh did not come from a stream.
    pub fn discard_partial(&mut self) -> Result<usize> {
        self.decoder.as_mut().map(Decoder::discard_partial).ok_or_else(not_streamed)
    }

    /// Every level at hand as one stream, coarsest first. Positions and attributes are quantised.
    ///
    /// # Errors
    /// If a number of bits is out of range.
    pub fn to_bytes(&self, options: StreamOptions) -> Result<Vec<u8>> {
        encode(self.history.clone(), &self.layout, &self.materials, options)
    }

    pub(super) fn at_level(
        history: History,
        layout: Layout,
        materials: Vec<u32>,
        triangles: usize,
    ) -> Self {
        let mut mesh = Self {
            full_vertices: history.finest().vertices as usize,
            full_triangles: history.finest().faces as usize,
            history,
            layout,
            slots: Slots::new(materials.len()),
            materials,
            morph: Morph::default(),
            reported_level: None,
            stale_vertices: StaleSet::default(),
            stale_indices: StaleSet::default(),
            decoder: None,
        };
        mesh.make_room();
        mesh.set_triangles(triangles);
        mesh
    }

    pub(super) fn make_room(&mut self) {
        self.stale_vertices.grow_to(self.max_vertices());
        self.stale_indices.grow_to(self.max_triangles() * 3);
    }

    /// Vertices in the finest level at hand.
    pub fn max_vertices(&self) -> usize {
        self.history.finest().vertices as usize
    }

    /// Triangles in the finest level at hand.
    pub fn max_triangles(&self) -> usize {
        self.history.finest().faces as usize
    }

    /// What [`max_vertices`](Self::max_vertices) will be once the whole stream has come.
    pub fn full_vertices(&self) -> usize {
        self.full_vertices
    }

    /// What [`max_triangles`](Self::max_triangles) will be once the whole stream has come.
    pub fn full_triangles(&self) -> usize {
        self.full_triangles
    }

    /// Triangles in the coarsest level.
    pub fn min_triangles(&self) -> usize {
        self.history.splits[0].faces as usize
    }

    /// Triangles in the current level.
    pub fn triangles(&self) -> usize {
        self.history.current().faces as usize
    }

    /// Vertices in the current level. It uses the first that many, and all of them.
    pub fn vertices(&self) -> usize {
        self.history.current().vertices as usize
    }

    /// The attributes that each vertex has.
    pub fn formats(&self) -> impl Iterator<Item = &AttributeFormat> {
        self.layout.columns.iter().map(|column| &column.format)
    }

    /// The current level's run of indices for each material; none if the input had no groups.
    pub fn groups(&self) -> Vec<Group> {
        let mut start = 0;
        let group = |(group, &material)| {
            let end = self.slots.ends().get(group).unwrap_or(&self.history.current().faces) * 3;
            let start = std::mem::replace(&mut start, end);
            Group { start, count: end - start, material }
        };
        self.materials.iter().enumerate().map(group).collect()
    }

    /// The estimated RMS error, in world units, of the level that `set_triangles` would pick. It
    /// counts attributes too, and never rises with the triangle count.
    pub fn error_at(&self, triangles: usize) -> f32 {
        self.history.splits[self.history.level_for(triangles)].error
    }

    /// The fewest triangles whose estimated error is at most `error`, or the most at hand.
    pub fn triangles_for_error(&self, error: f32) -> usize {
        let splits = &self.history.splits;
        let level = splits.partition_point(|split| split.error > error);
        splits[level.min(splits.len() - 1)].faces as usize
    }

    /// Moves to the finest level with at most `count` triangles, or to the coarsest, and returns
    /// its count: more than `count` means that the target was not reached. Ends any blend.
    pub fn set_triangles(&mut self, count: usize) -> usize {
        self.mark_blended();
        self.morph.clear();
        self.history.seek(self.history.level_for(count));
        self.slots.resize(self.triangles(), &self.history.face_groups, &mut self.stale_indices);
        self.triangles()
    }

    /// Geomorphs: keeps the current triangles, and moves their vertices `amount` of the way to the
    /// shape of the coarser level that `set_triangles(triangles)` would pick. Attributes follow,
    /// except labels and skinning.
    ///
    /// # Errors
    /// If `amount` is not from 0 to 1.
    pub fn blend_toward(&mut self, triangles: usize, amount: f32) -> Result<()> {
        ensure!(
            (0.0..=1.0).contains(&amount),
            InvalidArgument,
            "a blend's amount must be from 0 to 1, got {}",
            Shown(amount.into())
        );
        let level = self.history.level_for(triangles).min(self.history.level);
        if self.morph.level != Some(level) {
            self.mark_blended();
            self.morph.aim_at(&mut self.history, level);
        } else if self.morph.amount == amount {
            return Ok(());
        }
        self.morph.amount = amount;
        self.mark_blended();
        Ok(())
    }

    fn mark_blended(&mut self) {
        for &vertex in &self.morph.vertices {
            self.stale_vertices.mark(vertex);
        }
    }

    /// Makes the next `take_changes` report the whole level, as a new set of buffers needs.
    pub fn forget_changes(&mut self) {
        self.reported_level = None;
    }

    /// What changed since the last call; the first call reports the whole level. Ranges at most
    /// `merge_gap` elements apart are joined, which trades uploads for bytes.
    pub fn take_changes(&mut self, merge_gap: u32) -> Changes {
        let history = &self.history;
        let now = history.current();
        let (mut vertices_then, mut faces_then) = (0, 0);
        if let Some(level) = self.reported_level.replace(history.level) {
            (vertices_then, faces_then) =
                (history.splits[level].vertices, history.splits[level].faces);
            let (vertex_edits, corner_edits) = history.edits_between(level, history.level);
            for &vertex in &history.edited_vertices[vertex_edits] {
                self.stale_vertices.mark(vertex);
            }
            for edit in &history.corner_edits[corner_edits] {
                if let Some(index) = self.slots.index_of(edit.corner) {
                    self.stale_indices.mark(index);
                }
            }
        }
        self.stale_vertices.mark_run(vertices_then..now.vertices);
        self.stale_indices.mark_run(faces_then * 3..now.faces * 3);
        let vertex_ranges = self.stale_vertices.take_ranges(now.vertices, merge_gap);
        let index_ranges = self.stale_indices.take_ranges(now.faces * 3, merge_gap);
        self.pack(vertex_ranges, index_ranges)
    }

    /// The current level, as a copy.
    pub fn to_mesh(&self) -> MeshData {
        let Changes { positions, attributes, indices, .. } = self.whole_level();
        let attribute =
            |(format, values): (&AttributeFormat, _)| Attribute { format: format.clone(), values };
        let attributes = self.formats().zip(attributes).map(attribute).collect();
        MeshData { positions, indices, attributes, groups: self.groups() }
    }

    pub(crate) fn whole_level(&self) -> Changes {
        let now = self.history.current();
        self.pack(vec![[0, now.vertices]], vec![[0, now.faces * 3]])
    }

    fn pack(&self, vertex_ranges: Vec<[u32; 2]>, index_ranges: Vec<[u32; 2]>) -> Changes {
        let total =
            |ranges: &[[u32; 2]]| ranges.iter().map(|range| range[1] as usize).sum::<usize>();
        let vertices = total(&vertex_ranges);
        let columns = &self.layout.columns;
        let mut positions = Vec::with_capacity(vertices * 3);
        let mut attributes: Vec<Vec<f32>> =
            columns.iter().map(|column| Vec::with_capacity(vertices * column.span.len())).collect();
        for vertex in members(&vertex_ranges) {
            let row = self.history.row(vertex);
            positions.extend(self.morph.position(row).to_array());
            let origin = self.morph.origin(&self.history, vertex);
            for (values, column) in attributes.iter_mut().zip(columns) {
                let start = values.len();
                // A copy of unknown length is a call, which costs more than these few numbers.
                match row[column.span.clone()] {
                    [a, b] => values.extend([a, b]),
                    [a, b, c] => values.extend([a, b, c]),
                    [a, b, c, d] => values.extend([a, b, c, d]),
                    ref numbers => values.extend_from_slice(numbers),
                }
                if let Some(origin) = origin {
                    self.morph.blend(column, &mut values[start..], origin);
                }
            }
        }
        let mut indices = Vec::with_capacity(total(&index_ranges));
        for index in members(&index_ranges) {
            indices.push(self.history.corners[self.slots.corner_at(index) as usize]);
        }
        Changes { vertex_ranges, index_ranges, positions, attributes, indices }
    }
}

fn not_streamed() -> Error {
    Error::new(
        ErrorCode::InvalidArgument,
        "only a mesh that came from a stream can take more bytes",
    )
}
