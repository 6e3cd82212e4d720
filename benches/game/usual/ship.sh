gltfpack-webp public art/level.glb art/models/*.glb
