// Runs `hexnap world`, and `hexnap simulate` on a level, as a user would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { World, init } from "hexnap";
import * as sim from "hexnap/sim";

import { CLI } from "../support/cli.js";
import { dataPath, needsData } from "../support/data.js";
import { saveGltf, wallAt } from "../support/levels.js";
import { scratchFolder } from "../support/scratch.js";

await Promise.all([init(), sim.init()]);

const folder = scratchFolder();
const at = (name) => join(folder, name);
const hexnap = (...args) =>
  spawnSync(process.execPath, [CLI, ...args], {
    cwd: folder,
    encoding: "utf8",
  });
function jsonOf(...args) {
  const { status, stdout, stderr } = hexnap(...args, "--json");
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}
const open = (name) => World.fromBytes(readFileSync(at(name)));
/** The whole numbers at which a wall stands across x. */
const wallsOf = (world) =>
  [...Array(30).keys()].filter((x) => !world.lineIsClear(x - 0.4, 1, 2, x + 0.4, 1, 2));

const materials = [
  { name: "glass", alphaMode: "BLEND" },
  { name: "grate", alphaMode: "MASK" },
  { name: "ice", extensions: { KHR_materials_transmission: { transmissionFactor: 1 } } },
  { name: "brick", pbrMetallicRoughness: { baseColorTexture: { index: 0 } } },
];
const strip = Float32Array.of(0, 0, 0, 0, 3, 0, 0, 0, 3, 0, 3, 3);
saveGltf(
  at("kinds.gltf"),
  [
    { name: "Outdoor wall", points: wallAt(0), primitive: { material: 3 } },
    ...[0, 1, 2].map((material) => ({ points: wallAt(1 + material), primitive: { material } })),
    { name: "Lift", children: [5] },
    { name: "Cage", points: wallAt(5) },
    { name: "Button", points: wallAt(6), extras: { moves: 1 } },
    { name: "Flag", points: wallAt(7), primitive: { targets: [{ POSITION: 0 }] } },
    { name: "Door", points: wallAt(8), children: [9, 10], extras: { moves: true } },
    { name: "Door_handle", points: wallAt(9) },
    { name: "Pane", points: wallAt(10), primitive: { material: 0 } },
    { name: "Door", points: wallAt(11) },
    { name: "Bookcase", points: wallAt(12), extras: { Door: "true" } },
    { name: "DoorFrame", points: wallAt(13) },
    { name: "UCX_Rock", points: wallAt(14) },
    { points: strip, primitive: { mode: 5 }, translation: [15, 0, 0] },
    { points: wallAt(8), scale: [2, 1, 1], instances: Float32Array.of(0, 0, 0, 1, 0, 0) },
    { name: "Doors", children: [18, 19] },
    { name: "North", points: wallAt(19) },
    { name: "South", points: wallAt(20) },
  ],
  {
    materials,
    textures: [{ source: 0 }],
    images: [{ uri: "absent.png" }],
    animations: [
      {
        samplers: [{ input: 0, output: 0 }],
        channels: [4, 11].map((node) => ({ sampler: 0, target: { node } })),
      },
    ],
  },
);

test("only what is opaque and still blocks sight, and each door has its own name", () => {
  const report = jsonOf("world", "kinds.gltf");
  assert.deepEqual(report.warnings, []);
  assert.deepEqual(Object.fromEntries(report.leftOut.map(({ reason, names }) => [reason, names])), {
    transparent: ["glass", "ice"],
    "cut-out": ["grate"],
    animated: ["Cage"],
    moves: ["Button"],
    morphing: ["Flag"],
    collider: ["UCX_Rock"],
  });
  const still = [0, 13, 15, 16, 18];
  assert.deepEqual(wallsOf(open("kinds.world")), still);
  const doors = { Door: [8, 9], "Door#2": [11], Bookcase: [12], North: [19], South: [20] };
  assert.deepEqual(
    report.doors.map(({ name }) => name),
    Object.keys(doors),
  );
  for (const [name, walls] of Object.entries(doors)) {
    const world = open("kinds.world");
    world.setDoor(name, false);
    assert.deepEqual(
      wallsOf(world).filter((x) => !still.includes(x)),
      walls,
    );
  }
});

test("flags come before the rules, and one that matches nothing is refused", () => {
  const flags = [
    "--door",
    "out*WALL",
    "--door-extra",
    "moves",
    "--ignore",
    "*frame",
    "--keep",
    "Lift",
  ];
  const { doors } = jsonOf("world", "kinds.gltf", "-o", "flags.world", ...flags);
  assert.deepEqual(
    doors.map(({ name }) => name),
    ["Outdoor wall", "Button", "Door"],
  );
  assert.deepEqual(wallsOf(open("flags.world")), [5, 12, 15, 16, 18, 19, 20]);
  assert.match(hexnap("world", "kinds.gltf", "--door", "Dor").stderr, /no node matches --door Dor/);
});

test("an OBJ file's materials say what is glass and what is a door", () => {
  const faces = ["stone", "glass", "fence", "door"].map(
    (name, x) => `v ${x} 0 0\nv ${x} 3 0\nv ${x} 3 3\nv ${x} 0 3\nusemtl ${name}\nf -4 -3 -2 -1\n`,
  );
  writeFileSync(at("gate.obj"), `mtllib gate.mtl\n${faces.join("")}`);
  writeFileSync(
    at("gate.mtl"),
    "newmtl stone\nnewmtl glass\nd 0.5\nnewmtl fence\nmap_d a.png\nnewmtl door\n",
  );
  assert.deepEqual(jsonOf("world", "gate.obj").doors, [{ name: "door", triangles: 2 }]);
  assert.deepEqual(wallsOf(open("gate.world")), [0]);
});

test("the gap and the up axis follow the level's units and floors", () => {
  const { positions } = sim.generateBuilding({ seed: 1 });
  const zUp = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
  for (const [scale, rotation, gap, up] of [
    [1, zUp, 0.25, "z"],
    [100, undefined, 25, "y"],
  ]) {
    saveGltf(at("house.gltf"), [{ points: positions, scale: [scale, scale, scale], rotation }]);
    const report = jsonOf("world", "house.gltf");
    assert.deepEqual([report.smallestGap, report.up], [gap, up]);
  }
  const report = jsonOf("simulate", "house.world", "--seconds", "10", "--html", "house.html");
  assert.deepEqual([report.settings.placement.eyeHeight, report.maxSpeed], [160, 600]);
  assert.match(readFileSync(at("house.html"), "utf8"), /160 above the floor/);
});

test("a damaged, empty or oversized level is refused, and nothing is written", () => {
  const many = { points: new Float32Array(90_000), instances: new Float32Array(30_000) };
  for (const [nodes, message] of [
    [[{ name: "Roof", points: wallAt(NaN) }], /Roof has a vertex that is missing or not finite/],
    [[{ points: wallAt(0), primitive: { material: 0 } }], /nothing .* blocks sight.*transparent/],
    [[{ points: wallAt(0), children: [0] }], /its own ancestor/],
    [[many], /at most \d+ triangles may block sight, got 100000000/],
  ]) {
    saveGltf(at("bad.gltf"), nodes, { materials });
    const { status, stderr } = hexnap("world", "bad.gltf");
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.ok(!existsSync(at("bad.world")));
  }
});

test("-o may name a folder, which is made if it is missing", () => {
  const path = join("public", "maps", "kinds.world");
  for (const out of ["public/maps/", "public/maps"]) {
    assert.equal(jsonOf("world", "kinds.gltf", "-o", out).output, path);
  }
  assert.deepEqual(wallsOf(open(path)), [0, 13, 15, 16, 18]);
});

test("a real level has its four doors, and its z-up match is fitted to it", needsData, () => {
  const report = jsonOf("world", dataPath("levels/oa_dm1.glb"), "-o", "dm1.world");
  assert.deepEqual([report.smallestGap, report.doors.length], [16, 4]);
  const trace = dataPath("traces/oa_dm1.bots02.csv.gz");
  const played = jsonOf("simulate", "dm1.world", "--trace", trace, "--policies", "guaranteed");
  const { eyeHeight, trace: fit } = played.settings.placement;
  assert.deepEqual([fit.up, Math.round(eyeHeight)], ["z", 26]);
  assert.equal(played.outcomes[1].score.unexcusedMisses, 0);
});
