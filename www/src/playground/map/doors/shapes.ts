// The cells that a new door takes.

import type { Grid } from "hexnap";

import { type Point, clamp } from "../../../shared/geometry.js";
import { type Bounds, isOpen } from "../level.js";

/** A wider gap is a room, and a thicker wall is solid rock. */
const MAX_SPAN = 12;
/** The length of a door that has no gap to go by. */
const USUAL_LENGTH = 3;
const MAX_LENGTH = 32;

/**
 * A door for a press on one cell. On the floor it spans the narrower gap between walls. On a wall it
 * goes through the thinner way.
 */
export function fittedDoor(grid: Grid, at: Point): Bounds {
  const [x, y] = [Math.floor(at.x), Math.floor(at.y)];
  const isFloor = isOpen(grid, x, y);
  const reach = (dx: number, dy: number): number => {
    const isAlike = (steps: number): boolean =>
      isOpen(grid, x + dx * steps, y + dy * steps) === isFloor;
    let steps = 0;
    while (steps <= MAX_SPAN && isAlike(steps + 1)) steps++;
    return steps;
  };
  const [left, up] = [reach(-1, 0), reach(0, -1)];
  const [width, height] = [left + 1 + reach(1, 0), up + 1 + reach(0, 1)];
  const centred = (middle: number, length: number): number => middle - Math.floor(length / 2);
  if (Math.min(width, height) > MAX_SPAN) {
    return clipped(grid, { x: centred(x, USUAL_LENGTH), y, width: USUAL_LENGTH, height: 1 });
  }
  const breadth = isFloor ? 1 : USUAL_LENGTH;
  return clipped(
    grid,
    width < height
      ? { x: x - left, y: centred(y, breadth), width, height: breadth }
      : { x: centred(x, breadth), y: y - up, width: breadth, height },
  );
}

/** A door along a drag: one row or one column of cells, whichever the drag is nearer to. */
export function draggedDoor(grid: Grid, from: Point, to: Point): Bounds {
  const [x, y] = [Math.floor(from.x), Math.floor(from.y)];
  const limited = (steps: number): number => clamp(steps, 1 - MAX_LENGTH, MAX_LENGTH - 1);
  const [across, down] = [limited(Math.floor(to.x) - x), limited(Math.floor(to.y) - y)];
  return clipped(
    grid,
    Math.abs(across) >= Math.abs(down)
      ? { x: x + Math.min(across, 0), y, width: Math.abs(across) + 1, height: 1 }
      : { x, y: y + Math.min(down, 0), width: 1, height: Math.abs(down) + 1 },
  );
}

export function holds(box: Bounds, { x, y }: Point): boolean {
  return x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height;
}

export function overlap(a: Bounds, b: Bounds): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function clipped(grid: Grid, { x, y, width, height }: Bounds): Bounds {
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const [right, bottom] = [Math.min(x + width, grid.width), Math.min(y + height, grid.height)];
  return { x: left, y: top, width: right - left, height: bottom - top };
}
