import type { Trace } from "hexnap/import";

/** A move that rises or falls by less than this share of its length is level. */
const LEVEL_SLOPE = 0.1;

/**
 * The eyes of recorded players while they walk on level ground, or all of them if nobody does.
 * Those who fall out of a level pass close over surfaces that are no floor, such as its sky's.
 */
export function walkingEyes({ positions, names }: Trace): Float32Array {
  const tick = 3 * names.length;
  const eyes: number[] = [];
  for (let at = tick; at < positions.length; at += 3) {
    const [x, y, z] = positions.subarray(at, at + 3);
    const [fromX, fromY, fromZ] = positions.subarray(at - tick, at - tick + 3);
    if (Math.abs(z - fromZ) < LEVEL_SLOPE * Math.hypot(x - fromX, y - fromY)) eyes.push(x, y, z);
  }
  return eyes.length > 0 ? Float32Array.from(eyes) : positions;
}
