// The third panel: measured frames drive a controller, which sets a progressive mesh's detail.

import { find, setData, setText } from "../page/dom.js";
import type { Job } from "../page/job.js";
import { showProblem } from "../page/messages.js";
import { onThemeChange } from "../page/theme.js";
import { buildMesh } from "./build.js";
import { Controls } from "./controls.js";
import "./frames.css";
import { copiesAllowed } from "./load.js";
import { Loop } from "./loop.js";
import { Model } from "./model.js";
import { Orbit } from "./orbit.js";
import panel from "./panel.html?raw";
import { Readouts, formatCount } from "./readouts.js";
import { Stage, describeStage } from "./stage.js";
import { readTheme } from "./theme.js";

/** More would spend the frame on pixels, which detail cannot win back. */
const MAX_PIXEL_RATIO = 2;

export interface MeshPanel {
  /** Opens a mesh file or a mesh stream. If it rejects, the mesh is as it was. */
  loadMesh(file: File, job: Job): Promise<void>;
}

/** Resolves even where nothing can be drawn: the panel then says so itself. */
export async function mountFrames(root: HTMLElement): Promise<MeshPanel> {
  root.insertAdjacentHTML("beforeend", panel);
  const frames = new Frames(root);
  await frames.start();
  return frames;
}

class Frames implements MeshPanel {
  readonly #root: HTMLElement;
  readonly #loop: Loop;
  readonly #stage: Stage;
  readonly #orbit = new Orbit(() => this.#loop.redraw());
  readonly #controls = new Controls(() => this.#loop.redraw());
  readonly #readouts = new Readouts();
  readonly #pauseButton = find("#mesh-pause", HTMLButtonElement);
  readonly #restartButton = find("#mesh-restart", HTMLButtonElement);
  readonly #backendLine = find("#backend", HTMLElement);
  #theme = readTheme();
  #model: Model | undefined;
  #timeMs = 0;
  /** One restart for each time that drawing has worked, so that a hopeless device is left alone. */
  #mayRestart = true;

  constructor(root: HTMLElement) {
    this.#root = root;
    this.#stage = new Stage(find("#mesh", HTMLCanvasElement), (canvas) =>
      this.#orbit.attach(canvas),
    );
    this.#loop = new Loop(root, {
      targetFps: () => this.#controls.targetFps,
      check: () => this.#check(),
      draw: (nowMs, elapsedMs) => this.#draw(nowMs, elapsedMs),
    });
    this.#pause(matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#pauseButton.addEventListener("click", () => this.#pause(!this.#loop.isPaused));
    document.addEventListener("hexnap-pause", (event) => {
      this.#pause((event as CustomEvent<boolean>).detail);
    });
    this.#restartButton.addEventListener("click", () => this.#restart());
    onThemeChange(() => {
      this.#theme = readTheme();
      this.#loop.redraw();
    });
    new ResizeObserver(() => this.#loop.redraw()).observe(root);
  }

  async start(): Promise<void> {
    const starting = this.#stage.start();
    this.#check();
    await starting;
    this.#check();
    if (this.#stage.renderer && !this.#model) await this.#show();
    this.#loop.redraw();
  }

  async loadMesh(file: File, job: Job): Promise<void> {
    if (this.#stage.failure !== undefined) {
      throw new Error("this browser cannot draw a mesh, which needs WebGPU or WebGL2");
    }
    await this.#show(file, job);
    this.#stage.canvas.scrollIntoView({ block: "nearest" });
  }

  #restart(): void {
    this.start().catch((cause: unknown) => showProblem("The mesh could not start", cause));
  }

  /** Shows a file's mesh, or the generated knot. */
  async #show(file?: File, job?: Job): Promise<void> {
    const { mesh, promisedTriangles } = await buildMesh(file, job);
    let model: Model;
    try {
      if (!this.#stage.isReady) await this.#stage.start();
      job?.signal.throwIfAborted();
      model = new Model(this.#stage, mesh);
    } catch (cause) {
      mesh.free();
      throw cause;
    }
    if (!this.#model && this.#stage.renderer?.isSoftware) this.#controls.suitSoftware();
    this.#model?.free();
    this.#model = model;
    this.#controls.restart(1);
    this.#orbit.reset();
    this.#loop.redraw();

    const count = formatCount(model.maxTriangles);
    const size =
      promisedTriangles > model.maxTriangles
        ? `which is cut short: it holds ${count} of its ${formatCount(promisedTriangles)} triangles`
        : `${count} triangles in full`;
    setText(find("#mesh-name", HTMLElement), `Showing ${file?.name ?? "a generated knot"}, ${size}.`);
  }

  #pause(isPaused: boolean): void {
    this.#loop.isPaused = isPaused;
    setText(this.#pauseButton, isPaused ? "Play mesh" : "Pause mesh");
    if (isPaused) this.#readouts.showPaused();
  }

  /** Says how the renderer stands, and returns whether there is something that it can draw. */
  #check(): boolean {
    const stage = this.#stage;
    if (stage.renderer?.state === "failed" && this.#mayRestart) {
      this.#mayRestart = false;
      this.#restart();
    }
    const state = stage.failure === undefined ? (stage.renderer?.state ?? "starting") : "missing";
    setText(this.#backendLine, describeStage(stage));
    setData(this.#root, { renderer: state });
    this.#restartButton.hidden = state === "ready" || state === "starting";
    return state === "ready" && this.#model !== undefined;
  }

  #draw(nowMs: number, elapsedMs: number | undefined): boolean {
    const [renderer, model, controls] = [this.#stage.renderer, this.#model, this.#controls];
    if (!renderer || !model) return false;
    const { controller, kind, targetFps, copies: copiesWanted } = controls;
    const isPaused = elapsedMs === undefined;
    if (isPaused && kind === "off") model.jumpTo(controller.detail);
    const { triangles } = model;
    const copies = copiesAllowed(copiesWanted, triangles, renderer.lastFrame);
    const drawn = renderer.draw({
      ...this.#orbit.camera,
      copies,
      wireframe: controls.wireframe.checked,
      background: this.#theme.background,
      pixelRatio: Math.min(devicePixelRatio, renderer.isSoftware ? 1 : MAX_PIXEL_RATIO),
    });
    if (!drawn) return false;

    const workMs = renderer.lastFrame?.workMs;
    if (workMs !== undefined) this.#mayRestart = true;
    if (!isPaused) {
      // The controller would take the cost of the old detail for that of the new.
      if (!model.isBehind) controller.frame(nowMs, workMs);
      model.approach(controller.detail, elapsedMs, controls.geomorph.checked);
      if (controls.turn.checked) this.#orbit.turn(elapsedMs);
      this.#timeMs += elapsedMs;
    }
    const frame = { timeMs: this.#timeMs, workMs, triangles, copies, targetFps, controller: kind };
    const shown = { ...frame, copiesWanted, band: controller.band, isPaused };
    this.#readouts.add(shown, model, this.#theme);
    return true;
  }
}
