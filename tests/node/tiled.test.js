// Tiled's formats, and which layers are taken as walls. Each map is read as TMX and as JSON.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { HexnapError } from "hexnap";
import { init, mapFormat, readMap } from "hexnap/import";

import { painted, png } from "../support/png.js";
import { seeded } from "../support/random.js";
import { refuses } from "../support/refuses.js";
import {
  asXml,
  drawing,
  group,
  objects,
  packed,
  points,
  property,
  readBoth,
  shapedTile,
  tiledMap,
  tiles,
  tileset,
} from "../support/tiled.js";

before(() => init());

const GIDS = [1, 0x80000001, 0, 0, 0xc0000001, 0x10000001];
const WALLS = "##. .##";
const BOX = { x: 16, y: 0, width: 16, height: 16 };
const solid = tileset([{ id: 0, ...property("collides", true) }]);
const row = (layers, more) => tiledMap(3, 1, layers, more);

function refusesBoth(map, code, message) {
  for (const write of [JSON.stringify, asXml]) refuses(() => readMap(write(map)), code, message);
}

test("every encoding and compression gives the same walls, whatever the flags on an id", () => {
  const layers = [tiles("World", GIDS), tiles("World", GIDS, { encoding: "csv" })];
  for (const compression of ["", "gzip", "zlib", "zstd"]) {
    layers.push(tiles("World", packed(GIDS, compression), { encoding: "base64", compression }));
  }
  layers.push(
    tiles(
      "World",
      GIDS.map((gid) => gid | 0),
      { encoding: "csv" },
    ),
  );
  for (const layer of layers) {
    const map = readBoth(tiledMap(3, 2, [layer], { tilesets: [solid] }));
    assert.equal(drawing(map), WALLS);
    assert.deepEqual(map.layers, [{ name: "World", kind: "tiles", count: 4, visible: true }]);
  }
});

test("a file reads alike however it was saved", () => {
  const map = tiledMap(3, 2, [tiles("Collision é", GIDS, { encoding: "csv" })]);
  const prolog = '<?xml version="1.0"?>\n<!-- <tileset> -->\n<!DOCTYPE map SYSTEM "map.dtd">\n';
  for (const text of [JSON.stringify(map, null, 1), prolog + asXml(map)]) {
    const variants = [
      `\ufeff\n\n${text}\n\n`.replaceAll("\n", "\r\n"),
      Buffer.from(`\ufeff${text}`, "utf16le"),
      Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
      Buffer.from(text.replace("<tileset> --", "~ --")).map((byte) => (byte === 126 ? 0xe9 : byte)),
      gzipSync(text),
      text.replace(/width|orthogonal|csv|layer|data/g, (word) => word.toUpperCase()),
    ];
    for (const file of variants) {
      assert.equal(mapFormat(file), "tiled");
      assert.deepEqual(readMap(file), readBoth(map));
    }
  }
});

test("where nothing says which layer is the walls, the layers are listed", () => {
  const upper = group("Upper", [tiles("Trees", [0, 0, 1]), objects("", [BOX])], { visible: false });
  const image = { type: "imagelayer", name: "Sky" };
  const map = row([tiles("Trees", [1, 0, 0]), tiles("Trees", [1, 1, 0]), upper, image]);
  assert.deepEqual(readBoth(map), {
    kind: "unclear",
    layers: [
      { name: "Trees", kind: "tiles", count: 1, visible: true },
      { name: "Trees (2)", kind: "tiles", count: 2, visible: true },
      { name: "Upper/Trees", kind: "tiles", count: 1, visible: false },
      { name: "Upper/Unnamed", kind: "objects", count: 1, visible: false },
    ],
  });
  const chosen = (...walls) => drawing(readBoth(map, { walls }));
  assert.equal(chosen("Trees"), "#..");
  assert.equal(chosen("trees (2)", "Upper/Trees"), "###");
  assert.equal(chosen("upper"), ".##");
  assert.equal(chosen("Unnamed"), ".#.");
  assert.equal(chosen(), "...");
  assert.equal(drawing(readBoth(map, { walls: ["Trees"], invert: true })), ".##");
  refuses(() => chosen("trees"), "invalid-argument", /several layers.*"Trees", "Upper\/Trees"/);
  refuses(() => chosen("Rocks"), "invalid-argument", /no layer is called "Rocks".*"Trees \(2\)"/);
});

test("a layer is walls by its name, class, property or group", () => {
  const kindOf = (name, more) => readBoth(row([tiles(name, [1, 0, 0], more)])).kind;
  for (const name of ["Walls", "COLLISIONS", "wall_layer 2", "waterCollision", "Solid tiles"]) {
    assert.equal(kindOf(name), "grid", name);
  }
  for (const name of ["Wallpaper", "Wall shadows", "No collision", "Tile Layer 1"]) {
    assert.equal(kindOf(name), "unclear", name);
  }
  assert.equal(kindOf("Rocks", property("isSolid", true)), "grid");
  assert.equal(kindOf("Rocks", { class: "Collider" }), "grid");
  assert.equal(kindOf("Walls", property("collides", false)), "unclear");
  const both = [tiles("Walls", [1, 1, 0]), group("Collision", [tiles("Rocks", [0, 1, 0])])];
  assert.deepEqual(readBoth(row(both)).walls, ["Collision/Rocks"]);
  for (const gid of [0, 1]) {
    const layers = [tiles("Ground", [1, 1, 1]), tiles("Collision", [gid, gid, gid])];
    assert.equal(readBoth(row(layers)).kind, "unclear");
  }
});

test("tiles and objects are walls by property or class, except overhead", () => {
  const marks = [property("Walkable", false), { type: "wall" }, property("collides", false), {}];
  const tilesets = [tileset(marks.map((mark, id) => ({ id, ...mark })))];
  const read = (...layers) => readBoth(tiledMap(4, 1, layers, { tilesets }));
  const town = read(tiles("World", [1, 2, 3, 4]), tiles("Above player", [0, 0, 0, 1]));
  assert.equal(drawing(town), "##..");
  assert.match(town.notes.join(" "), /"World": 2 of its 4 tiles.*Left out: "Above player"/);
  assert.equal(drawing(read(tiles("Collision", [1, 2, 3, 4]))), "##.#");
  const lawn = tiledMap(4, 1, [tiles("Lawn", [0, 3, 3, 0])], { tilesets });
  assert.equal(drawing(readBoth(lawn, { walls: ["Lawn"], invert: true })), "#..#");
  const things = [
    { ...BOX, x: 0 },
    { ...BOX, class: "collision" },
    { x: 48, y: 16, gid: 1 },
  ];
  assert.equal(drawing(read(objects("Things", things))), ".#.#");

  const old = {
    firstgid: 1,
    tileproperties: { 1: { solid: "true" } },
    tiles: { 2: { type: "wall" } },
  };
  const layers = [tiles("World", [1, 2, 3], { properties: { depth: "1" } })];
  assert.equal(drawing(readMap(JSON.stringify(row(layers, { tilesets: [old] })))), ".##");
});

test("missing tilesets and templates are named, then found by path or by bare name", () => {
  const rock = { template: "..\\kit/rock.tx", x: 32, y: 16 };
  const map = row([tiles("World", [5, 1, 0]), objects("Things", [rock])], {
    tilesets: [
      { firstgid: 1, source: "./plain/set.tsx" },
      { firstgid: 5, source: "solid/set.tsx" },
    ],
  });
  const [plain, marked] = [tileset(), solid].map((set) => ({ ...set, type: "tileset" }));
  const template = {
    type: "template",
    tileset: { firstgid: 3, source: "rocks.tsx" },
    object: { gid: 3 },
  };
  const missing = (files) => readBoth(map, { files }).missing;
  assert.deepEqual(missing({}), ["plain/set.tsx", "solid/set.tsx", "../kit/rock.tx"]);
  assert.deepEqual(missing({ "set.tsx": plain, "ROCK.TX": template }), [
    "solid/set.tsx",
    "../kit/rocks.tsx",
  ]);
  const files = { "game/solid/set.tsx": marked, "plain/set.tsx": plain, "rock.tx": template };
  assert.equal(drawing(readBoth(map, { files: { ...files, "rocks.tsx": marked } })), "#.#");
  const without = readBoth(map, { files, ignoreMissing: true });
  assert.equal(drawing(without), "#..");
  assert.match(without.notes.at(-1), /without "\.\.\/kit\/rocks\.tsx"/);
  const swapped = { files: { "rock.tx": plain } };
  refuses(() => readBoth(map, swapped), "bad-data", /rock\.tx": this is not a Tiled template/);
  for (const part of [plain, template].flatMap((file) => [asXml(file), JSON.stringify(file)])) {
    assert.equal(mapFormat(part), undefined);
    refuses(() => readMap(part), "bad-data", /open the map that uses it/);
  }
});

test("an object overrides its template", () => {
  const files = { "a.tj": { type: "template", object: { width: 32, height: 16, type: "wall" } } };
  const read = (object) =>
    readBoth(row([objects("Things", [{ template: "a.tj", ...object }])]), { files });
  assert.equal(drawing(read({ x: 16 })), ".##");
  assert.equal(drawing(read({ width: 16 })), "#..");
  assert.equal(read(property("solid", false)).kind, "unclear");
});

test("a tile's collision shape may come from a template, by a path from its tileset", () => {
  const set = tileset([shapedTile(0, { template: "../kit/half.tx", x: 8, y: 0 })]);
  // The template leads back to the tileset that uses it.
  const half = {
    type: "template",
    tileset: { firstgid: 1, source: "../sets/a.tsx" },
    object: { width: 8, height: 16 },
  };
  const map = row([tiles("Ground", [0, 1, 0])], {
    tilesets: [{ firstgid: 1, source: "sets/a.tsx" }],
  });
  const files = { "sets/a.tsx": { ...set, type: "tileset" } };
  assert.deepEqual(readBoth(map, { files }).missing, ["kit/half.tx"]);
  assert.equal(drawing(readBoth(map, { files: { ...files, "half.tx": half } })), "...#.. ...#..");
  const inside = row([tiles("Ground", [0, 1, 0])], { tilesets: [set] });
  assert.equal(drawing(readBoth(inside, { files: { "half.tx": half } })), "...#.. ...#..");
});

test("damage is named, with its place", () => {
  const base64 = (data, compression) => tiles("A", data, { encoding: "base64", compression });
  const cases = [
    [row([tiles("A", [1, 0])]), /layer "A": it holds 2 tiles, but its size is 3/],
    [row([tiles("A", [1, "x", 0], { encoding: "csv" })]), /got "x"/],
    [row([base64(packed([1, 0, 0], "zlib").slice(0, 8), "zlib")]), /zlib data is damaged/],
    [row([base64(packed(Array(1e5).fill(0), "gzip"), "gzip")]), /more than the 3 tiles/],
    [row([objects("B", [{ id: 7, x: "1,5" }])]), /layer "B": object 7: x must be a number/],
    [row([objects("B", [{ y: NaN }])]), /y must be a number/],
    [row([], { tilewidth: 0 }), /tilewidth must be a whole number, 1 or more/],
    [row([], { infinite: true }), /no tiles or walls/],
  ];
  for (const [map, message] of cases) refusesBoth(map, "bad-data", message);
  refusesBoth(row([base64("", "lzma")]), "unsupported", /compression "lzma"/);
  refusesBoth(row([], { orientation: "oblique" }), "unsupported", /orientation "oblique"/);
  for (const write of [JSON.stringify, asXml]) {
    refuses(() => readMap(write(row([])).slice(0, -9)), "bad-data", /damaged or cut short/);
  }
  for (const options of [
    { walls: [1] },
    { files: new Map() },
    { cellsPerTile: 33 },
    { wall: [] },
  ]) {
    refuses(() => readMap(asXml(row([])), options), "invalid-argument", /walls|files|cellsPerTile/);
  }
});

test("a map past a limit is refused", () => {
  const nested = (depth) => (depth ? group("G", [nested(depth - 1)]) : tiles("Walls", [1, 0, 0]));
  assert.equal(drawing(readBoth(row([nested(32)]))), "#..");
  const chunks = [0, 1e8].map((x) => ({ x, y: 0, width: 1, height: 1, data: [1] }));
  const cases = [
    [row([nested(33)]), /at most 32 deep/],
    [tiledMap(1e9, 1e9, [tiles("A", [])]), /at most 16777216 tiles/],
    [tiledMap(1e9, 1e9, []), /a grid has at most/],
    [row([{ type: "tilelayer", name: "Walls", chunks }], { infinite: true }), /a grid has at most/],
    [row(Array(4097).fill(objects("A", []))), /at most 4096 layers/],
  ];
  for (const [map, message] of cases) refusesBoth(map, "limit-exceeded", message);
  const deep = `<map width="1" height="1" tilewidth="1" tileheight="1">${"<group>".repeat(5e4)}`;
  refuses(() => readMap(`${deep}${"</group>".repeat(5e4)}</map>`), "limit-exceeded", /32 deep/);
  refuses(() => readMap(`{"layers":${"[".repeat(5e4)}`), "bad-data", /recursion limit/);
  refuses(() => readMap('<!DOCTYPE map [<!ENTITY a "b">]><map/>'), "bad-data", /entities/);
});

test("no small change to a file traps", () => {
  const triangle = { polygon: points([0, 0], [20, 3], [7, 15]), rotation: 30 };
  const things = [
    triangle,
    { ...BOX, ellipse: true },
    { polyline: triangle.polygon },
    { gid: 1, y: 16 },
  ];
  const layers = [objects("Walls", things, { offsetx: 4 })];
  for (const compression of ["zlib", "zstd"]) {
    layers.push(tiles("A", packed(GIDS, compression), { encoding: "base64", compression }));
  }
  const samples = ["orthogonal", "isometric", "staggered", "hexagonal"].flatMap(
    (orientation, at) => {
      const more = { orientation, hexsidelength: 8, infinite: at % 2 === 0 };
      const map = tiledMap(3, 2, layers, {
        ...more,
        tilesets: [tileset([shapedTile(0, triangle)])],
      });
      return [JSON.stringify(map), asXml(map)];
    },
  );
  const picture = png(painted("#. .#", { "#": [0], ".": [255] })).toString("latin1");
  const random = seeded(8);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const numbers = [
    "0",
    "-1",
    "1",
    "0.5",
    "1e-300",
    "1e9",
    "-1e9",
    "4294967295",
    "NaN",
    "1e999",
    "",
  ];
  const outcomes = new Set();
  for (let round = 0; round < 3000; round++) {
    let text = pick([...samples, picture]);
    if (round % 2) text = text.replace(/\d+/g, (old) => (random() < 0.04 ? pick(numbers) : old));
    const bytes = Buffer.from(text, "latin1");
    if (round % 2 === 0) bytes[Math.floor(random() * bytes.length)] ^= 1 << (random() * 8);
    try {
      outcomes.add(readMap(bytes).kind);
    } catch (error) {
      assert.ok(error instanceof HexnapError, `${error} on ${bytes.toString("latin1")}`);
      outcomes.add(error.code);
    }
  }
  for (const outcome of ["grid", "bad-data", "limit-exceeded"]) assert.ok(outcomes.has(outcome));
});
