// The one movement rule. The page predicts with it, and the server replays each input through it.

import { floorsAt, heightOf } from "./level.js";
import { IMP_RADIUS, type Place, RUN_SPEED, TICK_MS } from "./rules.js";

const HIGHEST_STEP = 0.6;

/** The height of the floor that an imp at height `y` would step onto, if there is one. */
function groundAt(x: number, y: number, z: number): number | undefined {
  return floorsAt(x, z)
    .map((cell) => heightOf(cell, z))
    .find((height) => Math.abs(height - y) < HIGHEST_STEP);
}

function tryMove(from: Place, x: number, z: number): Place {
  const sides = [-IMP_RADIUS, IMP_RADIUS];
  const hasRoom = sides.every((dx) =>
    sides.every((dz) => groundAt(x + dx, from.y, z + dz) !== undefined),
  );
  return hasRoom ? { x, y: groundAt(x, from.y, z)!, z } : from;
}

/** An input is two bytes: 100 plus the percentage of full speed, along x and along z. */
export function inputFor(heading: number, pace: number): Uint8Array {
  const shares = [pace * Math.cos(heading), pace * Math.sin(heading)];
  return Uint8Array.from(shares, (share) => 100 + Math.round(100 * share));
}

/** Where one tick of an input ends. It slides along walls, and no input is too fast. */
export function step(from: Place, { data }: { data: unknown }): Place {
  if (!(data instanceof Uint8Array) || data.length !== 2) return from;
  const [x, z] = [data[0] - 100, data[1] - 100];
  const scale = (RUN_SPEED * TICK_MS) / 1000 / Math.max(100, Math.hypot(x, z));
  const slid = tryMove(from, from.x + scale * x, from.z);
  return tryMove(slid, slid.x, slid.z + scale * z);
}
