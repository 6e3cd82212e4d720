// What the demo makes of a viewer's own map: its margin, a change of its walls, and its recordings.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { World, init } from "hexnap";
import * as files from "hexnap/import";
import * as sim from "hexnap/sim";

import { CLI } from "../support/cli.js";
import { dataPath, needsData } from "../support/data.js";
import { importFromDemo } from "../support/demo-modules.js";
import { scratchFolder } from "../support/scratch.js";
import { drawing, objects, tiledMap, tiles } from "../support/tiled.js";

await Promise.all([init(), files.init(), sim.init()]);
const { onMap, withTrace } = await importFromDemo("playground/files/compose.ts");
const { closed, marginOf } = await importFromDemo("playground/files/margin.ts");
const { sameWalls, withWalls } = await importFromDemo("playground/files/rewall.ts");
const { readSource, sourceOf } = await importFromDemo("playground/files/source.ts");
const { Game } = await importFromDemo("playground/map/game.ts");
const { painted } = await importFromDemo("playground/map/edit/edits.ts");

const folder = scratchFolder();
const given = (path, content) => ({ path, file: new File([content], basename(path)) });
const open = (content, choices) => readSource({ map: given("m", content), others: [], ...choices });

function gridOf(width, height, isWall) {
  const blocked = Uint8Array.from({ length: width * height }, (_, cell) =>
    Number(isWall(cell % width, Math.floor(cell / width))),
  );
  return { width, height, blocked };
}

const within = (from, to) => (x, y) => Math.min(x, y) >= from && Math.max(x, y) <= to;
const ring = (from, to) => (x, y) => within(from, to)(x, y) && !within(from + 1, to - 1)(x, y);

/** A map of 40 by 24 tiles, whose wall of half a tile makes the reader cut them finer. */
const TOWN = JSON.stringify(
  tiledMap(40, 24, [
    tiles("Walls", [...gridOf(40, 24, (x, y) => x % 13 === 12 && y % 12 > 2).blocked]),
    objects("Stone walls collision", [{ id: 1, x: 64, y: 160, width: 96, height: 8 }]),
  ]),
);

test("the floor round a walled level is a margin, even if the level has a way in", () => {
  const outside = gridOf(40, 40, (x, y) => !within(10, 29)(x, y)).blocked;
  const [walls, gate] = [ring(10, 29), (x, y) => x === 10 && y === 20];
  const rooms = (x, y) => walls(x, y) || (within(10, 29)(x, y) && (x % 5 === 0 || y % 5 === 0));
  for (const isWall of [walls, rooms, (x, y) => walls(x, y) && !gate(x, y)]) {
    assert.deepEqual(marginOf(gridOf(40, 40, isWall), []), outside);
  }
  assert.equal(marginOf(gridOf(40, 40, walls), [{ x: 2.5, y: 3 }]), undefined);
});

test("a field has no margin, whatever stands in it", () => {
  const trees = (x, y) => x % 7 === 3 && y % 9 === 4;
  for (const isWall of [
    () => false,
    (x, y) => x === 20 && y > 5 && y < 30,
    (x, y) => within(10, 29)(x, y) && (x === 10 || y === 10),
    trees,
    ring(18, 24),
    (x, y) => trees(x, y) || ring(12, 27)(x, y),
    ring(0, 39),
  ]) {
    assert.equal(marginOf(gridOf(40, 40, isWall), []), undefined, String(isWall));
  }
});

test(
  "of the real maps, only those with floor outside their walls have a margin",
  needsData,
  async () => {
    const all = readdirSync(dataPath("maps"), { recursive: true })
      .filter((path) => /\.(map|tmx|tsx|tx|json|ldtkl?)$/.test(path) && !/1024|Frozen/.test(path))
      .map((path) => given(path, readFileSync(dataPath("maps", path))));
    const found = [];
    for (const map of all) {
      if (!files.mapFormat(await map.file.arrayBuffer())) continue;
      const read = await readSource({ map, others: all, ignoreMissing: true });
      if (read.marginCells > 0) found.push(map.file.name);
      if (read.kind === "grid") {
        assert.deepEqual((await readSource(sourceOf(read.mapFiles))).grid, read.grid, map.path);
      }
    }
    assert.deepEqual(found.sort(), ["Typical_TopDown_example.ldtk", "buddha_mountain.tmx"]);
  },
);

test("bots start, walk and respawn inside the level, and its objects lie there", async () => {
  const rows = drawing({ grid: gridOf(30, 30, ring(8, 21)) });
  const text = `type octile\nheight 30\nwidth 30\nmap\n${rows.replaceAll(" ", "\n").replaceAll("#", "@")}\n`;
  const scenario = onMap("m", await open(text));
  const inside = within(9, 21);
  assert.ok(scenario.objects.every(({ x, y }) => inside(x, y)));
  const world = World.fromGrid(scenario.map.grid, { visionRadius: 5, tileRadius: 1 });
  const bots = { players: 20, movement: "erratic", seed: 1, scheduler: { maxSpeed: 6 } };
  const match = new sim.Match({ world: world.toBytes(), ...bots });
  for (; match.nowMs < 20_000; match.step()) {
    assert.ok(match.snapshot().xy.every((at) => inside(at, at)));
  }
  match.free();
  world.free();
  assert.equal((await open(text, { opensMargin: true })).grid.blocked[0], 0);
});

test("the viewer's walls, zones, doors and objects outlast a change of walls and of cells", async () => {
  const [coarse, fine] = [await open(TOWN, { walls: ["Walls"] }), await open(TOWN)];
  assert.deepEqual([fine.grid.width, sameWalls(coarse.grid, fine.grid)], [80, false]);
  const plain = onMap("m", coarse);
  const cell = (x, y) => ({ x, y, width: 1, height: 1 });
  const grid = painted(painted(plain.map.grid, [cell(2, 2)], true), [cell(12, 5)], false);
  const edited = {
    ...plain,
    map: { grid },
    visionRadius: 7,
    zones: [{ kind: "safe", x: 5, y: 6, radius: 3, visionRadius: 4 }],
    objects: [{ id: 9, kind: "tree", x: 20.5, y: 3.5 }],
    doors: [cell(12, 1), cell(5, 10)].map((cells) => ({ cells, isOpen: true })),
  };
  const notes = [];
  const moved = withWalls(edited, coarse.grid, fine, notes);
  const expected = gridOf(80, 48, (x, y) => {
    const tile = `${x >> 1},${y >> 1}`;
    return tile === "2,2" || (tile !== "12,5" && fine.grid.blocked[y * 80 + x] > 0);
  });
  assert.deepEqual(moved.map.grid.blocked, expected.blocked);
  assert.deepEqual(moved.zones, [{ kind: "safe", x: 10, y: 12, radius: 6, visionRadius: 8 }]);
  assert.deepEqual([moved.visionRadius, moved.objects[0].x, moved.objects[0].y], [14, 41, 7]);
  assert.deepEqual(moved.doors, [{ cells: { x: 24, y: 2, width: 2, height: 2 }, isOpen: true }]);
  assert.match(notes.join(), /no place for 1 door/);

  const trace = files.readTrace("t_ms,id,x,y\n0,a,1.5,2\n50,a,1.5,3\n");
  const back = withWalls(withTrace(moved, trace, []), fine.grid, coarse, []);
  assert.deepEqual([back.map.grid.blocked, back.players.trace], [grid.blocked, trace]);
});

/** Four bots' walk on the map, as a table whose unit is `1 / scale` of a tile. */
function recording(grid, scale) {
  const world = World.fromGrid(grid, { visionRadius: 5, tileRadius: 1 });
  const bots = { players: 4, seed: 3, scheduler: { maxSpeed: 5 } };
  const match = new sim.Match({ world: world.toBytes(), ...bots });
  const rows = ["t_ms,id,x,y"];
  for (; match.nowMs < 30_000; match.step()) {
    const xy = match.snapshot().xy.map((at) => at * scale);
    for (let id = 0; id < 4; id++) rows.push([match.nowMs, id, xy[2 * id], xy[2 * id + 1]].join());
  }
  match.free();
  world.free();
  return rows.join("\n");
}

test("a recording on a Tiled map has the figures of hexnap simulate, in tiles or pixels", async () => {
  const map = await open(TOWN);
  const [mapPath, tracePath] = [join(folder, "town.tmj"), join(folder, "match.csv")];
  writeFileSync(mapPath, TOWN);
  for (const scale of [1, 16]) {
    const table = recording(map.grid, scale);
    writeFileSync(tracePath, table);
    const command = [CLI, "simulate", mapPath, "--trace", tracePath];
    const { outcomes } = JSON.parse(execFileSync(process.execPath, [...command, "--json"]));
    const notes = [];
    // Floor that is closed to bots must not change a recording's figures.
    const grid = closed(map.grid, gridOf(80, 48, (x) => x < 6).blocked);
    const scenario = withTrace(onMap("m", { ...map, grid }), files.readTrace(table), notes);
    assert.match(notes.at(-1), /settings of “hexnap simulate”\.$/);
    assert.deepEqual(scenario.policies, ["guaranteed"]);

    const { visionRadius, tileRadius, zones } = scenario;
    const world = World.fromGrid(scenario.map.grid, { visionRadius, tileRadius, zones });
    const policies = ["guaranteed", "balanced", "paper-fps", "paper-mmorpg"];
    const game = new Game(
      { ...scenario, world, baked: world.toBytes() },
      { ...scenario, policies },
    );
    while (game.lastTick < game.endTick) game.step(0);
    policies.forEach((policy, side) => {
      const { score } = game.at(game.endTick).sides[side];
      const printed = outcomes.find(({ name }) => name === policy).score;
      if (policy === "guaranteed") assert.ok(printed.quietShare > 0);
      for (const figure of ["quietShare", "missedShare", "worstDelayMs"]) {
        assert.equal(score[figure], printed[figure], `${policy}'s ${figure} at scale ${scale}`);
      }
    });
    game.free();
    world.free();
  }
});

test("a recording keeps the settings that the viewer chose, and says so", async () => {
  const zones = [{ kind: "safe", x: 5, y: 6, radius: 3, visionRadius: 4 }];
  const chosen = { ...onMap("m", await open(TOWN)), visionRadius: 9, zones };
  const notes = [];
  const played = withTrace(chosen, files.readTrace("t_ms,id,x,y\n0,a,1,2\n50,a,1,3\n"), notes);
  assert.deepEqual([played.visionRadius, played.zones], [9, zones]);
  assert.match(notes.at(-1), /apart from this scenario's vision radius and zones\.$/);
});
