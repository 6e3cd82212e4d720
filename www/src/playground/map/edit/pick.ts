// What lies under a place on the map. Each reach is in CSS pixels.

import { type Point, distance } from "../../../shared/geometry.js";
import type { Zone } from "../../scenario/scenario.js";
import type { State } from "../state.js";

const OBJECT_REACH_PX = 12;
const HANDLE_REACH_PX = 12;

/** A zone is moved by its middle and resized by this point of its rim. */
export const rimHandleOf = ({ x, y, radius }: Zone): Point => ({ x: x + radius, y });

export function playerAt(state: State, at: Point, reachPx: number): number | undefined {
  const { game, time } = state.playback;
  // While a world is being built, the players on show may no longer be the scenario's.
  if (!game || state.isWaiting) return undefined;
  const poses = Array.from({ length: game.players }, (_, id) => game.pose(id, time));
  return nearest(state, poses, at, reachPx);
}

/** The object under a place, as an index into the scenario's objects. */
export function objectAt(state: State, at: Point): number | undefined {
  return nearest(state, state.drawn.objects, at, OBJECT_REACH_PX);
}

/** A zone tool passes its `kind`: it takes only such zones, and any point of their rims. */
export function handleAt(
  state: State,
  at: Point,
  kind?: Zone["kind"],
): { zone: number; part: "middle" | "rim" } | undefined {
  const all = state.drawn.zones;
  const zones = kind ? all.filter((zone) => zone.kind === kind) : all;
  const reach = Math.max(HANDLE_REACH_PX / state.camera.cellPx, 0.75);
  const middle = nearest(state, zones, at, reach * state.camera.cellPx);
  if (middle !== undefined) return { zone: all.indexOf(zones[middle]), part: "middle" };
  const resized = zones.find((zone) =>
    kind
      ? Math.abs(distance(zone, at) - zone.radius) <= reach
      : distance(rimHandleOf(zone), at) <= reach,
  );
  return resized && { zone: all.indexOf(resized), part: "rim" };
}

function nearest(state: State, places: Point[], at: Point, reachPx: number): number | undefined {
  let found: number | undefined;
  let least = reachPx;
  // Gaps are measured on the screen, where the floors of a level lie apart.
  const pressed = state.camera.toScreen(at);
  places.forEach((place, index) => {
    const gap = distance(state.camera.toScreen(place), pressed);
    if (gap <= least) [found, least] = [index, gap];
  });
  return found;
}
