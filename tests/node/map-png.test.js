import assert from "node:assert/strict";
import { before, test } from "node:test";

import { init, mapFormat, readMap } from "hexnap/import";

import { painted, png } from "../support/png.js";
import { seeded } from "../support/random.js";
import { refuses } from "../support/refuses.js";
import { drawing } from "../support/tiled.js";

before(() => init());

const PLAN = "#########.. #...#...... #.#...##..# ..#.......# ###########";
const INVERSE = PLAN.replace(/[#.]/g, (char) => (char === "#" ? "." : "#"));
const plan = (wall, floor, options) => png(painted(PLAN, { "#": wall, ".": floor }), options);
const square = (side, pixel) =>
  Array.from({ length: side }, (_, y) => Array.from({ length: side }, (_, x) => pixel(x, y)));

test("every colour type and depth gives the same walls, interlaced or not", () => {
  const depths = { 0: [1, 2, 4, 8, 16], 2: [8, 16], 3: [1, 2, 4, 8], 4: [8, 16], 6: [8, 16] };
  for (const [type, depth] of Object.entries(depths).flatMap(([t, all]) =>
    all.map((d) => [+t, d]),
  )) {
    const full = 2 ** depth - 1;
    const pixel = (v) =>
      ({ 0: [v], 2: [v, v, v], 3: [v ? 0 : 1], 4: [v, full], 6: [v, v, v, full] })[type];
    const chunks = type === 3 ? { PLTE: [255, 255, 255, 0, 0, 0] } : {};
    for (const interlaced of [false, true]) {
      const file = plan(pixel(0), pixel(full), { type, depth, interlaced, chunks });
      assert.equal(mapFormat(file), "png");
      assert.equal(drawing(readMap(file)), PLAN, `type ${type}, depth ${depth}`);
      assert.equal(drawing(readMap(file, { invert: true })), INVERSE);
    }
  }
});

test("transparent pixels are floor, under black ink or white", () => {
  const files = [
    plan([0, 0, 0, 255], [0, 0, 0, 0], { type: 6 }),
    plan([255, 255], [255, 0], { type: 4 }),
    plan([1], [0], { type: 3, chunks: { PLTE: [0, 0, 0, 0, 0, 0], tRNS: [0] } }),
    plan([0, 0, 0], [255, 0, 255], { type: 2, chunks: { tRNS: [0, 255, 0, 0, 0, 255] } }),
  ];
  for (const file of files) assert.equal(drawing(readMap(file)), PLAN);
  assert.match(readMap(files[1]).notes[0], /Walls are the white pixels/);
});

test("smoothed edges and a small mark are rounded, and counted", () => {
  const grey = (x) => [0, 0, 0, 0, 100, 180][x] ?? 250;
  const rows = square(20, (x, y) => (x === 15 && y === 3 ? [255, 0, 0] : Array(3).fill(grey(x))));
  const map = readMap(png(rows, { type: 2 }));
  assert.equal(drawing(map).split(" ")[0], "#####...............");
  assert.match(map.notes[1], /^41 grey or coloured pixels/);
});

test("a picture that is not black and white is refused, by a pixel that is neither", () => {
  const random = seeded(1);
  const cases = [
    [plan([200, 0, 0], [0, 160, 0], { type: 2 }), /\(0, 0\) is #c80000/],
    [plan([204], [255]), /#cccccc/],
    [png(square(30, (x) => [x < 10 ? 0 : x < 20 ? 255 : 205])), /\(20, 0\) is #cdcdcd/],
    [png(square(32, (x) => [x * 8])), /not black and white/],
    [png(square(32, () => [Math.floor(random() * 256)])), /not black and white/],
  ];
  for (const [file, message] of cases) refuses(() => readMap(file), "bad-data", message);
});

test("a blank picture says so; a cut, huge or other one is refused", () => {
  assert.match(readMap(plan([255], [255])).notes.at(-1), /No cell is a wall/);
  assert.match(readMap(plan([0], [40])).notes.at(-1), /Every cell is a wall/);
  refuses(() => readMap(plan([0], [255]).subarray(0, 50)), "bad-data", /damaged or cut short/);
  const huge = plan([0], [255], { size: [60000, 60000] });
  refuses(() => readMap(huge), "limit-exceeded", /60000 x 60000/);
  refuses(() => readMap(Uint8Array.of(255, 216, 255, 224)), "bad-data", /not a PNG/);
  refuses(() => readMap(plan([0], [255]), { walls: ["a"] }), "invalid-argument", /only a Tiled/);
});
