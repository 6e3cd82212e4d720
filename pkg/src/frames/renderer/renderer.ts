import {
  checkArray,
  checkData,
  checkIndex,
  checkOptions,
  describe,
  invalid,
} from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import type { MeshChanges } from "../mesh/types.js";
import { checkFactory, FROM_FACTORY, Owned } from "../../runtime/owned.js";
import { type Backend, type Device, type DeviceSettings, openDevice } from "./device.js";
import { arraysOf, type MeshArrays, type RenderMesh } from "./mesh.js";
import { FrameMeter } from "./meter.js";
import { packView, type View } from "./view.js";

export interface RendererOptions {
  /** The only backend to try. By default WebGPU, and WebGL2 where that is missing. */
  backend?: Backend;
  /** Four samples a pixel. By default it is on, except on a software renderer. */
  antialias?: boolean;
  /** Use the GPU's own clock where it is offered. Default true. */
  timestamps?: boolean;
}

/** What one finished frame cost. */
export interface FrameCost {
  /** The larger of `cpuMs` and `gpuMs`: what `Governor.frame` takes. */
  workMs: number;
  /** The time spent in `draw`. */
  cpuMs: number;
  gpuMs: number;
  /** The triangles drawn, with those of the copies. */
  triangles: number;
}

/** A device that is lost this often in a row, with no frame finished between, is given up. */
const MAX_RECOVERIES = 3;
/** The browser's GPU process needs a moment to come back. */
const RETRY_DELAY_MS = 500;
const NO_RANGES = /* @__PURE__ */ new Uint32Array();

/** Draws one mesh on a canvas through wgpu, and measures what each frame costs. */
export class Renderer {
  readonly backend: Backend;
  /** Where `gpuMs` comes from: the GPU's own clock, or the wait until a frame is done. */
  readonly timing: "timestamps" | "completion";
  /** The "GPU" is a program on the CPU, so expect little of it. */
  readonly isSoftware: boolean;

  readonly #canvas: HTMLCanvasElement;
  readonly #settings: DeviceSettings;
  readonly #listening = new AbortController();
  readonly #alive: Owned<{ free(): void }>;
  #current: { device: Device; meter: FrameMeter } | undefined;
  #mesh: MeshArrays | undefined;
  #triangles = 0;
  #lastFrame: FrameCost | undefined;
  #failure: string | undefined;
  #recoveries = 0;

  /** Loads the wasm for the best backend that works. It needs no `init`. */
  static async create(canvas: HTMLCanvasElement, options: RendererOptions = {}): Promise<Renderer> {
    checkArray("Renderer.create: canvas", canvas, { name: "HTMLCanvasElement" });
    const shape = { backend: "string?", antialias: "boolean?", timestamps: "boolean?" } as const;
    checkOptions("Renderer.create", options, shape);
    const { backend, antialias, timestamps = true } = options;
    if (backend !== undefined && !["webgpu", "webgl2"].includes(backend)) {
      throw invalid(`backend must be "webgpu" or "webgl2", got ${describe(backend)}`);
    }
    const settings = { antialias, timestamps };
    const device = await openDevice(canvas, backend, settings);
    const renderer = new Renderer(FROM_FACTORY, canvas, settings, device);
    await renderer.#adopt(device);
    return renderer;
  }

  private constructor(
    key: symbol,
    canvas: HTMLCanvasElement,
    settings: DeviceSettings,
    device: Device,
  ) {
    checkFactory(key, "await Renderer.create(canvas)");
    this.backend = device.backend;
    this.timing = device.timestamps ? "timestamps" : "completion";
    this.isSoftware = device.software;
    this.#canvas = canvas;
    this.#settings = settings;
    this.#alive = new Owned("Renderer", { free: () => this.#close() });

    const onContextLost = (event: Event): void => {
      // Without this the browser never restores the context.
      event.preventDefault();
      this.#workingDevice();
    };
    const { signal } = this.#listening;
    canvas.addEventListener("webglcontextlost", onContextLost, { signal });
    canvas.addEventListener("webglcontextrestored", () => void this.#recover(), { signal });
  }

  /** A lost device is replaced by itself, and the mesh uploaded again; until then nothing draws. */
  get state(): "ready" | "recovering" | "failed" {
    if (this.#workingDevice()) return "ready";
    return this.#recoveries > MAX_RECOVERIES ? "failed" : "recovering";
  }

  /** Why `state` is not "ready". */
  get failure(): string | undefined {
    return this.#workingDevice() ? undefined : this.#failure;
  }

  /** The cost of the newest frame that the GPU has finished; a new object for each. */
  get lastFrame(): Readonly<FrameCost> | undefined {
    this.#alive.get();
    return this.#lastFrame;
  }

  /**
   * Uploads a mesh at full detail and frames the view on it. The arrays are kept, not copied:
   * `update` and a recovery read them again.
   */
  setMesh(mesh: RenderMesh): void {
    const arrays = arraysOf(mesh);
    const device = this.#workingDevice();
    if (!device) {
      throw new HexnapError("unsupported", `${this.#failure}; wait until state is "ready"`);
    }
    device.raw.setMesh(arrays);
    this.#mesh = arrays;
    this.#triangles = arrays.indices.length / 3;
  }

  /** Uploads the ranges of the mesh's arrays that changed, and draws its first `triangles`. */
  update(changes: MeshChanges, triangles: number): void {
    checkData("update: changes", changes, { vertexRanges: "any", indexRanges: "any" });
    const vertexRanges = checkArray("update: vertexRanges", changes.vertexRanges, Uint32Array);
    const indexRanges = checkArray("update: indexRanges", changes.indexRanges, Uint32Array);
    checkIndex("update: triangles", triangles);
    const device = this.#workingDevice();
    const mesh = this.#requireMesh();
    device?.raw.updateMesh(mesh, vertexRanges, indexRanges, triangles);
    this.#triangles = Math.min(triangles, mesh.indices.length / 3);
  }

  /**
   * Draws a frame at the canvas's size on the page. Returns false, and draws nothing, while two
   * frames are unfinished, the device is lost or the canvas has no size.
   */
  draw(view: View = {}): boolean {
    const device = this.#workingDevice();
    const canvas = this.#canvas;
    const [width, height, oldWidthPx] = [canvas.clientWidth, canvas.clientHeight, canvas.width];
    const packed = packView(view, [width, height]);
    this.#requireMesh();
    const current = this.#current;
    if (!device || !current || current.meter.isBusy || width * height === 0) return false;

    let drawn = false;
    const triangles = this.#triangles * ((view.copies ?? 0) + 1);
    const cost = current.meter.time(() => (drawn = device.raw.draw(...packed)));
    void cost.then(({ cpuMs, gpuMs }) => {
      if (!drawn || this.#current !== current || !this.#workingDevice()) return;
      this.#lastFrame = { workMs: Math.max(cpuMs, gpuMs), cpuMs, gpuMs, triangles };
      this.#recoveries = 0;
    });
    // A canvas that CSS does not size follows its buffer, and would grow with every frame.
    if (canvas.width !== oldWidthPx && canvas.clientWidth !== width) {
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    return drawn;
  }

  free(): void {
    this.#alive.free();
  }

  #close(): void {
    this.#listening.abort();
    this.#current?.device.raw.free();
    this.#current = this.#mesh = undefined;
  }

  #requireMesh(): MeshArrays {
    if (this.#mesh) return this.#mesh;
    throw invalid("the renderer has no mesh yet: call setMesh first");
  }

  /** Notices a loss, and starts to recover from it. */
  #workingDevice(): Device | undefined {
    this.#alive.get();
    const device = this.#current?.device;
    const failure = device?.failure();
    if (!device || failure === undefined) return device;
    this.#failure = failure;
    this.#current = undefined;
    device.raw.free();
    // A lost WebGL2 context says when it is back.
    const gl = this.backend === "webgl2" ? this.#canvas.getContext("webgl2") : null;
    if (!gl?.isContextLost()) void this.#recover();
    return undefined;
  }

  async #recover(): Promise<void> {
    while (!this.#current && ++this.#recoveries <= MAX_RECOVERIES) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS * (this.#recoveries - 1)));
      if (this.#listening.signal.aborted) return;
      try {
        return await this.#adopt(await openDevice(this.#canvas, this.backend, this.#settings));
      } catch (cause) {
        this.#failure = cause instanceof Error ? cause.message : String(cause);
      }
    }
  }

  async #adopt(device: Device): Promise<void> {
    const meter = new FrameMeter(device);
    try {
      await meter.calibrate();
      this.#alive.get();
      if (this.#mesh) {
        device.raw.setMesh(this.#mesh);
        device.raw.updateMesh(this.#mesh, NO_RANGES, NO_RANGES, this.#triangles);
      }
    } catch (cause) {
      device.raw.free();
      throw cause;
    }
    this.#current = { device, meter };
  }
}
