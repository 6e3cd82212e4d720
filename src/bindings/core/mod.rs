//! What `import "hexnap"` loads.

mod energy;
mod govern;
mod mesh;
mod radio;
mod stream;
mod world;
