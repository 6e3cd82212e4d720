import { MeshoptSimplifier } from "meshoptimizer";

import { simplifiedByPeer } from "../../tests/support/mesh-shapes.js";

await MeshoptSimplifier.ready;

/** Makes eight levels with meshoptimizer, each from the one before. */
export function chainOfHalvings(mesh) {
  for (let level = 0; level < 8; level++) {
    mesh = simplifiedByPeer(MeshoptSimplifier, mesh, Math.floor(mesh.indices.length / 6));
  }
}
