//! The progressive stream. `docs/formats.md#mesh-stream` gives the format.

mod coder;
mod decode;
mod encode;
mod geometry;
mod header;
mod model;
mod quantise;
mod source;
mod split;
mod vertices;

pub(super) use decode::Decoder;
pub use encode::StreamOptions;
pub(super) use encode::encode;
pub use header::{StreamLevel, StreamTable};

use crate::{Error, ErrorCode};

fn damaged() -> Error {
    Error::new(ErrorCode::BadData, "this mesh stream is damaged; fetch or bake it again")
}
