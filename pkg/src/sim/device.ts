import {
  checkFinite,
  checkIndex,
  checkNumber,
  checkOptions,
  type Shape,
} from "../runtime/check.js";
import { Owned } from "../runtime/owned.js";
import { simWasm } from "../runtime/sim-wasm.js";
import { RawDevice } from "../wasm/sim.js";

/** A frame's work is `(fixedMs + load * detailMs * quality ** exponent) * (1 ± noise)`. */
export interface DeviceOptions {
  /** Work that no quality setting removes. Default 2. */
  fixedMs?: number;
  /** The further work of full quality. Default 10. */
  detailMs?: number;
  /** Multiplies the cost of detail: 0 is an empty scene. Default 1. */
  load?: number;
  /** 1 (the default) for cost in step with quality, as of triangles; 2 as of pixel ratio. */
  exponent?: number;
  /** Work varies evenly by up to this share. Default 0.04. */
  noise?: number;
  /** Frames show only at refreshes of this rate. `Infinity` is vsync off. Default 60. */
  refreshHz?: number;
  /** Whether work may start while the frame before waits for its refresh. Default false. */
  queued?: boolean;
  /** Holds the rate down, as Low Power Mode does. Default `Infinity`: no cap. */
  capFps?: number;
  /** Timestamps are off by up to this much either way. Default 0. */
  jitterMs?: number;
}

export interface DeviceFrame {
  /** The timestamp that the game sees. */
  nowMs: number;
  /** The true time since the frame before, without jitter or a pause. */
  intervalMs: number;
  workMs: number;
}

const shape: Shape = {
  fixedMs: "number?",
  detailMs: "number?",
  load: "number?",
  exponent: "number?",
  noise: "number?",
  refreshHz: "number?",
  queued: "boolean?",
  capFps: "number?",
  jitterMs: "number?",
};

/** A simulated device, on which frame controllers run in virtual time. */
export class Device {
  readonly #raw: Owned<RawDevice>;

  /** The same seed (default 0) gives the same frames. */
  constructor(options: DeviceOptions & { seed?: number } = {}) {
    simWasm.assertReady();
    checkOptions("Device", options, { ...shape, seed: "number?" });
    const seed = checkIndex("seed", options.seed ?? 0);
    this.#raw = new Owned("Device", new RawDevice({ ...options }, seed));
  }

  /** Draws a frame at a quality from 0 to 1. */
  frame(quality: number): DeviceFrame {
    const [nowMs, intervalMs, workMs] = this.#raw.get().frame(checkNumber("quality", quality));
    return { nowMs, intervalMs, workMs };
  }

  /** Changes the device as it runs. Options left out stay as they are. */
  set(changes: DeviceOptions): void {
    checkOptions("Device", changes, shape);
    this.#raw.get().set({ ...changes });
  }

  /** Lets time pass with no frames, as in a hidden tab. */
  pause(durationMs: number): void {
    this.#raw.get().pause(checkNumber("durationMs", durationMs));
  }

  /** The highest quality at which no interval is over the budget, whatever the noise; else 0. */
  bestQuality(budgetMs: number): number {
    return this.#raw.get().best_quality(checkFinite("budgetMs", budgetMs));
  }

  free(): void {
    this.#raw.free();
  }
}
