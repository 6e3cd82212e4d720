//! What `import "hexnap/import"` loads.

mod moving_ai;
mod ply;
