// The loader's live catalogue and its memory budget, judged by the events and the host's books.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AssetHost } from "../support/asset-host.js";
import { fakeCaches, HERE, many, openLoader, virtualTime } from "../support/loader-rig.js";
import { seeded } from "../support/random.js";

const LEVELLED = { bytes: 1000, levels: [{ bytes: 100, quality: 0.5 }] };
const at = (id, x, more) => ({ id, asset: `${id}.bin`, x, y: 0, ...more });

/** A loader, and a game that holds what its events say. */
async function play(t, host, options, costOf = (bytes) => bytes) {
  const rig = await openLoader(t, host, options);
  const { loader } = rig;
  const [held, unloads, faults] = [new Map(), [], []];
  const needsOf = (path) => host.manifest.assets.find((it) => it.path === path).needs ?? [];
  const game = { ...rig, held, unloads, faults, peakBytes: 0 };
  loader.on("level", ({ asset, bytes, offset }) => {
    if (offset !== (held.get(asset) ?? 0)) faults.push(`${asset} came from ${offset}`);
    if (!needsOf(asset).every((need) => held.has(need))) faults.push(`${asset} came early`);
    held.set(asset, bytes.length);
    const total = [...held.values()].reduce((sum, length) => sum + costOf(length), 0);
    game.peakBytes = Math.max(game.peakBytes, total);
  });
  loader.on("unload", ({ asset }) => {
    unloads.push(asset);
    if (!held.delete(asset)) faults.push(`${asset} was not held`);
    if ([...held.keys()].some((it) => needsOf(it).includes(asset))) {
      faults.push(`${asset} is needed`);
    }
  });
  game.go = (x, activity = "play") => {
    loader.update({ ...HERE, x, activity });
    return loader.idle();
  };
  return game;
}

test("a level may start empty, and a later copy of a file is told of at once", async (t) => {
  const host = new AssetHost([{ bytes: 500, needs: ["1.bin"] }, { bytes: 300 }]);
  const { loader, levels, go } = await play(t, host, { objects: [] });
  const placed = [];
  loader.on("place", (event) => placed.push(event));
  await go(0);
  loader.add(at(0, 0));
  await loader.idle();
  assert.deepEqual(
    levels.map(({ objects }) => objects),
    [[], [at(0, 0)]],
  );
  loader.remove(0);
  assert.throws(() => loader.status(0), { code: "unknown-id" });
  loader.add(at(0, 900, { scale: 2 }));
  assert.deepEqual(placed, [{ asset: "0.bin", object: at(0, 900, { scale: 2 }) }]);
  assert.throws(() => loader.add(at(0, 0)), /two objects have the id 0/);
  assert.throws(() => loader.add(at(7, 0)), /not in the manifest/);
  await loader.idle();
  assert.equal(host.sentBytes, 800);
});

test("an object is fetched when it moves into view, in three dimensions and by its size", async (t) => {
  const host = new AssetHost([{ bytes: 10 }, { bytes: 10, radius: 5 }]);
  const objects = [at(0, 0, { z: 50 }), at(1, 19, { scale: 2 })];
  const { loader, held } = await play(t, host, { objects, policy: "distance" });
  loader.update({ ...HERE, z: 0 });
  await loader.idle();
  assert.deepEqual([...held.keys()], ["1.bin"]);
  loader.move(0, { x: 0, y: 0, z: 9 });
  loader.update({ ...HERE, z: 0 });
  await loader.idle();
  assert.equal(loader.status(0), "complete");
  assert.equal(objects[0].z, 50);
});

test("a removed object's file stops coming, and resumes for the next", async (t) => {
  const host = new AssetHost([{ bytes: 50_000 }]);
  const { loader, levels, go } = await play(t, host, { sliceBytes: 5000 });
  const stop = loader.on("progress", () => (stop(), loader.remove(0)));
  await go(0);
  assert.deepEqual([host.sentBytes, levels.length], [5000, 0]);
  loader.add({ ...at(0, 0), id: 2 ** 32 - 1 });
  await loader.idle();
  assert.deepEqual([host.sentBytes, levels.length], [50_000, 1]);
});

test("bytes are reserved for a required object from when it is added", async (t) => {
  const host = new AssetHost(many(2, { bytes: 600 }));
  const { loader, go } = await play(t, host, { objects: [at(0, 0)], totalBytes: 1000 });
  loader.add(at(1, 500, { required: true }));
  await go(0);
  assert.equal(loader.whySkipped(0), "saved-for-later");
  loader.remove(1);
  await loader.idle();
  assert.equal(loader.status(0), "complete");
});

const ROAD = { objects: many(6).map((_, id) => at(id, 100 * id)), memoryBytes: 4000 };

test("the farthest files are unloaded, and come back from the cache for nothing", async (t) => {
  fakeCaches(t);
  const host = new AssetHost(many(6, { bytes: 1000 }));
  const { loader, go, unloads, assertTrue } = await play(t, host, { ...ROAD, totalBytes: 6000 });
  for (const x of [0, 100, 200, 300, 400, 500]) await go(x);
  assert.deepEqual([unloads, loader.status(0)], [["0.bin", "1.bin", "2.bin"], "unloaded"]);
  await go(0);
  assert.deepEqual([unloads[3], loader.status(0)], ["5.bin", "complete"]);
  assert.deepEqual([host.sentBytes, loader.spentBytes], [6000, 6000]);
  assertTrue();
});

for (const loss of ["no cache", "a cleared cache"]) {
  test(`with ${loss} a file is paid for again, within the budget`, async (t) => {
    const entries = loss === "no cache" ? undefined : fakeCaches(t).entries;
    const host = new AssetHost(many(6, { bytes: 1000 }));
    const { loader, go } = await play(t, host, { ...ROAD, totalBytes: 7500 });
    for (const x of [0, 100, 200, 300, 400, 500]) await go(x);
    entries?.clear();
    await go(0);
    await go(100);
    assert.deepEqual([loader.status(0), loader.whySkipped(1)], ["complete", "over-budget"]);
    assert.equal(host.sentBytes, 7000);
  });
}

test("a required file that could never come back stays", async (t) => {
  const objects = ROAD.objects.map((it) => ({ ...it, required: true }));
  const host = new AssetHost(many(6, { bytes: 1000 }));
  const { go, held } = await play(t, host, { ...ROAD, objects, totalBytes: 6000 });
  for (const x of [0, 100, 200, 300, 400, 500]) await go(x);
  assert.equal(held.size, 6);
});

test("by default, files are unloaded only from a game that listens", async (t) => {
  for (const listens of [false, true]) {
    const options = { objects: ROAD.objects, memoryCost: () => 1e8 };
    const { loader } = await openLoader(t, new AssetHost(many(6, { bytes: 10 })), options);
    if (listens) loader.on("unload", () => {});
    for (const { x } of ROAD.objects) {
      loader.update({ ...HERE, x });
      await loader.idle();
    }
    assert.equal(loader.status(0), listens ? "unloaded" : "complete");
    assert.equal(loader.usedMemoryBytes, listens ? 2e8 : 6e8);
  }
});

test("when the view does not fit, first levels go before detail, and nothing flickers", async (t) => {
  fakeCaches(t);
  const time = virtualTime(t);
  const host = new AssetHost(many(8, LEVELLED));
  const objects = many(8).map((_, id) => at(id, 1 + id));
  const game = await play(t, host, { objects, memoryBytes: 5000 });
  let frame = 0;
  const pace = () => game.loader.update({ ...HERE, x: Math.sin(frame++ / 5) });
  await time.play(3000, pace);
  const settled = game.unloads.length;
  await time.play(10_000, pace);
  assert.deepEqual([game.held.size, game.unloads.length], [8, settled]);
  assert.ok([...game.held.values()].includes(1000) && game.peakBytes <= 5000);
});

test("the least important give way, but not what is required and in view", async (t) => {
  fakeCaches(t);
  const host = new AssetHost(["thing", "thing", "foe"].map((kind) => ({ kind, bytes: 1000 })));
  const { loader, go, held } = await play(t, host, {
    importance: { play: { thing: 5, foe: 1 }, fight: { thing: 1, foe: 5 } },
    objects: [at(0, 2, { required: true }), at(1, 2), at(2, 2)],
    memoryBytes: 3000,
    concurrency: 1,
  });
  await go(0);
  assert.equal(loader.whySkipped(2), "over-memory");
  await go(0, "fight");
  assert.deepEqual([[...held.keys()], loader.whySkipped(1)], [["0.bin", "2.bin"], "over-memory"]);
});

test("a reported cost unloads at once, and is expected of later files", async (t) => {
  fakeCaches(t);
  const host = new AssetHost(many(6, { bytes: 1000 }));
  const { loader, go, held } = await play(t, host, { ...ROAD, memoryBytes: 25_000 });
  for (const x of [0, 100, 200]) await go(x);
  loader.setMemoryCost("2.bin", 10_000);
  await loader.idle();
  assert.deepEqual([...held.keys()], ["1.bin", "2.bin"]);
  await go(300);
  assert.deepEqual([[...held.keys()], loader.usedMemoryBytes], [["2.bin", "3.bin"], 20_000]);
});

test("random walks and edits keep both budgets, and end with the view loaded", async (t) => {
  const time = virtualTime(t);
  let unloadCount = 0;
  for (let seed = 1; seed <= 24; seed++) {
    const random = seeded(seed);
    const below = (count) => Math.floor(count * random());
    const { entries } = fakeCaches(t);
    const needs = (id) => (id > 3 && below(2) ? [`${below(3)}.bin`] : id === 2 ? ["0.bin"] : []);
    const specs = many(24).map((_, id) => ({
      ...(below(2) && LEVELLED),
      bytes: 1000 + id,
      needs: needs(id),
    }));
    const host = new AssetHost(specs);
    const spawn = (id) => ({ ...at(below(24), below(200)), id });
    const objects = new Map(many(15).map((_, id) => [id, spawn(id)]));
    const [isTight, cache] = [seed % 2 === 0, seed % 3 > 0];
    const options = {
      ...{ cache, objects: [...objects.values()], sliceBytes: 400 },
      policy: seed % 8 < 2 ? "distance" : "optimal",
      totalBytes: isTight ? 20_000 : Infinity,
      memoryBytes: isTight ? 9000 : 32_000,
      memoryCost: (_, bytes) => 2 * bytes,
    };
    const game = await play(t, host, options, (bytes) => 2 * bytes);
    const { loader } = game;
    const edit = () => {
      const id = below(30);
      if (!objects.has(id)) loader.add(objects.set(id, spawn(id)).get(id));
      else if (below(2)) loader.move(id, Object.assign(objects.get(id), { x: below(200) }));
      else if (objects.delete(id)) loader.remove(id);
    };
    const stop = loader.on("progress", () => below(8) || edit());
    let x = 0;
    await time.play(8000, () => {
      x = below(20) ? x + 6 * random() - 2 : below(200);
      edit();
      loader.update({ ...HERE, x });
      assert.ok(loader.usedMemoryBytes <= options.memoryBytes, `seed ${seed}`);
    });
    stop();
    await time.play(3000, () => loader.update({ ...HERE, x }));
    await time.until(loader.idle());
    assert.deepEqual(game.faults, [], `seed ${seed}`);
    assert.ok(game.peakBytes <= options.memoryBytes, `seed ${seed}`);
    assert.ok(host.askedBytes <= options.totalBytes);
    if (cache) assert.equal(host.repeatedBytes, 0, `seed ${seed}`);
    else assert.equal(entries.size, 0);
    for (const { id, asset, x: objectX } of isTight ? [] : objects.values()) {
      if (Math.abs(objectX - x) <= 10) assert.ok(game.held.has(asset), `seed ${seed}, ${id}`);
    }
    game.assertTrue();
    unloadCount += game.unloads.length;
    loader.free();
  }
  assert.ok(unloadCount > 100);
});
