// The real game and CAD assets of the test data, and what meshoptimizer makes of them.

import { readFileSync } from "node:fs";

import { NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { readMesh } from "hexnap/import";
import { MeshoptDecoder, MeshoptSimplifier } from "meshoptimizer";

import { dataPath } from "./data.js";
import { item, rangeOf } from "./mesh-measures.js";
import { welded } from "./mesh-shapes.js";

export const ASSETS = [
  "CesiumMan.glb",
  "Fox.glb",
  "CesiumMilkTruck.glb",
  "cakeBirthday.glb",
  "pirate-meshopt.glb",
  "Box-draco.glb",
  "pirate.obj",
  "spot_quadrangulated.obj",
  "featuretype.stl",
  "ADIS16480.stl",
  "cycloidal.ply",
];

const NAMES = { NORMAL: "normal", TEXCOORD_0: "uv", JOINTS_0: "joints", WEIGHTS_0: "weights" };

function floatsOf(accessor) {
  const items = Array.from({ length: accessor.getCount() }, (_, at) => accessor.getElement(at, []));
  return { array: new Float32Array(items.flat()), itemSize: accessor.getElementSize() };
}

function meshOf(primitive) {
  const indices = primitive.getIndices()?.getArray();
  const attributes = primitive
    .listSemantics()
    .filter((name) => name !== "POSITION")
    .map((name) => [NAMES[name] ?? name, floatsOf(primitive.getAttribute(name))]);
  return {
    positions: floatsOf(primitive.getAttribute("POSITION")).array,
    ...(indices && { indices: new Uint32Array(indices) }),
    attributes: Object.fromEntries(attributes),
  };
}

/** The meshes in a file, with their attributes: one for each primitive of a GLB. */
export async function meshesIn(name) {
  const path = dataPath("meshes", name);
  if (!name.endsWith(".glb")) {
    const { positions, indices, attributes } = readMesh(readFileSync(path));
    return [{ positions, indices, attributes }];
  }
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
    "draco3d.decoder": await draco.createDecoderModule(),
    "meshopt.decoder": MeshoptDecoder,
  });
  const meshes = (await io.read(path)).getRoot().listMeshes();
  return meshes.flatMap((mesh) => mesh.listPrimitives()).map(meshOf);
}

export const triangleCount = ({ positions, indices }) =>
  (indices?.length ?? positions.length / 3) / 3;

/** Marks the vertices that share a position with another but not its texture coordinates. */
function textureSeams({ positions, attributes: { uv } }) {
  const PROTECT = 2;
  const first = new Map();
  return Uint8Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const [key, own] = [String(item(positions, vertex)), uv && String(item(uv.array, vertex, 2))];
    if (!first.has(key)) first.set(key, own);
    return first.get(key) === own ? 0 : PROTECT;
  });
}

/**
 * meshoptimizer's attribute-aware level, set up so that it stalls least: equal vertices merged, and
 * collapses allowed across hard edges but not across texture seams. It counts normals and UVs.
 */
export function simplifiedWithAttributes(input, triangles) {
  const mesh = welded(input);
  const counted = ["normal", "uv"].filter((name) => mesh.attributes[name]);
  const weights = counted.flatMap((name) => {
    const { array, itemSize } = mesh.attributes[name];
    return new Array(itemSize).fill(name === "uv" ? 10 / (rangeOf(array) || 1) : 0.5);
  });
  const rows = Array.from({ length: mesh.positions.length / 3 }, (_, vertex) =>
    counted.flatMap((name) =>
      item(mesh.attributes[name].array, vertex, mesh.attributes[name].itemSize),
    ),
  );
  const [positions, values] = [mesh.positions.slice(), new Float32Array(rows.flat())];
  const [count] = MeshoptSimplifier.simplifyWithUpdate(
    mesh.indices,
    positions,
    3,
    values,
    weights.length,
    weights,
    textureSeams(mesh),
    triangles * 3,
    1,
    ["Permissive"],
  );
  const attributes = {};
  let offset = 0;
  for (const name of counted) {
    const { array, itemSize } = mesh.attributes[name];
    const moved = (_, at) =>
      values[Math.floor(at / itemSize) * weights.length + offset + (at % itemSize)];
    attributes[name] = { array: array.map(moved), itemSize };
    offset += itemSize;
  }
  return { positions, indices: mesh.indices.subarray(0, count), attributes };
}

/** meshoptimizer is told nothing of the skin, so a fair comparison leaves it out of the error. */
export const skinLeftOut = (mesh) =>
  mesh.attributes.weights ? { attributeWeights: { weights: 0 } } : {};
