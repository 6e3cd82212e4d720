// The map half of the demo: ARIVU's sleeps and object streaming, on one match.

import { find } from "../page/dom.js";
import { showProblem } from "../page/messages.js";
import { onThemeChange } from "../page/theme.js";
import { firstScenario } from "../scenario/defaults.js";
import type { Scenario } from "../scenario/scenario.js";
import { fetchManifest } from "./download/catalogue.js";
import { mapView } from "./draw/index.js";
import { listenToMap } from "./input.js";
import { buildLevel } from "./level.js";
import { readPalette } from "./palette.js";
import { renderAll } from "./panels/controls.js";
import { galleryPanel } from "./panels/gallery.js";
import { radioPanel } from "./panels/radio.js";
import { stagePanel } from "./panels/stage.js";
import { streamPanel } from "./panels/stream.js";
import { verdict } from "./panels/verdict.js";
import type { Playground } from "./playground.js";
import { DEFAULTS, type Settings, State } from "./state.js";

export async function mountMap(first?: Scenario): Promise<Playground> {
  const canvas = find("#map", HTMLCanvasElement);
  const shape = canvas.clientWidth > 1.3 * canvas.clientHeight ? "wide" : "tall";
  let scenario = first ?? firstScenario(shape);
  const listeners: (() => void)[] = [];
  const manifest = fetchManifest();
  const level = await buildLevel(scenario, manifest);
  const paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let requested = false;
  const state = new State(level, { ...DEFAULTS, paused, ...settingsOf(scenario) }, redraw);
  const drawMap = mapView(canvas);
  const drawPanels = renderAll(
    [stagePanel, verdict, radioPanel, streamPanel, galleryPanel].map((panel) => panel(state)),
  );
  let palette = readPalette();
  let lastFrameMs: number | undefined;

  function redraw(): void {
    if (!requested) requestAnimationFrame(frame);
    requested = true;
  }

  /** The only place that draws. While paused it runs once for each change. */
  function frame(nowMs: number): void {
    requested = false;
    const running = !state.settings.paused;
    try {
      if (running) state.scene.advance(nowMs - (lastFrameMs ?? nowMs));
      drawMap(state, palette);
      drawPanels(palette);
    } catch (cause) {
      return showProblem("The map stopped", cause);
    }
    lastFrameMs = running ? nowMs : undefined;
    if (running) redraw();
  }

  listenToMap(canvas, state);
  state.camera.resize(canvas.clientWidth, canvas.clientHeight);
  new ResizeObserver(([{ contentRect }]) => {
    state.camera.resize(contentRect.width, contentRect.height);
    redraw();
  }).observe(canvas);
  onThemeChange(() => {
    palette = readPalette();
    redraw();
  });

  return {
    get scenario() {
      return scenario;
    },
    async open(next, job) {
      state.setLevel(await buildLevel(next, manifest, job));
      state.change(settingsOf(next));
      scenario = next;
      for (const listener of listeners) listener();
    },
    results: () => ({ tables: [], pictures: [{ title: "Map", draw: () => canvas }] }),
    onChange: (listener) => listeners.push(listener),
  };
}

function settingsOf({ players, policies, battery, selected }: Scenario): Partial<Settings> {
  const { count = 6, movement = "walkers", seed = 1 } = "bots" in players ? players.bots : {};
  return { players: count, movement, seed, policy: policies[0], battery, selected };
}
