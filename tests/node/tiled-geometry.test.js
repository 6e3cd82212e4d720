// Where walls land. Each map is read as TMX and as JSON.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import { init } from "hexnap/import";

import { seeded } from "../support/random.js";
import {
  cellsOf,
  DIAGONAL,
  drawing,
  FLIP_X,
  FLIP_Y,
  group,
  isWallAt,
  objects,
  points,
  readBoth,
  shapedTile,
  tiledMap,
  tiles,
  tileset,
  TURN_120,
} from "../support/tiled.js";

before(() => init());

const ISOMETRIC = { orientation: "isometric", tilewidth: 32 };
const only = (index, count) => Array.from({ length: count }, (_, at) => Number(at === index));
const withObjects = (side, list, more, options) =>
  readBoth(tiledMap(side, side, [objects("Walls", list)], more), options);

/** The middle of the cells that are walls, or that are not. */
function middle(map, ofWalls = true) {
  const cells = cellsOf(map).filter(({ isWall }) => isWall === ofWalls);
  return ["x", "y"].map((axis) => cells.reduce((sum, cell) => sum + cell[axis], 0) / cells.length);
}

function assertNear(actual, expected, tolerance) {
  const distance = Math.hypot(actual[0] - expected[0], actual[1] - expected[1]);
  assert.ok(distance < tolerance, `${actual} is not near ${expected}`);
}

/** Whether free cells join the left side to the right, even corner to corner. */
function leaks({ grid: { width, height, blocked } }) {
  const reached = new Set(Array.from({ length: height }, (_, y) => y * width));
  for (const at of reached) {
    if (blocked[at] !== 0) continue;
    if (at % width === width - 1) return true;
    const across = at % width ? [-1, 0, 1] : [0, 1];
    for (const down of [-width, 0, width]) for (const step of across) reached.add(at + down + step);
  }
  return false;
}

test("hexagons and diamonds lie where Tiled draws them, in all four stagger layouts", () => {
  // The centres of a 3 x 3 map in pixels: along the staggered axis, then across it when unshifted.
  const kinds = [
    [{ orientation: "hexagonal", hexsidelength: 16 }, [16, 40, 64]],
    [{ orientation: "staggered" }, [16, 32, 48]],
  ];
  const across = [14, 42, 70];
  for (const [kind, along] of kinds) {
    for (const [staggeraxis, staggerindex] of ["x odd", "x even", "y odd", "y even"].map((it) =>
      it.split(" "),
    )) {
      const ordered = (pair) => (staggeraxis === "x" ? pair : pair.toReversed());
      const [tilewidth, tileheight] = ordered([32, 28]);
      const more = { ...kind, staggeraxis, staggerindex, tilewidth, tileheight };
      const unitHeight = kind.orientation === "hexagonal" ? tilewidth : tileheight;
      for (let index = 0; index < 9; index++) {
        const [line, place] = ordered([index % 3, Math.floor(index / 3)]);
        const shift = (line % 2 === 1) === (staggerindex === "odd") ? 14 : 0;
        const [x, y] = ordered([along[line], across[place] + shift]);
        const floor = tiledMap(3, 3, [tiles("Floor", only(index, 9))], more);
        const map = readBoth(floor, { walls: ["Floor"], invert: true, cellsPerTile: 16 });
        assertNear(middle(map, false), [x / tilewidth, y / unitHeight], 0.04);
      }
      const full = tiledMap(3, 3, [tiles("A", Array(9).fill(1))], more);
      assert.ok(readBoth(full, { walls: ["A"] }).grid.blocked.every(Boolean), "no gaps");
      const open = readBoth(full, { walls: [], cellsPerTile: 16 });
      const area = cellsOf(open).filter(({ isWall }) => !isWall).length / 256;
      const expected = (9 * 28 * (along[1] - along[0])) / tilewidth / unitHeight;
      assert.ok(Math.abs(area / expected - 1) < 0.03, `the floor's area is ${area}`);
    }
  }
});

test("an isometric map is seen from above, with its objects and offsets", () => {
  const read = (...layers) => drawing(readBoth(tiledMap(3, 2, layers, ISOMETRIC)));
  assert.equal(read(tiles("Walls", only(2, 6))), "..# ...");
  // Half a tile right and down the screen is one column.
  assert.equal(read(tiles("Walls", only(0, 6), { offsetx: 16, offsety: 8 })), ".#. ...");
  assert.equal(read(objects("Walls", [{ x: 16, y: 16, width: 32, height: 16 }])), "... .##");
  assert.equal(
    read(objects("Walls", [{ x: 32, y: 16, gid: 1, width: 32, height: 64 }])),
    ".#. ...",
  );

  const half = { x: 0, y: 0, width: 8, height: 16 };
  const grid = { orientation: "isometric", width: 32, height: 16 };
  const tilesets = [tileset([shapedTile(0, half)], { tilewidth: 32, tileheight: 48, grid })];
  const map = tiledMap(2, 1, [tiles("A", [0, 1])], { ...ISOMETRIC, tilesets });
  assert.equal(drawing(readBoth(map)), "..#. ..#.");
});

test("chunks at negative places, and offsets of nested groups, are loaded in place", () => {
  const chunk = (x, y, index) => ({ x, y, width: 16, height: 16, data: only(index, 256) });
  const layer = (name, ...chunks) => ({ type: "tilelayer", name, chunks, encoding: "csv" });
  const layers = [layer("Walls", chunk(-16, -16, 0), chunk(0, 0, 18)), layer("Empty")];
  const map = readBoth(tiledMap(5, 5, layers, { infinite: true }));
  assert.deepEqual([map.origin, map.grid.width, map.grid.height], [[-16, -16], 19, 18]);
  const walls = cellsOf(map)
    .filter(({ isWall }) => isWall)
    .map(({ x, y }) => [x, y]);
  assert.deepEqual(walls, [
    [-15.5, -15.5],
    [2.5, 1.5],
  ]);

  const hex = { infinite: true, orientation: "hexagonal", hexsidelength: 8 };
  const oddRow = readBoth(tiledMap(5, 5, [layer("Walls", chunk(-16, -16, 16))], hex));
  assertNear(middle(oddRow), [-15, -10.75], 0.05);

  const nested = (inner) => [group("A", [group("B", [inner], { offsety: 16 })], { offsetx: 48 })];
  const inners = [
    tiles("Walls", only(0, 6), { offsetx: -16 }),
    objects("Walls", [{ x: -16, width: 16, height: 16 }]),
  ];
  for (const inner of inners) {
    assert.equal(drawing(readBoth(tiledMap(3, 2, nested(inner)))), "... ..#");
  }
});

test("a tile's own shapes follow its flips", () => {
  const tilesets = [tileset([shapedTile(0, { x: 0, y: 0, width: 8, height: 4 })])];
  const expected = [
    [0, "##.. .... .... ...."],
    [FLIP_X, "..## .... .... ...."],
    [FLIP_Y, ".... .... .... ##.."],
    [FLIP_X + FLIP_Y, ".... .... .... ..##"],
    [DIAGONAL, "#... #... .... ...."],
    // A quarter turn clockwise, and one the other way.
    [DIAGONAL + FLIP_X, "...# ...# .... ...."],
    [DIAGONAL + FLIP_Y, ".... .... #... #..."],
  ];
  for (const [flags, cells] of expected) {
    const map = readBoth(tiledMap(1, 1, [tiles("A", [1 + flags])], { tilesets }));
    assert.deepEqual([drawing(map), map.grid.cellSize], [cells, 0.25]);
  }
});

test("on a hexagonal map, the flags turn a tile's shapes by sixths", () => {
  const tilesets = [tileset([shapedTile(0, { x: 11, y: 7, width: 2, height: 2 })])];
  const more = { orientation: "hexagonal", hexsidelength: 8, tilesets };
  for (const [sixths, flags] of [0, DIAGONAL, TURN_120, DIAGONAL + TURN_120].entries()) {
    const map = tiledMap(1, 1, [tiles("A", [1 + flags])], more);
    const angle = (sixths * Math.PI) / 3;
    const centre = middle(readBoth(map, { invert: true, cellsPerTile: 32 }), false);
    assertNear(centre, [0.5 + Math.cos(angle) / 4, 0.5 + Math.sin(angle) / 4], 0.03);
  }
});

test("a tall tile stands on its place, moved by its tileset's offset or fitted to the grid", () => {
  const top = shapedTile(0, { x: 0, y: 0, width: 16, height: 16 });
  const read = (more, gid = 1) => {
    const tilesets = [tileset([top], { tileheight: 32, ...more })];
    return drawing(readBoth(tiledMap(2, 2, [tiles("A", [0, 0, gid, 0])], { tilesets })));
  };
  assert.equal(read({}), "#. ..");
  assert.equal(read({ tileoffset: { x: 16, y: 0 } }), ".# ..");
  assert.equal(read({}, 1 + DIAGONAL + FLIP_X), ".. .#");
  assert.equal(read({ tilerendersize: "grid" }), ".... .... ##.. ....");
});

test("tile objects hang from their anchor, and scale and turn about it", () => {
  const read = (object, set) =>
    drawing(
      withObjects(3, [{ gid: 1, x: 16, y: 32, ...object }], { tilesets: [set ?? tileset()] }),
    );
  assert.equal(read({}), "... .#. ...");
  assert.equal(read({ height: 32, rotation: 90 }), "... ... .##");
  assert.equal(read({}, tileset([], { objectalignment: "topright" })), "... ... #..");
  const corner = tileset([shapedTile(0, { x: 0, y: 0, width: 8, height: 8 })]);
  assert.equal(read({ gid: 1 + FLIP_X, width: 32, height: 32 }, corner), "..# ... ...");
});

test("turned rectangles, ellipses and capsules cover what their equations say", () => {
  const random = seeded(3);
  // Negative inside, and no further from 0 than the outline is.
  const depths = {
    rectangle: (u, v, a, b) => Math.max(Math.abs(u) - a, Math.abs(v) - b),
    ellipse: (u, v, a, b) => (Math.hypot(u / a, v / b) - 1) * b,
    capsule: (u, v, a, b) => Math.hypot(Math.max(Math.abs(u) - (a - b), 0), v) - b,
  };
  for (let round = 0; round < 24; round++) {
    const [form, depth] = Object.entries(depths)[round % 3];
    const [x, y, a, b, angle] = [
      2 + 4 * random(),
      2 + 4 * random(),
      2 + random(),
      1 + random(),
      7 * random(),
    ];
    const object = { x: 16 * x, y: 16 * y, width: 32 * a, height: 32 * b, [form]: true };
    const turned = [{ ...object, rotation: (angle * 180) / Math.PI }];
    for (const cell of cellsOf(withObjects(8, turned, {}, { walls: ["Walls"] }))) {
      const [dx, dy, cos, sin] = [cell.x - x, cell.y - y, Math.cos(angle), Math.sin(angle)];
      const outside = depth(dx * cos + dy * sin - a, dy * cos - dx * sin - b, a, b);
      if (outside < -0.01 || outside > 1 / 16) assert.equal(cell.isWall, outside < 0, form);
    }
  }
});

test("a polygon may be concave; points and text are not walls; what is outside is counted", () => {
  const cup = points([0, 0], [16, 0], [16, 32], [32, 32], [32, 0], [48, 0], [48, 48], [0, 48]);
  const label = { x: 16, y: 0, width: 16, height: 16, text: { text: "Hall" } };
  const outside = { x: -16, y: 0, width: 16, height: 48 };
  const map = withObjects(3, [{ polygon: cup }, { x: 24, y: 24, point: true }, label, outside]);
  assert.equal(drawing(map), "#.# #.# ###");
  assert.match(map.notes.at(-1), /1 wall outside the map/);
});

test("lines and thin shapes never vanish or leak", () => {
  const random = seeded(5);
  for (let round = 0; round < 30; round++) {
    const [top, bottom] = round ? [20 + 24 * random(), 20 + 24 * random()] : [32, 32];
    const bend = [20 + 24 * random(), 64 * random()];
    const walls = [
      { polyline: points([top, 0], bend, [bottom, 64]) },
      { x: top, y: -9, width: 0.3, height: 99, rotation: 20 * random() - 10 },
      { x: top, y: 0, width: round % 2 ? 0.3 : 0, height: 64 },
    ];
    for (const wall of walls) {
      const map = withObjects(4, [wall]);
      assert.ok(!leaks(map), JSON.stringify(wall));
      assert.ok(cellsOf(map).filter(({ isWall }) => isWall).length < 100);
    }
  }
  assert.ok(leaks(withObjects(4, [{ polyline: points([32, 0], [32, 56]) }])));
  assert.ok(isWallAt(withObjects(4, [{ x: 20.1, y: 20.1, width: 0.2, height: 0.2 }]), 1.26, 1.26));
});
