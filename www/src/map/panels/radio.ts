import { find, setText } from "../../page/dom.js";
import { MOVEMENTS, SLEEP_POLICIES } from "../policies.js";
import type { State } from "../state.js";
import { type Render, menu, percent, renderAll, settingOf, slider } from "./controls.js";
import { timeline } from "./timeline.js";

export function radioPanel(state: State): Render {
  const quiet = find("#quiet-share", HTMLElement);
  const missed = find("#missed-share", HTMLElement);
  const delay = find("#worst-delay", HTMLElement);
  return renderAll([
    timeline(state),
    menu("policy", SLEEP_POLICIES, settingOf(state, "policy")),
    menu("movement", MOVEMENTS, settingOf(state, "movement")),
    slider("players", settingOf(state, "players"), String),
    slider("battery", settingOf(state, "battery"), (level) => {
      const { aggressiveness } = state.scene.game.explain(state.settings.selected);
      return `${Math.round(100 * level)}%, ${aggressiveness} risk`;
    }),
    () => {
      const report = state.scene.game.report();
      setText(quiet, percent(report.quietShare));
      setText(missed, percent(report.missedShare));
      setText(delay, `${report.worstDelayMs} ms`);
    },
  ]);
}
