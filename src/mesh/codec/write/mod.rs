//! Writes a stream. All choices are made here, so they can improve with no new version.

mod coder;
mod fields;
mod grids;
mod header;
mod layers;
mod plans;
mod precision;
mod source;
mod walk;

pub(super) use source::Source;
pub(in crate::mesh) use walk::walk;

use super::header::{Header, StreamLevel, StreamTable, seal};
use super::model::Model;
use crate::Result;
use crate::error::ensure;
use crate::mesh::history::{History, NONE};
use crate::mesh::layout::{Layout, POINT_COLUMN};
use coder::Writer;
use fields::Fields;
use precision::Precision;

/// Each chunk adds an eighth more triangles, or this many if that is more. A chunk costs 13 bytes,
/// and a prefix wastes the part of one that it ends in.
const LEAST_CHUNK_TRIANGLES: u32 = 96;
/// A chunk is decoded in one go, and this many triangles take a few milliseconds.
const MOST_CHUNK_TRIANGLES: u32 = 4096;

/// Settings for [`ProgressiveMesh::to_bytes`](crate::mesh::ProgressiveMesh::to_bytes).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StreamOptions {
    /// Bits across the longest side of the bounding box, from 4 to 22. By default each point gets
    /// the precision that it needs.
    pub position_bits: Option<u32>,
    /// Bits across each floating-point attribute's range, from 4 to 22. By default each attribute
    /// gets the precision that it needs. Integers are exact.
    pub attribute_bits: Option<u32>,
    /// Stores only the finest level, which takes fewer bytes.
    pub finest_only: bool,
}

pub(in crate::mesh) fn encode(
    mut history: History,
    layout: &Layout,
    materials: &[u32],
    options: StreamOptions,
) -> Result<Vec<u8>> {
    for bits in [options.position_bits, options.attribute_bits].into_iter().flatten() {
        ensure!(
            (4..=22).contains(&bits),
            InvalidArgument,
            "a mesh stream's bits must be from 4 to 22, got {bits}"
        );
    }
    let finest = *history.finest();
    history.seek(history.splits.len() - 1);
    ensure!(has_sound_points(&history), BadData, "this mesh is damaged, and cannot be written");
    if options.finest_only {
        let History { stride, rows, corners, face_groups, .. } = history;
        history = History { stride, rows, corners, face_groups, ..History::default() };
        history.close_split(NONE, NONE, finest.error);
    }
    let precision = Precision::fit(&history, options.position_bits);
    let fields = Fields::fit(&history, layout, &precision, options.attribute_bits);
    let (grid, rounding_error, field_list) = (precision.grid, precision.error(), fields.list());
    let table = StreamTable { levels: Vec::new(), vertices: 0 };
    let mut header = Header { layout: layout.clone(), materials: materials.to_vec(), table };
    let mut model = Model::new(&header, grid, field_list.clone(), finest.faces as usize);
    let mut writer = Writer::new(Source::new(history, precision, fields));

    let (mut chunks, mut chunk_end) = (Vec::new(), 0);
    while let Some(split) = writer.source.next_step() {
        model.code_step(&mut writer)?;
        if split.faces >= chunk_end || split.faces == finest.faces {
            chunks.push(writer.finish_chunk());
            chunk_end =
                split.faces + (split.faces / 8).clamp(LEAST_CHUNK_TRIANGLES, MOST_CHUNK_TRIANGLES);
            let error = ((split.error as f64).powi(2) + (rounding_error as f64).powi(2)).sqrt();
            let level = StreamLevel { size_bytes: 0, triangles: split.faces, error: error as f32 };
            header.table.levels.push(level);
        }
    }
    header.table.vertices = model.vertex_count() as u32;

    let mut bytes = header::write(&header, &grid, &field_list, &chunks);
    let mut checksum = seal(&mut bytes, 0, 0);
    for chunk in chunks {
        let start = bytes.len();
        bytes.extend_from_slice(&chunk);
        checksum = seal(&mut bytes, start, checksum);
    }
    Ok(bytes)
}

/// The greatest power of two that is at most `value`, kept well inside the range of an `f32`.
fn power_below(value: f32) -> f32 {
    f32::from_bits(value.max(1e-30).to_bits() & 0x7F80_0000)
}

/// The greatest even shift whose step is at most `steps`, or 0.
fn shift_within(steps: f32) -> u32 {
    (steps as u32).max(1).ilog2() & !1
}

/// The middle of the positive numbers, if there are any.
fn positive_median(numbers: impl Iterator<Item = f32>) -> Option<f32> {
    // Positive numbers' bits sort as they do.
    let mut bits: Vec<u64> = numbers.filter(|&it| it > 0.0).map(|it| it.to_bits().into()).collect();
    bits.sort_unstable();
    bits.get(bits.len() / 2).map(|&bits| f32::from_bits(bits as u32))
}

/// A mesh that was read from forged bytes can be drawn, yet have no points or wild numbers for
/// them.
fn has_sound_points(history: &History) -> bool {
    let point_of = |row: &[f32]| row[POINT_COLUMN] as u32;
    let rows = history.rows.chunks_exact(history.stride);
    let Some(last) = rows.clone().map(point_of).max() else { return false };
    (last as usize) < rows.len()
        && history.edited_rows.chunks_exact(history.stride).all(|row| point_of(row) <= last)
        && history.splits.iter().all(|it| it.parent == NONE || it.parent.max(it.child) <= last)
}
