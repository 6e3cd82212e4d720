// The container and its loader: prefixes, sources, damage.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { crc32 } from "node:zlib";

import { SceneLod, loadScene, readSceneTable, sceneBytesNeeded } from "hexnap/three";
import { Box3, Group, Scene } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { DICTIONARY } from "../../pkg/dist/assets/container/dictionary.js";
import { SceneReader } from "../../pkg/dist/assets/container/reader.js";
import { bakery, everything } from "../support/bake.js";
import { drawnBy, finish, meshesIn, settle, trianglesIn } from "../support/baked-scene.js";
import { seeded } from "../support/random.js";
import { refuses } from "../support/refuses.js";

const { bake, save } = bakery();
const [{ file, levels }] = bake(save("all.glb", await everything().glb()));
const baseBytes = levels[0].bytes;
const whole = { ...levels.at(-1), totalBytes: file.length };

function shapeOf(loaded) {
  finish(loaded);
  return meshesIn(loaded.scene).map(drawnBy);
}
const first = await loadScene(file);
await first.done;
const fullShape = shapeOf(first);

const flipped = (offset) => file.with(offset, file[offset] ^ (1 << (offset % 8)));

/** A stream that gives what it is sent, and knows if it was cancelled. */
function tap() {
  const state = { isCancelled: false };
  state.stream = new ReadableStream({
    start: (controller) => (state.controller = controller),
    cancel: () => (state.isCancelled = true),
  });
  state.controller.enqueue(file.slice(0, baseBytes + 10));
  return state;
}

test("the header alone gives the table, under a standard checksum", () => {
  const header = file.slice(0, 20 + 12 * levels.length);
  assert.deepEqual(readSceneTable(header), levels);
  assert.equal(
    new DataView(header.buffer).getUint32(header.length - 4, true),
    crc32(header.subarray(0, -4)),
  );
  assert.deepEqual(
    [15, 16].map((end) => sceneBytesNeeded(file.subarray(0, end))),
    [16, baseBytes],
  );
  refuses(() => readSceneTable(header.subarray(0, -1)), "bad-data", /needs its first \d+ bytes/);
  refuses(() => sceneBytesNeeded(Buffer.from("glTF")), "bad-data", /not a baked scene/);
  refuses(() => sceneBytesNeeded(file.with(4, 3)), "unsupported", /version 3/);
  refuses(() => readSceneTable([1]), "invalid-argument", /Uint8Array/);
  assert.ok(levels.length > 8);
  assert.equal(whole.bytes, file.length);
  levels.slice(1).forEach(({ triangles, error }, before) => {
    assert.ok(triangles >= levels[before].triangles && error <= levels[before].error);
  });
});

test("any prefix past the base draws the whole scene, as the table says", async () => {
  const bounds = ({ scene }, precise) =>
    new Box3().setFromObject(scene.getObjectByName("ball"), precise);
  for (const [at, level] of levels.entries()) {
    const end = at % 2 === 0 ? level.bytes : (levels[at + 1]?.bytes ?? file.length + 1) - 1;
    const loaded = await loadScene(file.subarray(0, end));
    assert.deepEqual(await loaded.done, { ...level, totalBytes: file.length });
    assert.ok(bounds(loaded).expandByScalar(1e-3).containsBox(bounds(first, true)));
    assert.equal(shapeOf(loaded).length, fullShape.length);
    assert.equal(trianglesIn(loaded.scene), level.triangles);
  }
  const message = new RegExp(`needs its first ${baseBytes} bytes`);
  await assert.rejects(loadScene(file.subarray(0, baseBytes - 1)), { code: "bad-data", message });
});

test("detail shows as it arrives, even if update is never called", async () => {
  const loaded = await loadScene(file);
  await loaded.done;
  assert.equal(trianglesIn(loaded.scene), whole.triangles);
});

test("append takes the rest, cut anywhere, without waiting for each call", async () => {
  const random = seeded(3);
  const seen = [];
  const onProgress = ({ bytes }) => seen.push(bytes);
  const loaded = await loadScene(file.slice(0, baseBytes + 1).buffer, { onProgress, onError() {} });
  for (let at = baseBytes + 1; at < file.length;) {
    void loaded.append(file.subarray(at, (at += Math.floor(random() ** 4 * 3000))));
  }
  assert.deepEqual(await loaded.append(new Uint8Array(0)), whole);
  assert.deepEqual(
    seen,
    levels.map(({ bytes }) => bytes),
  );
  await assert.rejects(loaded.append(new Uint8Array(1)), {
    code: "bad-data",
    message: /more came/,
  });
  assert.deepEqual(shapeOf(loaded), fullShape);
});

test("a flipped bit is refused before its level is given out", () => {
  const random = seeded(5);
  const offsets = Array.from({ length: 600 }, (_, at) =>
    at < 300 ? at : (random() * file.length) | 0,
  );
  for (const offset of offsets) {
    const reader = new SceneReader();
    assert.throws(() => [...reader.push(flipped(offset))], { code: /bad-data|unsupported/ });
    assert.equal(reader.levels, levels.filter(({ bytes }) => bytes <= offset).length);
  }
  const reader = new SceneReader();
  const given = [...file].flatMap((byte) => [...reader.push(Uint8Array.of(byte))]);
  assert.deepEqual(given, [...new SceneReader().push(file)]);
});

test("after damage the scene stays good, and can go on from receivedBytes", async () => {
  await assert.rejects(loadScene(flipped(baseBytes - 9)), { code: "bad-data", message: /damaged/ });
  const loaded = await loadScene(flipped(levels[3].bytes + 5), { onError() {} });
  await assert.rejects(loaded.done, { code: "bad-data" });
  assert.deepEqual(
    [loaded.progress.bytes, loaded.receivedBytes],
    [levels[3].bytes, levels[3].bytes],
  );
  // Whole, but not the level that belongs here.
  await assert.rejects(loaded.append(file.subarray(levels[4].bytes)), { code: "bad-data" });
  await loaded.append(file.subarray(loaded.receivedBytes));
  assert.deepEqual(shapeOf(loaded), fullShape);
});

test("a stream resolves at the base, and says how it ended", async () => {
  const endings = [
    [({ controller }) => controller.close(), { code: "load-failed", message: /ended after/ }],
    [({ controller }) => controller.error(new Error("reset")), { code: "load-failed" }],
    [(_, aborter) => aborter.abort(), { name: "AbortError" }],
  ];
  for (const [end, error] of endings) {
    const [source, aborter] = [tap(), new AbortController()];
    const told = [];
    const onError = (error) => told.push(error);
    const loaded = await loadScene(source.stream, { signal: aborter.signal, onError });
    assert.equal(loaded.progress.bytes, baseBytes);
    end(source, aborter);
    await assert.rejects(loaded.done, error);
    assert.equal(source.isCancelled, aborter.signal.aborted);
    assert.equal(told.length, aborter.signal.aborted ? 0 : 1);
    finish(loaded);
    assert.equal(trianglesIn(loaded.scene), levels[0].triangles);
  }
});

test("a URL, a Range response and a failed request", async (t) => {
  const server = createServer(({ url, headers }, response) => {
    const [, start = 0, last] = /(\d+)-(\d+)?/.exec(headers.range) ?? [];
    response.statusCode = url === "/gone" ? 404 : headers.range ? 206 : 200;
    response.end(file.subarray(start, last && Number(last) + 1));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${server.address().port}/`);
  assert.deepEqual(await (await loadScene(url)).done, whole);
  const range = (text) => fetch(url, { headers: { range: `bytes=${text}` } });
  const loaded = await loadScene(await range(`0-${baseBytes + 99}`));
  await loaded.done;
  assert.deepEqual(await loaded.append(await range(`${loaded.receivedBytes}-`)), whole);
  await assert.rejects(loadScene(`${url}gone`), { code: "load-failed", message: /gone: HTTP 404/ });
});

test("damage after the base is reported though nothing awaits it", async (t) => {
  const warning = new Promise((resolve) => t.mock.method(console, "warn", resolve));
  await loadScene(flipped(levels[3].bytes + 5));
  assert.equal((await warning).code, "bad-data");
});

test("append takes any right answer to a range", async () => {
  const cut = baseBytes + 99;
  const from = (start) => {
    const headers = { "content-range": `bytes ${start}-${file.length - 1}/${file.length}` };
    return new Response(file.subarray(start), { status: 206, headers });
  };
  const pastEnd = () => new Response(null, { status: 416 });
  for (const reply of [new Response(file), from(cut - 50), new Response(file.subarray(cut))]) {
    const loaded = await loadScene(file.subarray(0, cut), { onError() {} });
    await assert.rejects(loaded.append(pastEnd()), { code: "load-failed", message: /416/ });
    await assert.rejects(loaded.append(from(cut + 1)), { message: /starts at byte/ });
    for (const each of [reply, pastEnd(), new Response(file)]) {
      assert.deepEqual(await loaded.append(each), whole);
    }
    assert.deepEqual(shapeOf(loaded), fullShape);
  }
});

test("a URL is resumed after lost connections, with or without ranges", async (t) => {
  const starts = [];
  const cuts = [baseBytes >> 1, levels[3].bytes + 5, file.length];
  const server = createServer(({ url, headers }, response) => {
    const start = url === "/ranges" ? Number(/\d+/.exec(headers.range) ?? 0) : 0;
    const cut = cuts[(starts.push(start) - 1) % cuts.length];
    response.writeHead(start > 0 ? 206 : 200, { "content-length": file.length - start });
    if (cut === file.length) response.end(file.subarray(start));
    else response.write(file.subarray(start, cut), () => response.socket.end());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  for (const path of ["ranges", "whole"]) {
    const loaded = await loadScene(`http://127.0.0.1:${server.address().port}/${path}`);
    assert.deepEqual(await loaded.done, whole);
    assert.deepEqual(shapeOf(loaded), fullShape);
  }
  assert.equal(starts.length, 6);
  // A stream that fails drops what it had queued, so a range may start before the cut.
  assert.ok(starts[2] > 0 && starts[2] <= cuts[1], `${starts}`);
});

test("scenes share a lod, and one may leave it while it loads", async () => {
  const lod = new SceneLod({ geomorphMs: 0 });
  const source = tap();
  const [stays, leaves] = [await loadScene(file, { lod }), await loadScene(source.stream, { lod })];
  assert.equal(lod.fullTriangles, 2 * whole.triangles);
  lod.remove(leaves.scene);
  source.controller.enqueue(file.slice(baseBytes + 10));
  source.controller.close();
  await Promise.all([stays.done, leaves.done]);
  const failing = () => assert.fail("the caller's fault");
  await assert.rejects(loadScene(file, { lod, onProgress: failing }), /the caller's fault/);
  assert.equal(lod.fullTriangles, whole.triangles);
  settle(stays, 0.5);
  const share = lod.drawnTriangles / whole.triangles;
  assert.ok(share > 0.43 && share <= 0.5, `${share}`);
});

test("a game can place skinned copies of a prefix, and replace them on a restart", async () => {
  const [lod, scene] = [new SceneLod(), new Scene()];
  async function place(old) {
    const model = await loadScene(file.slice(0, baseBytes), { lod });
    const copies = new Group().add(...[100, 200].map((x) => clone(model.scene).translateX(x)));
    scene.add(copies);
    lod.add(copies);
    for (const object of old ? [old.copies, old.model.scene] : []) {
      lod.remove(object.removeFromParent());
    }
    return { model, copies };
  }
  const { model } = await place(await place());
  await model.append(file.slice(baseBytes));
  scene.updateMatrixWorld();
  const middles = (root) =>
    meshesIn(root)
      .filter((mesh) => mesh.isSkinnedMesh)
      .map((mesh) => new Box3().setFromObject(mesh, true))
      .map(({ min, max }) => 100 * Math.round((min.x + max.x) / 200));
  assert.deepEqual([...new Set(middles(scene))], [100, 200]);
  assert.equal(meshesIn(scene).length, 2 * fullShape.length);
  assert.equal(lod.fullTriangles, 3 * whole.triangles);
});

test("bad arguments are refused", async () => {
  for (const args of [[7], [[1, 2]], [file, { lod: {} }], [file, { progress() {} }]]) {
    await assert.rejects(loadScene(...args), { code: "invalid-argument" });
  }
  await assert.rejects(loadScene(file, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

for (const version of [1, 2]) {
  test(`a stored file of version ${version} loads`, async () => {
    // `everything()`, baked with --position-bits 8 --attribute-bits 6, and levels for every mesh.
    const saved = readFileSync(
      new URL(`../fixtures/scene-everything-v${version}.hexnap`, import.meta.url),
    );
    const loaded = await loadScene(saved);
    assert.equal((await loaded.done).bytes, saved.length);
    finish(loaded);
    assert.equal(trianglesIn(loaded.scene), 4039);
    const { min, max } = new Box3().setFromObject(loaded.scene.getObjectByName("ball"), true);
    assert.deepEqual(
      [...min, ...max].map((value) => value.toFixed(1)).join(),
      "2.0,1.0,-1.0,4.0,5.5,1.0",
    );
  });
}

test("the dictionary that stored files depend on is unchanged", () => {
  assert.equal(crc32(Buffer.from(DICTIONARY)), 2001989282);
});
