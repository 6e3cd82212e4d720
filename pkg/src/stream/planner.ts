import { checkData, checkIndex, checkNumber, checkOptions, describe } from "../check.js";
import { HexnapError } from "../errors.js";
import { loader } from "../load.js";
import { Owned } from "../owned.js";
import { RawStreamPlanner } from "../wasm/core.js";
import { packImportance, packObjects } from "./catalogue.js";
import type { SkipReason, StreamBattery, StreamPlannerOptions, StreamStatus } from "./types.js";

const STATUSES: StreamStatus[] = ["unseen", "chosen", "streamed", "skipped"];

/** Decides, round by round, which objects to download within a budget for the whole level. */
export class StreamPlanner {
  readonly #raw: Owned<RawStreamPlanner>;
  readonly #activities: string[];

  constructor(options: StreamPlannerOptions) {
    loader.assertReady();
    checkOptions("StreamPlanner", options, {
      objects: "array",
      importance: "object",
      totalBytes: "number",
      visionRadius: "number",
      policy: "string?",
      threshold: "number?",
      battery: "object?",
    });
    const [objects, kinds] = packObjects(options.objects);
    const [weights, activities] = packImportance(options.importance, kinds);
    const raw = new RawStreamPlanner(
      objects,
      activities.length,
      weights,
      options.totalBytes,
      options.visionRadius,
      options.policy ?? "optimal",
      options.threshold,
    );
    this.#raw = new Owned("StreamPlanner", raw);
    this.#activities = activities;
    try {
      this.setBattery(options.battery);
    } catch (error) {
      this.free();
      throw error;
    }
  }

  /**
   * One round: what to fetch now from within `visionRadius`, most important first (nearest first
   * under "distance"). Each is charged until it is cancelled.
   */
  plan(view: { x: number; y: number; activity: string }): { id: number; bytes: number }[] {
    checkData("plan", view, { x: "number", y: "number", activity: "string" });
    const { x, y, activity } = view;
    const raw = this.#raw.get();
    const row = this.#activities.indexOf(activity);
    if (row < 0) {
      const known = this.#activities.join(", ");
      const message = `unknown activity ${describe(activity)}; importance has ${known}`;
      throw new HexnapError("unknown-id", message);
    }
    const flat = raw.plan(x, y, row);
    const plan = [];
    for (let at = 0; at < flat.length; at += 2) plan.push({ id: flat[at], bytes: flat[at + 1] });
    return plan;
  }

  /**
   * Gives up a planned download and refunds the bytes that were not received. A later round may
   * plan the object again, at its full size. One that was received whole stays streamed.
   */
  cancel(id: number, receivedBytes = 0): void {
    this.#raw.get().cancel(checkIndex("id", id), checkNumber("receivedBytes", receivedBytes));
  }

  /** Changes the total, which counts what is already spent. Nothing is taken back. */
  setTotalBytes(bytes: number): void {
    this.#raw.get().setTotalBytes(checkNumber("totalBytes", bytes));
  }

  /** Changes the battery limit, or lifts it. Nothing is taken back. */
  setBattery(battery: StreamBattery | undefined): void {
    if (battery !== undefined) {
      checkOptions("battery", battery, { joules: "number", joulesPerMegabyte: "number" });
    }
    this.#raw.get().setBattery(battery?.joules, battery?.joulesPerMegabyte);
  }

  /** The bytes charged so far. */
  get spentBytes(): number {
    return this.#raw.get().spentBytes();
  }

  /** The tighter of the total and the battery's allowance. */
  get limitBytes(): number {
    return this.#raw.get().limitBytes();
  }

  /** The sum of each planned object's weight for the activity in which it was planned. */
  get gainedImportance(): number {
    return this.#raw.get().gainedImportance();
  }

  status(id: number): StreamStatus {
    return STATUSES[this.#raw.get().status(checkIndex("id", id))];
  }

  /** For each object, in the order given: 0 unseen, 1 chosen, 2 streamed, 3 skipped. */
  statuses(): Uint8Array {
    return this.#raw.get().statuses();
  }

  /** Why a skipped object was passed over when it was last in view. */
  whySkipped(id: number): SkipReason | undefined {
    return this.#raw.get().whySkipped(checkIndex("id", id)) as SkipReason | undefined;
  }

  free(): void {
    this.#raw.free();
  }
}
