// The castle's layout. The level's GLB is built from it, and so are movement and the bots' routes.

import type { Place, Pose } from "./rules.js";

/** The side of a cell, and the height from one floor to the next. */
export const CELL = 2;
export const STOREY = 4;
export const STAIR_CELLS = 4;

/**
 * A plan of each floor, with x to the right and z down. `#` is a wall, `.` a floor and a space is
 * open air. `D` is a door, `S` a statue and `T` a tree. Stairs rise from `0` to `3`, toward -z.
 */
export const PLANS = [
  [
    "###############################",
    "#.......#.............#.......#",
    "#.S...S.#..S.......S..#.S...S.#",
    "#.......D.............D.......#",
    "#.......#.............#.......#",
    "#.......#######D#######.......#",
    "###D#####.............#####D###",
    "#.....###.............###.....#",
    "#.....###..T.......T..###.....#",
    "#.S...#3#.............#3#...S.#",
    "#.....#2#.............#2#.....#",
    "#.....#1#......S......#1#.....#",
    "#.S...#0#.............#0#...S.#",
    "#.....#.................#.....#",
    "#.....###..T.......T..###.....#",
    "#.......D.............D.......#",
    "###D#####.............#####D###",
    "#.......#######D#######.......#",
    "#.......#.............#.......#",
    "#.......D.............D.......#",
    "#.S...S.#..S.......S..#.S...S.#",
    "#.......#.............#.......#",
    "###############################",
  ],
  [
    "###############################",
    "#########.............#########",
    "#########..S...S...S..#########",
    "###.....D.............D.....###",
    "###.....#.............#.....###",
    "###.S...#######D#######...S.###",
    "###.....#.............#.....###",
    "#######D#.............#D#######",
    "#######....         ....#######",
    "####### #..         ..# #######",
    "####### #..         ..# #######",
    "####### #..         ..# #######",
    "####### #..         ..# #######",
    "#########..         ..#########",
    "#########..         ..#########",
    "#########.............#########",
    "#########.............#########",
    "###############D###############",
    "#########.............#########",
    "#########..S.......S..#########",
    "#########......S......#########",
    "#########.............#########",
    "###############################",
  ],
];
export const [ROWS, COLUMNS] = [PLANS[0].length, PLANS[0][0].length];

/** Its place is the middle of its floor. */
export interface Cell extends Place {
  sign: string;
  floor: number;
  row: number;
  column: number;
}

/** The height of a cell's floor at `z`. */
export function heightOf({ sign, floor, row }: Omit<Cell, keyof Place>, z: number): number {
  const climbed = /\d/.test(sign) ? (Number(sign) + row + 1 - z / CELL) / STAIR_CELLS : 0;
  return (floor + climbed) * STOREY;
}

export const cells: Cell[] = PLANS.flatMap((plan, floor) =>
  plan.flatMap((line, row) =>
    [...line].map((sign, column) => {
      const cell = { sign, floor, row, column, x: (column + 0.5) * CELL, z: (row + 0.5) * CELL };
      return { ...cell, y: heightOf(cell, cell.z) };
    }),
  ),
);

/** The cells that an imp can stand on above a point of the plan. */
export function floorsAt(x: number, z: number): Cell[] {
  const [row, column] = [Math.floor(z / CELL), Math.floor(x / CELL)];
  return PLANS.map((_, floor) => cells[(floor * ROWS + row) * COLUMNS + column]).filter(
    (cell) => cell && /[.D\d]/.test(cell.sign),
  );
}

/** A shortest walk, with both of its ends. */
export function routeBetween(start: Cell, goal: Cell): Cell[] {
  const routes = new Map([[start, [start]]]);
  for (const [{ x, y, z }, route] of routes) {
    if (routes.has(goal)) break;
    const around = [-CELL, CELL].flatMap((by) => [...floorsAt(x + by, z), ...floorsAt(x, z + by)]);
    for (const next of around) {
      const isInReach = Math.abs(next.y - y) <= STOREY / STAIR_CELLS;
      if (isInReach && !routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return routes.get(goal) ?? [start];
}

/** A door's name is that of its node in the GLB. */
export const doors = cells
  .filter(({ sign }) => sign === "D")
  .map((cell, index) => ({ ...cell, name: `Door-${index + 1}` }));

/** Players start on a ring in the courtyard, facing inward, so that a second tab sees the first. */
export function startingPose(player: number): Pose {
  const heading = -Math.PI / 2 + 2.8 * (player - 1);
  return { x: 31 - 2 * Math.cos(heading), y: 0, z: 28.5 - 2 * Math.sin(heading), heading };
}
