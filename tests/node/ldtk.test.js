import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { init, mapFormat, readMap } from "hexnap/import";

import { dataPath, needsData } from "../support/data.js";
import { entity, external, intGrid, layer, level, project, valuesCalled } from "../support/ldtk.js";
import { refuses } from "../support/refuses.js";
import { isWallAt, sightDrawing } from "../support/tiled.js";

before(() => init());

const room = (name, plan, more) => level(name, [intGrid("Collisions", plan)], more);
const drawn = (file, options) => sightDrawing(readMap(file, options));

test("an IntGrid value blocks and hides by its name, its group's or its layer's", () => {
  const read = (name, definition, options) => {
    const more = definition && { defs: { layers: [definition] } };
    return drawn(project([level("A", [intGrid(name, "#~H.")])], more), options);
  };
  assert.equal(read("Collisions"), "#~..");
  assert.equal(read("Terrain"), "#~..");
  assert.equal(read("WALLS"), "#~..");
  assert.equal(read("Collisions", valuesCalled(null, "low_wall", "rock")), "~~~.");
  assert.equal(read("Walls", valuesCalled(null, "glass_wall", "rock")), "#~#.");
  assert.equal(read("Terrain", valuesCalled("opaque", "solid", "grass")), "*~..");
  const grouped = valuesCalled("dirt", "sand", "grass");
  grouped.intGridValues[0].groupUid = 4;
  grouped.intGridValuesGroups = [{ uid: 4, identifier: "Walls" }];
  assert.equal(read("Terrain", grouped), "#...");
  assert.equal(read("Terrain", grouped, { walls: ["Terrain/sand"] }), ".#..");
  assert.equal(read("Collisions", undefined, { opaque: ["water"] }), "~#..");
});

test("where no name says which values are walls, they are listed", () => {
  const defs = { layers: [valuesCalled("dirt", null)] };
  const { kind, layers } = readMap(project([level("A", [intGrid("Land", "##~.")])], { defs }));
  const listed = layers.map(({ name, count }) => `${name} ${count}`);
  assert.deepEqual([kind, ...listed], ["unclear", "Land/dirt 2", "Land/2 1"]);
});

test("levels lie where the world's layout puts them, and nobody walks between them", () => {
  const levels = [room("A", "#.", { worldX: -37 }), room("B", ".~", { worldX: 11, worldY: 16 })];
  const free = readMap(project(levels), { units: "pixels" });
  assert.equal(sightDrawing(free), "#.~~~ ~~~.~");
  assert.deepEqual([free.origin, free.grid.cellSize], [[-37, 0], 16]);
  assert.deepEqual(free.levels[1], { name: "B", min: [11, 16], max: [43, 32] });
  assert.equal(drawn(project(levels, { worldLayout: "LinearHorizontal" })), "#..~");
  const tower = project(levels, { worldLayout: "LinearVertical" });
  assert.equal(drawn(tower), "#. .~");
  assert.deepEqual(readMap(tower, { levels: ["b"] }).levels[0].min, [0, 0]);
});

test("one floor of the first world is read, unless others are named", () => {
  const town = [room("Roof", "..#", { worldDepth: 1 }), room("Street", "#..")];
  const worlds = [
    { identifier: "Town", worldLayout: "GridVania", levels: town },
    { identifier: "Mine", worldLayout: "Free", levels: [room("Street", ".#.")] },
  ];
  const file = project([], { worlds, worldLayout: null });
  assert.equal(drawn(file), "#..");
  assert.match(readMap(file).notes.join(" "), /other worlds, "Mine".*other depths, "Roof"/);
  assert.equal(drawn(file, { levels: ["Roof"] }), "..#");
  assert.equal(drawn(file, { levels: ["Mine"] }), ".#.");
  assert.equal(drawn(file, { levels: ["Mine/Street"] }), ".#.");
  refuses(() => drawn(file, { levels: ["Street"] }), "invalid-argument", /several worlds/);
  refuses(() => drawn(file, { levels: ["Attic"] }), "invalid-argument", /are "Roof", "Street"/);
});

test("layers keep their offsets and grid sizes, and tiles their enum tags", () => {
  const tags = { Wall: [5], Opaque: [6], Flower: [7] };
  const enumTags = Object.entries(tags).map(([enumValueId, tileIds]) => ({ enumValueId, tileIds }));
  const gridTiles = [5, 6, 7].map((t, at) => ({ t, px: [8 * at, 0] }));
  const layers = [
    intGrid("Collisions", "~..", { __pxTotalOffsetX: 8 }),
    layer("Props", "Tiles", { __gridSize: 8, __pxTotalOffsetX: 24, __tilesetDefUid: 9, gridTiles }),
  ];
  const defs = { layers: [valuesCalled("walls", "water")], tilesets: [{ uid: 9, enumTags }] };
  assert.equal(drawn(project([level("A", layers)], { defs })), ".~~#*. .~~...");
});

test("entities are spawns, or in the way, by name, tag or field", () => {
  const entityInstances = [
    entity("PlayerStart", [8, 16], { __pivot: [0.5, 1] }),
    entity("Wall", [16, 0]),
    entity("Crate", [32, 0], { __tags: ["solid"] }),
    entity("Smoke", [48, 0], { fieldInstances: [{ __identifier: "isOpaque", __value: true }] }),
    entity("Door", [64, 0], { fieldInstances: [{ __identifier: "solid", __value: null }] }),
  ];
  const things = layer("Things", "Entities", { __cWid: 5, entityInstances });
  const file = project([level("A", [things], { worldX: 160 })]);
  assert.equal(drawn(file), ".#~*.");
  assert.deepEqual(readMap(file).spawns, [[10.5, 0.5]]);
  assert.deepEqual(readMap(file, { units: "pixels" }).spawns, [[168, 8]]);
});

test("level files are asked for, and one opens alone or with its project", () => {
  const [a, b] = [room("A", "#."), room("B", ".#", { worldX: 32 })];
  const file = project([external(a, "game/A.ldtkl"), external(b, "game\\B.ldtkl")]);
  const files = { "A.ldtkl": JSON.stringify(a), "game/B.ldtkl": JSON.stringify(b) };
  assert.deepEqual(readMap(file).missing, ["game/A.ldtkl", "game/B.ldtkl"]);
  assert.deepEqual(readMap(file, { levels: ["B"] }).missing, ["game/B.ldtkl"]);
  assert.deepEqual(readMap(file, { files }), readMap(project([a, b])));
  assert.equal(drawn(files["game/B.ldtkl"]), ".~");
  const alone = readMap(files["game/B.ldtkl"], { files: { "game.ldtk": file } });
  assert.deepEqual([sightDrawing(alone), alone.origin], [".#", [0, 0]]);
  const swapped = { "A.ldtkl": files["game/B.ldtkl"] };
  refuses(() => readMap(file, { files: swapped }), "bad-data", /holds another level, "B"/);
});

test("a project reads alike however it was saved", () => {
  const text = JSON.stringify(JSON.parse(project([room("A", "#.~")])), null, "\t");
  const saved = [`\ufeff\n${text}\n`.replaceAll("\n", "\r\n"), gzipSync(text)];
  for (const file of [...saved, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    assert.equal(mapFormat(file), "ldtk");
    assert.equal(drawn(file), "#.~");
  }
});

test("damage and sizes past a limit are refused, with the place", () => {
  const broken = (more) =>
    project([level("A", [intGrid("C", "#.", more)], { pxWid: 32, pxHei: 16 })]);
  const far = [room("A", "#."), room("B", "#.", { worldX: 2e9 })];
  for (const [file, code, message] of [
    [broken({ intGridCsv: [1] }), "bad-data", /level "A": layer "C": it holds 1 cells.* 2 x 1/],
    [broken({ intGridCsv: undefined }), "bad-data", /no intGridCsv/],
    [broken({ __gridSize: 0 }), "bad-data", /__gridSize must be 1 or more/],
    [broken({ __type: "Voxels" }), "bad-data", /Voxels.*line 1/],
    [broken({}).slice(0, -9), "bad-data", /cut short.*LDtk/],
    [project([]), "bad-data", /has no levels/],
    [project([room("A", "#.", { layerInstances: null })]), "bad-data", /no layerInstances/],
    [broken({ __cWid: 1e5, __cHei: 1e5 }), "limit-exceeded", /at most 16777216 cells/],
    [project(far), "limit-exceeded", /a grid has at most/],
    [project(Array(4097).fill(far[0])), "limit-exceeded", /at most 4096 levels/],
  ]) {
    refuses(() => readMap(file), code, message);
  }
});

test("the editor's own samples have a wall at each cell that their JSON gives", needsData, () => {
  const load = (name) => readFileSync(dataPath("maps/ldtk", name), "utf8");
  for (const name of ["Typical_TopDown_example.ldtk", "SeparateLevelFiles.ldtk"]) {
    const { levels } = JSON.parse(load(name));
    const paths = levels.flatMap((each) => each.externalRelPath ?? []);
    const files = Object.fromEntries(paths.map((path) => [path, load(path)]));
    const map = readMap(load(name), { files, units: "pixels" });
    assert.deepEqual(map.grid.opaque, map.grid.blocked);
    levels.forEach(({ externalRelPath, layerInstances, worldX, worldY, pxWid }, index) => {
      const layers = layerInstances ?? JSON.parse(files[externalRelPath]).layerInstances;
      const [left, top] = worldX === -1 ? [index * pxWid, 0] : [worldX, worldY];
      const { intGridCsv, __cWid: columns } = layers.find((each) => each.__type === "IntGrid");
      const centre = (at) => [
        left + 16 * (at % columns) + 8,
        top + 16 * Math.floor(at / columns) + 8,
      ];
      assert.deepEqual(
        intGridCsv.map((_, at) => Number(isWallAt(map, ...centre(at)))),
        intGridCsv,
      );
    });
  }
  const { spawns, notes } = readMap(load("Typical_TopDown_example.ldtk"), { units: "pixels" });
  assert.deepEqual(spawns, [[424, 168]]);
  assert.equal(notes[1], 'Players are hidden by "Collisions/walls".');
});
