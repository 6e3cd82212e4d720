//! The start of a stream: what a vertex holds, and where each level ends.
//!
//! Numbers are unsigned LEB128. A float is the number whose 32 bits are an `f32`'s in reverse
//! order, which makes round ones short.
//!
//! | Field | Content |
//! |---|---|
//! | Magic, version | `HXPM`, and one byte: 2 |
//! | Sizes | The bytes of the rest of the header, and of the first chunk, with their checksums |
//! | Vertices | At full detail |
//! | Levels | A count; then for each chunk its bytes (but for the first), the triangles that it adds, and the upper two bytes of its error as an `f32` |
//! | Materials | A count; then each material's number |
//! | Attributes | A count; then for each its name, and `type + 8 * normalized + 16 * discrete + 32 * item_size` |
//! | Grid | The origin's x, y and z, and the step, as floats |
//! | Fields | For each attribute: its kind, plus 4 if origins follow; its step; and an origin for each number. A tangent's sign is a field of its own after a direction |
//! | Checksum | xxHash32 of all the above, with seed 0, in four bytes |
//!
//! Types 0 to 6 are `f32`, `i8`, `u8`, `i16`, `u16`, `i32` and `u32`. A name is its place in
//! `COMMON_NAMES`, from 1; or 0, a length and UTF-8. Kind 0 is numbers, 1 a direction and 2
//! weights.

use glam::Vec3A;
use xxhash_rust::xxh32::xxh32;

use super::lattice::{Field, Grid, Kind};
use super::{damaged, v1};
use crate::error::{ensure, refusal};
use crate::mesh::data::{
    AttributeFormat, MAX_ATTRIBUTE_VALUES, MAX_MAGNITUDE, MAX_MATERIALS, MAX_TRIANGLES, Scalar,
};
use crate::mesh::layout::{FIRST_CHANNEL, Layout};
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"HXPM";
pub(super) const VERSION: u8 = 2;
/// This many bytes hold the magic, the version, the header's size and the base mesh's size.
const PREAMBLE_BYTES: usize = 16;
/// These attributes' names are given by their number, from 1.
pub(super) const COMMON_NAMES: [&str; 7] =
    ["normal", "uv", "uv1", "tangent", "color", "skinIndex", "skinWeight"];

/// A place where a stream may be cut with nothing wasted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamLevel {
    /// The length of the prefix that holds this level.
    pub size_bytes: u32,
    /// Its triangles.
    pub triangles: u32,
    /// Its estimated RMS error in world units, quantisation included.
    pub error: f32,
}

/// What the first bytes of a stream say about the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamTable {
    /// From the base mesh to full detail.
    pub levels: Vec<StreamLevel>,
    /// Vertices at full detail.
    pub vertices: u32,
}

impl StreamTable {
    /// Reads the table without decoding any geometry.
    ///
    /// # Errors
    /// If `prefix` is not the start of a mesh stream, is damaged, or ends within the header.
    pub fn read(prefix: &[u8]) -> Result<Self> {
        Ok(Header::read(prefix)?.header.table)
    }

    /// How long a prefix must be to hold the base mesh. Given fewer than 16 bytes, it answers 16.
    ///
    /// # Errors
    /// If `prefix` is not the start of a mesh stream of a known version.
    pub fn bytes_needed(prefix: &[u8]) -> Result<usize> {
        Ok(read_preamble(prefix)?.map_or(PREAMBLE_BYTES, |preamble| preamble.base_end))
    }
}

pub(super) struct Header {
    pub layout: Layout,
    pub materials: Vec<u32>,
    pub table: StreamTable,
}

/// How a stream's integers stand for numbers.
pub(super) enum Scales {
    V1(v1::Quantiser),
    V2(Grid, Vec<Field>),
}

/// A header as it was read.
pub(super) struct ParsedHeader {
    pub header: Header,
    pub scales: Scales,
    pub size_bytes: usize,
    pub checksum: u32,
}

struct Preamble {
    version: u8,
    end: usize,
    header_end: usize,
    base_end: usize,
}

/// The preamble, if there are bytes enough to tell.
fn read_preamble(bytes: &[u8]) -> Result<Option<Preamble>> {
    ensure!(
        bytes.iter().zip(MAGIC).all(|(a, b)| a == b),
        BadData,
        "this is not a mesh stream, which starts with HXPM"
    );
    let Some(rest) = bytes.get(MAGIC.len()..PREAMBLE_BYTES) else { return Ok(None) };
    let mut reader = Bytes(rest);
    let version = reader.take(1)?[0];
    ensure!(
        (1..=VERSION).contains(&version),
        Unsupported,
        "this mesh stream is of version {version}, and only those up to {VERSION} are known; update hexnap or bake it again"
    );
    let (header_end, base_end) = if version == 1 {
        reader.take(3)?;
        (reader.word()?, reader.word()?)
    } else {
        let (header_bytes, base_bytes) = (reader.number()?, reader.number()?);
        let header_end = header_bytes.saturating_add((PREAMBLE_BYTES - reader.0.len()) as u32);
        (header_end, header_end.saturating_add(base_bytes))
    };
    let end = PREAMBLE_BYTES - reader.0.len();
    Ok(Some(Preamble {
        version,
        end,
        header_end: header_end as usize,
        base_end: base_end as usize,
    }))
}

/// Appends the checksum of everything from `start`, and returns it to seed the next.
pub(super) fn seal(bytes: &mut Vec<u8>, start: usize, seed: u32) -> u32 {
    let checksum = xxh32(&bytes[start..], seed);
    bytes.extend(checksum.to_le_bytes());
    checksum
}

/// The inverse of `seal`: the contents and their checksum.
pub(super) fn unseal(sealed: &[u8], seed: u32) -> Result<(&[u8], u32)> {
    let (contents, &stored) = sealed.split_last_chunk().ok_or_else(damaged)?;
    let checksum = xxh32(contents, seed);
    if checksum == u32::from_le_bytes(stored) { Ok((contents, checksum)) } else { Err(damaged()) }
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<ParsedHeader> {
        let Some(Preamble { version, end, header_end, base_end }) = read_preamble(bytes)? else {
            return Err(too_short(bytes, PREAMBLE_BYTES, "header"));
        };
        check_length(bytes, header_end, "header")?;
        let (contents, checksum) = unseal(&bytes[..header_end], 0)?;
        let mut reader = Bytes(contents);
        reader.take(end)?;
        let (header, scales) = if version == 1 {
            v1::read_header(&mut reader)?
        } else {
            Self::read_contents(&mut reader, base_end as u32)?
        };
        header.check(header_end)?;
        Ok(ParsedHeader { header, scales, size_bytes: header_end, checksum })
    }

    fn read_contents(reader: &mut Bytes, base_end: u32) -> Result<(Self, Scales)> {
        let mut table = StreamTable { vertices: reader.number()?, levels: Vec::new() };
        let (mut size_bytes, mut triangles) = (base_end, 0u32);
        for index in 0..reader.number()? {
            if index > 0 {
                size_bytes = size_bytes.saturating_add(reader.number()?);
            }
            triangles = triangles.saturating_add(reader.number()?);
            let error = f32::from_bits(little_endian(reader.take(2)?) << 16);
            table.levels.push(StreamLevel { size_bytes, triangles, error });
        }
        let mut materials = Vec::new();
        for _ in 0..reader.number()? {
            materials.push(reader.number()?);
        }
        let mut formats = Vec::new();
        for _ in 0..reader.number()? {
            formats.push(reader.format()?);
        }
        let layout = Layout::new(formats).map_err(|_| damaged())?;
        let origin =
            Vec3A::new(reader.short_float()?, reader.short_float()?, reader.short_float()?);
        let grid = Grid { origin, step: reader.short_float()? };
        let fields = reader.fields(&layout)?;
        Ok((Self { layout, materials, table }, Scales::V2(grid, fields)))
    }

    fn check(&self, size_bytes: usize) -> Result<()> {
        let mut last = StreamLevel { size_bytes: size_bytes as u32, triangles: 0, error: f32::MAX };
        for (index, &level) in self.table.levels.iter().enumerate() {
            let follows = level.size_bytes > last.size_bytes
                && (index == 0 || level.triangles > last.triangles);
            require(follows && (0.0..=last.error).contains(&level.error))?;
            last = level;
        }
        let (triangles, vertices) = (last.triangles as u64, self.table.vertices as u64);
        let values = vertices * (self.layout.stride - FIRST_CHANNEL) as u64;
        require(
            (1..=MAX_TRIANGLES as u64).contains(&triangles)
                && vertices <= 3 * triangles
                && values <= MAX_ATTRIBUTE_VALUES as u64
                && self.materials.len() <= MAX_MATERIALS,
        )
    }
}

fn too_short(bytes: &[u8], needed: usize, part: &str) -> Error {
    let got = bytes.len();
    refusal!(
        BadData,
        "a mesh stream's {part} needs its first {needed} bytes, got {got}; fetch more"
    )
}

pub(super) fn check_length(bytes: &[u8], needed: usize, part: &str) -> Result<()> {
    if bytes.len() >= needed { Ok(()) } else { Err(too_short(bytes, needed, part)) }
}

#[inline]
pub(super) fn require(is_sound: bool) -> Result<()> {
    if is_sound { Ok(()) } else { Err(damaged()) }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | byte as u32)
}

/// What is left of a header.
pub(super) struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(damaged)
    }

    pub fn word(&mut self) -> Result<u32> {
        self.take(4).map(little_endian)
    }

    pub fn text(&mut self, length: usize) -> Result<&'a str> {
        std::str::from_utf8(self.take(length)?).map_err(|_| damaged())
    }

    /// Reads an unsigned LEB128 number.
    #[inline(never)]
    fn number(&mut self) -> Result<u32> {
        let mut number = 0;
        for place in 0..5 {
            let byte = self.take(1)?[0];
            number |= u32::from(byte & 127) << (7 * place);
            if byte < 128 {
                return Ok(number);
            }
        }
        Err(damaged())
    }

    /// Reads a float whose bits are reversed, which makes round ones short.
    fn short_float(&mut self) -> Result<f32> {
        let value = f32::from_bits(self.number()?.reverse_bits());
        require(value.abs() <= 4.0 * MAX_MAGNITUDE)?;
        Ok(value)
    }

    fn format(&mut self) -> Result<AttributeFormat> {
        let name = if let Some(index) = self.number()?.checked_sub(1) {
            COMMON_NAMES.get(index as usize).ok_or_else(damaged)?
        } else {
            let length = self.number()?;
            self.text(length as usize)?
        };
        let flags = self.number()?;
        Ok(AttributeFormat {
            scalar: Scalar::from_code(flags as u8 & 7).ok_or_else(damaged)?,
            normalized: flags & 8 != 0,
            discrete: flags & 16 != 0,
            ..AttributeFormat::new(name, flags as usize >> 5)
        })
    }

    fn fields(&mut self, layout: &Layout) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for column in &layout.columns {
            let (mut start, end) =
                (column.span.start - FIRST_CHANNEL, column.span.end - FIRST_CHANNEL);
            while start < end {
                let (flags, step) = (self.number()?, self.short_float()?);
                let (kind, size) = match flags & 3 {
                    0 => (Kind::Numbers, end - start),
                    1 => (Kind::Direction, 3),
                    _ => (Kind::Weights, end - start),
                };
                require(start + size <= end)?;
                let mut origins = vec![0.0; size];
                if flags & 4 != 0 {
                    for origin in &mut origins {
                        *origin = self.short_float()?;
                    }
                }
                fields.push(Field {
                    kind,
                    role: column.role,
                    span: start..start + size,
                    step,
                    origins,
                });
                start += size;
            }
        }
        Ok(fields)
    }
}
