// The playground: ARIVU's sleeps and object streaming, on a match that the viewer can edit.

import { find, reducedMotionQuery } from "../../shared/dom.js";
import type { Job } from "../../shared/job.js";
import { runJob } from "../../shared/jobs.js";
import { showProblem } from "../../shared/messages.js";
import { readPalette } from "../../shared/palette.js";
import { onThemeChange } from "../../shared/theme.js";
import { firstScenario } from "../scenario/defaults.js";
import type { Scenario } from "../scenario/scenario.js";
import { NO_MODELS, fetchManifest } from "./download/objects.js";
import { listenForUndo } from "./input/keys.js";
import { buildLevel } from "./level.js";
import { bytesPanel } from "./panels/bytes.js";
import { renderAll } from "./panels/controls.js";
import { figuresPanel } from "./panels/figures.js";
import { galleryPanel } from "./panels/gallery.js";
import { missesPanel } from "./panels/misses.js";
import { radioPanel } from "./panels/radio.js";
import { streamPanel } from "./panels/stream.js";
import { timelinePanel } from "./panels/timeline.js";
import { toolbarPanel } from "./panels/toolbar.js";
import { transportPanel } from "./panels/transport.js";
import { verdictPanel } from "./panels/verdict.js";
import { viewsPanel } from "./panels/views.js";
import { worldPanel } from "./panels/world.js";
import type { Playground } from "./playground.js";
import { holdStill, resultsOf } from "./results/index.js";
import { State } from "./state.js";

/** A narrower canvas opens on a smaller dungeon, in which a finger can still pick a player. */
const WIDE_MAP_PX = 500;

const PANELS = [
  toolbarPanel,
  viewsPanel,
  transportPanel,
  verdictPanel,
  timelinePanel,
  figuresPanel,
  missesPanel,
  bytesPanel,
  radioPanel,
  worldPanel,
  streamPanel,
  galleryPanel,
];

/** Opens on `first`, or on the default scenario if that fails or is cancelled. */
export async function mountMap(first?: Scenario): Promise<Playground> {
  let requested = false;
  let lastFrameMs: number | undefined;
  const state = await firstState(first, redraw);
  let palette = readPalette();
  const drawPanels = renderAll(PANELS.map((panel) => panel(state)));

  function redraw(): void {
    if (!requested) requestAnimationFrame(frame);
    requested = true;
  }

  /** The only place that draws. While paused it runs once for each change. */
  function frame(nowMs: number): void {
    const { playback, settings } = state;
    const running = !settings.paused && !state.isWaiting && !playback.hasEnded;
    try {
      if (playback.isSeeking) playback.catchUp();
      else if (running) playback.advance(nowMs - (lastFrameMs ?? nowMs), settings.speed);
      if (running && playback.hasEnded) state.change({ paused: true });
      drawPanels(palette);
    } catch (cause) {
      return showProblem("The map stopped", cause, { lasting: true });
    } finally {
      // What changed during this frame is drawn in it, and needs no other.
      requested = false;
    }
    lastFrameMs = running ? nowMs : undefined;
    if (running || playback.isSeeking) redraw();
  }

  listenForUndo(state);
  onThemeChange(() => {
    palette = readPalette();
    redraw();
  });
  state.change({ paused: reducedMotionQuery().matches });

  return {
    get scenario() {
      return state.scenario;
    },
    get previous() {
      return state.history.past.at(-1);
    },
    open: (next, job, replaced) => state.open(next, job, replaced),
    recall: (earlier) => state.recall(earlier),
    rename: (name) => state.edit({ name }),
    async results({ signal }) {
      await holdStill(state, signal);
      return resultsOf(state, palette);
    },
    onChange: (listener) => state.listeners.push(() => listener(state.scenario === state.opened)),
  };
}

async function firstState(first: Scenario | undefined, redraw: () => void): Promise<State> {
  let manifest = NO_MODELS;
  let state: State | undefined;
  void fetchManifest().then((fetched) => {
    manifest = fetched;
    state?.useManifest(fetched);
  });
  const start = async (scenario: Scenario, job?: Job): Promise<State> => {
    const level = await buildLevel(scenario, job);
    return (state = new State(level, scenario, manifest, redraw));
  };
  if (first) await runJob("Building the map", async (job) => void (await start(first, job)));
  const isWide = find("#map", HTMLCanvasElement).clientWidth >= WIDE_MAP_PX;
  return state ?? start(firstScenario(isWide ? "wide" : "narrow"));
}
