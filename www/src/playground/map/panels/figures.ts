import { create, find, setText } from "../../../shared/dom.js";
import { percent, wholeNumber } from "../../../shared/words.js";
import { meanBytesPerSecond } from "../bytes.js";
import { SIDE_LETTERS, SLEEP_POLICIES, policyName } from "../policies.js";
import type { State } from "../state.js";
import { type Render, renderAll, whenChanged } from "./controls.js";

/** Each policy's score up to the moment on show: in the table, and over its map when there are two. */
export function figuresPanel(state: State): Render {
  return whenChanged(
    () => [state.playback.game, state.playback.tick],
    renderAll(SIDE_LETTERS.map((_, side) => figures(state, side))),
  );
}

function figures(state: State, side: number): Render {
  const letter = SIDE_LETTERS[side];
  const [name, ...cells] = [
    create("th", { scope: "row" }),
    create("td"),
    create("td"),
    create("td"),
    create("td"),
  ];
  const row = create("tr", {}, name, ...cells);
  find("#scores tbody", HTMLElement).append(row);
  const [title, summary] = [create("b"), create("span")];
  find(`#caption-${letter.toLowerCase()}`, HTMLElement).append(title, " ", summary);

  return () => {
    const { game, tick } = state.playback;
    const policy = game?.policies.at(side);
    if (row.hidden !== !policy) row.hidden = !policy;
    if (!game || !policy) return;
    const { score, traffic } = game.at(tick).sides[side];
    const { quietShare, missedShare, worstDelayMs } = score;
    const texts = [percent(quietShare), percent(missedShare), `${Math.round(worstDelayMs)} ms`];
    texts.push(wholeNumber(meanBytesPerSecond(traffic, (tick + 1) * game.tickMs)));
    cells.forEach((cell, at) => setText(cell, texts[at]));
    const prefix = game.policies.length > 1 ? `${letter}: ` : "";
    setText(name, prefix + policyName(policy));
    setText(title, prefix + SLEEP_POLICIES[policy].label);
    setText(summary, `${texts[0]} quiet, ${texts[1]} missed`);
  };
}
