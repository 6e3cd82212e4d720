// The progressive mesh beside meshoptimizer: error, build time, a change of level, and stream size.
// Run `node benches/mesh.js`, or name some meshes: `node benches/mesh.js bunny terrain assets`.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { init, ProgressiveMesh } from "hexnap";
import { init as initImport, readPly } from "hexnap/import";
import { MeshoptSimplifier } from "meshoptimizer";

import { dataPath, needsData } from "../tests/support/data.js";
import {
  ASSETS,
  meshesIn,
  simplifiedWithAttributes,
  skinLeftOut,
} from "../tests/support/mesh-assets.js";
import { dragonBytes, needsDragons } from "../tests/support/mesh-dragons.js";
import { appearanceAgainst, errorAgainst } from "../tests/support/mesh-measures.js";
import {
  bare,
  simplifiedByPeer,
  terrain,
  torus,
  uvSphere,
  welded,
} from "../tests/support/mesh-shapes.js";

const SHARES = [0.5, 0.1, 0.02];
const SAMPLES = 20_000;
const RUNS = 5;

const unless = ({ skip }, load) => (skip ? console.log(`skipped: ${skip}`) : load());
const dragon = (size) => () => unless(needsDragons(), () => bare(readPly(dragonBytes(size))));

const MESHES = {
  bunny: () =>
    unless(needsData, () => bare(readPly(readFileSync(dataPath("meshes", "stanford-bunny.ply"))))),
  "dragon-11k": dragon("11k"),
  "dragon-48k": dragon("48k"),
  "dragon-203k": dragon("203k"),
  "dragon-871k": dragon("871k"),
  sphere: () => welded(bare(uvSphere(200, 100)), 5e-5),
  torus: () => welded(torus(400, 100, 0.3, 0.25)),
  terrain: () => terrain(180, 0.1),
};

/** The median CPU time of each task in milliseconds. They take turns, so that load hits all alike. */
function medianMs(...tasks) {
  const times = tasks.map(() => []);
  for (let run = -2; run < RUNS; run++) {
    tasks.forEach((task, place) => {
      const start = process.cpuUsage();
      task();
      const { user, system } = process.cpuUsage(start);
      if (run >= 0) times[place].push((user + system) / 1000);
    });
  }
  return times.map((list) => list.sort((a, b) => a - b)[RUNS >> 1]);
}

const simplify = (positions, indices, triangles) =>
  MeshoptSimplifier.simplify(indices, positions, 3, Math.floor(triangles) * 3, 1)[0];

function chainOfHalvings(mesh) {
  for (let level = 0; level < 8; level++)
    mesh = simplifiedByPeer(MeshoptSimplifier, mesh, Math.floor(mesh.indices.length / 6));
}

/** Quicker, since no vertex moves, and with more error. */
function chainWithoutUpdate({ positions, indices }) {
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
  const [buildMs, chainMs, plainChainMs] = medianMs(
    () => ProgressiveMesh.build(mesh).free(),
    () => chainOfHalvings(mesh),
    () => chainWithoutUpdate(mesh),
  );
  const target = ours.createTarget();
  const STEPS = 100;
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
    "over plain chain": buildMs / plainChainMs,
    "1% step, ms": stepsMs / STEPS,
    "times faster": (againMs * STEPS) / stepsMs,
    "gzipped B/triangle": gzipSync(bytes).length / ours.maxTriangles,
    "decode, ms": decodeMs,
  };
}

/** A file's first mesh, with its attributes. Each pair is ours, then the peer's. */
async function compareAsset(name) {
  const [mesh] = await meshesIn(name);
  const ours = ProgressiveMesh.build(mesh, skinLeftOut(mesh));
  const [error, appearance] = [errorAgainst, appearanceAgainst].map((of) => of(mesh, SAMPLES / 4));
  const rows = [0.5, 0.2].map((share) => {
    const peer = simplifiedWithAttributes(mesh, ours.setTriangles(ours.maxTriangles * share));
    const [own, theirs] = [ours.toMesh(), peer].map((level) => ({
      ...error(level),
      ...appearance(level),
    }));
    const pair = (key, scale) => [own, theirs].map((of) => (of[key] * scale).toFixed(1)).join(", ");
    return {
      mesh: name,
      triangles: `${ours.triangles}, ${peer.indices.length / 3}`,
      "RMS ratio": own.rms / theirs.rms,
      "flipped, %": pair("flipped", 100),
      "texture slipped, %": pair("slipped", 100),
      "normals, degrees": pair("degrees", 1),
    };
  });
  ours.free();
  return rows;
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

const names = process.argv.length > 2 ? process.argv.slice(2) : [...Object.keys(MESHES), "assets"];
const [errors, costs] = [[], []];
for (const name of names.filter((name) => name !== "assets")) {
  if (!MESHES[name]) throw new Error(`the meshes are ${Object.keys(MESHES).join(", ")} and assets`);
  const mesh = MESHES[name]();
  if (!mesh) continue;
  const ours = ProgressiveMesh.build(mesh);
  // Wasm memory never shrinks, so this is the peak so far.
  const peakMb = memory.buffer.byteLength / 1e6;
  errors.push(...compareError(name, mesh, ours));
  costs.push({ ...compareCost(name, mesh, ours), "wasm peak, MB": peakMb });
  ours.free();
}
if (errors.length > 0) {
  print(errors);
  const ratios = errors.map((row) => row["RMS ratio"]);
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(
    `RMS ratio: geometric mean ${mean.toFixed(3)}, worst ${Math.max(...ratios).toFixed(3)}`,
  );
  print(costs);
}
if (names.includes("assets")) {
  await unless(needsData, async () => {
    // The cake's and the box's meshes are a few dozen triangles each.
    const files = ASSETS.filter((name) => !/cake|Box/.test(name));
    print((await Promise.all(files.map(compareAsset))).flat());
  });
}
