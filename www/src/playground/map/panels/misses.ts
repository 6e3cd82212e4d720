import { create, find, setText } from "../../../shared/dom.js";
import { scrubTo, selectAndShow } from "../input/commands.js";
import { type Miss, latestMiss } from "../misses.js";
import { SIDE_LETTERS } from "../policies.js";
import type { State } from "../state.js";
import { type Render, renderAll, whenChanged } from "./controls.js";
import { readingMoment } from "./moment.js";

/** Under the scores: each policy's latest miss with its cause, and a button that goes back to it. */
export function missesPanel(state: State): Render {
  return whenChanged(
    () => readingMoment(state),
    renderAll(SIDE_LETTERS.map((_, side) => missRow(state, side))),
  );
}

function missRow(state: State, side: number): Render {
  let miss: Miss | undefined;
  const show = (): void => {
    if (!miss) return;
    scrubTo(state, miss.firstTick);
    selectAndShow(state, miss.id);
  };
  const [title, story] = [create("b"), create("span")];
  const button = create("button", { type: "button", onclick: show }, "Show");
  const row = create("li", {}, button, create("p", {}, title, " ", story));
  find("#misses", HTMLElement).append(row);

  return () => {
    const { game, tick } = state.playback;
    miss = game && side < game.policies.length ? latestMiss(game, tick, side) : undefined;
    row.hidden = !miss;
    if (!game || !miss) return;
    const name = game.policies.length > 1 ? `${SIDE_LETTERS[side]}'s latest miss` : "Latest miss";
    const [who, when] = [game.nameOf(miss.id), game.clockAt(miss.firstTick)];
    const length = `${Math.round(miss.lengthMs)} ms`;
    button.ariaLabel = `Show: ${name}`;
    setText(title, `${name}:`);
    setText(story, `at ${when}, ${who} slept for ${length} with somebody in sight. ${miss.cause}`);
  };
}
