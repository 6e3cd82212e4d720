// A ten-minute walk that doubles back through 2 GB of assets with 64 MB of memory, on virtual time.
// Memory is read from the process and repeats from the host, so the loader's own books play no part.

import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { AssetLoader } from "hexnap/loader";

import { Link, onVirtualTime } from "../workloads/mission/link.js";
import { seeded } from "../workloads/random.js";
import { excerpt, isQuick, percent, region, size, target, targets } from "./lib/report.js";

setFlagsFromString("--expose-gc");
setFlagsFromString("--no-concurrent-array-buffer-sweeping");
const collectGarbage = runInNewContext("gc");

const SHARE = isQuick ? 0.1 : 1;
const [TOTAL_BYTES, WALK_MS, ROAD_LENGTH] = [2e9 * SHARE, 600_000 * SHARE, 2000 * SHARE];
const MEMORY_BYTES = 64e6;
const VISION_RADIUS = 15;
const ROAD_WIDTH = 16;
/** The walk turns at these shares of the road. */
const TURNS = [0, 0.6, 0.4, 1, 0.5];
const FRAME_MS = 100;
const SAMPLE_MS = 1000;
const SETUPS = {
  "Default cache": {},
  "Cache of 4 GB": { cacheBytes: 4e9 },
  "No cache": { cache: false },
  "Decoded to 4 times the bytes": { growth: 4 },
};

const random = seeded(1);
const noise = Uint8Array.from({ length: 5e6 }, () => 256 * random());
const [assets, objects] = [[], []];
for (let id = 0, leftBytes = TOTAL_BYTES; leftBytes > 0; id++) {
  const bytes = Math.round(200_000 * 15 ** random());
  const levels = [0.1, 0.4].map((share, at) => ({
    bytes: Math.round(share * bytes),
    quality: 0.5 + at / 4,
  }));
  const [kind, hash] = [random() < 0.2 ? "house" : "prop", id.toString(16).padStart(64, "0")];
  assets.push({ path: `${id}`, kind, bytes, levels, hash });
  const [x, y] = [ROAD_LENGTH * random(), ROAD_WIDTH * (random() - 0.5)];
  objects.push({ id, asset: `${id}`, x, y, required: random() < 0.05 });
  leftBytes -= bytes;
}

/** Every file is a window on the same noise, so the host and the cache need no memory for them. */
const fileOf = (id) => noise.subarray(id, id + assets[id].bytes);
const isStartOf = (id, bytes) => Buffer.compare(bytes, fileOf(id).subarray(0, bytes.length)) === 0;
const idAt = (url) => Number(url.split("/").at(-1));

/** Stands in for the Cache API. `lengthOf` is the longest prefix that it has of a file. */
function installCache() {
  const keys = new Set();
  const parse = (key) => [parseInt(key.split("/").at(-2), 16), Number(key.split("/").at(-1))];
  const cache = {
    keys: async () => [],
    delete: async (key) => keys.delete(key),
    async match(key) {
      const [id, bytes] = parse(key);
      return keys.has(key) ? new Response(fileOf(id).subarray(0, bytes)) : undefined;
    },
    async put(key, response) {
      assert.ok(isStartOf(parse(key)[0], new Uint8Array(await response.arrayBuffer())));
      keys.add(key);
    },
  };
  globalThis.caches = { open: async () => cache };
  const lengthOf = (id) =>
    Math.max(
      0,
      ...[...keys].filter((key) => key.includes(assets[id].hash)).map((key) => parse(key)[1]),
    );
  return { lengthOf };
}

function positionAt(timeMs) {
  const legs = TURNS.slice(1).map((turn, at) => turn - TURNS[at]);
  let left = (timeMs / WALK_MS) * legs.reduce((sum, leg) => sum + Math.abs(leg), 0);
  let share = 0;
  for (const leg of legs) {
    share += Math.sign(leg) * Math.min(left, Math.abs(leg));
    left = Math.max(0, left - Math.abs(leg));
  }
  return share * ROAD_LENGTH;
}

function liveBufferBytes() {
  collectGarbage();
  return process.memoryUsage().arrayBuffers;
}

async function walk({ growth = 1, ...options }) {
  const link = new Link({
    kbitPerSecond: [100_000],
    roundTripMs: 40,
    fileAt: (url) => fileOf(idAt(url)),
  });
  const cache = installCache();
  const result = { peakBytes: 0, cachedTwiceBytes: 0, inView: 0, shown: 0, lostRequired: 0 };
  const fetch = (url, init) => {
    const [, first = 0, last = Infinity] = /(\d+)-(\d+)/.exec(init.headers.Range ?? "") ?? [];
    const end = Math.min(Number(last) + 1, cache.lengthOf(idAt(url)));
    result.cachedTwiceBytes += Math.max(0, end - first);
    return link.fetch(url, init);
  };
  await onVirtualTime(link, seeded(2), async () => {
    const loader = await AssetLoader.open(
      { format: "hexnap-manifest", version: 1, assets, objects },
      {
        importance: { walking: { house: 3, prop: 1 } },
        totalBytes: Infinity,
        visionRadius: VISION_RADIUS,
        memoryBytes: MEMORY_BYTES,
        ...{ baseUrl: "http://assets.test/", fetch, verify: false, ...options },
      },
    );
    let x = 0;
    const isInView = (object) => Math.hypot(object.x - x, object.y) <= VISION_RADIUS;
    const decoded = new Map();
    loader.on("level", ({ asset, bytes }) => {
      if (!isStartOf(Number(asset), bytes)) process.exitCode = 1;
      decoded.set(asset, new Uint8Array(growth * bytes.length));
      loader.setMemoryCost(asset, growth * bytes.length);
    });
    loader.on("unload", ({ asset, objects: [object] }) => {
      result.lostRequired += Number(object.required && isInView(object));
      decoded.delete(asset);
    });
    const startBytes = liveBufferBytes();
    for (let timeMs = 0; timeMs < WALK_MS; timeMs += FRAME_MS) {
      x = positionAt(timeMs);
      loader.update({ x, y: 0, activity: "walking" });
      await link.runUntil(timeMs + FRAME_MS);
      if (timeMs % SAMPLE_MS > 0) continue;
      result.peakBytes = Math.max(result.peakBytes, liveBufferBytes() - startBytes);
      const inView = objects.filter(isInView);
      result.inView += inView.length;
      result.shown += inView.filter(({ asset }) => decoded.has(asset)).length;
    }
    loader.free();
    decoded.clear();
  });
  return { ...result, downloadedBytes: link.deliveredBytes };
}

const results = [];
for (const [name, setup] of Object.entries(SETUPS)) results.push({ name, ...(await walk(setup)) });

const most = (key) => Math.max(...results.map((result) => result[key]));
region(
  "memory",
  excerpt(
    results.map(({ name, peakBytes, downloadedBytes, shown, inView }) => ({
      Setup: name,
      "Peak memory": size(peakBytes),
      Downloaded: size(downloadedBytes),
      "Objects in view that show": percent(shown / inView),
    })),
    { rows: /Default|No cache/ },
  ),
  targets([
    target(
      "Peak memory: at most 64 MB",
      size(most("peakBytes")),
      most("peakBytes") <= MEMORY_BYTES,
    ),
    target(
      "Bytes requested while they were in the cache: none",
      most("cachedTwiceBytes"),
      most("cachedTwiceBytes") === 0,
    ),
    target(
      "Required objects unloaded in view: none",
      most("lostRequired"),
      most("lostRequired") === 0,
    ),
  ]),
);
