import type { Manifest } from "hexnap/loader";

import type { Job } from "../../shared/job.js";
import { runJob } from "../../shared/jobs.js";
import { clearProblems, showProblem } from "../../shared/messages.js";
import type { Scenario } from "../scenario/scenario.js";
import type { Camera } from "./camera.js";
import { type History, givenUp, redone, undone, withStep } from "./history.js";
import {
  type Level,
  type Terrain,
  buildLevel,
  cameraFor,
  sameExtent,
  sameTerrain,
} from "./level.js";
import { Playback } from "./playback.js";
import { DEFAULT_SETTINGS, type Settings } from "./settings.js";

/** A stroke or a slider's drag: however many edits it makes, they are one step to undo. */
interface Gesture {
  before: History;
  hasStep: boolean;
}

/** What every view reads and every control changes. Each change ends in `redraw`. */
export class State {
  settings: Readonly<Settings> = DEFAULT_SETTINGS;
  /** The playback lags behind `scenario` while a stroke lasts and its world is built. */
  playback: Playback;
  camera: Camera;
  history: History;
  gesture: Gesture | undefined;
  /** The scenario that was last opened, as it was before any edit. */
  opened: Scenario | undefined;
  readonly redraw: () => void;
  readonly listeners: (() => void)[] = [];
  #manifest: Manifest;
  /** The history when the playback last matched it, to go back to if an edit cannot be played. */
  #settled: History;
  #build: { terrain: Terrain; controller: AbortController } | undefined;

  constructor(level: Level, scenario: Scenario, manifest: Manifest, redraw: () => void) {
    this.redraw = redraw;
    this.#manifest = manifest;
    this.history = this.#settled = { past: [], present: scenario, future: [] };
    this.playback = new Playback(level, scenario, manifest, redraw);
    this.camera = cameraFor(level);
  }

  get scenario(): Scenario {
    return this.history.present;
  }

  /** The scenario to draw. An edit shows at once, but another map only when its world is ready. */
  get drawn(): Scenario {
    return sameExtent(this.scenario, this.playback.level) ? this.scenario : this.playback.scenario;
  }

  /** Whether the match must stand still, because its world has not caught up with the edits. */
  get isWaiting(): boolean {
    return this.playback.scenario !== this.scenario;
  }

  /** The map does not wait for its list of models, which may come late or never. */
  useManifest(manifest: Manifest): void {
    this.#manifest = manifest;
    this.playback.useManifest(manifest);
    this.redraw();
  }

  change(changes: Partial<Settings>): void {
    this.settings = { ...this.settings, ...changes };
    this.redraw();
  }

  /** `walked` says that the running game has made this change already. */
  edit(edit: Partial<Scenario>, walked = false): void {
    if (Object.keys(edit).length === 0) return;
    const present = { ...this.scenario, ...edit };
    const { history, gesture } = this;
    if (gesture?.hasStep) return this.#go({ ...history, present }, walked);
    if (gesture) gesture.hasStep = true;
    this.#go(withStep(history, present), walked);
  }

  /** Selecting is saved with the scenario, but is no step to undo. */
  select(selected: number): void {
    if (selected === this.scenario.selected || this.isWaiting) return;
    this.#go({ ...this.history, present: { ...this.scenario, selected } });
  }

  beginGesture(): Gesture {
    return (this.gesture ??= { before: this.history, hasStep: false });
  }

  endGesture(): void {
    this.gesture = undefined;
    this.#follow();
  }

  cancelGesture(): void {
    this.#jumpTo(this.gesture?.before ?? this.history);
  }

  undo(): void {
    this.#jumpTo(undone(this.history));
  }

  redo(): void {
    this.#jumpTo(redone(this.history));
  }

  recall(earlier: Scenario[]): void {
    this.history = this.#settled = { ...this.history, past: [...earlier, ...this.history.past] };
    this.redraw();
  }

  /** Opens another scenario, as `Playground.open` says. */
  async open(scenario: Scenario, job: Job, replaced?: Scenario): Promise<void> {
    const { level: current } = this.playback;
    const level = await buildLevel(scenario, job);
    let playback;
    try {
      job.signal.throwIfAborted();
      playback = new Playback(level, scenario, this.#manifest, this.redraw);
    } catch (cause) {
      level.world.free();
      throw cause;
    }
    this.playback.free();
    this.playback.level.world.free();
    this.playback = playback;
    if (level.map !== current.map || !sameExtent(level, current)) this.#lookAtWhole();
    this.opened = scenario;
    const history = this.scenario === replaced ? undone(this.history) : this.history;
    this.#jumpTo(withStep(history, scenario));
  }

  #jumpTo(history: History): void {
    this.gesture = undefined;
    this.#go(history);
  }

  #go(history: History, walked = false): void {
    this.history = history;
    this.#follow(walked);
    for (const listener of this.listeners) listener();
  }

  /** Brings the playback up to the scenario: at once, or when a new world has been built. */
  #follow(walked = false): void {
    const { scenario, playback } = this;
    if (this.#build && !sameTerrain(this.#build.terrain, scenario)) {
      this.#build.controller.abort();
      this.#build = undefined;
    }
    if (sameTerrain(playback.level, scenario)) this.#play(playback.level, walked);
    else if (!this.gesture && !this.#build) void this.#rebuild(scenario);
    this.redraw();
  }

  async #rebuild(terrain: Terrain): Promise<void> {
    const controller = new AbortController();
    const build = (this.#build = { terrain, controller });
    const built = await runJob("Building the map", async (job) => {
      job.signal.addEventListener("abort", () => controller.abort());
      const level = await buildLevel(terrain, { ...job, signal: controller.signal });
      if (this.#build !== build) return level.world.free();
      this.#build = undefined;
      this.#play(level);
    });
    if (!built && this.#build === build) this.#jumpTo(givenUp(this.history, this.#settled));
    this.redraw();
  }

  #play(level: Level, walked = false): void {
    const old = this.playback.level;
    try {
      this.playback.update(level, this.scenario, walked);
      if (this.settings.paused && this.playback.hasDoorToMove) this.playback.playMove();
    } catch (cause) {
      showProblem("That change cannot be played", cause);
      if (level !== old) level.world.free();
      return this.#jumpTo(this.#settled);
    }
    if (this.scenario !== this.#settled.present) clearProblems();
    this.#settled = this.history;
    if (level !== old) old.world.free();
    if (!sameExtent(level, old)) this.#lookAtWhole();
  }

  #lookAtWhole(): void {
    const { width, height } = this.camera;
    this.camera = cameraFor(this.playback.level);
    this.camera.resize(width, height);
    this.change({ cursor: undefined, inspected: undefined });
  }
}
