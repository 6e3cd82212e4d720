// A game's folder, with small files under the names that the manual uses.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";

import { generateBuilding, init as initSim } from "hexnap/sim";

import { root } from "../../scripts/lib/shell.js";
import { ModelMaker } from "./bake.js";
import { CLI } from "./cli.js";
import { uvSphere } from "./mesh-shapes.js";

const SIDE = 24;
const isWall = (column, row) => column === SIDE / 2 && row > 3;
const rowsOf = (wall, floor) =>
  Array.from({ length: SIDE }, (_, row) =>
    Array.from({ length: SIDE }, (_, column) => (isWall(column, row) ? wall : floor)),
  );

const movingAiMap = () =>
  `type octile\nheight ${SIDE}\nwidth ${SIDE}\nmap\n${rowsOf("@", ".")
    .map((row) => row.join(""))
    .join("\n")}\n`;

const tiledMap = () =>
  `<map orientation="orthogonal" width="${SIDE}" height="${SIDE}" tilewidth="16" tileheight="16">
    <layer name="Collision"><data encoding="csv">${rowsOf(1, 0).flat()}</data></layer>
  </map>`;

const room = (x) => ({ min: [x, 0, 0], max: [x + 10, 10, 4] });

function recordedMatch() {
  const tick = (_, at) => `${50 * at},red,${1 + at / 10},5\n${50 * at},blue,25,5\n`;
  return `t_ms,id,x,y\n${Array.from({ length: 40 }, tick).join("")}`;
}

function modelOf(mesh) {
  const maker = new ModelMaker();
  maker.node("model", maker.primitive(mesh));
  return maker.glb();
}

/** The folder is inside the checkout, so that its programs can import hexnap and its peers. */
export async function makeProject() {
  mkdirSync(join(root, "out"), { recursive: true });
  const folder = mkdtempSync(join(root, "out", "snippets-"));
  after(() => rmSync(folder, { recursive: true, force: true }));

  const save = (name, contents) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
    return name;
  };
  /** Runs Node there, and gives what it printed. */
  const node = (...args) => {
    const env = { ...process.env, FORCE_COLOR: "0" };
    const options = { cwd: folder, env, encoding: "utf8", timeout: 180_000 };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    assert.equal(status, 0, stderr);
    return stdout.trim();
  };

  save("level.map", movingAiMap());
  save("level.tmx", tiledMap());
  save("arena.areas.json", JSON.stringify({ areas: [room(0), room(20)], visible: "AQI=" }));
  save("match.csv.gz", gzipSync(recordedMatch()));
  save("level.csv", "id,asset,x,y\n1,trees/oak.hexnap,0,0\n");
  await initSim();
  const { positions } = generateBuilding({ seed: 1 });
  save("level.glb", await modelOf({ positions }));
  save("truck.glb", await modelOf(uvSphere()));
  // The mesh is rough enough to bake to more than the 20 kB that one snippet asks for first.
  save("models/oak.glb", await modelOf(uvSphere(128, 64)));

  const hexnap = (...args) => node(CLI, ...args);
  return { folder, save, node, hexnap };
}
