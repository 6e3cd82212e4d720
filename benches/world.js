// Building and loading worlds, beside one simplification of an 871k-triangle mesh by meshoptimizer.
// Run `npm run build`, then `node benches/world.js [dragon_vrip.ply.gz]`. With no file, the mesh is
// a generated one of the same size.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

import { World, init } from "hexnap";
import * as readers from "hexnap/import";
import * as sim from "hexnap/sim";
import { MeshoptSimplifier } from "meshoptimizer";

import instantiate from "../pkg/dist/wasm/core.js";
import { readMap, tiled } from "./lib/maps.js";
import { medianMs } from "./lib/timing.js";

await Promise.all([init(), readers.init(), sim.init(), MeshoptSimplifier.ready]);
// The instance that `init` made.
const { memory } = await instantiate();

const medianCpuMs = (work) => medianMs(work, { runs: 5, warmUps: 1 });

function measure(name, grid, visionRadius, tileRadius) {
  const build = () => World.fromGrid(grid, { visionRadius, tileRadius });
  const world = build();
  // Wasm memory never shrinks, and the maps come smallest first, so this is the build's peak.
  const memoryMB = memory.buffer.byteLength / 1e6;
  const [tiles, baked] = [world.areaCount, world.toBytes()];
  world.free();
  const buildMs = medianCpuMs(() => build().free());
  const loadMs = medianCpuMs(() => World.fromBytes(baked).free());
  return { name, tiles, buildMs, loadMs, bakedKB: baked.length / 1e3, memoryMB };
}

function simplifyMs(path) {
  const { positions, indices } = path
    ? readers.readPly(gunzipSync(readFileSync(path)))
    : sim.generateShape({ triangles: 871_414 });
  const half = 3 * Math.floor(indices.length / 6);
  const none = new Float32Array();
  return medianCpuMs(() =>
    MeshoptSimplifier.simplifyWithUpdate(
      indices.slice(),
      positions.slice(),
      3,
      none,
      0,
      [],
      null,
      half,
      1,
    ),
  );
}

const berlin = readMap("Berlin_0_1024");
const rows = [
  measure("dungeon 128 x 96", sim.generateDungeon({ width: 128, height: 96, seed: 1 }), 30, 1.5),
  measure("den520d", readMap("den520d"), 30, 1.5),
  measure("Berlin_0_1024", berlin, 12, 2),
  measure("Berlin_0_1024, 3 x 3", tiled(berlin, 3), 12, 2),
];
const peerMs = simplifyMs(process.argv[2]);
console.log(`meshoptimizer halves the mesh in ${peerMs.toFixed(0)} ms`);
console.table(
  rows.map(({ name, tiles, ...figures }) => {
    const all = {
      ...figures,
      toPeer: figures.buildMs / peerMs,
      buildToLoad: figures.buildMs / figures.loadMs,
    };
    const rounded = Object.entries(all).map(([key, value]) => [key, Number(value.toPrecision(3))]);
    return { name, tiles, ...Object.fromEntries(rounded) };
  }),
);
