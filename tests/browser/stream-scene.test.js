import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { toGlb } from "hexnap/glb";

import { bakery } from "../support/bake.js";
import { CLI } from "../support/cli.js";
import { tailRig } from "../support/rigs.js";
import { photograph, texturedSquare } from "../support/textures.js";
import { openThreePage } from "../support/three-page.js";

const { folder, bake, save, load } = bakery();
const photo = await photograph(2048).jpeg().toBuffer();
const squares = [1, 8].map((size) => save(`square${size}.gltf`, texturedSquare([photo], { size })));
const [small] = bake(...squares, "-o", "town/shared/", "--texture-format", "keep");
bake(squares[0], "-o", "town/own.hexnap", "--texture-format", "keep");
const rig = tailRig({ unit: 1 });
for (const joint of rig.joints) delete rig.json.nodes[joint].name;
bake(save("tail.gltf", rig.gltf()), "-o", "town/tail.hexnap");
mkdirSync(join(folder, "town/plain"));
save("town/plain/tail.gltf", rig.gltf());
save("town/wood.png", await photograph(64).png().toBuffer());
const images = [{ uri: "../w%6Fod.png" }];
save("town/plain/square.gltf", JSON.stringify({ ...JSON.parse(texturedSquare([photo])), images }));
const broken = { asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ mesh: 3 }] };
save("town/plain/broken.gltf", JSON.stringify(broken));
save("town/bell.ogg", "not a model");
execFileSync(process.execPath, [CLI, "manifest", join(folder, "town")]);

const page = await openThreePage({ folders: { town: join(folder, "town") } });
after(page.close);
const call = (...args) => page.call("browser/stream-scene-page.js", ...args);
const widths = async (...args) => (await call("approach", ...args)).map(({ width }) => width);

// The screen has 1,386 px for a unit at distance 1. So a square of one unit covers 69 px from 20
// units away, 277 px from 5, and 1,386 px from 1.
for (const asset of ["own.hexnap", "shared/square1.hexnap"]) {
  test(`${asset} gets the size of texture that its distance shows`, async () => {
    const seen = await call("approach", { asset }, [20, 5, 1]);
    assert.deepEqual(
      seen.map(({ width }) => width),
      [128, 512, 2048],
    );
    assert.ok(seen[1].bytes < 0.1 * photo.length, `${seen[1].bytes} bytes`);
  });
}

test("detail follows a model's size, its scale, the options and an orthographic camera", async () => {
  const asset = "shared/square1.hexnap";
  assert.deepEqual(await widths({ asset: "shared/square8.hexnap" }, [160, 40]), [128, 512]);
  assert.deepEqual(await widths({ asset, scale: 8 }, [160, 40]), [128, 512]);
  assert.deepEqual(await widths({ asset }, [5], { saveData: true }), [128]);
  assert.deepEqual(await widths({ asset }, [500], { maxErrorPx: 0 }), [2048]);
  assert.equal(await call("widthInPlan", "own.hexnap", 20), 128);
  assert.equal(await call("widthInPlan", "own.hexnap", 1), 2048);
});

test("a large object is in view when its nearest part is", async () => {
  const placement = { asset: "own.hexnap", scale: 100 };
  assert.deepEqual(await widths(placement, [145], { visionRadius: 10 }), [2048]);
});

test("toGlb takes the whole image from a shared texture that has levels", async () => {
  const glb = await toGlb(small.file, { readShared: (name) => load(`town/shared/${name}`) });
  assert.ok(Buffer.from(glb).includes(photo));
});

for (const asset of ["tail.hexnap", "plain/tail.gltf"]) {
  test(`a distant copy of ${asset} has its clips, and moves alone`, async () => {
    const { rest, played, still } = await call("playOne", asset);
    assert.deepEqual(still, rest);
    assert.notDeepEqual(played, rest);
  });
}

test("objects follow the live catalogue, in either axes", async () => {
  const log = ["+1", "+2", "-1", "-2"];
  assert.deepEqual(await call("changeCatalogue", "tail.hexnap"), {
    log,
    points: [
      [1, 3, -8],
      [8, 0, 8],
    ],
    left: 1,
  });
  const { points } = await call("changeCatalogue", "tail.hexnap", { up: "y" });
  assert.deepEqual(points[0], [1, 2, -7]);
});

test("a plain glTF gets the files that it names from the loader", async () => {
  assert.deepEqual(await widths({ asset: "plain/square.gltf" }, [9]), [64]);
});

test("dispose leaves nothing in the renderer, and a sound is no model", async () => {
  const models = [
    "own.hexnap",
    "shared/square1.hexnap",
    "shared/square8.hexnap",
    "tail.hexnap",
    "plain/tail.gltf",
    "plain/square.gltf",
  ];
  const { before, during, shown, after } = await call("heldByRenderer", [...models, "bell.ogg"]);
  assert.equal(shown, models.length);
  assert.ok(during.geometries > before.geometries && during.textures > before.textures);
  assert.deepEqual(after, before);
});

test("what is left behind is unloaded by its decoded size, and comes back", async () => {
  // Each texture takes 39 MB once it is decoded, and under 2 MB as a file.
  const stops = await call("shuttle", ["shared/square1.hexnap", "own.hexnap"], 60e6);
  assert.deepEqual(
    stops.map(({ ids }) => ids),
    [[0], [1], [0]],
  );
  assert.equal(stops[0].width, 2048);
  assert.deepEqual(stops[2], stops[0]);
});

test("a required model that cannot be opened is reported, and fails playable", async () => {
  const asset = "plain/broken.gltf";
  assert.deepEqual(await call("failureOf", asset), { code: "load-failed", errors: [asset] });
  assert.deepEqual(page.problems, []);
});
