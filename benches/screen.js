// Whether the players on a top-down game's screen are in its interest sets, on real maps.

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

import { Scheduler, World, init } from "hexnap";
import { init as initImport, readMap } from "hexnap/import";

import { dataPath, needsData } from "../tests/support/data.js";
import { seeded } from "../tests/support/random.js";
import {
  atMost,
  excerpt,
  isQuick,
  percent,
  region,
  skipWithout,
  targets,
  whole,
} from "./lib/report.js";

skipWithout(needsData);
await Promise.all([init(), initImport()]);

const SCREEN = { width: 800, height: 600 };
/** This reaches the screen's corners. */
const VISION_RADIUS = Math.hypot(SCREEN.width, SCREEN.height) / 2;
const PLAYERS = 32;
const TILES_PER_SECOND = 6;
const TICK_MS = 50;
const TICKS = isQuick ? 40 : 600;
/** A player turns about once in two seconds, and whenever it meets something. */
const TURN_CHANCE = TICK_MS / 2000;
const MAPS = {
  "The Mana World": "tiled/mana-world/maps/009-1.tmx",
  "Tuxemon, mountain": "tiled/tuxemon/maps/buddha_mountain.tmx",
  "Tuxemon, town": "tiled/tuxemon-town/tuxemon-town.json",
  "LDtk, top-down": "ldtk/Typical_TopDown_example.ldtk",
  "LDtk, separate levels": "ldtk/SeparateLevelFiles.ldtk",
};

function load(name, options) {
  const [path, files] = [dataPath("maps", name), {}];
  for (;;) {
    const map = readMap(readFileSync(path), { files, units: "pixels", ...options });
    if (map.kind !== "incomplete") return map;
    for (const each of map.missing) files[each] = readFileSync(resolve(dirname(path), each));
  }
}

/** Every player's position at every tick. */
function walk({ grid: { width, height, blocked, cellSize }, origin }, speed) {
  const random = seeded(1);
  const isFree = ({ x, y }) => {
    const [column, row] = [(x - origin[0]) / cellSize, (y - origin[1]) / cellSize].map(Math.floor);
    const isInside = column >= 0 && row >= 0 && column < width && row < height;
    return isInside && !blocked[row * width + column];
  };
  const anyHeading = () => 2 * Math.PI * random();
  let players = [];
  while (players.length < PLAYERS) {
    const x = origin[0] + random() * width * cellSize;
    const y = origin[1] + random() * height * cellSize;
    if (isFree({ x, y })) players.push({ x, y, heading: anyHeading() });
  }
  const step = (speed * TICK_MS) / 1000;
  const move = ({ x, y, heading }) => {
    const next = { x: x + step * Math.cos(heading), y: y + step * Math.sin(heading), heading };
    return isFree(next) && random() > TURN_CHANCE ? next : { x, y, heading: anyHeading() };
  };
  return Array.from({ length: TICKS }, () => (players = players.map(move)));
}

const isOnScreen = (viewer, other) =>
  Math.abs(other.x - viewer.x) <= SCREEN.width / 2 &&
  Math.abs(other.y - viewer.y) <= SCREEN.height / 2;

function play(world, ticks, { view, ...options }) {
  const scheduler = new Scheduler(world, options);
  for (let id = 0; id < PLAYERS; id++) {
    scheduler.add(id);
    if (view) scheduler.setView(id, view);
  }
  let [onScreen, missing, sent] = [0, 0, 0];
  ticks.forEach((players, tick) => {
    players.forEach(({ x, y }, id) => scheduler.update(id, { x, y }, tick * TICK_MS));
    scheduler.tick(tick * TICK_MS);
    players.forEach((viewer, id) => {
      const set = new Set(scheduler.relevant(id));
      const shown = [...players.keys()].filter(
        (it) => it !== id && isOnScreen(viewer, players[it]),
      );
      onScreen += shown.length;
      missing += shown.filter((other) => !set.has(other)).length;
      sent += set.size;
    });
  });
  scheduler.free();
  return { missing, missingShare: missing / onScreen, ratio: sent / onScreen };
}

function measure([name, path]) {
  const maps = [load(path), load(path, { opaque: true })];
  const [world, allOpaque] = maps.map(({ grid, origin }) =>
    World.fromGrid(grid, { origin, visionRadius: VISION_RADIUS }),
  );
  const speed = TILES_PER_SECOND * maps[0].tilePixels[0];
  const ticks = walk(maps[0], speed);
  // The margin keeps a rounded step from counting as a jump.
  const options = { tickMs: TICK_MS, maxSpeed: 1.01 * speed, roundTripMs: 0 };
  const row = {
    name,
    isTiled: path.startsWith("tiled"),
    allOpaque: play(allOpaque, ticks, options),
    radius: play(world, ticks, options),
    camera: play(world, ticks, { ...options, view: SCREEN }),
    lagged: play(world, ticks, { ...options, view: SCREEN, roundTripMs: 100 }),
  };
  world.free();
  allOpaque.free();
  return row;
}

const rows = Object.entries(MAPS).map(measure);
const missingIn = (runs) => runs.reduce((sum, run) => sum + run.missing, 0);
region(
  "screen",
  excerpt(
    rows.map(({ name, allOpaque, radius, camera, lagged }) => ({
      Map: name,
      "Missing, `opaque: true`": percent(allOpaque.missingShare),
      "Missing, by default": percent(radius.missingShare),
      "Missing, with a view": whole(camera.missing + lagged.missing),
      "Sets, by default": radius.ratio.toFixed(2),
      "Sets, with a view": camera.ratio.toFixed(2),
      "The same, at 100 ms": lagged.ratio.toFixed(2),
    })),
    { rows: /Mana|town|top-down/, without: ["Missing, `opaque: true`", "The same, at 100 ms"] },
  ),
  targets([
    atMost(
      "On-screen players missing by default, on the Tiled maps",
      missingIn(rows.filter((row) => row.isTiled).map((row) => row.radius)),
      0,
    ),
    atMost(
      "Missing with a view, on any map",
      missingIn(rows.flatMap((row) => [row.camera, row.lagged])),
      0,
    ),
    atMost(
      "Sets with a view, to those on screen",
      Math.max(...rows.map((row) => row.camera.ratio)),
      1.3,
    ),
  ]),
);
