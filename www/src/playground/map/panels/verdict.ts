import { create, find, setData, setText } from "../../../shared/dom.js";
import { capitalised } from "../../../shared/words.js";
import type { Game } from "../game.js";
import { missAt } from "../misses.js";
import { RULES, RULES_ON_SCREEN } from "../policies.js";
import { screenOf } from "../sight.js";
import type { State } from "../state.js";
import { type Render, renderAll, whenChanged } from "./controls.js";
import { readingMoment } from "./moment.js";

interface Verdict {
  outcome: string;
  heading?: string;
  reason: string;
  /** The decision that the words are about, if they are about one. */
  rule?: string;
  sleepMs?: number;
}

/** For each policy, the sentence that says which rule set the selected player's sleep. */
export function verdictPanel(state: State): Render {
  return renderAll(["#verdict", "#verdict-b"].map((id, side) => verdict(state, id, side)));
}

function verdict(state: State, selector: string, side: number): Render {
  const parts = { outcome: create("strong"), heading: create("em"), reason: create("span") };
  const sentence = find(selector, HTMLElement);
  sentence.append(parts.outcome, " ", parts.heading, " ", parts.reason);

  return whenChanged(
    () => [state.playback.selected, isInHand(state), ...readingMoment(state)],
    () => {
      const { game } = state.playback;
      if (!game || side >= game.policies.length) return;
      const words = verdictOn(state, game, side);
      setText(parts.outcome, words.outcome);
      setText(parts.heading, words.heading ?? "");
      setText(parts.reason, words.reason);
      setData(sentence, { rule: words.rule ?? "", sleepMs: words.sleepMs ?? "" });
    },
  );
}

/** Whether the selected player is drawn at a place that no tick has played yet. */
function isInHand({ settings, playback: { game, tick, selected } }: State): boolean {
  return settings.paused && tick === game?.lastTick && game.wasMovedAt(tick + 1, selected);
}

function verdictOn(state: State, game: Game, side: number): Verdict {
  const { selected, tick, isSeeking, wantedTick } = state.playback;
  const who = capitalised(game.nameOf(selected));
  if (isSeeking) {
    return { outcome: "Catching up…", reason: `The match goes to ${game.clockAt(wantedTick)}.` };
  }
  if (isInHand(state)) {
    return { outcome: `${who} is being moved.`, reason: "The server decides in the next tick." };
  }
  const link = game.linkAt(tick, side, selected);
  if (link === "missed") {
    const { cause } = missAt(game, tick, side, selected);
    return {
      outcome: `${who} is asleep with somebody in sight.`,
      reason: cause,
    };
  }
  const decision = game.explain(tick, side, selected);
  if (!decision) {
    const reason = "In a crowd, past reasons are kept only for the player selected then.";
    if (link === "quiet") return { outcome: `${who} was asleep.`, reason };
    return { outcome: `${who} was awake.`, reason, sleepMs: 0 };
  }
  const { rule, limitedBy } = decision;
  const rules = screenOf(state.playback.scenario) ? RULES_ON_SCREEN : RULES;
  const [words, sleepMs] = [rules[rule], Math.round(decision.sleepMs)];
  const other = limitedBy === undefined ? undefined : game.nameOf(limitedBy);
  const awake = link === "quiet" ? `${who} is about to wake.` : `${who} stays awake.`;
  return {
    outcome: sleepMs > 0 ? `${who} sleeps for ${sleepMs} ms.` : awake,
    heading: `${words.name} rule:`,
    reason: `${((sleepMs > 0 && words.asleep) || words.awake)(other)}.`,
    rule,
    sleepMs,
  };
}
