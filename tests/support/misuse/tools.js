// The sweep's subjects from "hexnap/sim" and "hexnap/import".

import { World } from "hexnap";
import { init as initImport } from "hexnap/import";
import { Match, init as initSim } from "hexnap/sim";

import { called, init } from "./core.js";
import {
  anyOf,
  AREAS,
  GRID,
  NO_LIMIT_IN_SCHEDULING,
  RADIO,
  SCHEDULING,
  times,
  worldBytes as world,
} from "./samples.js";
import { row } from "./sweep.js";

await Promise.all([initImport(), initSim()]);

const DEVICE = {
  ...{ fixedMs: 2, detailMs: 20, load: 1, exponent: 1, noise: 0.1 },
  ...{ refreshHz: 60, queued: false, capFps: 50, jitterMs: 1 },
};
const UNCAPPED = /(refreshHz|capFps): Infinity/;
const trace = {
  tickMs: 50,
  names: ["red"],
  positions: Float32Array.of(2, 2, 0, 2.1, 2, 0),
  heading: new Float32Array(2),
  jumped: new Uint8Array(2),
};
const ANY_TRACE = /trace: misspelt|names.0: unknown/;
const bots = { durationMs: 200, movement: "erratic", seed: 1 };
const onProgress = () => {};
const levelOf = (triangles) => {
  const built = World.fromTriangles(triangles, { smallestGap: 1 });
  const bytes = built.toBytes();
  built.free();
  return bytes;
};
const floor = Float32Array.of(0, 0, 0, 0, 0, 9, 9, 0, -9);
const level = levelOf({ positions: floor, doors: [{ name: "hatch", positions: floor }] });

export const sim = {
  init,
  Device: {
    open: "new",
    end: "free",
    play: ({ it }) => times(3, () => it.frame(0.5)),
    calls: {
      new: row(() => ({ options: { ...DEVICE, seed: 1 } }), UNCAPPED),
      set: row(() => ({ changes: DEVICE }), UNCAPPED),
      frame: row(() => ({ quality: 0.5 })),
      pause: row(() => ({ durationMs: 100 })),
      bestQuality: row(() => ({ budgetMs: 17 })),
    },
  },
  Match: {
    // Only a grid has cells, and only a level has doors.
    open: (_, key) =>
      new Match({
        ...{ world: key === "setBlocked" ? world : level, players: 2, seed: 1, eyeHeight: 1.6 },
        scheduler: { maxSpeed: 6 },
      }),
    end: "free",
    play: ({ it }) => [times(3, () => it.step()), it.snapshot(), it.report(), it.maxSpeed],
    calls: {
      new: row(
        () => ({
          options: {
            ...{ world: level, players: 2, movement: "walkers", seed: 1, eyeHeight: 1.6 },
            ...{ starts: [{ player: 0, x: 2, y: 2, z: 0 }], scheduler: { maxSpeed: 6 } },
          },
        }),
        /starts.0: misspelt/,
      ),
      "new, from a trace": row(() => ({ options: { world, trace, scheduler: {} } }), ANY_TRACE),
      hold: row(() => ({ id: 1, x: 3, y: 3, z: 0 })),
      setDoor: row(() => ({ name: "hatch", isOpen: false })),
      setBlocked: row(() => ({ column: 1, row: 1, isBlocked: true })),
      release: row(() => ({ id: 1 })),
      explain: row(() => ({ id: 1 })),
      setBattery: row(() => ({ id: 1, level: 0.5 })),
      replicate: row(() => ({ options: { precision: 0.01 } })),
      setScheduler: row(() => ({ options: SCHEDULING }), anyOf(NO_LIMIT_IN_SCHEDULING)),
      ...{ step: row(), snapshot: row(), report: row() },
    },
  },
  simulate: {
    calls: {
      call: row(() => ({
        options: {
          ...{ world, bots: { players: 2, ...bots }, scheduler: { maxSpeed: 6 } },
          ...{ policies: ["guaranteed"], radios: { own: RADIO }, onProgress },
        },
      })),
      "call, on a trace": row(() => ({ options: { world, trace } }), ANY_TRACE),
    },
  },
  simulateArivu: called(() => ({
    options: { world, players: [2], bots, scheduler: { maxSpeed: 6 }, onProgress },
  })),
  fitTrace: called(() => ({ options: { world: level, trace, up: "y", eyeHeight: 1 } }), ANY_TRACE),
  findFloors: called(() => ({
    options: { world: level, eyeHeight: 1, from: Float32Array.of(2, 1, 2) },
  })),
  generateBuilding: called(() => ({ options: { seed: 1 } })),
  generateDungeon: called(() => ({ options: { width: 16, height: 16, seed: 1 } })),
  generateScenery: called(() => ({ grid: GRID, options: { count: 5, seed: 1 } }), /grid: misspelt/),
  generateShape: called(() => ({ options: { triangles: 1000, seed: 1 } })),
};

const encode = (...lines) => new TextEncoder().encode(`${lines.join("\n")}\n`);
/** Cut short, each file loses only its last line's end. */
const reads = (file, more = {}, allows = "^$") =>
  called(() => ({ file, ...more }), anyOf(/file: short/, allows));
const readsMesh = (file) => reads(file, { options: { name: "mesh" } }, /name: unknown/);

const map = encode("type octile", "height 1", "width 2", "map", ".@");
const obj = encode("v 0 0 0", "v 1 0 0", "v 0 1 0", "f 1 2 3");
const ply = encode(
  ...["ply", "format ascii 1.0", "element vertex 3"],
  ...["x", "y", "z"].map((axis) => `property float ${axis}`),
  ...["element face 1", "property list uchar int vertex_indices", "end_header"],
  ...["0 0 0", "1 0 0", "0 1 0", "3 0 1 2"],
);
const stl = encode(
  ...["solid", "facet normal 0 0 1", "outer loop", "vertex 0 0 0", "vertex 1 0 0", "vertex 0 1 0"],
  ...["endloop", "endfacet", "endsolid"],
);
const tiled = {
  ...{ type: "map", orientation: "orthogonal", width: 2, height: 1, tilewidth: 8, tileheight: 8 },
  tilesets: [{ firstgid: 1, name: "set", tilewidth: 8, tileheight: 8, tilecount: 1 }],
  layers: [{ type: "tilelayer", name: "Walls", width: 2, height: 1, data: [0, 1] }],
};
const mapOptions = {
  ...{ files: { "set.tsj": encode("{}") }, ignoreMissing: false, walls: ["Walls"] },
  ...{ opaque: ["Walls"], units: "tiles", levels: [], invert: false, cellsPerTile: 1 },
};

export const importers = {
  init,
  readAreas: reads(encode(JSON.stringify({ ...AREAS, visible: "AwM=" }))),
  readCatalogue: reads(encode("id,kind,bytes,x,y", "1,tree,90,2,3")),
  readMap: reads(encode(JSON.stringify(tiled)), { options: mapOptions }, /tsj: short/),
  mapFormat: reads(map),
  readMovingAi: reads(map),
  readMtl: reads(encode("newmtl red", "Kd 1 0 0")),
  readTrace: reads(encode("t_ms,id,x,y", "0,red,1,1", "50,red,1,2")),
  readMesh: readsMesh(obj),
  readObj: readsMesh(obj),
  readPly: readsMesh(ply),
  readStl: readsMesh(stl),
};
