// The progressive mesh beside meshoptimizer: error, build time, a change of level, and stream size.
// Run `node benches/mesh.js`, or name some meshes: `node benches/mesh.js bunny terrain`.

import { existsSync, readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

import { init, ProgressiveMesh } from "hexnap";
import { init as initImport, readPly } from "hexnap/import";
import { MeshoptSimplifier } from "meshoptimizer";

import { dataPath } from "../tests/support/data.js";
import { dragonPath } from "../tests/support/mesh-dragons.js";
import { errorAgainst } from "../tests/support/mesh-measures.js";
import { bare, simplifiedByPeer, terrain, torus, uvSphere } from "../tests/support/mesh-shapes.js";

const SHARES = [0.5, 0.1, 0.02];
const SAMPLES = 20_000;
const RUNS = 5;

function fromFile(path) {
  if (!existsSync(path)) return console.log(`skipped: there is no ${path}`);
  const bytes = readFileSync(path);
  return bare(readPly(path.endsWith(".gz") ? gunzipSync(bytes) : bytes));
}

/** meshoptimizer takes a duplicated position for a seam, so generated shapes are welded for it. */
function welded(mesh) {
  const first = new Map();
  const order = mesh.indices.map((vertex) => {
    const key = String(
      mesh.positions.subarray(vertex * 3, vertex * 3 + 3).map((x) => Math.round(x * 1e4)),
    );
    return first.get(key) ?? first.set(key, vertex).get(key);
  });
  return { positions: mesh.positions, indices: order };
}

const MESHES = {
  bunny: () => fromFile(dataPath("meshes", "stanford-bunny.ply")),
  "dragon-11k": () => fromFile(dragonPath("dragon_vrip_res4.ply.gz")),
  "dragon-48k": () => fromFile(dragonPath("dragon_vrip_res3.ply.gz")),
  "dragon-203k": () => fromFile(dragonPath("dragon_vrip_res2.ply.gz")),
  "dragon-871k": () => fromFile(dragonPath("dragon_vrip.ply.gz")),
  sphere: () => welded(uvSphere(200, 100)),
  torus: () => welded(torus(400, 100, 0.3, 0.25)),
  terrain: () => terrain(180, 0.1),
};

/** The median time of each task in milliseconds. They take turns, so that load hits all alike. */
function medianMs(...tasks) {
  const times = tasks.map(() => []);
  for (let run = -2; run < RUNS; run++) {
    tasks.forEach((task, place) => {
      const start = performance.now();
      task();
      if (run >= 0) times[place].push(performance.now() - start);
    });
  }
  return times.map((list) => list.sort((a, b) => a - b)[RUNS >> 1]);
}

const simplify = (positions, indices, triangles) =>
  MeshoptSimplifier.simplify(indices, positions, 3, Math.floor(triangles) * 3, 1)[0];

function chainOfHalvings({ positions, indices }) {
  for (let level = 0; level < 8; level++)
    indices = simplify(positions, indices, indices.length / 6);
}

function compareError(name, mesh, ours) {
  const measure = errorAgainst(mesh, SAMPLES);
  return SHARES.map((share) => {
    const peer = simplifiedByPeer(MeshoptSimplifier, mesh, Math.floor(ours.maxTriangles * share));
    const triangles = ours.setTriangles(ours.maxTriangles * share);
    const [own, theirs] = [measure(ours.toMesh()), measure(peer)];
    return {
      mesh: name,
      triangles,
      "peer's": peer.indices.length / 3,
      "RMS, ppm": own.rms * 1e6,
      "RMS ratio": own.rms / theirs.rms,
      "max ratio": own.max / theirs.max,
      "estimate / measured": ours.error / own.diagonal / own.rms,
    };
  });
}

function compareCost(name, mesh, ours) {
  const [buildMs, chainMs] = medianMs(
    () => ProgressiveMesh.build(mesh).free(),
    () => chainOfHalvings(mesh),
  );
  const target = ours.createTarget();
  const STEPS = 20;
  const stepBackAndForth = () => {
    for (let step = 0; step < STEPS; step++) {
      ours.setTriangles(ours.maxTriangles * (step % 2 ? 0.5 : 0.49));
      ours.writeChanges(target);
    }
  };
  const [stepsMs, againMs] = medianMs(stepBackAndForth, () =>
    simplify(mesh.positions, mesh.indices, ours.maxTriangles * 0.49),
  );
  const bytes = ours.toBytes();
  const [decodeMs] = medianMs(() => ProgressiveMesh.fromBytes(bytes).free());
  return {
    mesh: name,
    "build, ms": buildMs,
    "over chain": buildMs / chainMs,
    "1% step, ms": stepsMs / STEPS,
    "times faster": (againMs * STEPS) / stepsMs,
    "gzipped B/triangle": gzipSync(bytes).length / ours.maxTriangles,
    "decode, ms": decodeMs,
  };
}

function print(rows) {
  const round = (value) =>
    Number.isInteger(value) || typeof value === "string" ? value : Number(value.toPrecision(3));
  console.table(
    rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([key, value]) => [key, round(value)])),
    ),
  );
}

await Promise.all([init(), initImport(), MeshoptSimplifier.ready]);
// Once loaded, the glue hands back the running instance's exports.
const { memory } = await (await import("../pkg/dist/wasm/core.js")).default();

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MESHES);
const [errors, costs] = [[], []];
for (const name of names) {
  if (!MESHES[name]) throw new Error(`the meshes are ${Object.keys(MESHES).join(", ")}`);
  const mesh = MESHES[name]();
  if (!mesh) continue;
  const ours = ProgressiveMesh.build(mesh);
  // Wasm memory never shrinks, so this is the peak so far.
  const peakMb = memory.buffer.byteLength / 1e6;
  errors.push(...compareError(name, mesh, ours));
  costs.push({ ...compareCost(name, mesh, ours), "wasm peak, MB": peakMb });
  ours.free();
}
print(errors);
const ratios = errors.map((row) => row["RMS ratio"]);
const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
console.log(
  `RMS ratio: geometric mean ${mean.toFixed(3)}, worst ${Math.max(...ratios).toFixed(3)}`,
);
print(costs);
