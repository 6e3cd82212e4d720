//! hexnap makes multiplayer games cheap to play on a phone.
//!
//! | Module | Job |
//! |---|---|
//! | [`world`] | Who can possibly see whom |
//! | [`radio`] | What each client is sent, and when its link may be quiet |
//! | [`stream`] | What to download within a budget |
//! | [`mesh`] | Any triangle count from one build |
//! | [`govern`] | Holding the frame rate |
//!
//! None of them has a clock, a socket or global state: time and seeds are arguments.

mod error;
#[cfg(feature = "core")]
mod marks;
#[cfg(any(feature = "sim", feature = "import"))]
mod trace;

#[cfg(feature = "core")]
pub mod govern;
#[cfg(feature = "core")]
pub mod mesh;
#[cfg(feature = "core")]
pub mod radio;
#[cfg(feature = "core")]
pub mod stream;
#[cfg(feature = "core")]
pub mod world;

#[cfg(feature = "import")]
pub mod import;
#[cfg(all(feature = "render", target_arch = "wasm32"))]
pub mod render;
#[cfg(feature = "sim")]
pub mod sim;

#[cfg(all(feature = "wasm", target_arch = "wasm32"))]
mod bindings;

pub use error::{Error, ErrorCode, Result};
pub use glam::{DMat4, Vec2, Vec3};
#[cfg(any(feature = "sim", feature = "import"))]
pub use trace::{Sample, Trace};
