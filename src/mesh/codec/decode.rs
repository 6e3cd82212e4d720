//! Reads a stream, a whole chunk at a time, as its bytes arrive.

use super::coder::Reader;
use super::header::{Header, ParsedHeader, Scales, StreamLevel, check_length, require, unseal};
use super::model::Model;
use super::v1;
use crate::Result;
use crate::error::ensure;
use crate::mesh::history::{History, NONE};
use crate::mesh::layout::Layout;

/// This is far more edits than a mesh within the limits has, and few enough that no list outgrows a
/// wasm.
const MAX_EDITED_NUMBERS: usize = 3 << 26;

enum AnyModel {
    V1(Box<v1::Model>),
    V2(Box<Model>),
}

pub(in crate::mesh) struct Decoder {
    header: Header,
    /// The model is dropped when the stream is complete, or has proved unreadable.
    model: Option<AnyModel>,
    chunks_read: usize,
    /// The bytes and the checksum up to the last whole chunk, and the bytes since.
    read_bytes: usize,
    checksum: u32,
    pending: Vec<u8>,
}

impl Decoder {
    /// Reads a prefix that holds the base mesh. The history is left at that level.
    pub fn start(bytes: &[u8]) -> Result<(Self, History)> {
        let ParsedHeader { header, scales, size_bytes: read_bytes, checksum } =
            Header::read(bytes)?;
        check_length(bytes, header.table.levels[0].size_bytes as usize, "base mesh")?;
        let mut history = History { stride: header.layout.stride, ..History::default() };
        let mut decoder =
            Self { header, model: None, chunks_read: 0, read_bytes, checksum, pending: Vec::new() };
        let (header, faces) = (&decoder.header, decoder.full_triangles());
        decoder.model = Some(match scales {
            Scales::V1(scales) => AnyModel::V1(Box::new(v1::Model::new(header, scales, faces))),
            Scales::V2(grid, fields) => {
                AnyModel::V2(Box::new(Model::new(header, grid, fields, faces)))
            }
        });
        decoder.append(&bytes[read_bytes..], &mut history)?;
        Ok((decoder, history))
    }

    pub fn layout(&self) -> &Layout {
        &self.header.layout
    }

    pub fn materials(&self) -> &[u32] {
        &self.header.materials
    }

    fn last_level(&self) -> &StreamLevel {
        &self.header.table.levels[self.header.table.levels.len() - 1]
    }

    pub fn full_triangles(&self) -> usize {
        self.last_level().triangles as usize
    }

    pub fn full_vertices(&self) -> usize {
        self.header.table.vertices as usize
    }

    pub fn discard_partial(&mut self) -> usize {
        self.pending.clear();
        self.read_bytes
    }

    pub fn append(&mut self, bytes: &[u8], history: &mut History) -> Result<()> {
        let (kept, size) = (self.pending.len(), self.last_level().size_bytes as usize);
        let room = size - self.read_bytes - kept;
        ensure!(
            bytes.len() <= room,
            BadData,
            "this mesh stream has {room} bytes to come, got {}",
            bytes.len()
        );
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(bytes);
        let result = self.read_chunks(&pending, history);
        match result {
            Ok(used) => drop(pending.drain(..used)),
            Err(_) => pending.truncate(kept),
        }
        self.pending = pending;
        result.map(|_| ())
    }

    /// Checks every whole chunk before it decodes any, so that damage changes nothing.
    fn read_chunks(&mut self, bytes: &[u8], history: &mut History) -> Result<usize> {
        let (mut chunks, mut used, mut checksum) = (Vec::new(), 0, self.checksum);
        for &level in &self.header.table.levels[self.chunks_read..] {
            let end = level.size_bytes as usize - self.read_bytes;
            let Some(sealed) = bytes.get(used..end) else { break };
            let contents;
            (contents, checksum) = unseal(sealed, checksum)?;
            chunks.push((contents, level));
            used = end;
        }
        let splits_before = history.splits.len();
        for &(contents, level) in &chunks {
            if let Err(error) = self.decode_chunk(contents, level, history) {
                // The checksums hold, so the writer was at fault and no other copy will do better.
                self.model = None;
                history.truncate(splits_before);
                return Err(error);
            }
        }
        (self.chunks_read, self.read_bytes, self.checksum) =
            (self.chunks_read + chunks.len(), self.read_bytes + used, checksum);
        if self.chunks_read == self.header.table.levels.len() {
            self.model = None;
        }
        Ok(used)
    }

    fn decode_chunk(
        &mut self,
        contents: &[u8],
        level: StreamLevel,
        history: &mut History,
    ) -> Result<()> {
        let Header { layout, table, .. } = &self.header;
        match self.model.as_mut().ok_or_else(super::damaged)? {
            AnyModel::V1(model) => {
                let mut coder = v1::Coder::new(contents);
                decode_steps(level, table.vertices, history, &mut |history| {
                    let ends = model.read_step(&mut coder)?;
                    model.record_step(layout, history);
                    Ok(ends)
                })
            }
            AnyModel::V2(model) => {
                let mut coder = Reader::new(contents);
                decode_steps(level, table.vertices, history, &mut |history| {
                    let ends = model.code_step(&mut coder)?;
                    model.record_step(history);
                    Ok(ends)
                })
            }
        }
    }
}

/// Adds one step to the end of a history, and gives its parent and child.
type Step<'a> = dyn FnMut(&mut History) -> Result<(u32, u32)> + 'a;

/// Takes steps until the history reaches a level.
fn decode_steps(
    level: StreamLevel,
    max_vertices: u32,
    history: &mut History,
    step: &mut Step,
) -> Result<()> {
    let (faces_before, error_before) =
        history.splits.last().map_or((0, level.error), |split| (split.faces, split.error));
    let mut faces = faces_before;
    while history.splits.is_empty() || faces < level.triangles {
        let (parent, child) = step(history)?;
        let faces_then = std::mem::replace(&mut faces, (history.corners.len() / 3) as u32);
        require(
            if history.splits.is_empty() { parent == NONE } else { faces > faces_then }
                && faces <= level.triangles
                && history.rows.len() <= max_vertices as usize * history.stride
                && history.edited_rows.len() + 2 * history.corner_edits.len() <= MAX_EDITED_NUMBERS,
        )?;
        let left =
            (level.triangles - faces) as f32 / (level.triangles - faces_before).max(1) as f32;
        let error = level.error + (error_before - level.error) * left;
        history.close_split(parent, child, error.min(error_before));
    }
    Ok(())
}
