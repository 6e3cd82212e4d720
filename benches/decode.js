// How fast mesh streams decode, and the longest task that loading a baked scene gives a page.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { init, ProgressiveMesh } from "hexnap";
import { init as initImport, readPly } from "hexnap/import";

import { root } from "../scripts/lib/shell.js";
import { ModelMaker, bakery } from "../tests/support/bake.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { bare, sheet, terrain } from "../tests/support/mesh-shapes.js";
import { openThreePage } from "../tests/support/three-page.js";
import { median, timeMs } from "../tests/support/timing.js";
import { chainOfHalvings } from "./lib/chain.js";
import {
  atLeast,
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  rounded,
  skipWithout,
  targets,
  whole,
} from "./lib/report.js";

skipWithout(needsData);
await Promise.all([init(), initImport()]);

const RUNS = isQuick ? 1 : 5;
const BUNNY = dataPath("meshes", "stanford-bunny.ply");

/**
 * `firstRatio` is what this benchmark measured with the decoder of commit 496316a, for version 1.
 * The chain does not change, so it carries that figure to another machine.
 */
const STREAMS = [
  { name: "Bunny, 69k", mesh: bare(readPly(readFileSync(BUNNY))), firstRatio: 1.43 },
  { name: "Terrain, 65k", mesh: terrain(180, 0.1), firstRatio: 1.7 },
];

function timeDecoding({ name, mesh, firstRatio }) {
  const built = ProgressiveMesh.build(mesh);
  const bytes = built.toBytes();
  built.free();
  const runs = Array.from({ length: 3 * RUNS }, () => ({
    readMs: timeMs(() => ProgressiveMesh.fromBytes(bytes).free()),
    chainMs: timeMs(() => chainOfHalvings(mesh)),
  })).slice(RUNS);
  const ratio = median(runs.map(({ readMs, chainMs }) => readMs / chainMs));
  return {
    name,
    readMs: median(runs.map(({ readMs }) => readMs)),
    ratio,
    gain: firstRatio / ratio,
  };
}

/** Hills of a million triangles, with normals and texture coordinates. */
function hills() {
  const cells = isQuick ? 100 : 708;
  const mesh = sheet(cells, cells, (u, v) => {
    const height = 0.02 * Math.sin(40 * u) * Math.sin(31 * v);
    const slopes = [
      0.8 * Math.cos(40 * u) * Math.sin(31 * v),
      0.62 * Math.sin(40 * u) * Math.cos(31 * v),
    ];
    const normal = [-slopes[0], -slopes[1], 1].map((each) => each / Math.hypot(...slopes, 1));
    return { position: [u, v, height], normal, uv: [u, v] };
  });
  const maker = new ModelMaker();
  maker.node("hills", maker.primitive(mesh, maker.material("grass")));
  return maker.glb();
}

/** The milliseconds of each task that the page's thread ran between its two marks. */
function tasksIn(events) {
  const [start, end] = ["start", "end"].map((mark) => events.find(({ name }) => name === mark));
  return events
    .filter(({ name, pid, tid }) => name === "RunTask" && pid === start.pid && tid === start.tid)
    .filter(({ ts, dur }) => ts + dur > start.ts && ts < end.ts)
    .map(({ dur, tdur = dur }) => Math.min(dur, tdur) / 1000);
}

async function loadInNewPage({ browser, url }, file, hasWorker) {
  const page = await browser.newPage();
  await page.goto(url);
  if (!hasWorker) await page.evaluate("delete globalThis.Worker");
  await page.evaluate(
    `import("/benches/lib/decode-page.js").then((it) => (globalThis.it = it), 0)`,
  );
  const categories = ["disabled-by-default-devtools.timeline", "blink.user_timing"];
  await browser.startTracing(page, { categories });
  const result = await page.evaluate(`it.load("/baked/${file}")`);
  const tasks = tasksIn(JSON.parse(await browser.stopTracing()).traceEvents);
  await page.close();
  return { ...result, longestMs: Math.max(...tasks) };
}

async function timeLoading(site, file) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await loadInNewPage(site, file, true));
  const medians = Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]);
  return Object.fromEntries(medians);
}

const speeds = STREAMS.map(timeDecoding);

const { folder, bake, save } = bakery();
const MODELS = {
  Bunny: BUNNY,
  Hills: save("hills.glb", await hills()),
  "Littlest Tokyo": dataPath(isQuick ? "meshes/CesiumMilkTruck.glb" : "assets/LittlestTokyo.glb"),
};
const site = await openThreePage({ folders: { baked: folder, benches: join(root, "benches") } });
const loads = [];
try {
  for (const [name, input] of Object.entries(MODELS)) {
    const [{ output }] = bake(input, "-o", `${loads.length}.hexnap`);
    const alone = await loadInNewPage(site, output, false);
    loads.push({ name, ...(await timeLoading(site, output)), alone });
  }
} finally {
  await site.close();
}

region(
  "decode",
  excerpt(
    speeds.map(({ name, readMs, ratio, gain }) => ({
      Mesh: name,
      Decoding: duration(readMs),
      "To the chain": ratio.toFixed(2),
      "Times as fast as version 1": rounded(gain, 2),
    })),
    { rows: /Bunny/, without: ["To the chain", "Times as fast as version 1"] },
  ),
  excerpt(
    loads.map(({ name, triangles, baseMs, wholeMs, longestMs, alone }) => ({
      Scene: name,
      Triangles: whole(triangles),
      "First draw": duration(baseMs),
      "All decoded": duration(wholeMs),
      "Longest task": duration(longestMs),
      "With no Worker": duration(alone.longestMs),
    })),
    { without: ["With no Worker"] },
  ),
  targets([
    atLeast("Times as fast as version 1", Math.min(...speeds.map(({ gain }) => gain)), 2),
    atMost("Longest task, in ms", Math.max(...loads.map(({ longestMs }) => longestMs)), 8),
  ]),
);
