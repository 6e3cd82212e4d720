// The third panel: measured frames drive a controller, which sets a progressive mesh's detail.

import { find, reducedMotionQuery, setData, setText } from "../../shared/dom.js";
import type { Job } from "../../shared/job.js";
import { showProblem } from "../../shared/messages.js";
import { readPalette, rgbOf } from "../../shared/palette.js";
import { onThemeChange } from "../../shared/theme.js";
import type { GltfSource } from "../files/gltf.js";
import { showPart } from "../tabs.js";
import { buildMesh } from "./build.js";
import { Controls } from "./controls.js";
import { LoadLimit } from "./load.js";
import { Loop } from "./loop.js";
import { Model } from "./model.js";
import { Orbit } from "./orbit.js";
import { Readouts } from "./readouts.js";
import { RendererHost, describeRenderer } from "./renderer-host.js";
import "./frames.css";
import { wholeNumber } from "../../shared/words.js";
import panel from "./panel.html?raw";

/** A higher pixel ratio would spend the frame on pixels, which less detail cannot win back. */
const MAX_PIXEL_RATIO = 2;
/** A browser need not give a lost WebGL2 context back, so after this long a new one is asked for. */
const RECOVERY_PATIENCE_MS = 2000;

export interface MeshPanel {
  /** Opens a mesh file, a mesh stream or a glTF model. If it rejects, the mesh is as it was. */
  loadMesh(source: GltfSource, job: Job): Promise<void>;
}

/** Mounts the mesh panel, which fetches and builds nothing until it is seen or given a file. */
export function mountFrames(root: HTMLElement): MeshPanel {
  root.insertAdjacentHTML("beforeend", panel);
  return new Frames(root);
}

class Frames implements MeshPanel {
  readonly #root: HTMLElement;
  readonly #loop: Loop;
  readonly #host: RendererHost;
  readonly #orbit = new Orbit(() => this.#loop.redraw());
  readonly #controls = new Controls(() => this.#loop.redraw());
  readonly #readouts = new Readouts();
  readonly #pauseButton = find("#mesh-pause", HTMLButtonElement);
  readonly #restartButton = find("#mesh-restart", HTMLButtonElement);
  readonly #backendLine = find("#backend", HTMLElement);
  #background = rgbOf(readPalette().bg);
  #model: Model | undefined;
  #limit = new LoadLimit();
  /** When the last frame was drawn, if that was a paused one which asked for another. */
  #askedAgainMs: number | undefined;
  #timeMs = 0;
  /** One restart for each time that drawing has worked, so that a hopeless device is left alone. */
  #mayRestart = true;
  #lostAtMs: number | undefined;
  #isBuildingKnot = false;

  constructor(root: HTMLElement) {
    this.#root = root;
    this.#host = new RendererHost(find("#mesh", HTMLCanvasElement), (canvas) => {
      this.#orbit.attach(canvas);
      // A lost context comes back blank, perhaps before a paused loop has noticed the loss.
      canvas.addEventListener("webglcontextlost", () => {
        this.#host.needsMesh = true;
        this.#loop.redraw();
      });
    });
    this.#loop = new Loop(root, {
      targetFps: () => this.#controls.targetFps,
      check: () => this.#check(),
      draw: (nowMs, elapsedMs) => this.#draw(nowMs, elapsedMs),
    });
    this.#pause(reducedMotionQuery().matches);
    this.#pauseButton.addEventListener("click", () => this.#pause(!this.#loop.isPaused));
    document.addEventListener("hexnap-pause", (event) => {
      this.#pause((event as CustomEvent<boolean>).detail);
    });
    this.#restartButton.addEventListener("click", () => this.#restart());
    onThemeChange(() => {
      this.#background = rgbOf(readPalette().bg);
      this.#loop.redraw();
    });
    new ResizeObserver(() => this.#loop.redraw()).observe(root);
    const firstSight = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      firstSight.disconnect();
      if (!this.#model) this.#restart();
    });
    firstSight.observe(root);
  }

  async loadMesh(source: GltfSource, job: Job): Promise<void> {
    await this.#show(source, job);
    showPart("frames");
    this.#host.canvas.scrollIntoView({ block: "nearest" });
  }

  #restart(): void {
    this.#start().catch((cause: unknown) =>
      showProblem("The mesh could not start", cause, { lasting: true }),
    );
  }

  async #start(): Promise<void> {
    const starting = this.#host.start();
    this.#check();
    await starting;
    this.#check();
    this.#loop.redraw();
    if (!this.#host.renderer || this.#model || this.#isBuildingKnot) return;
    this.#isBuildingKnot = true;
    await this.#show().finally(() => (this.#isBuildingKnot = false));
  }

  /** Shows a file's mesh, or the generated knot. */
  async #show(source?: GltfSource, job?: Job): Promise<void> {
    const file = source?.main.file;
    const { mesh, promisedTriangles, notes } = await buildMesh(source, job);
    let model: Model;
    try {
      if (!this.#host.isReady) await this.#host.start();
      job?.signal.throwIfAborted();
      // A file that came while the knot was being built is what the viewer wants.
      if (!file && this.#model) return mesh.free();
      model = new Model(this.#host, mesh);
    } catch (cause) {
      mesh.free();
      throw cause;
    }
    if (!this.#model && this.#host.renderer?.isSoftware) this.#controls.suitSoftware();
    this.#model?.free();
    this.#model = model;
    this.#limit = new LoadLimit();
    this.#controls.restart(1);
    this.#orbit.reset();
    this.#loop.redraw();

    const count = wholeNumber(model.maxTriangles);
    const size =
      promisedTriangles > model.maxTriangles
        ? `which is cut short: it holds ${count} of its ${wholeNumber(promisedTriangles)} triangles`
        : `${count} triangles in full`;
    setText(
      find("#mesh-name", HTMLElement),
      [`Showing ${file?.name ?? "a generated knot"}, ${size}.`, ...notes].join(" "),
    );
  }

  #pause(isPaused: boolean): void {
    this.#loop.isPaused = isPaused;
    setText(this.#pauseButton, isPaused ? "Play mesh" : "Pause mesh");
    if (!isPaused) return;
    this.#readouts.showPaused();
    // The figures run a frame ahead of the picture, so one more frame makes them agree.
    this.#loop.redraw();
  }

  /** Says how the renderer stands, and returns whether there is something that it can draw. */
  #check(): boolean {
    const host = this.#host;
    const state = host.failure === undefined ? (host.renderer?.state ?? "starting") : "missing";
    if (state !== "ready") host.needsMesh = true;
    if (host.renderer?.lastFrame) this.#mayRestart = true;
    const nowMs = performance.now();
    this.#lostAtMs = state === "recovering" ? (this.#lostAtMs ?? nowMs) : undefined;
    const isOverdue = nowMs - (this.#lostAtMs ?? nowMs) > RECOVERY_PATIENCE_MS;
    if ((state === "failed" || isOverdue) && this.#mayRestart) {
      this.#mayRestart = false;
      this.#restart();
      return false;
    }
    setText(this.#backendLine, describeRenderer(host));
    setData(this.#root, { renderer: state });
    this.#restartButton.hidden = state === "ready" || state === "starting";
    return state === "ready" && this.#model !== undefined;
  }

  #draw(nowMs: number, elapsedMs: number | undefined): boolean {
    const [renderer, model, controls] = [this.#host.renderer, this.#model, this.#controls];
    if (renderer?.state !== "ready" || !model) return false;
    if (this.#host.needsMesh) model.upload();
    const { controller, kind, targetFps, copies: copiesWanted } = controls;
    const isPaused = elapsedMs === undefined;
    if (isPaused && kind === "off") model.jumpTo(controller.detail);
    const { triangles } = model;
    const copies = this.#limit.copies(copiesWanted, triangles);
    const drawn = renderer.draw({
      ...this.#orbit.camera,
      copies,
      wireframe: controls.wireframe.checked,
      background: this.#background,
      pixelRatio: Math.min(devicePixelRatio, renderer.isSoftware ? 1 : MAX_PIXEL_RATIO),
    });
    if (!drawn) return false;

    const workMs = renderer.lastFrame?.workMs;
    const waitedMs = elapsedMs ?? nowMs - (this.#askedAgainMs ?? nowMs);
    this.#limit.drew(copies, triangles, waitedMs, renderer.lastFrame);
    // Copies are added over several frames, which a paused panel must draw as well.
    const asksAgain = isPaused && copies < copiesWanted && this.#limit.isRising;
    this.#askedAgainMs = asksAgain ? nowMs : undefined;
    if (!isPaused) {
      // During a geomorph the controller would take the cost of the old detail for that of the new.
      if (!model.isBehind) controller.frame(nowMs, workMs);
      model.approach(controller.detail, elapsedMs, controls.geomorph.checked);
      if (controls.turn.checked) this.#orbit.turn(elapsedMs);
      this.#timeMs += elapsedMs;
    }
    const frame = { timeMs: this.#timeMs, workMs, triangles, copies, targetFps, controller: kind };
    const shown = { ...frame, copiesWanted, band: controller.band, isPaused };
    this.#readouts.add(shown, model);
    return !asksAgain;
  }
}
