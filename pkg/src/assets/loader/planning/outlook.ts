// Says whether and when the player will reach an object. The player either keeps the heading, in a
// band that widens with distance, or turns to any side. Lengths are shares of the vision radius.

import type { Course } from "./motion.js";

/** An object this near the player is reached. */
const REACH = 0.2;
/** The band of a kept heading widens by this much for each unit of distance. */
const SPREAD = 0.05;
/** Even the steadiest player keeps the heading only with this chance. */
const MAX_STEADINESS = 0.9;
/** Being seen from near by counts for this share of being reached. */
const SIGHT_SHARE = 0.06;
/**
 * The chance at which an object is worth as much as an unseen one. An object is bought when its
 * chance peaks, so this is about the mean peak of those that a walk passes. With less, the budget
 * runs out before the walk does.
 */
const USUAL_CHANCE = 0.35;
/** What cannot be reached may still be seen, and the planner takes a worth of 0 as too late. */
const MIN_WORTH = 0.001;
/** The loader looks this far ahead in time, which outlasts most gaps in a cellular link. */
const LEAD_SECONDS = 10;
const MAX_LEAD = 2;
/** This share of the lead is also kept to every side, for a turn. */
const TURN_LEAD_SHARE = 0.15;

export interface Outlook {
  /** What the object counts for beside an average one of its kind. */
  worth: number;
  /** Its chance of being reached, over the distance until then. */
  urgency: number;
  /** The object may be in view within the lead. */
  isAhead: boolean;
  /** The time until the player will have left it out of view. It is infinite for one who stands. */
  deadlineMs: number;
}

/** Where an object lies from the player, in the game's units. */
export interface Bearing {
  straight: number;
  walk: number;
  along: number;
  /** The object's own radius, by which its nearest part is nearer than its centre. */
  size: number;
}

/** How far past the view the loader looks. */
export function leadOf({ speed }: Course, radius: number): number {
  return Math.min(speed * LEAD_SECONDS, MAX_LEAD * radius);
}

/** Falls from 1, at no distance, to a half at `width`. */
const nearness = (distance: number, width: number): number => 1 / (1 + (distance / width) ** 2);

export function outlookOf(bearing: Bearing, course: Course, radius: number): Outlook {
  const { straight, walk, along, size } = bearing;
  const across = Math.sqrt(Math.max(0, straight ** 2 - along ** 2));
  const detour = Math.max(0, walk - straight);
  const [reach, lead] = [REACH * radius, leadOf(course, radius)];
  const gap = Math.max(0, walk - size);
  const keeps = MAX_STEADINESS * course.steadiness;

  const miss = Math.max(0, (along > 0 ? across : straight) + detour - size);
  const width = reach + SPREAD * Math.max(0, along);
  const onCourse = keeps * (reach / width) * nearness(miss, width) ** 2;
  const afterTurn = (1 - keeps) * nearness(gap, reach);
  const seen = SIGHT_SHARE * nearness(gap, radius);
  const chance = onCourse + afterTurn + seen;

  const passed = Math.min(Math.max(0, along), lead * course.steadiness);
  const isAhead =
    Math.hypot(along - passed, across) + detour - size <= radius ||
    gap <= radius + TURN_LEAD_SHARE * lead;
  const leaves = along + detour + Math.sqrt(Math.max(0, (radius + size) ** 2 - across ** 2));
  const pace = course.speed * course.steadiness;
  // An object that the heading never brings into view is there for a turn, and has no deadline.
  const isPassing = pace > 0 && leaves > 0 && across <= radius + size;
  return {
    worth: Math.max(MIN_WORTH, chance / USUAL_CHANCE),
    urgency: chance / (1 + gap / reach),
    isAhead,
    deadlineMs: isPassing ? (1000 * leaves) / pace : Infinity,
  };
}
