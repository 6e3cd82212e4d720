//! The progressive stream. `docs/formats.md#mesh-stream` has its outline.
//!
//! A chunk is a run of steps. The coder restarts in each chunk, but keeps its learned
//! probabilities. Inside a chunk, a level's error is interpolated from the header's table. Points,
//! vertices and faces are numbered in order of appearance. There are two kinds of step:
//!
//! - A list of faces is the base mesh, some leaves, or last of all any input triangles with a
//!   repeated point. After the base, it starts with new places for the points of older pieces.
//! - A vertex split codes the point that splits, the end that goes farther, the faces that follow
//!   it, the other end, and any new faces that those do not imply.
//!
//! Each new face has its material, and says which corners share a vertex. A step ends with the
//! fields of its new and moved vertices. Every prediction has an escape, so a non-manifold mesh
//! costs more bytes but loses nothing. A change to any prediction needs a new version.

mod coder;
mod decode;
mod ends;
mod faces;
mod header;
mod lattice;
mod model;
mod moves;
mod points;
mod split;
mod v1;
mod values;
mod vertices;
mod write;

pub(super) use decode::Decoder;
pub use header::{StreamLevel, StreamTable};
pub use write::StreamOptions;
pub(super) use write::{encode, walk};

use crate::{Error, ErrorCode};

fn damaged() -> Error {
    Error::new(ErrorCode::BadData, "this mesh stream is damaged; fetch or bake it again")
}
