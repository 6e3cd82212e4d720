import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { bakery } from "../support/bake.js";
import { CLI } from "../support/cli.js";
import { seeded } from "../support/random.js";
import {
  coloured,
  ktx2,
  ktx2Square,
  photograph,
  picture,
  texturedSquare,
} from "../support/textures.js";
import { openThreePage } from "../support/three-page.js";

const { folder, bake, save } = bakery();
const requests = [];
let drops = 0;
const page = await openThreePage({
  folders: { baked: folder },
  handle(request, response) {
    if (!/\/shared-\w+\.webp$/.test(request.url)) return false;
    requests.push(request.url);
    if (drops === 0) return false;
    drops--;
    response.writeHead(200, { "content-length": 99 }).write("R", () => response.destroy());
    return true;
  },
});
after(page.close);
const call = (...args) => page.call("browser/texture-scenes.js", ...args);
const photo = (seed) => photograph(256, seed).png().toBuffer();

/** Bakes three props that share a texture into a folder. */
async function bakePack(name, seed) {
  const image = await photo(seed);
  const inputs = [1, 2, 3].map((size) => save(`p${size}.gltf`, texturedSquare([image], { size })));
  return bake(...inputs, "-o", `${name}/`);
}

test("variants, clones and textures that load late all sharpen", async () => {
  const moved = { KHR_texture_transform: { offset: [0.5, 0] } };
  const shifted = (index) => ({
    pbrMetallicRoughness: { baseColorTexture: { index, extensions: moved } },
  });
  const gltf = texturedSquare(await Promise.all([1, 2, 3, 4].map(photo)), {
    materials: [coloured(0), shifted(1), shifted(2), coloured(3), shifted(4)],
    textures: [
      { source: 0 },
      { source: 1 },
      { source: 2 },
      { source: 3 },
      { source: 3, sampler: 0 },
    ],
    samplers: [{ wrapS: 33071 }],
    extensionsUsed: ["KHR_texture_transform"],
  });
  bake(save("ways.gltf", gltf));
  const { widths, own, closed } = await call("everyTexture", "/baked/ways.hexnap");
  assert.deepEqual(new Set(Object.values(widths)), new Set([256]), JSON.stringify(widths));
  assert.deepEqual([own, closed, page.problems], [3, 0, []]);
});

test("KTX2 is drawn from its small mips, and then as the original is", async () => {
  for (const kind of ["etc1s", "uastc"]) {
    bake(save(`${kind}.gltf`, ktx2Square(ktx2(kind))));
    const [base, whole] = await call("sharpen", `/baked/${kind}.hexnap`, `/baked/${kind}.gltf`);
    assert.deepEqual([base[0], whole[0], page.problems], [32, 128, []]);
    assert.ok(base[1] > 1 && base[1] < 20 && whole[1] < 0.5, `${base} then ${whole}`);
  }
});

test("a file of version 1 sharpens", async () => {
  const [[before], [whole]] = await call("sharpen", "/tests/fixtures/scene-everything-v1.hexnap");
  assert.ok(before < whole && whole === 80, `${before} then ${whole}`);
});

test("a shared texture is fetched once, and is once on the GPU", async () => {
  const urls = (await bakePack("urls", 5)).map(({ output }) => `/baked/${output}`);
  assert.deepEqual(await call("shareByUrl", urls), { widths: [256, 256, 256], moreOnGpu: 0 });
  assert.equal(requests.length, 1);
});

test("a shared texture is fetched again after a lost connection", async () => {
  const urls = (await bakePack("flaky", 9)).map(({ output }) => `/baked/${output}`);
  drops = 1;
  assert.deepEqual((await call("shareByUrl", urls)).widths, [256, 256, 256]);
  assert.equal(drops, 0);
});

test("the first draw has the true colours of a shared palette", async () => {
  const random = seeded(1);
  const palette = await picture(32, () => [0, 1, 2].map(() => 256 * random()))
    .png()
    .toBuffer();
  const inputs = ["a", "b"].map((name) => save(`${name}.gltf`, texturedSquare([palette])));
  const [{ output, needs }] = bake(...inputs, "-o", "palette/");
  assert.deepEqual([needs.length, await call("firstWidth", `/baked/${output}`)], [1, 32]);
});

test("bytes draw without their shared texture, which can be handed over", async () => {
  await bakePack("bytes", 6);
  const { before, covered, after } = await call("handOver", "/baked/bytes/", "p1.hexnap");
  assert.ok(before <= 64 && covered > 3000 && after === 256);

  await bakePack("listed", 7);
  spawnSync(process.execPath, [CLI, "manifest", "listed"], {
    cwd: folder,
  });
  assert.equal(await call("throughLoader", "/baked/listed/manifest.json", "p2.hexnap"), 256);
});

test("a missing shared texture is reported, and the scene keeps its stand-in", async () => {
  const [{ output, needs }] = await bakePack("lost", 8);
  rmSync(join(folder, needs[0].path));
  const { message, errors, width } = await call("failureOf", `/baked/${output}`);
  assert.match(message, /shared-.*HTTP 404/);
  assert.deepEqual([errors, width <= 64], [["load-failed"], true]);
});
