import { unitsFrom } from "../links/level/units.js";
import { checkArray, checkOptions, checkRange, invalid } from "../runtime/check.js";
import { simWasm } from "../runtime/sim-wasm.js";
import { RawLevel } from "../wasm/sim.js";

export interface FindFloorsOptions {
  /** `toBytes()` of a world of triangles. */
  world: Uint8Array;
  /** By default a person's, in the units that the world's `smallestGap` suggests. */
  eyeHeight?: number;
  /** x, y and z of some players' eyes. The floors are then all that can be walked to from them. */
  from?: Float32Array;
}

export interface Floors {
  /** x, y and z of a player's eye at each place where it can stand. */
  eyes: Float32Array;
  /** Seen from above, the places lie on a square lattice of this spacing. */
  spacing: number;
  eyeHeight: number;
  /** The run of a person with that eye height, in units a second. */
  speed: number;
}

/** Finds the places of a level that bots walk on. */
export function findFloors(options: FindFloorsOptions): Floors {
  checkOptions("findFloors options", options, { world: "any", eyeHeight: "number?", from: "any?" });
  const { world, eyeHeight: given, from } = options;
  checkArray("world", world, Uint8Array);
  if (given !== undefined) checkRange("eyeHeight", given, { above: 0, below: Infinity });
  if (from !== undefined) {
    checkArray("from", from, Float32Array);
    if (from.length % 3 !== 0 || !from.every(Number.isFinite)) {
      throw invalid("from must hold a finite x, y and z for each eye");
    }
  }
  simWasm.assertReady();
  const level = new RawLevel(world);
  try {
    const units = given
      ? unitsFrom("eyeHeight", given)
      : unitsFrom("smallestGap", level.smallest_gap());
    const eyeHeight = given ?? units.eyeHeight;
    const [eyes, spacing] = level.standing_places(eyeHeight, from) as [Float32Array, number];
    return { eyes, spacing, eyeHeight, speed: units.speed };
  } finally {
    level.free();
  }
}
