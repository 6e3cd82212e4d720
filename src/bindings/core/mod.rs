//! What `import "hexnap"` loads.

mod energy;
mod fields;
mod govern;
mod heap;
mod mesh;
mod mesh_budget;
mod radio;
mod stream;
mod world;
