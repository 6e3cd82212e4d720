// How the demo tells files apart, finds what they name, and puts them together.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import * as files from "hexnap/import";
import * as sim from "hexnap/sim";
import { PNG } from "pngjs";

import { dataPath, needsData } from "../support/data.js";
import { importFromDemo } from "../support/demo-modules.js";

await Promise.all([files.init(), sim.init()]);
const { kindOf } = await importFromDemo("playground/files/kinds.ts");
const { findFile } = await importFromDemo("playground/files/paths.ts");
const { rolesOf } = await importFromDemo("playground/files/roles.ts");
const { onMap, withCatalogue, withTrace } = await importFromDemo("playground/files/compose.ts");

const given = (path, content = "") => ({ path, file: new File([content], basename(path)) });
const field = (side, cellSize) => ({
  width: side,
  height: side,
  cellSize,
  blocked: new Uint8Array(side * side),
});

test("a text file is known by its content, however it was saved", async () => {
  for (const [kind, text] of [
    ["trace", "t_ms,id,x,y,kind\n0,a,1,2,orc\n"],
    ["trace", 'Height of play: x, y\n\n"Time (ms)";"ID";"X";"Y"\n0;v;1,5;2\n'],
    ["trace", "t_ms id x y\n0 a 1 2\n"],
    ["catalogue", "[Level 1]\nID\tAsset\tX\tY\n1\ta\t2\t3\n"],
    ["catalogue", "glTF props\nid,asset,x,z\n1,a,2,3\n"],
    ["catalogue", '{"objects":[{"id":1,"asset":"a","x":2,"y":3}]}'],
    ["trace", "tick,id,x,y\n0,a,1,2\n"],
    ["places", "ID,Type,X,Y,Size\n1,tree,2,3,400\n"],
    ["unknown", "const { id, x, y, kind, bytes } = message;\n"],
    ["map", "type octile\nheight 1\nwidth 1\nmap\n.\n"],
    ["map", '{"height":1,"layers":[{"id":1,"x":0,"y":0,"da'],
    ["part", '<?xml version="1.0"?>\n<tileset name="a" tilecount="1"/>'],
    ["mesh", "# x y z\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"],
    ["mesh", "ply\nformat ascii 1.0\n"],
    ["mesh", "SOLID a\nFACET NORMAL 0 0 1\n"],
    ["scene", '{"asset":{"version":"2.0"}}'],
    ["unknown", '{"maps":[{"fileName":"a.tmx","x":0,"y":0}],"type":"world"}'],
  ]) {
    const marked = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    for (const content of [text, marked, Buffer.from(marked, "utf16le"), gzipSync(text)]) {
      assert.equal(await kindOf(given("file", content)), kind, text);
    }
  }
});

test("an ending counts only for a file that came by itself", async () => {
  assert.equal(await kindOf(given("MATCH.CSV", "who,when\n")), "trace");
  assert.equal(await kindOf(given("game/credits.csv", "who,when\n")), "unknown");
});

test("a project's programs, lists and textures take no part from its map and its match", async () => {
  const png = PNG.sync.write(new PNG({ width: 2, height: 2 }));
  const rolesIn = async (contents) => {
    const all = Object.entries(contents).map(([path, content]) => given(path, content));
    const roles = Object.entries(rolesOf(all, await Promise.all(all.map(kindOf))));
    return roles.flatMap(([role, chosen]) => chosen.map(({ path }) => `${role} ${path}`));
  };
  assert.deepEqual(
    await rolesIn({
      "game/server.js": 'log.write("t_ms,id,x,y");\nfunction move(tick, id, x, y)\n',
      "game/README.md": "t_ms,id,x,y\nv 1.0\n",
      "game/hero.json": '{"frames":[{"id":1,"x":0,"y":0}],"meta":{"layers":[]}}',
      "game/spawns.csv": "id,kind,x,y\n1,orc,2,3\n",
      "game/objects.csv": "id,asset,x,y\n1,a,2,3\n",
      "game/match.csv": "t_ms,id,x,y\n0,a,2,3\n",
      "game/level.png": png,
      "game/Textures/mask.png": png,
    }),
    ["bases game/level.png", "traces game/match.csv", "catalogues game/objects.csv"],
  );
  for (const [name, content] of Object.entries({
    "a.gltf": '{"asset":{"version":"2.0"}}',
    "a.glb": "glTF\x02\0\0\0",
    "a.obj": "v 0 0 0\n",
    "a.mtl": "newmtl a\nmap_Kd skin.png\n",
    "a.fbx": "Kaydara",
    "a.tsx": '<tileset name="a" tilecount="1"/>',
  })) {
    const roles = await rolesIn({ [name]: content, "skin.png": png });
    assert.doesNotMatch(roles.join(), /skin/, name);
  }
});

test("every real file is known without its name", needsData, async () => {
  const kinds = { csv: "trace", map: "map", tmx: "map", tsx: "part", tx: "part", glb: "scene" };
  Object.assign(kinds, { ply: "mesh", obj: "mesh", stl: "mesh", json: "map" });
  const seen = new Set();
  for (const folder of ["maps", "traces", "meshes"]) {
    for (const path of readdirSync(dataPath(folder), { recursive: true })) {
      const ending = /\.(\w+)(\.gz)?$/.exec(path)?.[1];
      if (!kinds[ending] || path.endsWith("counts.json")) continue;
      const content = readFileSync(dataPath(folder, path));
      const isTileset = ending === "json" && JSON.parse(content).type === "tileset";
      assert.equal(await kindOf(given("file", content)), isTileset ? "part" : kinds[ending], path);
      seen.add(ending);
    }
  }
  assert.equal(seen.size, Object.keys(kinds).length);
});

test("of files with one name, the one in the right folder is found", () => {
  const all = ["a/sets/Été.tsx".normalize("NFD"), "b/sets/été.tsx", "été.tsx"].map((it) =>
    given(it),
  );
  assert.equal(findFile(all, "..\\sets\\été.tsx", given("a/maps/m.tmx")), all[0]);
  assert.equal(findFile(all, "./../sets/été.tsx", given("b/maps/m.tmx")), all[1]);
  assert.equal(findFile(all.slice(2), "../sets/été.tsx", given("m.tmx")), all[2]);
  assert.equal(findFile(all, "sets/hiver.tsx", given("a/m.tmx")), undefined);
});

test("a trace and a catalogue keep their places on a map that is cut finer", () => {
  const trace = files.readTrace("t_ms,id,x,y\n0,a,1.5,2\n50,a,1.5,3\n");
  const catalogue = files.readCatalogue("id,asset,x,y\n1,Tree/a,3,1\n2,barrels/b,2,9\n");
  const notes = [];
  let scenario = withTrace(onMap("m", { grid: field(16, 0.25) }), trace, notes);
  scenario = withCatalogue(scenario, catalogue, (asset) => ({ "Tree/a": 70 })[asset], notes);
  assert.deepEqual([...scenario.players.trace.positions], [6, 8, 0, 6, 12, 0]);
  assert.deepEqual(scenario.objects, [
    { id: 1, kind: "Tree", x: 12, y: 4, bytes: 70, required: false },
    { id: 2, kind: "barrels", x: 8, y: 36, bytes: 100_000, required: false },
  ]);
  for (const row of Object.values(scenario.importance)) {
    assert.deepEqual([row.Tree, row.barrels], [row.tree, 0.5]);
  }
  assert.match(notes.join(" "), /50% of them lie off the map.*100 kB is assumed for 1\..*barrels/);
});

test("positions count from a map's origin, which an infinite map moves", () => {
  const scenario = onMap("m", { grid: field(32, 0.5), origin: [-16, 32] });
  const trace = files.readTrace("t_ms,id,x,y\n0,a,-15,33\n50,a,-2,40\n");
  const { positions } = withTrace(scenario, trace, []).players.trace;
  assert.deepEqual([...positions], [2, 2, 0, 28, 16, 0]);
  const far = files.readCatalogue("id,asset,x,y\n1,a,3,1\n");
  assert.throws(() => withCatalogue(scenario, far, () => 1, []), /the map x -16 to 0, y 32 to 48/);
});

test("a trace that runs through walls is shown with a warning", () => {
  const grid = field(4, 1);
  grid.blocked[2 * 4 + 1] = 1;
  const notes = [];
  withTrace(onMap("m", { grid }), files.readTrace("t_ms,id,x,y\n0,a,1.5,2\n50,a,2,1\n"), notes);
  assert.match(notes.join(" "), /50% of their positions lie in walls/);
});
