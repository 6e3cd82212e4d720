// Plays the playground's scenarios with no page.

import { World, init } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { importFromDemo } from "./demo-modules.js";

await Promise.all([init(), initSim()]);
// The playback's download imports the page's messages, which no test here shows.
const element = () => ({ append() {} });
globalThis.document = { baseURI: "http://localhost/", body: element(), createElement: element };
export const fromMap = (path) => importFromDemo(`playground/map/${path}.ts`);
const { Playback } = await fromMap("playback");
const { scenarioOn } = await importFromDemo("playground/scenario/defaults.ts");

const NO_MODELS = { format: "hexnap-manifest", version: 1, assets: [] };

/** 40 by 30 cells, with a wall at column 20 that is `length` rows long. */
export function walled(length) {
  const blocked = new Uint8Array(40 * 30);
  for (let row = 0; row < length; row++) blocked[row * 40 + 20] = 1;
  return { grid: { width: 40, height: 30, blocked } };
}

function levelOf({ map, visionRadius, tileRadius, zones }) {
  const world = World.fromGrid(map.grid, { visionRadius, tileRadius });
  return { map, visionRadius, tileRadius, zones, world, baked: world.toBytes() };
}

/** Stands in for the page's state, and builds a world at once. */
export function play(changes = {}, crowd = {}, manifest = NO_MODELS) {
  const players = { bots: { count: 6, movement: "walkers", seed: 1, starts: [], ...crowd } };
  const first = { ...scenarioOn("Hall", walled(20)), zones: [], objects: [], players, ...changes };
  const playback = new Playback(levelOf(first), first, manifest, () => {});
  return {
    playback,
    get scenario() {
      return playback.scenario;
    },
    get drawn() {
      return playback.scenario;
    },
    camera: { cellPx: 10 },
    edit(edit, walked) {
      const next = { ...playback.scenario, ...edit };
      const isSameMap = next.map === playback.level.map;
      playback.update(isSameMap ? playback.level : levelOf(next), next, walked);
    },
    goTo(tick) {
      if (tick !== undefined) playback.seek(tick);
      while (playback.isSeeking) playback.catchUp();
    },
  };
}
