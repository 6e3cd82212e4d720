//! What `import "hexnap"` loads.

mod govern;
mod mesh;
mod radio;
mod stream;
mod world;
