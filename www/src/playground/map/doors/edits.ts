// Placing, opening, shutting and removing doors.

import { type Point, clamp, distance } from "../../../shared/geometry.js";
import { showProblem } from "../../../shared/messages.js";
import { type Door, MAX_DOOR_CELLS, type Scenario, countCells } from "../../scenario/scenario.js";
import { keepStarts } from "../edit/bots.js";
import { type Edit, painted } from "../edit/edits.js";
import type { Stroke } from "../edit/tools.js";
import { gapToDoorway } from "../floors/doors.js";
import { type Bounds, gridOf } from "../level.js";
import type { State } from "../state.js";
import { NO_DOORS } from "./keeper.js";
import { draggedDoor, fittedDoor, holds, overlap } from "./shapes.js";

/** A door is thin, so a press this near counts. */
const REACH_PX = 10;
/** A shorter drag counts as a tap, so that a shaking hand still gets a door that fits. */
const LEAST_DRAG_PX = 12;

/** The doors as they are drawn: as edited while a world is built, and else as in the tick on show. */
export function doorsOnShow({ drawn, playback, isWaiting }: State): Door[] {
  return isWaiting ? (drawn.doors ?? NO_DOORS) : playback.doors;
}

/** The nearest door within reach of a place, as an index into the scenario's doors. */
export function doorAt({ drawn, camera, playback }: State, at: Point): number | undefined {
  let found: number | undefined;
  let least = REACH_PX / camera.cellPx;
  const gapTo = (door: Door): number => {
    if ("name" in door) return gapToDoorway(playback.level.doorways?.get(door.name), at, camera);
    const { x, y, width, height } = door.cells;
    return distance(at, { x: clamp(at.x, x, x + width), y: clamp(at.y, y, y + height) });
  };
  drawn.doors?.forEach((door, index) => {
    const gap = gapTo(door);
    if (gap <= least) [found, least] = [index, gap];
  });
  return found;
}

export function isInShutDoor(state: State, at: Point): boolean {
  return doorsOnShow(state).some(
    (door) => "cells" in door && !door.isOpen && holds(door.cells, at),
  );
}

/** Opens a door that is shown shut, and shuts one that is shown open. */
export function toggleDoor(state: State, index: number | undefined): Edit {
  if (index === undefined) return {};
  const toggled = (door: Door, at: number): Door =>
    at === index ? { ...door, isOpen: !door.isOpen } : door;
  return { doors: doorsOnShow(state).map(toggled) };
}

/** Removes the doors that any of these rectangles touch. */
export function removeDoors({ doors = NO_DOORS }: Scenario, places: Bounds[]): Edit {
  const isTouched = (door: Door): boolean =>
    "cells" in door && places.some((place) => overlap(place, door.cells));
  return doors.some(isTouched) ? { doors: doors.filter((door) => !isTouched(door)) } : {};
}

/** Works the door under a press, or else places a shut one, which a drag then stretches. */
export function pressDoor(state: State, at: Point): Stroke | undefined {
  const before = state.scenario;
  const [grid, index] = [gridOf(before), doorAt(state, at)];
  if (index !== undefined) {
    state.edit(toggleDoor(state, index));
    return { move: () => undefined };
  }
  if (!grid || !holds({ ...grid, x: 0, y: 0 }, at)) return undefined;

  const starts = keepStarts(state);
  let last: Bounds | undefined;
  // Each shape is made from the scenario as it was, so that a wall which is let go grows back.
  const place = (cells: Bounds): void => {
    if (JSON.stringify(cells) === JSON.stringify(last)) return;
    last = cells;
    const { doors: others = NO_DOORS } = { ...before, ...removeDoors(before, [cells]) };
    const doors = [...others, { cells, isOpen: false }];
    if (countCells(doors) > MAX_DOOR_CELLS) {
      return showProblem("That door does not fit", `doors cover at most ${MAX_DOOR_CELLS} cells`);
    }
    const cut = painted(grid, [cells], false);
    const { map, players } = before;
    state.edit({ doors, map, players, ...(cut && { ...starts, map: { grid: cut } }) });
  };
  place(fittedDoor(grid, at));
  return {
    move(to) {
      if (distance(at, to) * state.camera.cellPx >= LEAST_DRAG_PX) place(draggedDoor(grid, at, to));
    },
  };
}
