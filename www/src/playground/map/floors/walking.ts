import type { Trace } from "hexnap/import";

/** A move that rises or falls by less than this share of its length is level. */
const LEVEL_SLOPE = 0.1;
/** This share of the lowest samples may be of players who fell out of the level. */
const FALLEN_SHARE = 0.01;

/**
 * The eyes of recorded players while they walk on level ground, or all of them if nobody does.
 * Those who fall out of a level land on the bottom of its sky, so a few samples that lie further
 * below the rest than the rest are tall are left out.
 */
export function walkingEyes({ positions, names }: Trace): Float32Array {
  const tick = 3 * names.length;
  const eyes: number[][] = [];
  for (let at = tick; at < positions.length; at += 3) {
    const [x, y, z] = positions.subarray(at, at + 3);
    const [fromX, fromY, fromZ] = positions.subarray(at - tick, at - tick + 3);
    if (Math.abs(z - fromZ) < LEVEL_SLOPE * Math.hypot(x - fromX, y - fromY)) eyes.push([x, y, z]);
  }
  if (eyes.length === 0) return positions;
  const heights = Float32Array.from(eyes, ([, , z]) => z).sort();
  const [low, high] = [heights[Math.floor(FALLEN_SHARE * heights.length)], heights.at(-1)!];
  return Float32Array.from(eyes.filter(([, , z]) => low - z <= high - low).flat());
}
