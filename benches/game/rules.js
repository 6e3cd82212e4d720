// The game's rules, which both sides share and neither counts. Lengths are Quake units, and y is up.

// The benchmark writes this file, with a level's `spawns`, `props`, `maxSpeed` and `sightRadius`.
export * from "./level.js";

export const TICK_MS = 50;
/** A shot is heard this far away, through walls. */
export const EARSHOT = 800;
export const [FIRE, DEAD] = [1, 2];
export const ANIMATIONS = ["idle", "run", "jump", "dead"];

/**
 * @typedef {{ x: number, y: number, z: number }} Place
 * @typedef {object} Command What a player does in one tick.
 * @property {number} dx
 * @property {number} dy
 * @property {number} dz
 * @property {number} heading
 * @property {number} buttons
 * @property {number} spawn The index of the spawn point to appear at, or -1.
 */

/** @type {(a: Place, b: Place) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** @type {(place: Place, command: Command) => Place} */
export const walk = ({ x, y, z }, { dx, dy, dz }) => ({ x: x + dx, y: y + dy, z: z + dz });

/** @type {(command: Command) => number} An index into `ANIMATIONS`. */
export function animationOf({ dx, dy, dz, buttons }) {
  if (buttons & DEAD) return ANIMATIONS.indexOf("dead");
  if (Math.abs(dy) > 4) return ANIMATIONS.indexOf("jump");
  return ANIMATIONS.indexOf(dx || dz ? "run" : "idle");
}

/** @type {(place: Place) => Uint8Array} */
export const shotFrom = ({ x, y, z }) => new Uint8Array(Int16Array.of(x, y, z).buffer);
