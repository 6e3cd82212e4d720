// The budget holds and nothing is fetched twice, by the server's own count.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { AssetLoader } from "hexnap/loader";

import { AssetHost, PIECE_BYTES } from "../support/asset-host.js";
import { HERE, fakeCaches, openLoader, virtualTime } from "../support/loader-rig.js";
import { seeded } from "../support/random.js";

const IMPORTANCE = { play: { a: 5, b: 1, c: 2 }, fight: { a: 1, b: 9 } };

/** Up to 30 kB a file; some have levels, needs or several placements. */
function randomLevel(random, count) {
  const below = (most) => Math.floor(random() * most);
  const specs = Array.from({ length: count }, (_, index) => {
    const bytes = below(20) === 0 ? 0 : 100 + below(below(4) ? 6000 : 30_000);
    const levels = [0.2, 0.5].map((share) => ({
      bytes: Math.ceil(share * bytes),
      quality: share + 0.4,
    }));
    return {
      bytes,
      kind: "abc"[below(3)],
      ...(bytes > 0 && below(2) && { levels }),
      ...(index > 0 && below(4) === 0 && { needs: [`${below(index)}.bin`] }),
    };
  });
  const objects = Array.from({ length: Math.round(1.5 * count) }, (_, id) => {
    return { id, asset: `${below(count)}.bin`, x: below(40), y: 0, required: below(15) === 0 };
  });
  const host = new AssetHost(specs);
  return { host, objects, below, levelBytes: specs.reduce((sum, { bytes }) => sum + bytes, 0) };
}

const FAULTS = {
  refuse: () => ({ refuse: true }),
  drop: (below) => ({ dropAt: below(3000) }),
  busy: (below) => ({ status: [500, 503, 429][below(3)], pageBytes: below(900) }),
  gone: (below) => below(4) === 0 && { status: 404, pageBytes: below(900) },
  stall: (below) => ({ stallAt: below(3000) }),
  long: (below) => ({ extraBytes: 1 + below(50_000) }),
  whole: () => ({ ignoreRange: true }),
};

function misbehave(host, below, names) {
  host.faultOf = ({ path, range = `0-${host.files.get(path).length - 1}` }) => {
    const fault = below(3) === 0 && FAULTS[names[below(names.length)]](below);
    if (!fault) return undefined;
    // A page that is longer than the request may not fit the budget, and then it is cut off.
    const [first, last] = range.match(/\d+/g);
    if (fault.pageBytes && !names.includes("long")) fault.pageBytes %= last - first + 1;
    return fault;
  };
}

test("seeded tours with teleports, new budgets and failures", async (t) => {
  const time = virtualTime(t);
  const { entries } = fakeCaches(t);
  const totals = { levels: 0, cuts: 0, errors: 0 };
  for (let seed = 1; seed <= Number(process.env.LOADER_SEEDS ?? 40); seed++) {
    const { host, objects, below, levelBytes } = randomLevel(seeded(seed), 16);
    const names = Object.keys(FAULTS).slice(0, [0, 5, 5, 7][seed % 4]);
    if (names.length > 0) misbehave(host, below, names);
    entries.clear();
    let spentBytes = 0;
    for (const isLastVisit of [false, true]) {
      let totalBytes = Math.floor((levelBytes * below(80)) / 100);
      const policy = ["optimal", "optimal", "paper", "threshold", "distance"][below(5)];
      const { loader, levels, errors, assertTrue } = await openLoader(t, host, {
        ...{ objects, totalBytes, importance: IMPORTANCE, concurrency: 1 + below(4) },
        ...{ retries: below(3), retryDelayMs: 20, stallMs: 50 },
        policy,
        sliceBytes: below(3) ? undefined : 2500,
      });
      let [view, isOver] = [HERE, false];
      loader.on("progress", ({ receivedBytes }) => (isOver ||= receivedBytes > totalBytes));
      for (let round = 0; round < 12; round++) {
        const activity = below(5) ? view.activity : ["play", "fight"][below(2)];
        view = { x: below(4) ? view.x + 2 : below(40), y: 0, activity };
        loader.update(view);
        if (below(8) === 0) loader.setTotalBytes((totalBytes = below(levelBytes / 2)));
        await time.pass(10 * below(5));
      }
      if (isLastVisit && names.length === 0) loader.setTotalBytes((totalBytes = Infinity));
      for (let x = 0; x <= 40; x += 10) {
        loader.update({ ...HERE, x });
        await time.until(loader.idle());
      }
      const what = `seed ${seed}`;
      // To learn that a reply is too long takes one byte past its end.
      const probes = host.requests.filter(({ fault }) => fault.extraBytes).length;
      const unseenBytes = host.sentBytes - (spentBytes += loader.receivedBytes);
      assert.ok(!isOver && unseenBytes >= 0 && unseenBytes <= probes, `${what}: ${unseenBytes}`);
      assert.deepEqual([host.open, loader.pendingBytes], [0, 0], what);
      assert.ok(host.mostOpen <= 4, what);
      if (!names.includes("whole")) assert.equal(host.repeatedBytes, 0, what);
      if (totalBytes === Infinity && !["paper", "threshold"].includes(policy)) {
        assert.deepEqual(
          objects.filter(({ id }) => loader.status(id) !== "complete"),
          [],
          what,
        );
      }
      assertTrue();
      totals.levels += levels.length;
      totals.errors += errors.length;
      loader.free();
    }
    totals.cuts += host.requests.filter(({ wasCut }) => wasCut).length;
  }
  assert.ok(totals.levels > 500 && totals.cuts > 50 && totals.errors > 20, JSON.stringify(totals));
});

for (const [title, names] of [
  ["drops connections and returns errors", ["refuse", "drop", "busy", "gone"]],
  ["also stalls, ignores Range and sends too much", Object.keys(FAULTS)],
]) {
  test(`a real server that ${title}`, async (t) => {
    const { host, objects, below, levelBytes } = randomLevel(seeded(names.length), 120);
    misbehave(host, below, names);
    const { url, acknowledge, close } = await host.listen();
    t.after(close);
    const totalBytes = Math.floor(0.4 * levelBytes);
    const { loader, levels, assertTrue } = await openLoader(t, host, {
      ...{ baseUrl: url, objects, totalBytes, importance: IMPORTANCE, retryDelayMs: 1 },
      stallMs: names.includes("stall") ? 200 : 60_000,
    });
    loader.on("progress", ({ asset }) => acknowledge(asset));
    for (let x = 0; x <= 40; x += 10) {
      loader.update({ ...HERE, x });
      await loader.idle();
    }
    assertTrue();
    assert.ok(levels.length > 40 && loader.receivedBytes > 0.8 * totalBytes);
    assert.ok(host.requests.filter(({ fault }) => Object.keys(fault).length > 0).length > 15);
    assert.ok(loader.receivedBytes <= Math.min(totalBytes, host.sentBytes));
    // What is in flight when the loader hangs up, as a new plan may make it, is all that goes
    // uncounted.
    const cuts = host.requests.filter(
      ({ wasCut, fault }) => wasCut || fault.extraBytes || fault.ignoreRange,
    );
    const inFlightBytes = 2 * PIECE_BYTES * cuts.length;
    assert.ok(host.sentBytes - loader.receivedBytes <= inFlightBytes);
    if (!names.includes("whole")) assert.ok(host.repeatedBytes <= inFlightBytes);
  });
}

test("a manifest's URL leads to its files, through a redirect, an error and gzip", async (t) => {
  const host = new AssetHost([{ bytes: 3000 }]);
  const manifest = { ...host.manifest, objects: [{ id: 1, asset: "0.bin", x: 0, y: 0 }] };
  const files = {
    "/v2/level.json": JSON.stringify(manifest),
    "/v2/0.bin": host.files.get("0.bin"),
  };
  let count = 0;
  const server = createServer(({ url }, response) => {
    if (count++ === 0) return response.writeHead(503).end();
    if (url === "/level.json") return response.writeHead(302, { location: "/v2/level.json" }).end();
    if (!files[url]) return response.writeHead(404).end();
    response.setHeader("content-encoding", "gzip").end(gzipSync(files[url]));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  const home = `http://127.0.0.1:${server.address().port}`;
  const options = {
    importance: { play: { thing: 1 } },
    totalBytes: 3000,
    visionRadius: 1,
    retryDelayMs: 1,
  };
  const loader = await AssetLoader.open(`${home}/level.json`, options);
  loader.update(HERE);
  await loader.idle();
  assert.deepEqual([loader.status(1), loader.receivedBytes], ["complete", 3000]);
  loader.free();
  await assert.rejects(AssetLoader.open(`${home}/none`, options), {
    code: "load-failed",
    message: /404/,
  });
  await assert.rejects(AssetLoader.open(`${home}/v2/0.bin`, options), {
    code: "bad-data",
    message: /not JSON/,
  });
});
