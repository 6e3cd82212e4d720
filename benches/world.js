// Building, loading and editing worlds, beside one simplification of the 871k dragon by meshoptimizer.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import { World } from "hexnap";
import { init as initImport, readPly } from "hexnap/import";
import { generateDungeon, init as initSim } from "hexnap/sim";
import { MeshoptSimplifier } from "meshoptimizer";

import { needsData } from "../tests/support/data.js";
import { dragonBytes, needsDragons } from "../tests/support/mesh-dragons.js";
import { initCoreMemory } from "./lib/core-memory.js";
import { readMap, tiled } from "./lib/maps.js";
import {
  aside,
  atLeast,
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  size,
  skipWithout,
  table,
  targets,
  whole,
} from "./lib/report.js";
import { cellEdits, doorEdits } from "./lib/world-edits.js";
import { median, medianMs, timeMs } from "../tests/support/timing.js";

skipWithout(needsData);
skipWithout(needsDragons());
const memory = await initCoreMemory();
await Promise.all([initImport(), initSim(), MeshoptSimplifier.ready]);

const RUNS = isQuick ? 1 : 3;

function measure(name, grid, { runs = RUNS, ...options }) {
  let world;
  const buildTimesMs = Array.from({ length: runs }, () => {
    world?.free();
    return timeMs(() => (world = World.fromGrid(grid, options)));
  });
  // Wasm memory never shrinks, and the maps come smallest first, so this is the build's peak.
  const memoryBytes = memory.buffer.byteLength;
  const [tiles, baked] = [world.areaCount, world.toBytes()];
  world.free();
  const loadMs = medianMs(() => World.fromBytes(baked).free());
  return { name, ...options, tiles, buildMs: median(buildTimesMs), loadMs, baked, memoryBytes };
}

function measureLevel(label, name, { copies = 1, sceneryDistance = 0, runs = RUNS } = {}) {
  const script = fileURLToPath(new URL("lib/build-level.js", import.meta.url));
  const output = execFileSync(process.execPath, [script, name, copies, sceneryDistance, runs]);
  return { label, ...JSON.parse(output) };
}

function yardstickMs() {
  const { positions, indices } = readPly(dragonBytes(isQuick ? "48k" : "871k"));
  const half = 3 * Math.floor(indices.length / 6);
  const noAttributes = [new Float32Array(), 0, [], null];
  const halve = () =>
    MeshoptSimplifier.simplifyWithUpdate(
      indices.slice(),
      positions.slice(),
      3,
      ...noAttributes,
      half,
      1,
    );
  return medianMs(halve, { runs: RUNS, warmUps: 1 });
}

const [fine, coarse] = [
  { visionRadius: 30, tileRadius: 1.5 },
  { visionRadius: 12, tileRadius: 2 },
];
const dungeon = generateDungeon({ width: 128, height: 96, seed: 1 });
// The engine compiles hot wasm again in the background; let that finish.
measure("", dungeon, fine);
const berlin = readMap("Berlin_0_1024");
const rows = [
  measure("Dungeon, 128 x 96", dungeon, fine),
  measure("`den520d`", readMap("den520d"), fine),
  measure("`Berlin_0_1024`", berlin, coarse),
  measure("The same, tiled 3 x 3", tiled(berlin, isQuick ? 1 : 3), { ...coarse, runs: 1 }),
];
const [city, peerMs] = [rows[2], yardstickMs()];
const copies = isQuick ? 2 : 10;
const levels = [
  ...["oa_dm1", "czest3ctf", "wrackdm17", "islandctf"].map((name) =>
    measureLevel(`\`${name}\``, name),
  ),
  measureLevel(`\`czest3ctf\`, ${copies} copies`, "czest3ctf", { copies, runs: 1 }),
  measureLevel("`oa_dm1`, with mountains 15,000 out", "oa_dm1", { sceneryDistance: 15_000 }),
  measureLevel("`oa_dm1`, with mountains 1,000,000 out", "oa_dm1", { sceneryDistance: 1e6 }),
];
const [large, copied, matchLevels] = [levels[1], levels[4], levels.slice(0, 2)];
const most = (figure) => Math.max(...matchLevels.map((level) => level[figure]));
const edits = [
  { name: "One cell", ...cellEdits(readMap("den520d"), fine, RUNS) },
  { name: "A door of segments", ...doorEdits(readMap("den520d"), fine, RUNS) },
];

aside(`The yardstick took ${duration(peerMs)}. The tiled and copied builds are one run each.`);
region(
  "world",
  excerpt(
    rows.map((row) => ({
      Map: row.name,
      "Vision, tile radius": `${row.visionRadius}, ${row.tileRadius}`,
      Tiles: whole(row.tiles),
      Build: duration(row.buildMs),
      Load: duration(row.loadMs),
      Baked: size(row.baked.length),
    })),
    { rows: /den520d|Berlin/, without: ["Tiles"] },
  ),
  excerpt(
    levels.map((level) => ({
      "Level, at a `smallestGap` of 16": level.label,
      Triangles: whole(level.triangles),
      Cells: whole(level.cells),
      Build: duration(level.buildMs),
      "Peak wasm memory": size(level.memoryBytes),
      "Baked and gzipped": size(level.gzippedBytes),
    })),
    { rows: /^`oa_dm1` |czest3ctf/, without: ["Cells"] },
  ),
  table(
    edits.map((row) => ({
      "Edit to `den520d`": row.name,
      "Time added": duration(row.editMs),
      Rebuild: duration(row.rebuildMs),
    })),
  ),
  targets([
    atMost("Building `oa_dm1` or `czest3ctf`, to the yardstick", most("buildMs") / peerMs, 10),
    atMost("Their wasm memory, MB", most("memoryBytes") / 1e6, 256),
    atMost("Their baked and gzipped size, MB", most("gzippedBytes") / 1e6, 1),
    atMost(
      "Time for each copy of a level, to that of one",
      copied.buildMs / copies / large.buildMs,
      1.5,
    ),
    atMost(
      "Memory for each copy, to that of one",
      copied.memoryBytes / copies / large.memoryBytes,
      1.5,
    ),
    ...edits.map((row) =>
      atLeast(`${row.name}: a rebuild to an edit`, row.rebuildMs / row.editMs, 100),
    ),
    atMost("Building `Berlin_0_1024`, to the yardstick", city.buildMs / peerMs, 3),
    atMost("Its wasm memory, MB", city.memoryBytes / 1e6, 256),
    atLeast(
      "Building to loading, on any map",
      Math.min(...rows.map((row) => row.buildMs / row.loadMs)),
      20,
    ),
  ]),
);
