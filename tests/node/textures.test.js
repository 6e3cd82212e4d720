import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { toGlb } from "hexnap/glb";
import { addSharedTexture, loadScene } from "hexnap/three";
import sharp from "sharp";
import { read as readKtx2 } from "three/addons/libs/ktx-parse.module.js";

import { mimeTypeOf, sharedPart } from "../../pkg/dist/assets/container/images.js";
import { SceneReader } from "../../pkg/dist/assets/container/reader.js";
import { writeScene } from "../../pkg/dist/assets/container/write.js";
import { root } from "../../scripts/lib/shell.js";
import { bakery, gltfIo } from "../support/bake.js";
import { CLI } from "../support/cli.js";
import { seeded } from "../support/random.js";
import {
  coloured,
  imagesIn,
  ktx2,
  ktx2Square,
  photograph,
  picture,
  pixelError,
  texelsOf,
  texturedSquare,
} from "../support/textures.js";

const { folder, bake, save, load } = bakery();
const node = (...args) => spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
const photo = await photograph(256).png().toBuffer();

async function baked(gltf, ...flags) {
  const [result] = bake(save("square.gltf", gltf), ...flags);
  return { ...result, ...(await imagesIn(result.file)) };
}

async function widthsOf(files) {
  return (await Promise.all(files.map(texelsOf))).map(({ width }) => width);
}

function assertNear(actual, expected, tolerance) {
  const isNear = expected.every((value, at) => Math.abs(value - actual[at]) <= tolerance);
  assert.ok(isNear, `${actual} is not within ${tolerance} of ${expected}`);
}

function assertSameBytes(actual, expected) {
  assert.equal(Buffer.compare(actual, expected), 0);
}

test("each format becomes WebP at several sizes, about as good and as small as quality 80", async () => {
  const inputs = await Promise.all([
    photograph(512).png().toBuffer(),
    photograph(256, 2).jpeg({ quality: 97 }).toBuffer(),
    photograph(256, 3).webp({ lossless: true }).toBuffer(),
    photograph(256, 4).avif({ quality: 98, effort: 0 }).toBuffer(),
    photograph(256, 5).toColourspace("rgb16").png({ progressive: true }).toBuffer(),
    photograph(256, 6).toColourspace("b-w").jpeg({ quality: 97 }).toBuffer(),
  ]);
  const { images, warnings } = await baked(texturedSquare(inputs));
  assert.deepEqual(warnings, []);
  for (const [index, sizes] of images.entries()) {
    assert.deepEqual(await widthsOf(sizes), index === 0 ? [32, 128, 512] : [64, 256]);
    assert.ok(sizes.every((size) => mimeTypeOf(size) === "image/webp"));
    const usual = await sharp(inputs[index]).webp({ quality: 80 }).toBuffer();
    assert.ok(Buffer.concat(sizes).length < 1.1 * usual.length);
    const errors = [sizes.at(-1), usual].map((each) => pixelError(each, inputs[index]));
    assert.ok((await errors[0]) < 1.1 * (await errors[1]), `image ${index}`);
  }
});

test("an image that cannot be made smaller is kept, and the flags choose the encoding", async () => {
  const lean = await photograph(256).webp({ quality: 30 }).toBuffer();
  assertSameBytes((await baked(texturedSquare([lean]))).images[0].at(-1), lean);
  const sizesWith = async (...flags) => (await baked(texturedSquare([photo]), ...flags)).images[0];
  for (const format of ["avif", "jpeg"]) {
    const sizes = await sizesWith("--texture-format", format);
    assert.deepEqual(sizes.map(mimeTypeOf), Array(2).fill(`image/${format}`));
  }
  assertSameBytes((await sizesWith("--texture-format", "keep")).at(-1), photo);
  assert.equal(await pixelError((await sizesWith("--texture-quality", "100")).at(-1), photo), 0);
  assert.deepEqual(await widthsOf(await sizesWith("--textures-first")), [256]);
});

test("colour is averaged as light, data as numbers, and normals stay of unit length", async () => {
  const random = seeded(1);
  // Each pair of texels has one of each value, in either order.
  const stripes = (...values) =>
    picture(512, (x) => {
      if (x % 2 === 0 && random() < 0.5) values.reverse();
      return values[x % 2];
    })
      .png()
      .toBuffer();
  const inputs = await Promise.all([
    stripes([0, 0, 0], [255, 255, 255]),
    // Alpha must not weigh the channels of data, or of an opaque colour.
    stripes([0, 0, 0, 0], [255, 255, 255, 255]),
    stripes([26, 128, 204], [230, 128, 204]),
    stripes([0, 0, 0, 0], [255, 255, 255, 255]),
  ]);
  const materials = [
    { ...coloured(0), occlusionTexture: { index: 1 }, normalTexture: { index: 2 } },
    coloured(3),
  ];
  const { images } = await baked(texturedSquare(inputs, { materials }));
  const expected = [Array(3).fill(188), Array(4).fill(128), [128, 128, 255], Array(3).fill(188)];
  for (const [index, [small]] of images.entries()) {
    assertNear((await texelsOf(small)).at(5, 5), expected[index], 6);
  }
});

test("the channels of a packed map do not leak into each other", async () => {
  const random = seeded(2);
  const packed = picture(128, (x, y) => [255 * (x % 2), 100 + 40 * random(), 255 * (y % 2)]);
  const input = await packed.png({ compressionLevel: 0 }).toBuffer();
  const materials = [{ pbrMetallicRoughness: { metallicRoughnessTexture: { index: 0 } } }];
  const { images } = await baked(texturedSquare([input], { materials }));
  assert.ok((await pixelError(images[0].at(-1), input)) < 2);
});

test("a map that is only occlusion keeps its red, and pays for no other channel", async () => {
  const random = seeded(3);
  const packed = picture(128, (x) => [2 * x, 255 * random(), 255 * random()]);
  const input = await packed.png().toBuffer();
  const materials = [{ occlusionTexture: { index: 0 } }];
  const whole = (await baked(texturedSquare([input], { materials }))).images[0].at(-1);
  const { at } = await texelsOf(whole);
  for (const x of [0, 40, 127]) assert.ok(Math.abs(at(x, 64)[0] - 2 * x) <= 3);
  assert.ok(whole.length < input.length / 10);
});

test("neither a colour profile nor an EXIF orientation is applied", async () => {
  const inputs = await Promise.all([
    photograph(256).withIccProfile("p3").png().toBuffer(),
    photograph(256).withMetadata({ orientation: 6 }).jpeg({ quality: 97 }).toBuffer(),
    photograph(256).withMetadata({ orientation: 6 }).jpeg({ quality: 10 }).toBuffer(),
  ]);
  const { images } = await baked(texturedSquare(inputs), "--texture-quality", "100");
  for (const [index, sizes] of images.entries()) {
    assert.equal(await pixelError(sizes.at(-1), inputs[index]), 0);
    assert.equal((await sharp(sizes.at(-1)).metadata()).orientation, undefined);
    const { at, width } = await texelsOf(sizes[0]);
    const [red, green] = at(width - 1, 0);
    assert.ok(red > green + 100);
  }
});

test("a cut-out keeps its coverage, and hidden colour neither bleeds nor is lost", async () => {
  const random = seeded(3);
  const isLeaf = (x) => x < 128 && random() < 0.25;
  const leaves = picture(256, (x) =>
    isLeaf(x) ? [60 * random(), 150 + 60 * random(), 0, 255] : [255, 0, 255, 0],
  );
  const input = await leaves.png().toBuffer();
  const materials = [{ ...coloured(0), alphaMode: "MASK" }];
  const [[small, whole]] = (await baked(texturedSquare([input], { materials }))).images;
  for (const file of [small, whole]) {
    const { data, width } = await texelsOf(file);
    const drawn = data.filter((value, at) => at % 4 === 3 && value >= 128).length;
    assertNear([drawn / width ** 2], [0.125], 0.04);
  }
  const { at } = await texelsOf(small);
  assertNear(at(10, 10), [30, 180, 0], 25);
  assert.ok(at(32, 10)[1] > 120, "the transparent texel beside a leaf is green");
  assertNear((await texelsOf(whole)).at(200, 10), [255, 0, 255, 0], 8);
});

test("palettes and pixel art are exact, and small ones are whole from the start", async () => {
  const random = seeded(4);
  const anyColour = () => [0, 1, 2].map(() => 256 * random());
  const colours = Array.from({ length: 16 }, anyColour);
  const pictures = [
    picture(16, anyColour),
    picture(128, () => colours[Math.floor(16 * random())]),
    picture(512, (x, y) => colours[x >> 5].map((value) => (value * (512 + y)) / 1024)),
    picture(64, anyColour),
  ];
  const inputs = await Promise.all(pictures.map((each) => each.png().toBuffer()));
  const textures = inputs.map((_, source) => ({ source, sampler: source === 3 ? 0 : undefined }));
  const sharpEdged = texturedSquare(inputs, { textures, samplers: [{ magFilter: 9728 }] });
  for (const [index, sizes] of (await baked(sharpEdged)).images.entries()) {
    assert.equal(sizes.length, 1);
    assert.equal(await pixelError(sizes[0], inputs[index]), 0);
  }
  const pointSampled = await baked(texturedSquare([inputs[3]], { uvScale: 0 }));
  assert.equal(await pixelError(pointSampled.images[0][0], inputs[3]), 0);
});

test("equal images are stored once, and a fallback that is never shown is dropped", async () => {
  const once = await baked(texturedSquare([photo]));
  const thrice = await baked(texturedSquare([photo, photo, photo]));
  assert.ok(thrice.bytes < once.bytes + 150);
  const sources = thrice.json.textures.map(({ source }) => source);
  assert.deepEqual(sources, [0, 0, 0]);

  const fallback = await photograph(256, 2).png().toBuffer();
  const textures = [{ source: 0, extensions: { EXT_texture_webp: { source: 1 } } }];
  const webp = await sharp(photo).webp({ lossless: true }).toBuffer();
  const more = { textures, materials: [coloured(0)], extensionsUsed: ["EXT_texture_webp"] };
  const { bytes, json } = await baked(texturedSquare([fallback, webp], more));
  assert.deepEqual(json.textures, [{ source: 1 }]);
  assert.ok(bytes < once.bytes + 200);
});

test("a level's error is half a texel in the world, and less for a flat image", async () => {
  const errorOf = async (image, more) =>
    (await baked(texturedSquare([image], more))).levels[0].error;
  const scale = { KHR_texture_transform: { scale: [4, 4] } };
  const tiled = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0, extensions: scale } } }];
  assertNear([await errorOf(photo, { size: 64 })], [0.5], 0.01);
  assertNear([await errorOf(photo, { size: 64, uvScale: 2, materials: tiled })], [0.5 / 8], 0.01);
  const smooth = await sharp(photo).blur(3).png().toBuffer();
  assert.ok((await errorOf(smooth, { size: 64 })) < 0.2);
});

test("KTX2 streams by its mips, and ends as the file that came", async () => {
  for (const input of [ktx2("etc1s"), ktx2("uastc")]) {
    const { images, bytes } = await baked(ktx2Square(input));
    const [small, whole] = images[0].map((file) => readKtx2(new Uint8Array(file)));
    assertSameBytes(images[0][1], input);
    assert.deepEqual([small.pixelWidth, small.pixelHeight], [32, 32]);
    assert.deepEqual(small.levels, whole.levels.slice(2));
    assert.deepEqual(small.globalData?.imageDescs, whole.globalData?.imageDescs.slice(2));
    assert.deepEqual(small.globalData?.selectorsData, whole.globalData?.selectorsData);
    assert.ok(bytes < input.length + 1200);
  }
});

test("a damaged image, or any image without sharp, is kept with a warning", async () => {
  const cut = photo.subarray(0, 5000);
  const { images, warnings } = await baked(texturedSquare([cut]));
  assertSameBytes(images[0][0], cut);
  assert.match(warnings.join(), /^the texture 0 is not re-encoded/);

  const refuse = `export const resolve = (name, context, next) => next(name === "sharp" ? "./none.js" : name);`;
  save("hooks.mjs", refuse);
  save("no-sharp.mjs", `(await import("node:module")).register("./hooks.mjs", import.meta.url);`);
  save("two.gltf", texturedSquare([photo, cut]));
  const { status, stderr } = node("--import", "./no-sharp.mjs", CLI, "bake", "two.gltf");
  assert.equal(status, 0, stderr);
  assert.equal(stderr.match(/npm install sharp/g).length, 1);
  assertSameBytes((await imagesIn(load("two.hexnap"))).images[0][0], photo);
});

test("a texture that inputs share is one file, which the manifest lists as their need", async () => {
  const other = await photograph(256, 2).png().toBuffer();
  const inputs = [[photo], [other, photo], [await photograph(256, 3).png().toBuffer()]].map(
    (images, at) => save(`prop${at}.gltf`, texturedSquare(images)),
  );
  const results = bake(...inputs, "-o", "pack/props/");
  const [[{ path }], second, third] = results.map(({ needs }) => needs);
  assert.deepEqual([second, third], [results[0].needs, []]);
  assert.ok(results[0].bytes < 0.2 * load(path).length);
  assert.ok((await pixelError(load(path), photo)) < 5);
  const name = path.slice("pack/props/".length);
  assert.deepEqual((await loadScene(results[1].file)).needs, [name]);

  assert.equal(node(CLI, "manifest", "pack").stderr, "");
  const { assets } = JSON.parse(Buffer.from(load("pack/manifest.json")));
  const needs = assets.map((asset) => asset.needs);
  assert.deepEqual(needs, [[`props/${name}`], [`props/${name}`], undefined, undefined]);

  // Later bakes leave the file alone, whether they need it or another.
  const writtenAt = () => statSync(join(folder, path), { bigint: true }).mtimeNs;
  const before = writtenAt();
  bake(...inputs, "-o", "pack/props/");
  bake(...inputs, "-o", "pack/props/", "--texture-quality", "50");
  assert.equal(writtenAt(), before);
  assert.equal(readdirSync(join(folder, "pack/props")).length, 5);

  const [alone] = bake(...inputs, "-o", "alone/", "--standalone");
  assertSameBytes(alone.file, bake(inputs[0])[0].file);
  const [{ needs: lost }] = bake(...inputs, "-o", "lost/");
  rmSync(join(folder, lost[0].path));
  assert.match(node(CLI, "manifest", "lost").stderr, /prop0.hexnap needs shared-.* missing/);
});

test("an output never replaces a file that another input names", () => {
  save("first.hexnap", photo);
  save("first.gltf", texturedSquare([photo]));
  save("second.gltf", texturedSquare([photo], { images: [{ uri: "first.hexnap" }] }));
  assert.match(node(CLI, "bake", "first.gltf", "second.gltf").stderr, /it is one of the inputs/);
  assertSameBytes(load("first.hexnap"), photo);
});

test("a shared texture's name cannot lead out of the scene's folder", async () => {
  const [{ file }] = bake(save("plain.gltf", texturedSquare([photo])));
  const [base] = new SceneReader().push(file);
  const good = "shared-0123456789abcdef.webp";
  const naming = (name) => {
    const parts = [...base, { kind: "shared", index: 0, bytes: sharedPart(name, false) }];
    return writeScene([{ parts, triangles: 2, error: 0 }]);
  };
  assert.deepEqual((await loadScene(naming(good))).needs, [good]);
  for (const name of [`../${good}`, `/${good}`, `..\\${good}`, `${good}/..`, `${good}\n`, ""]) {
    await assert.rejects(loadScene(naming(name)), { code: "bad-data" });
  }
  assert.throws(() => addSharedTexture("props/atlas.png", photo), { code: "invalid-argument" });
  assert.throws(() => addSharedTexture(good, Buffer.from("<html>")), { code: "bad-data" });
});

test("a stored scene of version 2 gets the whole of its stored shared texture", async () => {
  const stored = (name) => readFileSync(join(root, "tests/fixtures", name));
  const readShared = () => stored("texture-v2.hxtex");
  const glb = await toGlb(stored("scene-shared-v2.hexnap"), { readShared });
  const [texture] = (await gltfIo.readBinary(glb)).getRoot().listTextures();
  assert.deepEqual(await widthsOf([texture.getImage()]), [272]);
  const error = await pixelError(await photograph(272).png().toBuffer(), texture.getImage());
  // It was stored at quality 30. Without its grain, it would be out by 12.5.
  assert.ok(error < 10, `${error}`);
});
