//! The baked format: a whole world, with its doors and edits. `docs/formats.md` has the layout.

mod mesh;
mod reader;
mod writer;

use xxhash_rust::xxh32::xxh32;

use super::World;
use crate::error::{ensure, refusal};
use crate::{Error, Result};
use reader::Reader;
use writer::Writer;

const MAGIC: &[u8; 4] = b"HXNW";
const VERSION: u32 = 2;
const GRID: u32 = 0;
const WALLS: u32 = 1;
const AREAS: u32 = 2;
const TRIANGLES: u32 = 3;

impl World {
    /// Everything about the world as it is now, for [`Self::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer(MAGIC.to_vec());
        out.word(VERSION);
        out.world(self);
        out.word(xxh32(&out.0, 0));
        out.0
    }

    /// Loads what [`Self::to_bytes`] gave. A level of triangles is built again.
    ///
    /// # Errors
    /// If the bytes are not a baked world, are damaged, or are of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.starts_with(MAGIC), BadData, "not a baked world; pass what toBytes() gave");
        let damaged = |cause: Error| {
            refusal!(BadData, "the baked world is damaged: {}; bake it again", cause.message())
        };
        let mut input = Reader { rest: &bytes[MAGIC.len()..], version: 0 };
        let version = input.word().map_err(damaged)?;
        ensure!(
            (1..=VERSION).contains(&version),
            Unsupported,
            "the baked world is of version {version}, and this hexnap reads up to version \
             {VERSION}; bake it again or update hexnap"
        );
        input.version = version;
        input.strip_checksum(bytes).and_then(|()| input.world()).map_err(damaged)
    }
}
