//! What `import "hexnap/render"` loads.
