// The playground's time for each frame, with a crowd on a real map. Needs a built demo.
//   node benches/map-view.js [--map FILE] [--players 200] [--frames 240] [--profile]

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";

import { dataPath, needsData } from "../tests/support/data.js";
import { RENDERER_WASM, dropFile, settled, startDemo } from "../tests/support/demo.js";
import { excerpt, isQuick, region, skipWithout, verdict } from "./lib/report.js";

const TARGET_MS = 8;
const CASES = [
  { title: "Whole map", prepare() {} },
  {
    title: "Zoomed in",
    async prepare(page) {
      for (let step = 0; step < 3; step++) await page.locator("#zoom-in").click();
    },
  },
  {
    title: "Two policies",
    async prepare(page) {
      await page.locator("#zoom-fit").click();
      await page.getByLabel("Compare with").selectOption("Guaranteed");
    },
  },
];

const { values: flags } = parseArgs({
  options: {
    map: { type: "string" },
    players: { type: "string", default: "200" },
    frames: { type: "string", default: isQuick ? "10" : "240" },
    quick: { type: "boolean" },
    profile: { type: "boolean", default: false },
  },
});
if (!flags.map) skipWithout(needsData);
const mapPath = flags.map ?? dataPath("maps", "movingai", "den520d.map");

/**
 * Runs in the page before its own scripts. It times each frame's callbacks, and tells them that
 * a sixtieth of a second has passed, so a frame holds the same work on any machine.
 */
function timeFrames() {
  const ask = globalThis.requestAnimationFrame;
  const times = (globalThis.frameTimes = []);
  let latestMs;
  globalThis.requestAnimationFrame = (callback) =>
    ask((nowMs) => {
      if (nowMs !== latestMs) times.push(0);
      latestMs = nowMs;
      const startMs = performance.now();
      callback((times.length * 1000) / 60);
      times[times.length - 1] += performance.now() - startMs;
    });
}

async function setPlayers(page) {
  const slider = page.getByRole("slider", { name: "Players" });
  for (let stop = Number(await slider.getAttribute("max")); stop > 0; stop--) {
    await slider.fill(String(stop));
    await settled(page);
    if ((await page.locator("#players-value").textContent()) === flags.players) return;
  }
  throw new Error(`the Players slider has no stop at ${flags.players}`);
}

/** The main thread's processor time so far. Other programs at work do not add to it. */
async function cpuMs(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  const msOf = (wanted) => 1000 * metrics.find(({ name }) => name === wanted).value;
  return { script: msOf("ScriptDuration"), all: msOf("ThreadTime") };
}

async function measure(page, session) {
  const [first, start] = await Promise.all([
    page.evaluate(() => globalThis.frameTimes.length),
    cpuMs(session),
  ]);
  const last = first + Number(flags.frames);
  await page.waitForFunction((last) => globalThis.frameTimes.length >= last, last, {
    polling: 200,
    timeout: 1000 * Number(flags.frames),
  });
  const [times, end] = await Promise.all([
    page.evaluate((first) => globalThis.frameTimes.slice(first), first),
    cpuMs(session),
  ]);
  times.sort((a, b) => a - b);
  const scriptMs = (end.script - start.script) / times.length;
  const byClock = [0.5, 0.95].map((share) => times[Math.floor(times.length * share)].toFixed(1));
  return {
    [`Script; under ${TARGET_MS} ms`]: `${scriptMs.toFixed(1)} ms, ${verdict(scriptMs < TARGET_MS)}`,
    "With layout and pixels": `${((end.all - start.all) / times.length).toFixed(1)} ms`,
    "Script by the clock: median, 95th percentile": `${byClock.join(", ")} ms`,
  };
}

function printProfile({ nodes }) {
  const hits = new Map();
  for (const { callFrame, hitCount = 0 } of nodes) {
    const name = callFrame.functionName || "(anonymous)";
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count);
  for (const [name, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, 16)) {
    console.log(`${((100 * count) / total).toFixed(1).padStart(6)}%  ${name}`);
  }
}

const demo = await startDemo({ webgpu: false });
try {
  const { page, errors } = await demo.visit(
    { after() {} },
    {
      async prepare(page) {
        // A software renderer would take every core for the mesh.
        await page.route(RENDERER_WASM, () => {});
        await page.addInitScript(timeFrames);
      },
    },
  );
  await dropFile(page, basename(mapPath), readFileSync(mapPath));
  await page.locator(`canvas#map[data-map="${basename(mapPath)}"]`).waitFor();
  await setPlayers(page);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await session.send("Profiler.enable");

  const rows = [];
  for (const { title, prepare } of CASES) {
    await prepare(page);
    await page.locator("canvas#map").scrollIntoViewIfNeeded();
    await settled(page);
    if (flags.profile) await session.send("Profiler.start");
    rows.push({ View: title, ...(await measure(page, session)) });
    if (!flags.profile) continue;
    console.log(title);
    printProfile((await session.send("Profiler.stop")).profile);
  }
  if (errors.length > 0) throw new Error(errors.join("\n"));
  region(
    "map-view",
    excerpt(rows, { rows: /Whole/, without: ["Script by the clock: median, 95th percentile"] }),
  );
} finally {
  await demo.close();
}
