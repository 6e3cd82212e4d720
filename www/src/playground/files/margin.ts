// Finds the empty floor round a level. Bots start on any floor, so it is closed to them.

import type { Grid } from "hexnap";

import type { Point } from "../../shared/geometry.js";

/** A walled part with less of the map's floor is a house in a field, and not the level. */
const LEAST_LEVEL_SHARE = 0.1;
/** Closed rooms are the level if they hold this much of the floor in the box round all walls. */
const LEAST_CLOSED_SHARE = 1 / 3;
/** Walls with a way in are a level if they surround this much of the floor in their box. */
const LEAST_SURROUNDED_SHARE = 0.6;
/** Round walls with a way in, a margin with less of the floor is only the edge of a field. */
const LEAST_OPEN_MARGIN_SHARE = 0.25;

/** The first and the last wall in one row or column. */
type Span = [first: number, last: number];

/**
 * Marks the margin's cells with 1, or gives nothing if the map has no margin. Floor where the
 * map's own players start is never a margin. `spawns` are in cells.
 */
export function marginOf(grid: Grid, spawns: Point[]): Uint8Array | undefined {
  const floor = grid.blocked.length - count(grid.blocked);
  const isMargin = (cells: Uint8Array): boolean =>
    cells.includes(1) &&
    floor - count(cells) >= LEAST_LEVEL_SHARE * floor &&
    !spawns.some(({ x, y }) => cells[Math.floor(y) * grid.width + Math.floor(x)]);
  const { beyond, surrounded } = boxOfWalls(grid);
  const inBox = floor - count(beyond);
  const outside = reachedFromEdge(grid);
  if (floor - count(outside) >= LEAST_CLOSED_SHARE * inBox && isMargin(outside)) return outside;
  const isWide = count(beyond) >= LEAST_OPEN_MARGIN_SHARE * floor;
  const isLevel = surrounded >= LEAST_SURROUNDED_SHARE * inBox;
  return isLevel && isWide && isMargin(beyond) ? beyond : undefined;
}

/** The margin stops bots and hides nobody, so a recorded match has the same figures with it. */
export function closed(grid: Grid, margin: Uint8Array): Grid {
  const { blocked, opaque = blocked } = grid;
  return { ...grid, blocked: blocked.map((wall, cell) => wall || margin[cell]), opaque };
}

export const count = (cells: Uint8Array): number =>
  cells.reduce((sum, cell) => sum + (cell ? 1 : 0), 0);

/** The cells beyond the box round all walls, and how many floor cells have a wall on every side. */
function boxOfWalls({ width, height, blocked }: Grid): { beyond: Uint8Array; surrounded: number } {
  const spans = (length: number): Span[] => Array.from({ length }, () => [Infinity, -Infinity]);
  const [rows, columns, [across, down]] = [spans(height), spans(width), spans(2)];
  const widen = (span: Span, at: number): void => {
    span[0] = Math.min(span[0], at);
    span[1] = Math.max(span[1], at);
  };
  const holds = ([first, last]: Span, at: number): boolean => first <= at && at <= last;
  blocked.forEach((wall, cell) => {
    if (!wall) return;
    const [x, y] = [cell % width, Math.floor(cell / width)];
    widen(rows[y], x);
    widen(columns[x], y);
    widen(across, x);
    widen(down, y);
  });
  let surrounded = 0;
  const beyond = blocked.map((wall, cell) => {
    const [x, y] = [cell % width, Math.floor(cell / width)];
    if (!wall && holds(rows[y], x) && holds(columns[x], y)) surrounded++;
    return holds(across, x) && holds(down, y) ? 0 : 1;
  });
  return { beyond, surrounded };
}

/** Marks the floor that a bot could walk to from the edge of the map. */
function reachedFromEdge({ width, height, blocked }: Grid): Uint8Array {
  const reached = new Uint8Array(blocked.length);
  const open: number[] = [];
  for (let x = 0; x < width; x++) open.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) open.push(y * width, y * width + width - 1);
  for (let cell = open.pop(); cell !== undefined; cell = open.pop()) {
    // A cell above or below the map is undefined, and so no floor.
    if (blocked[cell] !== 0 || reached[cell]) continue;
    reached[cell] = 1;
    open.push(cell - width, cell + width);
    if (cell % width > 0) open.push(cell - 1);
    if (cell % width < width - 1) open.push(cell + 1);
  }
  return reached;
}
