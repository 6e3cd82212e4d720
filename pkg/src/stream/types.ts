/** Something in the level that can be downloaded. */
export interface SceneObject {
  /** A whole number from 0 to 4294967295, unique in the level. */
  id: number;
  kind: string;
  bytes: number;
  x: number;
  y: number;
}

/** An energy allowance for downloads. A model: each byte is taken to cost the same. */
export interface StreamBattery {
  /** The energy that all downloads may use, counting those already planned. */
  joules: number;
  /** The cost of 1,000,000 bytes. */
  joulesPerMegabyte: number;
}

export type StreamPolicy = "optimal" | "paper" | "threshold" | "distance";

export interface StreamPlannerOptions {
  objects: SceneObject[];
  /** `importance[activity][kind]` is the designer's weight, 0 or more. A kind left out has 0. */
  importance: Record<string, Record<string, number>>;
  /** The most that the whole level may download. May be `Infinity`. */
  totalBytes: number;
  visionRadius: number;
  /**
   * Default "optimal": the objects in view compete with those still to come. "paper": a knapsack
   * under the paper's round budget. "threshold": importance at or above `threshold`, highest
   * first. "distance": nearest first. Every policy stops at `totalBytes`.
   */
  policy?: StreamPolicy;
  /** In the units of `importance`. By default, half of the current activity's greatest weight. */
  threshold?: number;
  /** A second limit; the tighter one holds. */
  battery?: StreamBattery;
}

/**
 * "chosen": in the latest round's plan. "streamed": planned in an earlier round. "skipped": has
 * been in view and is not planned.
 */
export type StreamStatus = "unseen" | "chosen" | "streamed" | "skipped";

export type SkipReason =
  | "unimportant"
  | "below-threshold"
  | "over-budget"
  | "over-battery"
  | "round-budget"
  | "saved-for-later"
  | "cancelled";
