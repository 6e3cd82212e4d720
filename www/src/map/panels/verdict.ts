import { create, find, setData, setText } from "../../page/dom.js";
import { RULES, playerName } from "../policies.js";
import type { State } from "../state.js";
import { type Render, capitalised } from "./controls.js";

/** The server decides up to twenty times a second; a sentence needs time to be read. */
const READING_MS = 600;

/** The sentence that says which rule set the selected player's sleep. */
export function verdict(state: State): Render {
  const [outcome, rule, reason] = [create("strong"), create("em"), create("span")];
  const sentence = find("#verdict", HTMLElement);
  sentence.append(outcome, " ", rule, " ", reason);
  let shown: { scene: unknown; settings: unknown; atMs: number } | undefined;

  return () => {
    const { scene, settings } = state;
    const { nowMs } = scene.game;
    if (shown?.scene === scene && shown.settings === settings && nowMs < shown.atMs + READING_MS) {
      return;
    }
    shown = { scene, settings, atMs: nowMs };
    const decision = scene.game.explain(settings.selected);
    const words = RULES[decision.rule];
    const asleep = decision.sleepMs > 0;
    const who = capitalised(playerName(settings.selected));
    const other = decision.limitedBy === undefined ? undefined : playerName(decision.limitedBy);
    setText(
      outcome,
      asleep ? `${who} sleeps for ${Math.round(decision.sleepMs)} ms.` : `${who} stays awake.`,
    );
    setText(rule, `${words.name} rule:`);
    setText(reason, `${((asleep && words.asleep) || words.awake)(other)}.`);
    setData(sentence, { rule: decision.rule, sleepMs: Math.round(decision.sleepMs) });
  };
}
