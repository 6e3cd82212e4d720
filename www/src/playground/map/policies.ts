// The words and options of every policy. A new policy needs only a row here.

import type { Explanation, SchedulerOptions, SkipReason } from "hexnap";

export const SLEEP_POLICIES = {
  "rings-pvs": {
    label: "Dual ring + PVS",
    options: { policy: "paper-fps", paper: { macro: "dual-ring", micro: "visibility" } },
  },
  "paper-fps": {
    label: "Single ring + PVS",
    options: { policy: "paper-fps" },
  },
  "paper-mmorpg": {
    label: "Dual ring + facing",
    options: { policy: "paper-mmorpg" },
  },
  "ring-facing": {
    label: "Single ring + facing",
    options: { policy: "paper-mmorpg", paper: { macro: "single-ring", micro: "orientation" } },
  },
  guaranteed: { label: "Guaranteed", options: { policy: "guaranteed" } },
  balanced: { label: "Balanced", options: { policy: "balanced" } },
} satisfies Record<string, { label: string; options: Omit<SchedulerOptions, "maxSpeed"> }>;

export type SleepPolicy = keyof typeof SLEEP_POLICIES;

/** A policy's label, and what `hexnap simulate` calls it where that differs. */
export function policyName(policy: SleepPolicy): string {
  const { label } = SLEEP_POLICIES[policy];
  return policy.startsWith("paper-") ? `${label} (${policy})` : label;
}

/** `other` names the player that set the limit, where one did. */
type Reason = (other?: string) => string;

interface RuleWords {
  name: string;
  asleep?: Reason;
  awake: Reason;
  /** Why a sleep under this rule can miss somebody who did not jump. */
  miss?: string;
}

export const RULES: Record<Explanation["rule"], RuleWords> = {
  "single-ring": {
    name: "Single ring",
    asleep: (other) =>
      other
        ? `${other} needs that long to reach its vision ring`
        : "nobody will reach its vision ring soon",
    awake: (other = "someone") => `${other} is about to cross its vision ring`,
    miss: "The single ring trusts everybody to keep their speed and course.",
  },
  "dual-ring": {
    name: "Dual ring",
    asleep: (other) =>
      other
        ? `each empty look-ahead ring is worth 100 ms, until one meets ${other}`
        : "each empty look-ahead ring is worth 100 ms",
    awake: (other = "someone") => `${other} is just outside its vision ring`,
    miss: "The dual ring only estimates how soon somebody can arrive.",
  },
  visibility: {
    name: "Visibility",
    asleep: () => "someone is inside its vision ring, but behind a wall, on none of its PVS tiles",
    awake: (other = "someone") => `${other} stands on one of its PVS tiles`,
    miss: "The visibility rule sleeps for 100 ms, even if somebody is about to come into view.",
  },
  orientation: {
    name: "Facing",
    asleep: (other = "someone") => `${other} is near, but neither faces the other yet`,
    awake: (other = "someone") => `it and ${other} are near, and one faces the other, or nearly`,
    miss: "The facing rule lets those who look away sleep, though no wall is between them.",
  },
  reach: {
    name: "Reach",
    asleep: () => "even at top speed, nobody could come into sight before it can be woken",
    awake: (other = "someone") => `at top speed, ${other} could come into sight too soon`,
    miss: "The reach rule allows for top speed, but not for more.",
  },
  "likely-reach": {
    name: "Likely reach",
    asleep: () => "judging by where everyone is heading, nobody is about to come into sight",
    awake: (other = "someone") => `${other} is likely to come into sight too soon`,
    miss: "The likely-reach rule bets on where people are heading, and accepts a few short misses.",
  },
  contact: { name: "Contact", awake: (other = "someone") => `${other} is in sight` },
  forced: { name: "Game's", awake: () => "the game asked for it to be awake" },
  "no-update": { name: "Start-up", awake: () => "the server has not heard from it yet" },
};

/** With a screen, the visibility rule asks who is on it, and looks in no table of tiles. */
export const RULES_ON_SCREEN: typeof RULES = {
  ...RULES,
  visibility: {
    ...RULES.visibility,
    asleep: () => "someone is inside its vision ring, but does not show on its screen",
    awake: (other = "someone") => `${other} shows on its screen, or nearly`,
  },
};

export const STREAM_POLICIES = {
  optimal: {
    label: "Whole level",
    about: "solves a knapsack and saves bytes for better objects still to come.",
  },
  paper: {
    label: "Each round",
    about: "is the paper's method: a knapsack over what is in range, with a share of the budget.",
  },
  threshold: {
    label: "Threshold",
    about: "is a baseline: it takes whatever is important enough, however large.",
  },
  distance: {
    label: "Nearest first",
    about: "is a baseline: it takes whatever is closest until the budget is gone.",
  },
};

export type StreamPolicy = keyof typeof STREAM_POLICIES;

export const SKIP_REASONS: Record<SkipReason, string> = {
  unimportant: "it is worth nothing in this activity",
  "below-threshold": "it is not important enough",
  "over-budget": "too little of the budget is left",
  "over-battery": "too little battery is left",
  "round-budget": "it did not fit in this round's share",
  "saved-for-later": "its bytes buy more elsewhere",
  "too-late": "it would come after the player has gone",
  capped: "none of its file may be planned",
  "over-memory": "too little memory is left",
  cancelled: "its download was cancelled",
  excluded: "its file cannot be fetched",
};

export const MOVEMENTS = {
  walkers: { label: "Walk about" },
  erratic: { label: "Dash and respawn" },
  still: { label: "Stand still" },
};

export type Movement = keyof typeof MOVEMENTS;

/** The keys of one of these tables, with their type. */
export function keysOf<Key extends string>(table: Record<Key, unknown>): Key[] {
  return Object.keys(table) as Key[];
}

export const playerName = (id: number): string => `player ${id + 1}`;

/** What the page calls the two policies that run side by side. */
export const SIDE_LETTERS = ["A", "B"];
