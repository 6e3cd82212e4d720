//! The header after its preamble.
//!
//! Numbers have 32 bits. A level is the offset of its end, the triangles so far and an error. Each
//! column of a vertex has a low, a high and a step: an integer `q` stands for `origin + q * step`,
//! where the origin is the value from low to high that is nearest 0.

use super::quantise::{Quantiser, Scale};
use crate::Result;
use crate::mesh::codec::damaged;
use crate::mesh::codec::header::{Bytes, Header, Scales, StreamLevel, StreamTable};
use crate::mesh::data::{AttributeFormat, Scalar};
use crate::mesh::layout::{Layout, POINT_COLUMN};

pub fn read_header(reader: &mut Bytes) -> Result<(Header, Scales)> {
    let mut table = StreamTable { vertices: reader.word()?, levels: Vec::new() };
    for _ in 0..reader.word()? {
        let (size_bytes, triangles) = (reader.word()?, reader.word()?);
        table.levels.push(StreamLevel { size_bytes, triangles, error: float(reader)? });
    }
    let mut materials = Vec::new();
    for _ in 0..reader.word()? {
        materials.push(reader.word()?);
    }
    let mut formats = Vec::new();
    for _ in 0..reader.word()? {
        formats.push(format(reader)?);
    }
    let layout = Layout::new(formats).map_err(|_| damaged())?;
    let mut scales = vec![Scale { low: 0.0, high: 0.0, step: 1.0 }; layout.stride];
    for (_, scale) in scales.iter_mut().enumerate().filter(|&(at, _)| at != POINT_COLUMN) {
        *scale = Scale { low: float(reader)?, high: float(reader)?, step: float(reader)? };
    }
    Ok((Header { layout, materials, table }, Scales::V1(Quantiser(scales))))
}

fn float(reader: &mut Bytes) -> Result<f32> {
    Some(f32::from_bits(reader.word()?)).filter(|value| value.is_finite()).ok_or_else(damaged)
}

fn format(reader: &mut Bytes) -> Result<AttributeFormat> {
    let item_size = reader.word()? as usize;
    let [scalar, normalized, discrete, name_bytes] = reader.word()?.to_le_bytes();
    Ok(AttributeFormat {
        scalar: Scalar::from_code(scalar).ok_or_else(damaged)?,
        normalized: normalized != 0,
        discrete: discrete != 0,
        ..AttributeFormat::new(reader.text(name_bytes as usize)?, item_size)
    })
}
