import { contextOf } from "../../../shared/canvas.js";
import { find, setText } from "../../../shared/dom.js";
import { drawOverview } from "../draw/links.js";
import { scrubTo, stepBy, togglePause } from "../input/commands.js";
import type { State } from "../state.js";
import { type Render, button, renderAll, whenChanged } from "./controls.js";

/** The chart behind the slider is drawn again after this many ticks. */
const OVERVIEW_TICKS = 4;

/** Play, pause, step, speed, and the slider that scrubs through the match. */
export function transportPanel(state: State): Render {
  const pause = button("pause", () => togglePause(state));
  button("step-back", () => stepBy(state, -1));
  button("step-on", () => stepBy(state, 1));
  button("restart", () => {
    state.playback.restart();
    state.redraw();
  });
  const speed = find("#speed", HTMLSelectElement);
  speed.value = String(state.settings.speed);
  speed.addEventListener("change", () => state.change({ speed: Number(speed.value) }));

  let announced: boolean | undefined;
  const showPause: Render = () => {
    const { paused } = state.settings;
    setText(pause, paused ? "Play" : "Pause");
    // The mesh panel pauses and plays with the map.
    if (announced === !paused) {
      document.dispatchEvent(new CustomEvent("hexnap-pause", { detail: paused }));
    }
    announced = paused;
  };
  return renderAll([showPause, scrubber(state), overview(state)]);
}

function scrubber(state: State): Render {
  const [input, clock] = [find("#scrub", HTMLInputElement), find("#clock", HTMLElement)];
  input.addEventListener("input", () => scrubTo(state, input.valueAsNumber));
  // A press pauses the match, since the slider's track must stop growing while it is aimed at.
  input.addEventListener("pointerdown", () => state.change({ paused: true }));
  return whenChanged(
    () => [
      state.playback.game,
      state.playback.tick,
      state.playback.game?.lastTick,
      state.playback.isSeeking,
    ],
    () => {
      const { game, tick, isSeeking } = state.playback;
      if (!game) return;
      const [min, max] = game.reach;
      Object.assign(input, { min, max });
      if (!isSeeking) input.valueAsNumber = tick;
      const seconds = (tick * game.tickMs) / 1000;
      setText(clock, game.clockAt(tick));
      input.ariaValueText = `${seconds.toFixed(2)} seconds`;
    },
  );
}

function overview(state: State): Render {
  const context = contextOf(find("#overview", HTMLCanvasElement));
  const { width, height } = context.canvas;
  const progress = (): number => {
    const lastTick = state.playback.game?.lastTick ?? 0;
    return state.settings.paused ? lastTick : lastTick - (lastTick % OVERVIEW_TICKS);
  };
  return whenChanged(
    () => [state.playback.game, progress()],
    (palette) => {
      const { game } = state.playback;
      context.clearRect(0, 0, width, height);
      game?.policies.forEach((_, side, { length }) => {
        const box = { x: 0, y: (side * height) / length, width, height: height / length };
        drawOverview(context, palette, box, { game, side });
      });
    },
  );
}
