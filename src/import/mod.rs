//! Readers that turn maps, models and recorded matches into plain data.

pub mod areas;
pub mod catalogue;
mod faces;
mod format;
mod mesh_file;
pub mod moving_ai;
pub mod mtl;
mod number;
pub mod obj;
pub mod ply;
mod polygon;
mod rows;
mod statements;
pub mod stl;
mod table;
mod text;
pub mod trace;

pub use self::format::read_mesh;
pub use self::mesh_file::{MaterialGroup, MeshFile};
