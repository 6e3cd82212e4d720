//! Reads STL meshes, in text or binary.
//!
//! The `stl_io` crate drops facet colours and every solid after the first, and trusts the count.

use std::cell::LazyCell;

use glam::Vec3;

use super::faces::Polygons;
use super::mesh_file::{MeshFile, check_count, unpack_mesh};
use super::polygon::polygon_normal;
use super::statements::{Numbers, Statement, checked_position, statements};
use super::text::{decode, excerpt, is_padding, is_text};
use crate::Result;
use crate::error::ensure;

/// 80 bytes of anything, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two bytes that some programs use for a colour.
const FACET_BYTES: usize = 50;
/// The cosine of the widest angle between a stored normal and its face at which it is kept.
const MIN_NORMAL_COSINE: f32 = 0.9;

type Facet = [u8; FACET_BYTES];

/// Reads an STL file, gzipped or not. Its solids become one mesh, in which every facet has its own
/// vertices. A normal that is zero, or at odds with the order of its corners, is worked out anew.
///
/// # Errors
///
/// `BadData`, with the place and the cause, for a damaged or empty file, and `LimitExceeded` past
/// 512 MiB or 30 million vertices.
pub fn read_stl(file: &[u8]) -> Result<MeshFile> {
    let bytes = if is_whole_binary(file) { file.into() } else { unpack_mesh(file)? };
    // Many binary files start with "solid" too, so that word decides nothing.
    let mut mesh = if is_whole_binary(&bytes) || !is_text(&bytes) {
        read_binary(&bytes)?
    } else {
        read_text(&decode(&bytes))?
    };
    ensure!(!mesh.indices.is_empty(), BadData, "this STL file has no triangles");
    mesh.stored_vertex_count = mesh.positions.len() / 3;
    Ok(mesh)
}

fn declared_count(bytes: &[u8]) -> Option<u32> {
    bytes.get(HEADER_BYTES - 4..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// Whether the file is just as long as a binary header says.
pub(super) fn is_whole_binary(bytes: &[u8]) -> bool {
    let length = |count| HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count);
    declared_count(bytes).is_some_and(|count| length(count) == bytes.len() as u64)
}

/// Whether a file of the wrong length starts as a binary one does.
pub(super) fn starts_like_binary(bytes: &[u8]) -> bool {
    let facets: &[Facet] = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks().0;
    !facets.is_empty() && facets.iter().take(16).all(has_likely_normal)
}

fn vectors(facet: &Facet) -> [Vec3; 4] {
    let floats: &[[u8; 4]] = facet.as_chunks().0;
    [0, 3, 6, 9].map(|at| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(floats[at + axis]))))
}

fn has_likely_normal(facet: &Facet) -> bool {
    let normal = vectors(facet)[0];
    normal == Vec3::ZERO || normal.is_nan() || (normal.length() - 1.0).abs() < 0.01
}

/// Writers that stream leave the count unset or too low, and some pad the end. Such a file is read
/// only if every normal is sound, which shows that no bytes have slipped.
fn facets(bytes: &[u8]) -> Result<&[Facet]> {
    let length = bytes.len();
    ensure!(length >= HEADER_BYTES, BadData, "the STL file is cut short: it has {length} bytes");
    let body = &bytes[HEADER_BYTES..];
    let (facets, spare): (&[Facet], _) = body.as_chunks();
    if is_whole_binary(bytes) {
        return Ok(facets);
    }
    let declared = declared_count(bytes).filter(|&it| it != u32::MAX).unwrap_or(0) as usize;
    let held = facets.len();
    ensure!(
        declared <= held,
        BadData,
        "the binary STL file declares {declared} triangles but holds {held}: it is cut short, or \
         its count is wrong"
    );
    let is_padded = body[declared * FACET_BYTES..].iter().copied().all(is_padding);
    let facets = if is_padded { &facets[..declared] } else { facets };
    ensure!(
        (is_padded || spare.is_empty()) && facets.iter().all(has_likely_normal),
        BadData,
        "the binary STL file declares {declared} triangles, but has {} bytes more that are not \
         whole triangles: it is damaged, perhaps by being copied as text",
        body.len() - declared * FACET_BYTES
    );
    Ok(facets)
}

fn read_binary(bytes: &[u8]) -> Result<MeshFile> {
    let facets = facets(bytes)?;
    check_count(facets.len() * 3, "vertices")?;
    let mut positions = Vec::with_capacity(facets.len() * 9);
    let mut normals = Vec::with_capacity(facets.len() * 9);
    for (number, facet) in (1..).zip(facets) {
        let [stored, corners @ ..] = vectors(facet);
        ensure!(
            corners.iter().all(|corner| corner.is_finite()),
            BadData,
            "STL triangle {number} has a position that is not a finite number"
        );
        let flat = polygon_normal(&[0, 1, 2], |corner| corners[corner as usize]);
        positions.extend(corners.iter().flat_map(Vec3::to_array));
        normals.extend([checked_normal(stored, flat); 3].as_flattened());
    }
    Ok(MeshFile {
        positions,
        indices: (0..facets.len() as u32 * 3).collect(),
        normals: Some(normals),
        colors: facet_colors(&bytes[..HEADER_BYTES - 4], facets),
        ..MeshFile::default()
    })
}

fn checked_normal(stored: Vec3, flat: Vec3) -> [f32; 3] {
    let stored = if stored.is_normalized() { stored } else { stored.normalize_or_zero() };
    if stored.dot(flat) >= MIN_NORMAL_COSINE { stored } else { flat }.to_array()
}

/// Colours have five bits a channel. Materialise puts a default after `COLOR=`, and sets the top
/// bit to use it. Other programs set that bit on a colour, and put blue lowest.
fn facet_colors(header: &[u8], facets: &[Facet]) -> Option<Vec<f32>> {
    let default = header.windows(9).find_map(|bytes| bytes.strip_prefix(b"COLOR="));
    let words = facets.iter().map(|facet| u16::from_le_bytes([facet[48], facet[49]]));
    let is_flagged = |word: u16| word >> 15 == 1;
    let unpack = |word: u16, shifts: [u16; 3]| shifts.map(|by| f32::from(word >> by & 31) / 31.0);
    // Programs that know nothing of colours leave zeros, even under a header that they copied.
    let has_colors = match default {
        Some(_) => words.clone().any(|word| word != 0),
        None => words.clone().all(is_flagged),
    };
    let colors = words.map(|word| match default {
        Some(bytes) if is_flagged(word) => [0, 1, 2].map(|at| f32::from(bytes[at]) / 255.0),
        Some(_) => unpack(word, [0, 5, 10]),
        None => unpack(word, [10, 5, 0]),
    });
    has_colors.then(|| colors.flat_map(|color| [color; 3]).flatten().collect())
}

fn read_text(text: &str) -> Result<MeshFile> {
    let mut reader = TextReader::default();
    let mut last_line = 0;
    for statement in statements(text) {
        reader.read(&statement)?;
        last_line = statement.line();
    }
    ensure!(
        !reader.is_in_solid && reader.facet_normal.is_none(),
        BadData,
        "the STL file ends at line {last_line} with no endsolid: it is cut short"
    );
    let TextReader { mut mesh, polygons, .. } = reader;
    mesh.indices = polygons.triangulate(&mesh)?;
    Ok(mesh)
}

#[derive(Default)]
struct TextReader {
    numbers: Numbers,
    mesh: MeshFile,
    polygons: Polygons,
    is_in_solid: bool,
    /// The stored normal of the facet being read, or `None` between facets.
    facet_normal: Option<Vec3>,
    facet_size: usize,
}

impl TextReader {
    /// Goes word by word, since some writers put a whole facet on one line.
    fn read(&mut self, statement: &Statement) -> Result<()> {
        let mut words = statement.text().split_whitespace().peekable();
        let has_facets = LazyCell::new(|| statement.text().contains(" facet normal "));
        while let Some(mut word) = words.next() {
            let is_end = word.eq_ignore_ascii_case("end");
            if is_end {
                word = words.next().unwrap_or(word);
            }
            let (is_end, word) = match word.split_at_checked(3) {
                Some((start, rest)) if start.eq_ignore_ascii_case("end") => (true, rest),
                _ => (is_end, word),
            };
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            match self.facet_normal {
                Some(_) if is("vertex") && !is_end => {
                    let numbers = self.read_triple(&mut words, statement)?;
                    self.add_corner(checked_position(numbers, statement)?)?;
                }
                // A second loop means that lines are missing between two facets.
                Some(_) if (is("outer") || is("loop")) && is_end == (self.facet_size > 0) => {}
                Some(_) if is("normal") && self.facet_size == 0 => {
                    let numbers = self.read_triple(&mut words, statement)?;
                    self.facet_normal = Some(numbers.map(|number| number as f32).into());
                }
                Some(normal) if is("facet") && is_end => self.close_facet(normal, statement)?,
                None if is("facet") && !is_end => self.facet_normal = Some(Vec3::ZERO),
                None if is("solid") || is("color") => {
                    self.is_in_solid = !is_end;
                    // A name may be any words, so only "facet normal" ends it before the line does.
                    if !*has_facets {
                        break;
                    }
                    while words.next_if(|&word| word != "facet").is_some() {}
                }
                _ if word.starts_with('#') => break,
                normal => {
                    let wanted = match normal {
                        Some(_) => "vertex, endloop or endfacet",
                        None => "solid, facet or endsolid",
                    };
                    let text = excerpt(statement.text());
                    return Err(statement.fault(format!("expected {wanted}, got \"{text}\"")));
                }
            }
        }
        Ok(())
    }

    fn read_triple<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
        statement: &Statement,
    ) -> Result<[f64; 3]> {
        match self.numbers.read_all(words.take(3), statement)? {
            (numbers, 3) => Ok(numbers),
            (_, count) => Err(statement.fault(format!("expected 3 numbers, got {count}"))),
        }
    }

    fn add_corner(&mut self, position: [f64; 3]) -> Result<()> {
        self.polygons.corners.push(self.polygons.corners.len() as u32);
        self.mesh.push_position(position);
        self.facet_size += 1;
        check_count(self.polygons.corners.len(), "vertices")
    }

    fn close_facet(&mut self, stored: Vec3, statement: &Statement) -> Result<()> {
        let size = std::mem::take(&mut self.facet_size);
        if size < 3 {
            return Err(statement.fault(format!("a facet needs 3 vertices, got {size}")));
        }
        let polygon = &self.polygons.corners[self.polygons.corners.len() - size..];
        let normal = checked_normal(stored, polygon_normal(polygon, |it| self.mesh.position(it)));
        let normals = self.mesh.normals.get_or_insert_default();
        normals.extend(std::iter::repeat_n(normal, size).flatten());
        self.facet_normal = None;
        self.polygons.close(size)
    }
}
