import { MeshoptSimplifier } from "meshoptimizer/simplifier";

import { camera, renderer } from "../stage.js";

const SHARES = [1 / 2, 1 / 4, 1 / 8, 1 / 16];
const NORMAL_WEIGHTS = [0.1, 0.1, 0.1];
/** A level is used from the distance at which its error covers one pixel. */
const PIXELS_PER_UNIT = (renderer.domElement.height * camera.projectionMatrix.elements[5]) / 2;

const floatsOf = (attribute) =>
  Float32Array.from({ length: 3 * attribute.count }, (_, at) =>
    attribute.getComponent(Math.floor(at / 3), at % 3),
  );

/** Gives coarser geometries, each with the distance from which it serves at a scale of 1. */
export async function levelsOf(source) {
  await MeshoptSimplifier.ready;
  const { position, normal = position } = source.attributes;
  const mesh = [Uint32Array.from(source.index.array), floatsOf(position), 3];
  const shading = [floatsOf(normal), 3, normal === position ? [] : NORMAL_WEIGHTS, null];
  const levels = [{ geometry: source, distance: 0 }];
  for (const share of SHARES) {
    const count = 3 * Math.floor((share * source.index.count) / 3);
    const goal = [count, Infinity, ["ErrorAbsolute", "Permissive"]];
    const [kept, error] = MeshoptSimplifier.simplifyWithAttributes(...mesh, ...shading, ...goal);
    const distance = Math.max(error * PIXELS_PER_UNIT, 1.01 * levels.at(-1).distance);
    if (kept.length > 0) levels.push({ geometry: source.clone().setIndex([...kept]), distance });
  }
  return levels;
}
