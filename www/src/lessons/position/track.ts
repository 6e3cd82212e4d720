// A running track with two straights, a round bend and two sharp corners, and who runs on it.

import { type Point, type Size, bearing, distance, toward } from "../../shared/geometry.js";
import { TICK_MS } from "../field.js";

/** Six metres a second. */
const STRIDE = (6 * TICK_MS) / 1000;
export const GROUND: Size = { width: 40, height: 17 };
const BEND = { x: 8.5, y: GROUND.height / 2, radius: 6.3 };
/** Each part of the track takes a whole number of ticks, so that every lap is the same. */
const TICKS = { straight: 96, end: 42, bend: 66 };
/** How far a dodge may take a runner from the line, and the most that it moves aside in a tick. */
const DODGE = { reach: 1.2, stride: STRIDE / 2 };

export const LAP_TICKS = 2 * TICKS.straight + TICKS.end + TICKS.bend;
/** The first tick of a lap after each corner. */
export const CORNER_TICKS = [TICKS.straight + 1, TICKS.straight + TICKS.end + 1];

type Pose = Point & { heading: number };

/** The line of the track: a place for each tick of a lap, clockwise from the top of the bend. */
const TRACK: Point[] = line();

function line(): Point[] {
  const { radius } = BEND;
  const [top, bottom, right] = [BEND.y - radius, BEND.y + radius, BEND.x + TICKS.straight * STRIDE];
  const part = (ticks: number, at: (share: number) => Point): Point[] =>
    Array.from({ length: ticks }, (_, tick) => at(tick / ticks));
  return [
    ...part(TICKS.straight, (share) => ({ x: BEND.x + (right - BEND.x) * share, y: top })),
    ...part(TICKS.end, (share) => ({ x: right, y: top + 2 * radius * share })),
    ...part(TICKS.straight, (share) => ({ x: right - (right - BEND.x) * share, y: bottom })),
    ...part(TICKS.bend, (share) => toward(BEND, Math.PI * (0.5 + share), radius)),
  ];
}

/** The index of the place that is nearest to a point. */
export function nearest(places: Point[], to: Point): number {
  const distances = places.map((place) => distance(place, to));
  return distances.indexOf(Math.min(...distances));
}

/** Park and Miller's generator, so that the lesson's figures are the same for everybody. */
function randomFrom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  return () => (seed = (seed * 48_271) % modulus) / modulus;
}

/** A runner's pose in each tick, from `startTick` of a lap. A dodge changes its sideways drift. */
export function run(startTick: number, ticks: number, dodgesPerSecond: number): Pose[] {
  const random = randomFrom(1 + startTick);
  const origin = { x: 0, y: 0 };
  const aside = { ...origin };
  let drift = origin;
  let before = TRACK[(startTick + LAP_TICKS - 1) % LAP_TICKS];
  return Array.from({ length: ticks }, (_, tick) => {
    const onLine = TRACK[(startTick + tick) % LAP_TICKS];
    // Both numbers are drawn in every tick, so that more dodging keeps the dodges that there were.
    const [chance, angle] = [random(), 2 * Math.PI * random()];
    if (chance < (dodgesPerSecond * TICK_MS) / 1000) drift = toward(origin, angle, DODGE.stride);
    const isTooFar = Math.hypot(aside.x + drift.x, aside.y + drift.y) > DODGE.reach;
    if (isTooFar) drift = toward(origin, bearing(aside, origin), DODGE.stride);
    aside.x += drift.x;
    aside.y += drift.y;
    const place = { x: onLine.x + aside.x, y: onLine.y + aside.y };
    const heading = bearing(before, place);
    before = place;
    return { ...place, heading };
  });
}
