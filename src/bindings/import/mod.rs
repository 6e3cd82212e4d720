//! What `import "hexnap/import"` loads.

mod areas;
mod catalogue;
mod mesh;
mod moving_ai;
mod trace;
