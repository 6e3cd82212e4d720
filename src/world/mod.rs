//! Who can possibly see whom: the areas and potentially visible set (PVS) of ARIVU, section 2.1.
//!
//! A [`World`] is cut into areas: cells between a level's [`Triangles`], hex tiles over a [`Grid`]
//! or over [`Walls`], or an engine's own [`AreaMap`]. Its PVS is symmetric and never hides a pair
//! of points that see each other.
//!
//! ```
//! use hexnap::Vec3;
//! use hexnap::world::{Grid, TileOptions, World};
//!
//! // Two rooms, with a wall down columns 18 to 21.
//! let blocked = (0..40 * 20).map(|cell| u8::from((18..22).contains(&(cell % 40)))).collect();
//! let world = World::from_grid(Grid::new(40, 20, blocked, 1.0)?, &TileOptions::new(24.0))?;
//! let at = |x, y| world.area_at(Vec3::new(x, y, 0.0)).unwrap();
//! assert!(world.can_see(at(12.0, 10.0), at(2.0, 3.0)));
//! assert!(!world.can_see(at(12.0, 10.0), at(26.0, 10.0)));
//! # Ok::<(), hexnap::Error>(())
//! ```

mod aabb;
mod areas;
mod axes;
mod baked;
mod beam;
mod box_tree;
mod build;
mod cells;
mod doors;
mod edits;
mod grid;
mod hex;
mod hex_pvs;
mod history;
pub(crate) mod level;
mod map;
mod model;
mod patch;
mod polygon;
mod progress;
mod pvs;
#[cfg(feature = "sim")]
mod rays;
mod records;
mod sweep;
mod tiles;
mod trapezoids;
mod triangles;
mod walks;
mod walls;
mod zones;

pub use aabb::Aabb;
pub use areas::{AreaMap, AreaOptions, Teleport};
pub use axes::{Axes, Up};
pub use doors::Door;
pub(crate) use doors::Doors;
pub use grid::Grid;
pub(crate) use map::Map;
pub use model::World;
pub use progress::Progress;
#[cfg(all(feature = "wasm-core", target_arch = "wasm32"))]
pub(crate) use records::segments_from;
pub use tiles::TileOptions;
pub use triangles::{TriangleOptions, Triangles};
pub use walks::Walks;
pub use walls::Walls;
pub use zones::{Zone, ZoneShape};

use crate::Result;
use crate::error::{Shown, ensure};

/// Refuses a length whose square would not be an ordinary `f32`.
fn check_length(name: &str, length: f32) -> Result<()> {
    let length = f64::from(length);
    ensure!(
        (1e-9..=1e12).contains(&length),
        InvalidArgument,
        "{name} must be a positive length, from 1e-9 to 1e12, got {}",
        Shown(length)
    );
    Ok(())
}

fn check_vision_radius(name: &str, radius: f32) -> Result<()> {
    ensure!(radius > 0.0, InvalidArgument, "{name} must be above 0, got {}", Shown(radius.into()));
    Ok(())
}
