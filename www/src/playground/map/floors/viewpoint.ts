import { haveSameItems } from "../../../shared/lists.js";
import type { Level } from "../level.js";
import type { State } from "../state.js";
import { type FloorSight, lookout } from "./sight.js";

/** While the match plays, looking round may take one part in this many of the page's time. */
const TIME_PARTS = 6;

interface Look {
  inputs: unknown[];
  sight: FloorSight[];
  /** When a playing match may look again. */
  nextMs: number;
}

const looks = new WeakMap<Level, { from: ReturnType<typeof lookout>; last?: Look }>();

/**
 * What the selected player sees of a 3D level. It is the same object until that changes. On a large
 * level it may trail a moving player by a few frames, but never a paused one.
 */
export function selectedSight({ playback, settings }: State): FloorSight[] | undefined {
  const { level, selectedPose: pose, doors, selected } = playback;
  if (!level.floors || pose?.z === undefined) return undefined;
  const known = looks.get(level) ?? { from: lookout(level.world, level.floors) };
  looks.set(level, known);
  const { last } = known;
  const inputs = [pose.x, pose.y, pose.z, doors, selected];
  const startMs = performance.now();
  if (last && haveSameItems(last.inputs, inputs)) return last.sight;
  if (last && !settings.paused && startMs < last.nextMs) return last.sight;
  const sight = known.from({ x: pose.x, y: pose.y, z: pose.z });
  known.last = { inputs, sight, nextMs: startMs + TIME_PARTS * (performance.now() - startMs) };
  return sight;
}
