import { HexnapError } from "../../runtime/errors.js";
import { loadWebGl, loadWebGpu, type RawRenderer } from "../../runtime/renderer-wasm.js";
import { WebGlTimer } from "../gpu-timer.js";

export type Backend = "webgpu" | "webgl2";

/** @internal */
export interface DeviceSettings {
  antialias: boolean | undefined;
  timestamps: boolean;
}

/** @internal One wasm renderer and its clock. A lost device is replaced whole. */
export interface Device {
  raw: RawRenderer;
  backend: Backend;
  software: boolean;
  timestamps: boolean;
  /** Calls `submit` at once. Resolves when its work is done, with the GPU's time if known. */
  measure(submit: () => void): Promise<number | undefined>;
  /** Why the device can no longer draw, if it cannot. */
  failure(): string | undefined;
}

interface Capabilities {
  software: boolean;
  timestamps: boolean;
}

/** @internal Opens the given backend, or else the better one that works. */
export async function openDevice(
  canvas: HTMLCanvasElement,
  backend: Backend | undefined,
  settings: DeviceSettings,
): Promise<Device> {
  const causes: unknown[] = [];
  for (const candidate of backend ? [backend] : ["webgpu", "webgl2"]) {
    try {
      return await (candidate === "webgpu" ? openWebGpu : openWebGl)(canvas, settings);
    } catch (cause) {
      causes.push(cause);
    }
  }
  const last = causes.at(-1);
  const code = last instanceof HexnapError ? last.code : "unsupported";
  const reasons = causes.map((cause) => (cause instanceof Error ? cause.message : String(cause)));
  throw new HexnapError(code, `cannot draw on this canvas: ${reasons.join("; ")}`, { cause: last });
}

async function openWebGpu(canvas: HTMLCanvasElement, settings: DeviceSettings): Promise<Device> {
  // The adapter is checked first, to save downloading the wasm where there is none.
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<unknown> } };
  if (!gpu) throw new Error("WebGPU is missing (it needs https or localhost)");
  if (!(await gpu.requestAdapter())) throw new Error("WebGPU has no adapter");
  const raw = await (await loadWebGpu()).open(canvas, { ...settings, webgl: false });
  return {
    raw,
    backend: "webgpu",
    ...(raw.capabilities() as Capabilities),
    measure(submit) {
      submit();
      return raw.finished() as Promise<number | undefined>;
    },
    failure: () => raw.failure(),
  };
}

async function openWebGl(canvas: HTMLCanvasElement, settings: DeviceSettings): Promise<Device> {
  // wgpu is given this same context, and copies its own image onto it.
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false, alpha: false });
  if (!gl) throw new Error("WebGL2 is missing, or the canvas already has another kind of context");
  const build = await loadWebGl();
  if (gl.isContextLost()) throw new Error("the WebGL2 context is lost");
  const raw = await build.open(canvas, { ...settings, webgl: true });
  const timer = new WebGlTimer(gl, settings.timestamps);
  return {
    raw,
    backend: "webgl2",
    software: (raw.capabilities() as Capabilities).software,
    timestamps: timer.hasClock,
    measure: (submit) => {
      let report: { gpuMs: number | undefined } | undefined;
      const isTimed = timer.time(submit, (gpuMs) => (report = { gpuMs }));
      return finishFrame(gl, timer, () => isTimed && !report).then(() => report?.gpuMs);
    },
    failure: () => (gl.isContextLost() ? "the WebGL2 context was lost" : raw.failure()),
  };
}

/** Resolves when the submitted work is done and its time has come, or the context is lost. */
async function finishFrame(
  gl: WebGL2RenderingContext,
  timer: WebGlTimer,
  isTiming: () => boolean,
): Promise<void> {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  do {
    // WebGL2 has no callback for a fence, and changes its status only between tasks.
    await new Promise((resolve) => setTimeout(resolve, 1));
    if (!fence || timer.isLost()) return;
    timer.poll();
  } while (isTiming() || gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED);
  gl.deleteSync(fence);
}
