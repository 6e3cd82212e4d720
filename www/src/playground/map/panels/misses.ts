import { create, find, setText } from "../../../shared/dom.js";
import type { Game } from "../game.js";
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
    const { game, tick, isWalkingOn } = state.playback;
    row.hidden = !game || side >= game.policies.length;
    if (!game || row.hidden) return;
    miss = latestMiss(game, tick, side);
    const name = game.policies.length > 1 ? `${SIDE_LETTERS[side]}'s latest miss` : "Latest miss";
    button.ariaLabel = `Show: ${name}`;
    button.disabled = !miss;
    setText(title, `${name}:`);
    setText(story, miss ? missInWords(game, miss) : noMissInWords(game, isWalkingOn));
  };
}

function missInWords(game: Game, { id, firstTick, lengthMs, cause }: Miss): string {
  const [who, when] = [game.nameOf(id), game.clockAt(firstTick)];
  return `at ${when}, ${who} slept for ${Math.round(lengthMs)} ms with somebody in sight. ${cause}`;
}

function noMissInWords(game: Game, isWalkingOn: boolean): string {
  if (game.firstTick > 0) return `none since ${game.clockAt(game.firstTick)}.`;
  return isWalkingOn
    ? "none since your edit, which reset the clock. Restart sends everybody back to their starts."
    : "none so far.";
}
