import { StreamPlanner, type StreamPlannerOptions } from "hexnap";

import { filesOf } from "./download/catalogue.js";
import type { Level, Point } from "./level.js";
import { STREAM_POLICIES, type StreamPolicy, keysOf } from "./policies.js";

export interface StreamSettings {
  activity: string;
  /** Of the bytes of all the level's files, 0 to 1. */
  budgetShare: number;
  /** The policy that really downloads. */
  planner: StreamPolicy;
}

export interface Outcome {
  spentBytes: number;
  gainedImportance: number;
}

/** What the loader and the planners beside it have in common. */
export function plannerOptions(
  { catalogue, visionRadius }: Level,
  settings: StreamSettings,
): Pick<StreamPlannerOptions, "importance" | "totalBytes" | "visionRadius" | "policy"> {
  const totalBytes = Math.round(catalogue.bytes * settings.budgetShare);
  return { importance: catalogue.importance, totalBytes, visionRadius, policy: settings.planner };
}

/** One planner for each policy, all shown the same files and the same walk. They fetch nothing. */
export class Streaming {
  readonly budgetBytes: number;
  readonly outcomes = {} as Record<StreamPolicy, Outcome>;
  readonly #planners = {} as Record<StreamPolicy, StreamPlanner>;
  readonly #activity: string;

  /** Plans the first round, at `place`. */
  constructor(level: Level, settings: StreamSettings, place: Point) {
    const options = plannerOptions(level, settings);
    const { assets } = level.catalogue.manifest;
    const firstId = 1 + Math.max(0, ...level.catalogue.objects.map(({ id }) => id));
    const ids = new Map(assets.map(({ path }, at) => [path, firstId + at]));
    const shared = assets.map(({ bytes, levels }, at) => ({ id: firstId + at, bytes, levels }));
    const objects = level.catalogue.objects.map(({ asset, ...object }) => ({
      ...object,
      bytes: 0,
      needs: filesOf(asset).flatMap((path) => ids.get(path) ?? []),
    }));
    this.#activity = settings.activity;
    this.budgetBytes = options.totalBytes;
    for (const policy of keysOf(STREAM_POLICIES)) {
      this.#planners[policy] = new StreamPlanner({ ...options, objects, shared, policy });
    }
    this.plan(place);
  }

  plan({ x, y }: Point): void {
    for (const policy of keysOf(this.#planners)) {
      const planner = this.#planners[policy];
      planner.plan({ x, y, activity: this.#activity });
      const { spentBytes, gainedImportance } = planner;
      this.outcomes[policy] = { spentBytes, gainedImportance };
    }
  }

  free(): void {
    for (const planner of Object.values(this.#planners)) planner.free();
  }
}
