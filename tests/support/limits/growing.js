// Work of any size, where 1 is small and 10 is usual. A case makes its input, and returns the work.

import * as core from "hexnap";
import * as read from "hexnap/import";
import { PNG } from "pngjs";

import { bare, sheet } from "../mesh-shapes.js";
import { seeded } from "../random.js";
import { asXml, tiledMap, tiles } from "../tiled.js";

const { ProgressiveMesh, Scheduler, StreamPlanner, World, knapsack } = core;
await Promise.all([core.init(), read.init()]);

const random = seeded(1);
const list = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const lines = (count, write) => `${list(count, write).join("\n")}\n`;
const sideOf = (area) => Math.round(Math.sqrt(area));
const reading = (reader, file) => () => reader(Buffer.from(file));

function pillars(cells) {
  const side = sideOf(cells);
  const blocked = new Uint8Array(side * side).map(() => random() < 0.03);
  return { width: side, height: side, blocked };
}

function hills(triangles) {
  const side = sideOf(triangles / 2);
  const at = (u, v) => ({ position: [u, v, 0.1 * Math.sin(9 * u) * Math.cos(7 * v)] });
  return bare(sheet(side, side, at));
}

function rowsOf(numbers, write) {
  return lines(numbers.length / 3, (at) => write(...numbers.subarray(3 * at, 3 * at + 3)));
}

function objects(count) {
  const side = sideOf(count) * 4;
  const kind = () => ["tree", "enemy"][Number(random() < 0.3)];
  const bytes = () => Math.ceil(1000 + random() * 1e5);
  const at = () => Math.round(random() * side);
  return list(count, (id) => ({ id, kind: kind(), bytes: bytes(), x: at(), y: at() }));
}

function tiled(size, write) {
  const { width, height, blocked } = pillars(size * 20_000);
  const map = tiledMap(width, height, [tiles("Walls", [...blocked], { encoding: "csv" })]);
  return reading(read.readMap, write(map));
}

export const work = {
  "grid world"(size) {
    const grid = pillars(size * 2000);
    return () => World.fromGrid(grid, { visionRadius: 20 });
  },
  "segment world"(size) {
    const side = sideOf(size * 2000);
    const segment = (x, y) => [x, y, x + random() * 4 - 2, y + random() * 4 - 2];
    const ends = list(size * 40, () => segment(random() * side, random() * side));
    const walls = { width: side, height: side, segments: Float32Array.from(ends.flat()) };
    return () => World.fromSegments(walls, { visionRadius: 20 });
  },
  scheduler(size) {
    const grid = pillars(size * 20_000);
    const world = World.fromGrid(grid, { visionRadius: 10, tileRadius: 5 });
    const ids = Uint32Array.from(list(size * 500, (id) => id));
    const xy = new Float32Array(2 * ids.length).map(() => random() * (grid.width - 2));
    return () => {
      const scheduler = new Scheduler(world, { maxSpeed: 6 });
      for (const id of ids) scheduler.add(id);
      for (let tick = 0; tick < 10; tick++) {
        const moved = xy.map((value) => value + tick / 10);
        scheduler.updateMany(ids, moved, tick * 50);
        scheduler.tick(tick * 50);
      }
    };
  },
  planner(size) {
    const importance = { walking: { tree: 1, enemy: 5 } };
    const options = { objects: objects(size * 5000), importance, visionRadius: 30 };
    return () => {
      const planner = new StreamPlanner({ ...options, totalBytes: size * 5e7 });
      for (let at = 0; at < 20; at++) planner.plan({ x: at * 10, y: at * 10, activity: "walking" });
    };
  },
  knapsack(size) {
    const [values, sizes] = [0, 1].map(() => new Float64Array(size * 10_000).map(random));
    return () => knapsack({ values, sizes, capacity: size * 1000 });
  },
  mesh(size) {
    const data = hills(size * 3000);
    return () => ProgressiveMesh.fromBytes(ProgressiveMesh.build(data).toBytes()).setTriangles(0);
  },
  "Moving AI"(size) {
    const side = sideOf(size * 200_000);
    const rows = lines(side, () => ".".repeat(side));
    return reading(read.readMap, `height ${side}\nwidth ${side}\nmap\n${rows}`);
  },
  TMX: (size) => tiled(size, asXml),
  "Tiled JSON": (size) => tiled(size, JSON.stringify),
  PNG(size) {
    const side = sideOf(size * 50_000);
    const picture = { width: side, height: side, data: Buffer.alloc(4 * side * side, 255) };
    return reading(read.readMap, PNG.sync.write(picture, { filterType: 0 }));
  },
  areas(size) {
    // The PVS has a bit for each pair, so the file's size goes with the square of the areas.
    const areas = list(8 * sideOf(size * 10_000), (x) => ({ min: [x, 0, 0], max: [x + 1, 1, 1] }));
    const visible = Buffer.alloc(areas.length ** 2 / 8, 1).toString("base64");
    const file = Buffer.from(JSON.stringify({ areas, visible }));
    return () => World.fromAreas(read.readAreas(file));
  },
  trace(size) {
    const row = (at) => `${(at >> 3) * 50},${at % 8},${(at / 7).toFixed(2)},${at % 90}`;
    return reading(read.readTrace, `t_ms,id,x,y\n${lines(size * 4000, row)}`);
  },
  "catalogue table"(size) {
    const rows = objects(size * 3000).map((object) => Object.values(object).join());
    return reading(read.readCatalogue, `id,kind,bytes,x,y\n${rows.join("\n")}\n`);
  },
  "catalogue JSON": (size) => reading(read.readCatalogue, JSON.stringify(objects(size * 3000))),
  OBJ(size) {
    const { positions, indices } = hills(size * 5000);
    const faces = rowsOf(indices, (...corners) => `f ${corners.map((at) => at + 1).join(" ")}`);
    return reading(read.readMesh, rowsOf(positions, (x, y, z) => `v ${x} ${y} ${z}`) + faces);
  },
  MTL(size) {
    const material = (at) => `newmtl m${at}\nKd 1 0.5 0\nmap_Kd m${at}.png`;
    return reading(read.readMtl, lines(size * 500, material));
  },
  PLY(size) {
    const { positions, indices } = hills(size * 5000);
    const header = `ply\nformat ascii 1.0\nelement vertex ${positions.length / 3}
property float x\nproperty float y\nproperty float z\nelement face ${indices.length / 3}
property list uchar int vertex_indices\nend_header\n`;
    const faces = rowsOf(indices, (a, b, c) => `3 ${a} ${b} ${c}`);
    return reading(read.readMesh, header + rowsOf(positions, (...xyz) => xyz.join(" ")) + faces);
  },
  STL(size) {
    const file = Buffer.alloc(84 + 50 * size * 5000);
    file.writeUInt32LE(size * 5000, 80);
    return reading(read.readMesh, file);
  },
};
