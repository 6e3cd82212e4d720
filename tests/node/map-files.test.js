// Real maps, against the facts that their collection lists.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { before, test } from "node:test";

import { init, mapFormat, readMap, readMovingAi } from "hexnap/import";

import { dataPath, needsData } from "../support/data.js";
import { cellsOf, isWallAt } from "../support/tiled.js";

before(() => init());

const load = (...path) => readFileSync(dataPath("maps", ...path));
const wallCount = ({ grid }) => grid.blocked.reduce((sum, cell) => sum + cell, 0);

function readTiled(path, options) {
  const files = {};
  for (;;) {
    const map = readMap(load("tiled", path), { ...options, files });
    if (map.kind !== "incomplete") return { ...map, files };
    for (const name of map.missing) files[name] = load("tiled", dirname(path), name);
  }
}

test("every Tiled map loads or asks, with the listed counts and files", needsData, () => {
  const loaded = [];
  for (const [path, facts] of Object.entries(JSON.parse(load("tiled", "counts.json")))) {
    const { kind, layers, files } = readTiled(path);
    if (kind === "grid") loaded.push(path.split("/")[0]);
    const ofKind = (wanted) => layers.filter((layer) => layer.kind === wanted);
    assert.deepEqual(
      ofKind("tiles").map(({ name, count }) => [name.split("/").at(-1), count]),
      facts.layers.map(({ name, nonzero }) => [name, nonzero]),
    );
    const forms = Object.entries(facts.obj).filter(([form]) => form !== "(rotated)");
    assert.equal(
      ofKind("objects").reduce((sum, { count }) => sum + count, 0),
      forms.reduce((sum, [, count]) => sum + count, 0),
    );
    assert.deepEqual(Object.keys(files).sort(), facts.ext);
    const all = readTiled(path, { walls: layers.map(({ name }) => name) });
    assert.ok(wallCount(all) > 0, path);
  }
  assert.deepEqual(loaded, ["mana-world", "tuxemon", "tuxemon-town"]);
});

test("a collision layer and a tile property give the listed walls", needsData, () => {
  const summary = (map) => [map.walls, map.grid.width, map.grid.height, wallCount(map)];
  assert.deepEqual(summary(readTiled("mana-world/maps/009-1.tmx")), [["Collision"], 117, 75, 7377]);
  assert.deepEqual(summary(readTiled("tuxemon-town/tuxemon-town.json")), [["World"], 40, 40, 689]);
});

test("an object layer gives its 133 rectangles and 50 lines, and no more", needsData, () => {
  const path = "tuxemon/maps/buddha_mountain.tmx";
  const map = readTiled(path);
  assert.deepEqual(map.walls, ["Collisions"]);
  const text = String(load("tiled", path));
  const field = (tag, name) => Number(new RegExp(` ${name}="(.*?)"`).exec(tag)?.[1] ?? 0) / 16;
  const boxes = text.match(/<object [^>]*type="collision".*/g).map((tag) => {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => field(tag, name));
    return [x, y, x + width, y + height];
  });
  const lines = [...text.matchAll(/(type="collision-line".*)\s*<polyline points="(.*?)"/g)];
  assert.deepEqual([boxes.length, lines.length], [133, 50]);
  for (const [, tag, points] of lines) {
    const corners = points.split(" ").map((pair) => pair.split(",").map((pixels) => pixels / 16));
    corners.slice(1).forEach((end, index) => {
      const [xs, ys] = ["x", "y"].map((name, axis) =>
        [corners[index][axis], end[axis]].map((at) => at + field(tag, name)),
      );
      boxes.push([Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)]);
    });
  }
  for (const [left, top, right, bottom] of boxes) {
    for (const share of [0.01, 0.5, 0.99]) {
      const [x, y] = [left + share * (right - left), top + share * (bottom - top)];
      if (x < 100 && y < 100) assert.ok(isWallAt(map, x, y), `${x}, ${y}`);
    }
  }
  const reach = map.grid.cellSize;
  const isNear = ({ x, y }) =>
    boxes.some(
      (box) => x > box[0] - reach && y > box[1] - reach && x < box[2] + reach && y < box[3] + reach,
    );
  assert.deepEqual(
    cellsOf(map).filter((cell) => cell.isWall && !isNear(cell)),
    [],
  );
});

test("every Moving AI map loads", needsData, () => {
  for (const name of readdirSync(dataPath("maps", "movingai"))) {
    const file = load("movingai", name);
    assert.equal(mapFormat(file), "moving-ai");
    assert.deepEqual(readMap(file).grid, readMovingAi(file));
  }
});
