import { type Chart, chartPicture, showChart } from "../../shared/chart.js";
import { find, setData, setText } from "../../shared/dom.js";
import { showProblem } from "../../shared/messages.js";
import { saveCsv, savePng } from "../../shared/save.js";
import { wholeNumber } from "../../shared/words.js";
import { FrameLog, type LoggedFrame } from "./log.js";
import type { Model } from "./model.js";
import { RecentValues, detailChart, timeChart } from "./plots.js";

/** Numbers that changed with every frame could not be read. */
const REFRESH_MS = 200;
const RATE_WINDOW_MS = 1000;

export interface Drawn extends LoggedFrame {
  copiesWanted: number;
  band: readonly number[] | undefined;
  /** A redraw while paused, which is shown but not recorded. */
  isPaused: boolean;
}

/** The panel's figures and plots, and the buttons that save them. */
export class Readouts {
  readonly #plots = [find("#time-plot", HTMLElement), find("#detail-plot", HTMLElement)];
  readonly #workMs = new RecentValues();
  readonly #detail = new RecentValues();
  readonly #rate = find("#frame-rate", HTMLElement);
  readonly #recentMs: number[] = [];
  readonly #log = new FrameLog();
  #latest: Drawn | undefined;
  #frames = 0;
  #shownAtMs = -Infinity;

  constructor() {
    find("#save-frame-log", HTMLButtonElement).addEventListener("click", () => {
      saveCsv("hexnap-frames", this.#log.rows());
    });
    find("#save-frame-plots", HTMLButtonElement).addEventListener("click", () => {
      this.#savePlots().catch((cause: unknown) => showProblem("Could not save the plots", cause));
    });
  }

  add(frame: Drawn, model: Model): void {
    setData(this.#rate, { frames: ++this.#frames, morphing: Number(model.isMorphing) });
    this.#latest = frame;
    if (!frame.isPaused) {
      this.#record(frame, model);
      if (frame.timeMs - this.#shownAtMs < REFRESH_MS) return;
    }
    this.#shownAtMs = frame.timeMs;
    this.#showFigures(frame, model);
    this.#charts(frame).forEach((chart, at) => showChart(this.#plots[at], chart));
  }

  showPaused(): void {
    setText(this.#rate, "paused");
    this.#shownAtMs = -Infinity;
  }

  #record(frame: Drawn, model: Model): void {
    const { timeMs, workMs } = frame;
    this.#log.add(frame);
    if (workMs !== undefined) this.#workMs.add(timeMs, workMs);
    this.#detail.add(timeMs, Math.sqrt(model.triangles / model.maxTriangles));
    this.#recentMs.push(timeMs);
    while (this.#recentMs.length > 2 && this.#recentMs[0] < timeMs - RATE_WINDOW_MS) {
      this.#recentMs.shift();
    }
  }

  #showFigures({ timeMs, workMs, copies, copiesWanted, isPaused }: Drawn, model: Model): void {
    const show = (id: string, text: string, data: Record<string, number> = {}): void => {
      const element = find(`#${id}`, HTMLElement);
      setText(element, text);
      setData(element, data);
    };
    const { triangles: count, maxTriangles: max } = model;
    show("triangles", wholeNumber(count), { count, max });
    if (workMs !== undefined) show("work-ms", `${workMs.toFixed(workMs < 99 ? 1 : 0)} ms`);
    const fps = (1000 * (this.#recentMs.length - 1)) / (timeMs - this.#recentMs[0]);
    if (!isPaused) show("frame-rate", fps > 0 ? `${Math.round(fps)} fps` : "–");
    const held = copies < copiesWanted ? `${wholeNumber(copies)} of ` : "";
    const noun = copiesWanted === 1 ? "copy" : "copies";
    show("load-value", `${held}${wholeNumber(copiesWanted)} extra ${noun}`, { copies });
  }

  async #savePlots(): Promise<void> {
    if (!this.#latest) throw new Error("no frame has been drawn yet");
    const picture = await chartPicture("The mesh's frames", this.#charts(this.#latest));
    await savePng("hexnap-frames", picture);
  }

  #charts({ targetFps, band }: Drawn): Chart[] {
    return [timeChart(this.#workMs, targetFps, band), detailChart(this.#detail)];
  }
}
