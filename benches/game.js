// One game, built twice in `benches/game`: with the usual stack, and with hexnap. Each side plays a
// recorded match in real time, on its own server and in Chromium. Pictures go to `out/game`.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { PNG } from "pngjs";
import { preview } from "vite";

import { root } from "../scripts/lib/shell.js";
import { launchBrowser } from "../tests/support/browser.js";
import { needsData } from "../tests/support/data.js";
import { pixelError } from "../tests/support/three-stage.js";
import { median } from "../tests/support/timing.js";
import { matchOn } from "./lib/game/match.js";
import { buildProject, linesOf } from "./lib/game/project.js";
import { PAGE_SEAT, PHONE, Session } from "./lib/game/session.js";
import { checkEnd, judgeSightings } from "./lib/game/sightings.js";
import {
  aside,
  atMost,
  isQuick,
  region,
  rounded,
  size,
  skipWithout,
  table,
  target,
  targets,
  whole,
} from "./lib/report.js";
import { mean, sum } from "./lib/stats.js";

skipWithout(needsData);

const OUT = join(root, "out", "game");
const LEVELS = ["oa_dm1", "czest3ctf"];
const SIDES = ["usual", "hexnap"];
const COUNTS = isQuick ? { ticks: 60, stills: 1, loads: 1 } : { ticks: 600, stills: 6, loads: 3 };
/** The rest outlasts a quiet window, so that whatever one holds has arrived. */
const MATCH_TIMING = { leadMs: 500, restMs: 1300 };
const STILL_TIMING = { leadMs: 0, restMs: 700 };

/** What one end writes within this time counts as one packet. */
const PACKET_MS = 5;

/** Bytes and packets a second for a player, while all eight are playing. */
function trafficOf(proxy, notes, direction) {
  const fromMs = Math.max(...notes.map(({ movedMs }) => movedMs[0])) - performance.timeOrigin;
  const toMs = Math.min(...notes.map(({ movedMs }) => movedMs.at(-1))) - performance.timeOrigin;
  const isCounted = (chunk) =>
    chunk.direction === direction && chunk.inMs >= fromMs && chunk.inMs < toMs;
  let [bytes, packets] = [0, 0];
  for (const { log } of proxy.connections) {
    const chunks = log.filter(isCounted);
    bytes += sum(chunks.map(({ size }) => size));
    packets += chunks.filter(({ inMs }, at) => !(inMs - chunks[at - 1]?.inMs < PACKET_MS)).length;
  }
  const playerSeconds = (notes.length * (toMs - fromMs)) / 1000;
  return { bytes: bytes / playerSeconds, packets: packets / playerSeconds };
}

async function playMatch(session, { moves, isClear }) {
  await session.play(moves, MATCH_TIMING);
  const notes = await session.notes();
  checkEnd(moves, notes, isClear);
  const frames = await session.page.evaluate("probe.frames");
  // Each tick counts once, whatever the frame rate was.
  const drawn = notes[PAGE_SEAT].movedMs.map((ms) => frames.find(({ atMs }) => atMs >= ms));
  return {
    up: trafficOf(session.proxy, notes, "up"),
    down: trafficOf(session.proxy, notes, "down"),
    triangles: mean(drawn.map(({ triangles }) => triangles)),
    calls: mean(drawn.map(({ calls }) => calls)),
    shots: sum(notes.map(({ shotsHeard }) => shotsHeard)),
    ...judgeSightings(moves, notes, isClear),
  };
}

/** The page's picture at each still, with the view that the recording says it should show. */
async function takeStills(session, { stills }) {
  const pictures = [];
  for (const still of stills) {
    await session.play(
      still.map((move) => [move]),
      STILL_TIMING,
    );
    const poses = still.map(({ pose }, seat) => ({ ...pose, seat, animation: 0 }));
    const view = { eye: poses[PAGE_SEAT], others: poses.slice(0, PAGE_SEAT) };
    pictures.push({ view, ...(await session.page.evaluate("probe.picture()")) });
  }
  return pictures;
}

/** The first load gives the first frame's picture, and the last one goes on to the match. */
async function measure(browser, folder, match) {
  const starts = [];
  let playableBytes;
  const load = async (query) => {
    const session = await Session.open(browser, folder, query);
    playableBytes = session.sentBytes;
    starts.push(await session.page.evaluate("probe.playableMs"));
    return session;
  };
  let session = await load("&picture");
  const first = await session.page.evaluate("probe.firstPicture");
  while (starts.length < COUNTS.loads) {
    await session.close();
    session = await load();
  }
  const downloadedMs = await session.downloaded();
  const result = {
    playableMs: median(starts),
    playableBytes,
    downloadedMs,
    bytes: session.sentBytes,
    ...(await playMatch(session, match)),
    pictures: await takeStills(session, match),
    first,
  };
  await session.close();
  return result;
}

function save(name, dataUrl) {
  const bytes = Buffer.from(dataUrl.split(",")[1], "base64");
  writeFileSync(join(OUT, `${name}.png`), bytes);
  return PNG.sync.read(bytes);
}

/** Adds each side's mean pixel error to its results, against the same views drawn from the artist's files. */
async function comparePictures(browser, project, level, results) {
  const address = { host: "127.0.0.1", port: 0 };
  const settings = { root: join(project, "reference"), logLevel: "silent", preview: address };
  const host = await preview(settings);
  const page = await browser.newPage(PHONE);
  await page.goto(host.resolvedUrls.local[0]);
  await page.waitForFunction("globalThis.pictureOf", null, { polling: 50 });
  for (const [side, result] of Object.entries(results)) {
    save(`${level}-first-${side}`, result.first.png);
    const errors = [];
    for (const [at, { view, nowMs, png }] of result.pictures.entries()) {
      const full = await page.evaluate((args) => globalThis.pictureOf(...args), [view, nowMs]);
      errors.push(
        pixelError(save(`${level}-${at}-full`, full), save(`${level}-${at}-${side}`, png)),
      );
    }
    result.pixelError = mean(errors);
  }
  await page.close();
  await host.close();
}

function report(levels) {
  const lines = Object.fromEntries(SIDES.map((side) => [side, linesOf(side)]));
  const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
  const eachWay = ({ up, down }, key) => `${whole(up[key])}, ${whole(down[key])}`;
  const row = ([name, cellOf]) => {
    const cells = LEVELS.flatMap((level, at) =>
      SIDES.map((side) => [`\`${level}\`, ${side}`, cellOf(levels[at][side], side)]),
    );
    return { "Eight players": name, ...Object.fromEntries(cells) };
  };
  const shown = {
    "Time to play": (it) => seconds(it.playableMs),
    "Time to full detail": (it) => seconds(Math.max(it.downloadedMs, it.playableMs)),
    "Downloaded to play": (it) => size(it.playableBytes),
    "Downloaded in all": (it) => size(it.bytes),
    "Socket bytes a second: up, down": (it) => eachWay(it, "bytes"),
    "Packets a second: up, down": (it) => eachWay(it, "packets"),
    "Triangles, draw calls": (it) => `${whole(it.triangles)}, ${whole(it.calls)}`,
    "Pixel error, of 255": (it) => it.pixelError.toFixed(2),
    "Players seen late (after a jump)": (it) => `${it.late} (${it.excused}) of ${it.sightings}`,
    "Lines of code": (_, side) => lines[side],
  };
  const others = {
    "Units by which others are drawn behind": (it) => whole(it.trail),
    "Shots heard": (it) => whole(it.shots),
  };
  aside(table(Object.entries(others).map(row)));

  const worst = (of) => Math.max(...levels.map(({ usual, hexnap }) => of(hexnap) / of(usual)));
  const share = (what, of, most) => atMost(`${what}, over the usual stack's`, worst(of), most);
  const late = sum(levels.map(({ hexnap }) => hexnap.late));
  region("game", table(Object.entries(shown).map(row)));
  region(
    "game/targets",
    targets([
      share("Time to play", (it) => it.playableMs, 0.5),
      share("Socket bytes", ({ up, down }) => up.bytes + down.bytes, 0.4),
      share("Triangles", (it) => it.triangles, 0.35),
      share("Pixel error", (it) => it.pixelError, 1),
      target("Fewer lines", rounded(lines.hexnap / lines.usual), lines.hexnap < lines.usual),
      target("Players seen late, jumps aside: none", late, late === 0),
    ]),
  );
}

mkdirSync(OUT, { recursive: true });
// Everything is built first, so that nothing else runs while a side is timed.
const games = await Promise.all(
  LEVELS.map(async (level) => {
    const match = await matchOn(level, COUNTS);
    return { level, match, project: await buildProject(level, match.settings, SIDES) };
  }),
);
const browser = await launchBrowser({ webgpu: false });
const levels = [];
for (const { level, match, project } of games) {
  const results = {};
  for (const side of SIDES) results[side] = await measure(browser, join(project, side), match);
  // The sides differ a little in where they take a hearer to be.
  assert.ok(results.hexnap.shots >= 0.9 * results.usual.shots, "shots were lost");
  await comparePictures(browser, project, level, results);
  levels.push(results);
}
await browser.close();
report(levels);
