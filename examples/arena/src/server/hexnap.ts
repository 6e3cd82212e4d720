// hexnap's part of the server. It decides who is told what, and when each link may rest.

import { readFileSync } from "node:fs";

import { type EntityOptions, Scheduler, World, init, shortestUsefulSleepMs } from "hexnap";
import { QuietServer } from "hexnap/ws";

import { step } from "../shared/movement.js";
import { BODY, EYE_HEIGHT, FIELDS, RUN_SPEED, TICK_MS } from "../shared/rules.js";

await init();
export const world = World.fromBytes(readFileSync(new URL("public/level.world", import.meta.url)));
export const scheduler = new Scheduler(world, {
  maxSpeed: 1.2 * RUN_SPEED, // stairs add height to a stride
  tickMs: TICK_MS,
  eyeHeight: EYE_HEIGHT,
  body: BODY,
  minSleepMs: shortestUsefulSleepMs("wifi"),
});
export const hub = new QuietServer(scheduler, {
  step,
  replicate: { precision: 0.02, fields: FIELDS },
  maxPeers: 32,
  maxMessageBytes: 256,
});

/** Players' ids count up from 1, far below these. */
let nextId = 1_000_000_000;

/** Adds an entity that the server runs, and returns its id. */
export function spawn(
  values: Parameters<typeof hub.replicator.set>[1],
  options?: EntityOptions,
): number {
  scheduler.add(nextId, { client: false, ...options });
  hub.replicator.set(nextId, values);
  return nextId++;
}
