// What the radio experiment's figures say, in words.

import type { ArivuTrial, Movement } from "hexnap/sim";

import { percent } from "../shared/words.js";

/** One trial for each player count, from the fewest. */
export interface Curve {
  name: string;
  trials: ArivuTrial[];
}

const whole = (share: number): string => percent(share, 0);
const worstMiss = ({ trials }: Curve): number => Math.max(...trials.map((one) => one.missedShare));

function outcomeOf(curve: Curve, movement: Movement): string {
  const { name, trials } = curve;
  const [few, many] = [trials[0], trials[trials.length - 1]];
  const worst = worstMiss(curve);
  const outcome =
    `${name} saves ${whole(few.saving)} of the modelled energy with ${few.players} players and ` +
    `${whole(many.saving)} with ${many.players}, and misses ` +
    (worst === 0 ? "no contact." : `up to ${percent(worst)} of contacts.`);
  if (few.policy !== "guaranteed" || worst === 0 || movement !== "erratic") return outcome;
  return (
    `${outcome} Its guarantee covers players who keep to the top speed. A bot that respawns ` +
    "beside a sleeper does not, and is missed until the wake call arrives."
  );
}

/** Explains a rule that saves more than the oracle, which looks impossible. */
function pastTheOracle(rules: Curve[], oracle: Curve): string[] {
  const names = rules
    .filter(({ trials }) =>
      trials.some((one, at) => one.missedShare > 0 && one.saving > oracle.trials[at].saving),
    )
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [
    `In some matches, ${new Intl.ListFormat("en-GB").format(names)} ` +
      `${names.length === 1 ? "saves" : "save"} more than the oracle, by sleeping through contacts.`,
  ];
}

/** Warns of chance, with an example if the oracle's curve rises where it should fall. */
function noise({ trials }: Curve): string {
  const shown = trials.map(({ saving }) => Math.round(100 * saving));
  const at = shown.findIndex((saving, index) => index > 0 && saving > shown[index - 1]);
  const example =
    at < 0
      ? ""
      : ` Here even the oracle saves more with ${trials[at].players} players than with ` +
        `${trials[at - 1].players}.`;
  return `Each point is one match, and one match is noisy.${example} Try another seed.`;
}

/** The oracle is the last of `curves`. */
export function summarize(curves: Curve[], movement: Movement): string[] {
  const [rules, oracle] = [curves.slice(0, -1), curves[curves.length - 1]];
  return [
    ...rules.map((rule) => outcomeOf(rule, movement)),
    ...pastTheOracle(rules, oracle),
    noise(oracle),
  ];
}
