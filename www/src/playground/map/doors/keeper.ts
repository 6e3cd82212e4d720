// Opens and shuts a scenario's doors in a world or a match.

import type { Grid } from "hexnap";

import type { Door } from "../../scenario/scenario.js";
import { cellsIn } from "../level.js";

/** What a `World` and a `Match` have in common. */
interface Doorways {
  setDoor(name: string, isOpen: boolean): void;
  setBlocked(column: number, row: number, isBlocked: boolean): void;
}

export const NO_DOORS: Door[] = [];

/** Whether two lists have the same doors in the same order, open or not. */
export function sameDoorways(a: Door[] = NO_DOORS, b: Door[] = NO_DOORS): boolean {
  const placeOf = (door: Door): unknown => ("cells" in door ? door.cells : door.name);
  return a.length === b.length && a.every((door, at) => placeOf(door) === placeOf(b[at]));
}

/** Keeps a world or a match, whose doors are all open at first, in step with a list of doors. */
export class DoorKeeper {
  readonly #target: Doorways;
  readonly #grid: Grid | undefined;
  #doors = NO_DOORS;

  constructor(target: Doorways, grid: Grid | undefined) {
    this.#target = target;
    this.#grid = grid;
  }

  /** Changes only what differs, since each cell costs a sweep of the lines through it. */
  set(doors: Door[]): void {
    if (doors === this.#doors) return;
    const [before, after] = [this.#shutParts(this.#doors), this.#shutParts(doors)];
    for (const part of before) if (!after.has(part)) this.#setPart(part, true);
    for (const part of after) if (!before.has(part)) this.#setPart(part, false);
    this.#doors = doors;
  }

  /** The names and cells that are shut. A wall under a door is left out, so that it never opens. */
  #shutParts(doors: Door[]): Set<string | number> {
    const grid = this.#grid;
    const partsOf = (door: Door): (string | number)[] => {
      if ("name" in door) return [door.name];
      if (!grid) return [];
      return cellsIn(grid, door.cells).filter(
        (cell) => !grid.blocked[cell] && !grid.opaque?.[cell],
      );
    };
    return new Set(doors.filter(({ isOpen }) => !isOpen).flatMap(partsOf));
  }

  #setPart(part: string | number, isOpen: boolean): void {
    if (typeof part === "string") return this.#target.setDoor(part, isOpen);
    const { width } = this.#grid!;
    this.#target.setBlocked(part % width, Math.floor(part / width), !isOpen);
  }
}
