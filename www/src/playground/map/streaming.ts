import { StreamPlanner } from "hexnap";

import type { Place } from "../../shared/geometry.js";
import type { Scenario } from "../scenario/scenario.js";
import { type ObjectList, filesOf } from "./download/objects.js";
import { STREAM_POLICIES, type StreamPolicy, keysOf } from "./policies.js";

/** One planner for each policy, all shown the same files and the same walk. They fetch nothing. */
export class Streaming {
  readonly budgetBytes: number;
  readonly planners = {} as Record<StreamPolicy, StreamPlanner>;
  /** The planner that the viewer has chosen. */
  readonly picked: StreamPlanner;
  readonly #activity: string;

  constructor(objectList: ObjectList, scenario: Scenario) {
    const { importance, visionRadius, budgetShare } = scenario;
    const { assets } = objectList.manifest;
    const firstId = scenario.objects.length;
    const ids = new Map(assets.map(({ path }, at) => [path, firstId + at]));
    const shared = assets.map(({ bytes, levels }, at) => ({ id: firstId + at, bytes, levels }));
    const objects = objectList.objects.map(({ id, kind, x, y, z, required, bytes, asset }) => {
      const needs = asset ? filesOf(asset).flatMap((path) => ids.get(path) ?? []) : [];
      return { id, kind, x, y, z, required, needs, bytes: asset ? 0 : bytes };
    });
    this.#activity = scenario.activity;
    this.budgetBytes = Math.round(objectList.bytes * budgetShare);
    const options = { objects, shared, importance, visionRadius, totalBytes: this.budgetBytes };
    for (const policy of keysOf(STREAM_POLICIES)) {
      this.planners[policy] = new StreamPlanner({ ...options, policy });
    }
    this.picked = this.planners[scenario.planner];
  }

  plan({ x, y, z }: Place): void {
    for (const planner of Object.values(this.planners)) {
      planner.plan({ x, y, z, activity: this.#activity });
    }
  }

  free(): void {
    for (const planner of Object.values(this.planners)) planner.free();
  }
}
