//! What `import "hexnap/import"` loads.

mod areas;
mod mesh;
mod moving_ai;
mod trace;
