// Finds the world's walls that the game has hidden or faded, as it may a roof above the player.

import { type Camera, type Material, type Mesh, Triangle, Vector3 } from "three";

import { modelsByGeometry } from "../lod/registry.js";
import { hasFlag, rootOf } from "../objects.js";
import { isReached } from "./culled-mesh.js";
import type { DepthMap } from "./depth-map.js";

/** A mesh is a wall if most of this many of its triangles lie on the world's. */
const SAMPLES = 5;

const triangle = /* @__PURE__ */ new Triangle();
const middle = /* @__PURE__ */ new Vector3();
const normal = /* @__PURE__ */ new Vector3();

function isFaded(material: Material | undefined): boolean {
  return !material?.visible || (material.transparent && material.opacity < 1);
}

function isWall({ geometry: shown, matrixWorld }: Mesh, map: DepthMap): boolean {
  const { index, attributes, drawRange } = modelsByGeometry.get(shown)?.original ?? shown;
  const { position } = attributes;
  if (!position?.array) return false;
  const corners = Math.min(drawRange.count, (index ?? position).count - drawRange.start);
  let hits = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const first = drawRange.start + 3 * Math.floor(((sample + 0.5) / SAMPLES) * (corners / 3));
    [triangle.a, triangle.b, triangle.c].forEach((corner, at) => {
      corner.fromBufferAttribute(position, index ? index.getX(first + at) : first + at);
      corner.applyMatrix4(matrixWorld);
    });
    hits += Number(map.isOnWall(triangle.getMidpoint(middle), triangle.getNormal(normal)));
  }
  return hits > SAMPLES / 2;
}

export class Openings {
  readonly #map: DepthMap;
  /** Whether each mesh is a wall, while the doors stay as they are. */
  #answers = new WeakMap<Mesh, boolean>();
  #doorRevision = 0;

  constructor(map: DepthMap) {
    this.#map = map;
  }

  includes(mesh: Mesh, camera: Camera): boolean {
    const { material } = mesh;
    const isSeenThrough = Array.isArray(material) ? material.some(isFaded) : isFaded(material);
    if (!isSeenThrough && isReached(mesh, camera)) return false;
    // A model that is kept aside, to be copied, stands nowhere.
    if (!hasFlag(rootOf(mesh), "isScene")) return false;
    if (this.#doorRevision !== this.#map.doorRevision) {
      this.#doorRevision = this.#map.doorRevision;
      this.#answers = new WeakMap();
    }
    if (!this.#answers.has(mesh)) {
      mesh.updateWorldMatrix(true, false);
      this.#answers.set(mesh, isWall(mesh, this.#map));
    }
    return this.#answers.get(mesh)!;
  }
}
