//! What `import "hexnap/import"` loads.

mod areas;
mod catalogue;
mod map;
mod mesh;
mod moving_ai;
mod trace;
