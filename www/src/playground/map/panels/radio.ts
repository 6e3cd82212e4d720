import { find } from "../../../shared/dom.js";
import type { Bots } from "../../scenario/scenario.js";
import { MAX_BOTS, changeBots, setMovement } from "../edit/bots.js";
import { MOVEMENTS, SLEEP_POLICIES, type SleepPolicy } from "../policies.js";
import { botsOf } from "../starts.js";
import type { State } from "../state.js";
import { type Render, button, fieldOf, menu, renderAll, slider, whenChanged } from "./controls.js";

/** The slider's stops: every small count, then a crowd in strides. */
const PLAYER_COUNTS = [
  ...Array.from({ length: 17 }, (_, count) => count),
  ...[20, 24, 32, 40, 50, 64, 80, 100, 150, 200, 300, MAX_BOTS],
];

/** The policies, and who plays under them. */
export function radioPanel(state: State): Render {
  const editBots = (changes: Partial<Bots>): void =>
    state.edit(changeBots(state.scenario, changes));
  const count = (): number => botsOf(state.scenario)?.count ?? 1;
  find("#players", HTMLInputElement).max = String(PLAYER_COUNTS.length - 1);
  button("shuffle", () => {
    editBots({ seed: ((botsOf(state.scenario)?.seed ?? 0) + 1) % 2 ** 31, starts: [] });
  });

  return renderAll([
    menu("policy", SLEEP_POLICIES, {
      get: () => state.scenario.policies[0],
      set(first) {
        const second = state.scenario.policies.at(1);
        state.edit({ policies: second ? [first, second] : [first] });
      },
    }),
    menu<SleepPolicy | "none">(
      "policy-b",
      { none: { label: "Nothing" }, ...SLEEP_POLICIES },
      {
        get: () => state.scenario.policies.at(1) ?? "none",
        set(second) {
          const [first] = state.scenario.policies;
          state.edit({ policies: second === "none" ? [first] : [first, second] });
        },
      },
    ),
    menu("movement", MOVEMENTS, {
      get: () => botsOf(state.scenario)?.movement ?? "walkers",
      set: (movement) => state.edit(setMovement(state, movement)),
    }),
    slider(
      state,
      "players",
      {
        get: () => PLAYER_COUNTS.findIndex((stop) => stop >= Math.min(count(), MAX_BOTS)),
        set: (stop) => editBots({ count: PLAYER_COUNTS[stop] }),
      },
      () => String(count()),
    ),
    slider(state, "battery", fieldOf(state, "battery"), (level) => {
      const { game, selected } = state.playback;
      const risk = game?.explain(game.lastTick, 0, selected)?.aggressiveness;
      return `${Math.round(100 * level)}%${risk ? `, ${risk} risk` : ""}`;
    }),
    whenChanged(
      () => [!botsOf(state.scenario)],
      () => {
        for (const part of document.querySelectorAll<HTMLElement>(".with-bots")) {
          part.hidden = !botsOf(state.scenario);
        }
      },
    ),
  ]);
}
