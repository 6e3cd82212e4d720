// Decides how much of each mesh goes in the base, the first prefix that is drawn.

import { sum } from "../../../runtime/sum.js";
import { type LossOf, type Track, stepsByGain } from "../order.js";
import type { BuiltStream } from "../streams.js";

/** To put things in their places, the base may grow to this share of the file. */
const MAX_SHARE = 0.2;
/** It may always grow to this for floors and walls: a second at 1.5 Mbit/s. */
const STRUCTURE_BYTES = 192_000;
/** It may always grow to this for small parts and the worst errors. */
const PART_BYTES = 64_000;
/** No mesh without levels has less than this share of its bytes with them. */
const LEAST_PLAIN_SHARE = 0.3;

export interface BaseGoal {
  /** The meshes' loss at the RMS error that the base must reach. */
  rmsLoss: number;
  /** The size of the GLB, which is in the base. */
  sceneBytes: number;
  /** The size of the clips, which are not. */
  clipBytes: number;
}

/** Returns the index of each track's prefix in the base. */
export function chooseBase(tracks: Track[], goal: BaseGoal): number[] {
  const reached = tracks.map(() => 0);
  const meshes = [...tracks.keys()].filter((track) => tracks[track].kind === "mesh");
  let baseBytes = goal.sceneBytes + sum(tracks, ({ prefixes }) => prefixes[0].bytes);

  /** Takes the best steps until the meshes' loss is down to `target`, as far as they fit. */
  const reduce = (lossOf: LossOf, target: number, maxBytes: number): void => {
    let loss = sum(meshes, (track) => lossOf(tracks[track].prefixes[reached[track]]));
    for (const { track, prefix, gainPerByte } of stepsByGain(tracks, reached, lossOf)) {
      if (loss <= target || gainPerByte < 0) return;
      if (tracks[track].kind !== "mesh" || prefix !== reached[track] + 1) continue;
      const [from, to] = tracks[track].prefixes.slice(prefix - 1);
      if (lossOf(from) === 0 || baseBytes + to.bytes - from.bytes > maxBytes) continue;
      baseBytes += to.bytes - from.bytes;
      loss -= lossOf(from) - lossOf(to);
      reached[track] = prefix;
    }
  };

  const fileBytes = goal.sceneBytes + goal.clipBytes + sum(tracks, ({ bytes }) => bytes.length);
  const allowed = (bytes: number): number => Math.max(bytes, MAX_SHARE * fileBytes);
  reduce(({ loss }) => loss, goal.rmsLoss, Infinity);
  reduce(({ misplaced }) => misplaced?.structureArea ?? 0, 0, allowed(STRUCTURE_BYTES));
  reduce(({ misplaced }) => misplaced?.area ?? 0, 0, allowed(PART_BYTES));
  return reached;
}

/**
 * A place needs most of its detail in the base, and is seen from within, where levels save little.
 * Returns it without levels if that is no larger than its `prefix` in the base.
 */
export function cheaperWhole(
  stream: BuiltStream,
  { prefixes }: Track,
  prefix: number,
): BuiltStream | undefined {
  const { bytes } = prefixes[prefix];
  const isPlace = prefixes.some(({ misplaced }) => misplaced?.structureArea);
  if (!isPlace || bytes < LEAST_PLAIN_SHARE * stream.bytes.length) return undefined;
  const plain = stream.withoutLevels();
  return plain.bytes.length <= bytes ? plain : undefined;
}
