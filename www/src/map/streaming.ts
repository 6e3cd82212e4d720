import { type SkipReason, StreamPlanner, type StreamStatus } from "hexnap";

import type { Level, Point } from "./level.js";
import { STREAM_POLICIES, type StreamPolicy, keysOf } from "./policies.js";

/** In the order of the planner's status codes. */
export const STATUSES: StreamStatus[] = ["unseen", "chosen", "streamed", "skipped"];

export interface StreamSettings {
  activity: string;
  /** Of the bytes of all the level's objects, 0 to 1. */
  budgetShare: number;
}

export interface Outcome {
  spentBytes: number;
  gainedImportance: number;
  statuses: Uint8Array;
}

/** One planner for each policy, all shown the same walk. */
export class Streaming {
  readonly budgetBytes: number;
  readonly outcomes = {} as Record<StreamPolicy, Outcome>;
  readonly #planners = {} as Record<StreamPolicy, StreamPlanner>;
  readonly #activity: string;

  /** Plans `walk`, one round for each of its places. */
  constructor(level: Level, settings: StreamSettings, walk: Point[]) {
    const { objects, importance } = level.scenery;
    this.#activity = settings.activity;
    this.budgetBytes = Math.round(level.sceneryBytes * settings.budgetShare);
    for (const policy of keysOf(STREAM_POLICIES)) {
      this.#planners[policy] = new StreamPlanner({
        objects,
        importance,
        totalBytes: this.budgetBytes,
        visionRadius: level.visionRadius,
        policy,
      });
    }
    this.plan(walk);
  }

  plan(walk: Point[]): void {
    for (const policy of keysOf(this.#planners)) {
      const planner = this.#planners[policy];
      for (const { x, y } of walk) planner.plan({ x, y, activity: this.#activity });
      const { spentBytes, gainedImportance } = planner;
      this.outcomes[policy] = { spentBytes, gainedImportance, statuses: planner.statuses() };
    }
  }

  whySkipped(policy: StreamPolicy, id: number): SkipReason | undefined {
    return this.#planners[policy].whySkipped(id);
  }

  free(): void {
    for (const planner of Object.values(this.#planners)) planner.free();
  }
}
