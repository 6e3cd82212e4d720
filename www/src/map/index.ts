// The map half of the demo: ARIVU's sleeps and object streaming, on one match.

import { readMovingAi } from "hexnap/import";
import { generateDungeon } from "hexnap/sim";

import { find } from "../page/dom.js";
import { showProblem } from "../page/messages.js";
import { fetchManifest } from "./download/catalogue.js";
import { mapView } from "./draw/index.js";
import { listenToMap } from "./input.js";
import { type Progress, buildLevel } from "./level.js";
import { readPalette } from "./palette.js";
import { renderAll } from "./panels/controls.js";
import { galleryPanel } from "./panels/gallery.js";
import { radioPanel } from "./panels/radio.js";
import { stagePanel } from "./panels/stage.js";
import { streamPanel } from "./panels/stream.js";
import { verdict } from "./panels/verdict.js";
import { DEFAULTS, State } from "./state.js";

/** The default dungeon takes the shape of the canvas. These seeds open on rings and a miss. */
const DUNGEONS = {
  wide: { width: 84, height: 38, seed: 13 },
  tall: { width: 48, height: 56, seed: 41 },
};

export async function mountMap(): Promise<{
  loadMap(file: File, onProgress: Progress): Promise<void>;
}> {
  const canvas = find("#map", HTMLCanvasElement);
  const dungeon = DUNGEONS[canvas.clientWidth > 1.3 * canvas.clientHeight ? "wide" : "tall"];
  const manifest = fetchManifest();
  const level = await buildLevel(
    "Generated dungeon",
    generateDungeon(dungeon),
    dungeon.seed,
    manifest,
  );
  const paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let requested = false;
  const state = new State(level, { ...DEFAULTS, paused, seed: dungeon.seed }, redraw);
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
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    palette = readPalette();
    redraw();
  });

  return {
    async loadMap(file, onProgress) {
      const grid = readMovingAi(new Uint8Array(await file.arrayBuffer()));
      state.setLevel(await buildLevel(file.name, grid, state.settings.seed, manifest, onProgress));
    },
  };
}
