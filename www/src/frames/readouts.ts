import type { Renderer } from "hexnap/render";

import { find, setData, setText } from "../page/dom.js";
import type { Model } from "./model.js";
import { Plot } from "./plot.js";
import type { Theme } from "./theme.js";

/** Numbers that changed with every frame could not be read. */
const REFRESH_MS = 200;
const RATE_WINDOW_MS = 1000;

/** One drawn frame. */
export interface Drawn {
  /** Counts only the time that the panel has been in view. */
  timeMs: number;
  workMs: number | undefined;
  copies: number;
  copiesWanted: number;
  targetFps: number;
  band: readonly number[] | undefined;
}

export const formatCount = (count: number): string => count.toLocaleString("en");

/** The panel's figures and plots. */
export class Readouts {
  readonly #timePlot = new Plot(find("#time-plot", HTMLCanvasElement));
  readonly #detailPlot = new Plot(find("#detail-plot", HTMLCanvasElement));
  readonly #rate = find("#frame-rate", HTMLElement);
  readonly #recentMs: number[] = [];
  #frames = 0;
  #shownAtMs = -Infinity;

  add(frame: Drawn, model: Model, theme: Theme): void {
    const { timeMs, workMs } = frame;
    setData(this.#rate, { frames: ++this.#frames, morphing: Number(model.isMorphing) });
    if (workMs !== undefined) this.#timePlot.add(timeMs, workMs);
    this.#detailPlot.add(timeMs, Math.sqrt(model.triangles / model.maxTriangles));
    this.#recentMs.push(timeMs);
    while (this.#recentMs.length > 2 && this.#recentMs[0] < timeMs - RATE_WINDOW_MS) {
      this.#recentMs.shift();
    }
    if (timeMs - this.#shownAtMs < REFRESH_MS) return;
    this.#shownAtMs = timeMs;
    this.#showFigures(frame, model);
    this.#drawPlots(frame, theme);
  }

  #showFigures({ timeMs, workMs, copies, copiesWanted }: Drawn, model: Model): void {
    const show = (id: string, text: string, data: Record<string, number> = {}): void => {
      const element = find(`#${id}`, HTMLElement);
      setText(element, text);
      setData(element, data);
    };
    const { triangles: count, maxTriangles: max } = model;
    show("triangles", formatCount(count), { count, max });
    if (workMs !== undefined) show("work-ms", `${workMs.toFixed(1)} ms`);
    const fps = (1000 * (this.#recentMs.length - 1)) / (timeMs - this.#recentMs[0]);
    show("frame-rate", fps > 0 ? `${Math.round(fps)} fps` : "–");
    const held = copies < copiesWanted ? `${formatCount(copies)} of ` : "";
    const noun = copiesWanted === 1 ? "copy" : "copies";
    show("load-value", `${held}${formatCount(copiesWanted)} extra ${noun}`, { copies });
  }

  #drawPlots(frame: Drawn, theme: Theme): void {
    const limit = 1000 / frame.targetFps;
    const inMs = (value: number): [number, string] => [value, `${Math.round(value)} ms`];
    const title = "Frame time, its band and its limit";
    const band = frame.band?.map((share) => share * limit);
    const ticks = [0, limit, 2 * limit].map(inMs);
    this.#timePlot.draw({ title, top: 2 * limit, ticks, limit, band }, theme);

    const shares = [0, 0.5, 1].map((at): [number, string] => [at, `${at ** 2 * 100}%`]);
    this.#detailPlot.draw({ title: "Detail: share of triangles", top: 1, ticks: shares }, theme);
  }
}

/** Says what draws the mesh, and how its frames are timed. */
export function describeBackend(renderer: Renderer): string {
  if (renderer.state === "recovering") return "The graphics device was lost. Restarting it…";
  if (renderer.state === "failed") return `Drawing stopped (${renderer.failure}). Reload the page.`;
  const how = renderer.isSoftware ? " on a software renderer" : "";
  const what =
    renderer.backend === "webgpu"
      ? `Drawn with WebGPU${how}.`
      : `This browser fell back to WebGL2${how}.`;
  const clock = renderer.timing === "timestamps" ? "by the GPU's clock" : "until they finish";
  return `${what} Frames are timed ${clock}.`;
}
