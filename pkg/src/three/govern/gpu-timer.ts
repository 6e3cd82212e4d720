// The GPU's own clock, behind each of three's renderers.

import type { ThreeRenderer } from "./types.js";

/** Given a frame's GPU time, or nothing or nonsense where the measurement failed. */
type Report = (gpuMs: number | undefined) => void;

export interface GpuTimer {
  readonly hasClock: boolean;
  /** While this holds, nothing is drawn and frames cost nothing. */
  isLost(): boolean;
  /** Reports results that have come, where they must be asked for. */
  poll?(): void;
  /** Calls `draw` at once, and `report` later or never. */
  time(draw: () => void, report: Report): void;
  free?(): void;
}

interface TimerExtension {
  TIME_ELAPSED_EXT: number;
  GPU_DISJOINT_EXT: number;
}

/** The parts of the two renderers that differ. */
interface Internals {
  getContext?(): WebGL2RenderingContext;
  _isDeviceLost?: boolean;
  resolveTimestampsAsync?(): Promise<number | undefined>;
  backend?: {
    hasTimestamp?: boolean;
    beginTimer?(): unknown;
    endTimer(timer: unknown): Promise<{ delta: number } | null>;
    trackTimestamp?: boolean;
  };
}

/** A GPU that is further behind than this gets no more queries until it answers. */
const MAX_PENDING = 8;

export function gpuTimerOf(renderer: ThreeRenderer, timestamps: boolean): GpuTimer {
  const internals = renderer as Internals;
  return internals.backend
    ? new BackendTimer(internals, timestamps)
    : new QueryTimer(internals.getContext!(), timestamps);
}

/** For `WebGLRenderer`: one query round all of a frame's passes. */
class QueryTimer implements GpuTimer {
  readonly #gl: WebGL2RenderingContext;
  readonly #timestamps: boolean;
  #extension: TimerExtension | null;
  #pending: { query: WebGLQuery; report: Report }[] = [];
  #wasLost = false;

  constructor(gl: WebGL2RenderingContext, timestamps: boolean) {
    this.#gl = gl;
    this.#timestamps = timestamps;
    this.#extension = this.#findExtension();
    this.isLost();
  }

  get hasClock(): boolean {
    return this.#extension !== null;
  }

  isLost(): boolean {
    const isLost = this.#gl.isContextLost();
    // Neither queries nor extensions outlive their context.
    if (isLost) this.#pending = [];
    else if (this.#wasLost) this.#extension = this.#findExtension();
    return (this.#wasLost = isLost);
  }

  poll(): void {
    const gl = this.#gl;
    if (!this.#extension || this.#pending.length === 0) return;
    // The GPU changed its speed or was taken away, which spoils every query under way.
    if (gl.getParameter(this.#extension.GPU_DISJOINT_EXT)) return this.free();
    while (this.#pending.length > 0) {
      const { query, report } = this.#pending[0];
      const isAvailable = gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE) as boolean | null;
      if (isAvailable === false) return;
      this.#pending.shift();
      // The context was lost and restored between two frames, as in a hidden tab.
      if (isAvailable === null) {
        [this.#pending, this.#wasLost] = [[], true];
        return;
      }
      report((gl.getQueryParameter(query, gl.QUERY_RESULT) as number) / 1e6);
      gl.deleteQuery(query);
    }
  }

  time(draw: () => void, report: Report): void {
    const gl = this.#gl;
    const target = this.#extension?.TIME_ELAPSED_EXT;
    if (target === undefined || this.#pending.length >= MAX_PENDING) return draw();
    // Queries cannot nest, and a profiler may have one open.
    if (gl.getQuery(target, gl.CURRENT_QUERY)) return draw();
    const query = gl.createQuery();
    gl.beginQuery(target, query);
    try {
      draw();
    } finally {
      if (gl.getQuery(target, gl.CURRENT_QUERY) === query) {
        gl.endQuery(target);
        this.#pending.push({ query, report });
      } else gl.deleteQuery(query);
    }
  }

  free(): void {
    for (const { query } of this.#pending.splice(0)) this.#gl.deleteQuery(query);
  }

  #findExtension(): TimerExtension | null {
    if (!this.#timestamps) return null;
    return this.#gl.getExtension("EXT_disjoint_timer_query_webgl2") as TimerExtension | null;
  }
}

/** For `WebGPURenderer`, on either of its backends. */
class BackendTimer implements GpuTimer {
  readonly hasClock: boolean;
  readonly #renderer: Internals;
  #pending = 0;

  constructor(renderer: Internals, timestamps: boolean) {
    const backend = renderer.backend!;
    // Before r188 the clock runs only if the renderer was made with `trackTimestamp`.
    const isOffered = backend.beginTimer
      ? backend.hasTimestamp
      : backend.trackTimestamp && renderer.resolveTimestampsAsync !== undefined;
    this.hasClock = timestamps && isOffered === true;
    this.#renderer = renderer;
  }

  isLost(): boolean {
    return this.#renderer._isDeviceLost === true;
  }

  time(draw: () => void, report: Report): void {
    if (!this.hasClock || this.#pending >= MAX_PENDING) return draw();
    // What three's `GPUTimer` calls. Importing that would put all of three/webgpu in every bundle.
    const backend = this.#renderer.backend!;
    const timer = backend.beginTimer?.();
    try {
      draw();
    } finally {
      const result = backend.beginTimer
        ? backend.endTimer(timer).then((span) => span?.delta)
        : this.#renderer.resolveTimestampsAsync!();
      this.#pending++;
      void result.then(report, () => {}).finally(() => this.#pending--);
    }
  }
}
