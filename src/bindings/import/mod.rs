//! What `import "hexnap/import"` loads.

mod areas;
mod moving_ai;
mod ply;
mod trace;
