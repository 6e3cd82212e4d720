// What hides and what only blocks on a Tiled map, and the units that it is measured in.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import { World, init as initCore } from "hexnap";
import { init, readMap } from "hexnap/import";

import { refuses } from "../support/refuses.js";
import {
  group,
  isWallAt,
  objects,
  property,
  readBoth,
  shapedTile,
  sightDrawing,
  tiledMap,
  tiles,
  tileset,
} from "../support/tiled.js";

before(() => Promise.all([init(), initCore()]));

const BOX = { x: 0, y: 0, width: 16, height: 16 };
const row = (layers, more) => tiledMap(4, 1, layers, more);
const drawn = (layers, options, more) => sightDrawing(readBoth(row(layers, more), options));

test("a layer hides only if it is called a wall or opaque", () => {
  const first = (name, more) => drawn([tiles(name, [1, 0, 0, 0], more)])[0];
  for (const name of ["Walls", "WALL", "wallCollision", "Solid walls 2", "Opaque obstacles"]) {
    assert.equal(first(name), "#", name);
  }
  for (const name of ["Collision", "Obstacles", "Solid", "Invisible wall collision"]) {
    assert.equal(first(name), "~", name);
  }
  assert.equal(first("Opaque"), "*");
  assert.equal(first("Collision", property("Opaque", true)), "#");
  assert.equal(first("Collision", { class: "Walls" }), "#");
  assert.equal(first("Walls", property("opaque", false)), "~");
  assert.equal(drawn([group("Walls", [tiles("North", [1, 0, 0, 0])])]), "#...");
});

test("a tile or an object hides by its own class, property or name", () => {
  const marked = [
    shapedTile(0, BOX),
    { id: 1, type: "Wall" },
    { id: 2, ...property("opaque", true) },
  ];
  const more = { tilesets: [tileset(marked)] };
  assert.equal(drawn([tiles("World", [1, 2, 3, 4])], {}, more), "~#*.");
  assert.equal(
    drawn([tiles("World", [1, 0, 0, 0]), tiles("Roof", [2, 2, 3, 0])], {}, more),
    "~...",
  );
  const things = [BOX, { ...BOX, x: 16, name: "North wall" }, { ...BOX, x: 32, class: "fence" }];
  assert.equal(drawn([objects("Collisions", things)]), "~#~.");
});

test("walls beside a collision layer hide, and block unless they are its picture", () => {
  const beside = (walls) => drawn([tiles("Collision", [1, 1, 0, 0]), tiles("Walls", walls)]);
  assert.equal(beside([0, 1, 1, 0]), "~#..");
  assert.equal(beside([0, 0, 1, 0]), "~~#.");
});

test("the user may say what hides, and the notes say what does", () => {
  const layers = [tiles("Collision", [1, 1, 0, 0]), tiles("Trees", [0, 1, 1, 0])];
  for (const [options, cells, note] of [
    [{}, "~~..", /Nothing hides players: only movement is blocked by "Collision", since/],
    [{ opaque: true }, "##..", /All that blocks movement hides/],
    [{ opaque: ["trees"] }, "~#*.", /hidden by "Trees"; .*only movement is blocked by "Collision"/],
    [{ walls: ["Collision", "Trees"] }, "~##.", /hidden by "Trees"/],
    [{ walls: ["Trees"], opaque: false }, ".~~.", /Nothing hides/],
    [{ walls: ["Trees"], invert: true }, "#..#", /swapped/],
  ]) {
    assert.equal(drawn(layers, options), cells);
    assert.match(readBoth(row(layers), options).notes.join(" "), note);
  }
  for (const options of [
    { opaque: ["Rocks"] },
    { opaque: "Trees" },
    { units: "feet" },
    { levels: ["A"] },
  ]) {
    refuses(() => drawn(layers, options), "invalid-argument", /Rocks|opaque|pixels|LDtk/);
  }
  const other = "height 1\nwidth 2\nmap\n.@";
  assert.equal(readMap(other).grid.opaque, undefined);
  refuses(() => readMap(other, { opaque: true }), "invalid-argument", /only a Tiled or LDtk map/);
});

test("in pixels, a wall lies where the editor shows it, whatever the tile's shape", () => {
  const chunks = [{ x: -3, y: 2, width: 3, height: 2, data: [0, 1, 0, 0, 0, 0] }];
  const ground = { ...chunks[0], data: Array(6).fill(1) };
  const layers = [
    { type: "tilelayer", name: "Walls", chunks },
    { type: "tilelayer", name: "Ground", chunks: [ground] },
    objects("Things", [{ name: "Spawn point", x: -5, y: 70, point: true }]),
  ];
  for (const [width, height] of [
    [32, 32],
    [32, 16],
    [16, 12],
    [24, 40],
    [17, 16],
  ]) {
    const file = row(layers, { infinite: true, tilewidth: width, tileheight: height });
    const map = readBoth(file, { units: "pixels" });
    assert.deepEqual(map.tilePixels, [width, height]);
    assert.ok(Math.hypot(map.spawns[0][0] + 5, map.spawns[0][1] - 70) < 1e-9);
    const slack = width === 17 ? 1.5 : 0.5;
    const isWall = (column, shift) => isWallAt(map, column * width + shift, 2.5 * height);
    const edges = [isWall(-2, -slack), isWall(-2, slack), isWall(-1, -slack), isWall(-1, slack)];
    assert.deepEqual(edges, [false, true, true, false], `${width} x ${height}`);
    const world = World.fromGrid(map.grid, { origin: map.origin, visionRadius: 200 });
    const isClear = (y) => world.lineIsClear(-2.5 * width, y * height, -0.5 * width, y * height);
    assert.deepEqual([isClear(2.5), isClear(3.5)], [false, true]);
    world.free();
  }
});

test("players see across plain collision", () => {
  for (const [name, isClear] of [
    ["Collision", true],
    ["Walls", false],
  ]) {
    const { grid } = readBoth(row([tiles(name, [0, 1, 1, 0])]));
    const world = World.fromGrid(grid, { visionRadius: 8 });
    assert.equal(world.lineIsClear(0.5, 0.5, 3.5, 0.5), isClear);
    world.free();
  }
});
