//! What `import "hexnap/sim"` loads.

mod device;
mod dungeon;
mod scenery;
mod shapes;
