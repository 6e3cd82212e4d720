//! What `import "hexnap"` loads.

mod energy;
mod govern;
mod mesh;
mod mesh_budget;
mod radio;
mod stream;
mod world;
