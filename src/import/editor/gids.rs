//! Decodes a layer's global tile ids, in every encoding that Tiled writes.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use serde_json::Value;

use super::element::{Element, spelling};
use crate::error::{ensure, refusal};
use crate::import::text::{bad_data, excerpt};
use crate::{Error, Result};

/// A tile's id across all of a map's tilesets, under four flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Gid(pub u32);

impl Gid {
    pub const FLIP_X: u32 = 1 << 31;
    pub const FLIP_Y: u32 = 1 << 30;
    /// Swaps x and y; or, on a hexagonal map, turns by 60 degrees.
    pub const DIAGONAL: u32 = 1 << 29;
    pub const TURN_120: u32 = 1 << 28;

    /// The id without its flags. 0 means no tile.
    pub fn id(self) -> u32 {
        self.0 & (Self::TURN_120 - 1)
    }

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// Some exporters write an id with its top flag as a negative number.
    pub fn parse(text: &str) -> Result<Self> {
        let digits = text.trim().trim_end_matches(".0");
        let bits = digits.parse().or_else(|_| digits.parse().map(i32::cast_unsigned));
        let fault = |_| format!("a tile must be a 32-bit whole number, got \"{}\"", excerpt(text));
        bits.map(Self).map_err(fault).map_err(bad_data)
    }
}

/// How a layer's data, and each of its chunks, is written.
pub(super) struct DataEncoding {
    encoding: Option<String>,
    compression: Option<String>,
}

impl DataEncoding {
    pub fn of(data: Element) -> Self {
        Self { encoding: data.keyword("encoding"), compression: data.keyword("compression") }
    }
}

/// Reads exactly `count` ids from `source`, a layer's data or a chunk.
pub(super) fn read_gids(source: Element, packing: &DataEncoding, count: usize) -> Result<Vec<Gid>> {
    let DataEncoding { encoding, compression } = packing;
    let from_text = |text: &str, encoding: &str| match encoding {
        "csv" => from_csv(text, count),
        "base64" => from_base64(text, compression.as_deref(), count),
        _ => Err(unsupported("encoding", encoding, "csv and base64")),
    };
    let gids = match (source, source.member("data"), encoding.as_deref()) {
        (Element::Xml(node), _, Some(encoding)) => {
            let pieces = node.children().filter(roxmltree::Node::is_text);
            from_text(&pieces.filter_map(|it| it.text()).collect::<String>(), encoding)
        }
        (Element::Xml(_), _, None) => {
            let gid = |tile: &Element| tile.text("gid").map_or(Ok(Gid(0)), |it| Gid::parse(&it));
            source.list(&["tile"], "")?.iter().map(gid).collect()
        }
        (_, Some(Value::String(text)), encoding) => from_text(text, encoding.unwrap_or("base64")),
        (_, Some(Value::Array(items)), _) => items.iter().map(from_json).collect(),
        _ => Err(bad_data("data must be a list of tiles, or base64")),
    }?;
    if gids.len() > count {
        return Err(too_many(count));
    }
    ensure!(gids.len() == count, BadData, "it holds {} tiles, but its size is {count}", gids.len());
    Ok(gids)
}

fn too_many(count: usize) -> Error {
    bad_data(format!("it holds more than the {count} tiles of its size"))
}

fn from_json(item: &Value) -> Result<Gid> {
    let plain = item.as_u64().and_then(|number| number.try_into().ok());
    plain.map_or_else(|| Gid::parse(&spelling(item)), |bits| Ok(Gid(bits)))
}

fn from_csv(text: &str, count: usize) -> Result<Vec<Gid>> {
    let fields = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|it| !it.is_empty());
    fields.take(count + 1).map(Gid::parse).collect()
}

fn from_base64(text: &str, compression: Option<&str>, count: usize) -> Result<Vec<Gid>> {
    let symbols = text.trim_end().trim_end_matches('=').bytes();
    let symbols: Vec<u8> = symbols.filter(|symbol| !symbol.is_ascii_whitespace()).collect();
    let packed = STANDARD_NO_PAD
        .decode(symbols)
        .map_err(|cause| bad_data(format!("its base64 is damaged ({cause})")))?;
    let damaged = |cause: &dyn std::fmt::Display| {
        bad_data(format!("its {} data is damaged ({cause})", compression.unwrap_or_default()))
    };
    let mut packed = packed.as_slice();
    // One tile past the size shows that there is too much, however much more there is.
    let most_bytes = 4 * (count + 1);
    let reader: Box<dyn Read> = match compression {
        None | Some("none") => Box::new(packed),
        Some("gzip") => Box::new(GzDecoder::new(packed)),
        Some("zlib") => Box::new(ZlibDecoder::new(packed)),
        Some("zstd") => {
            // The streaming zstd decoder would first fill a window of any size that is asked.
            let mut decoder = FrameDecoder::new();
            decoder.init(&mut packed).map_err(|it| damaged(&it))?;
            let enough = BlockDecodingStrategy::UptoBytes(most_bytes);
            if !decoder.decode_blocks(packed, enough).map_err(|it| damaged(&it))? {
                return Err(too_many(count));
            }
            Box::new(decoder)
        }
        Some(other) => return Err(unsupported("compression", other, "gzip, zlib and zstd")),
    };
    let mut bytes = Vec::new();
    reader.take(most_bytes as u64).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
    let (words, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), BadData, "its data ends in the middle of a tile");
    Ok(words.iter().map(|&word| Gid(u32::from_le_bytes(word))).collect())
}

pub(super) fn unsupported(what: &str, found: &str, known: &str) -> Error {
    refusal!(Unsupported, "unknown {what} \"{}\"; those known are {known}", excerpt(found))
}
