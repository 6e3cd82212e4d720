// The scenarios in the menu. Links name them by `id`, so an id keeps its scenario for good. That is
// why they state every value, and take none from the page's defaults.

import type { Grid } from "hexnap";
import { generateDungeon, generateScenery } from "hexnap/sim";

import { cellsIn } from "../map/level.js";
import { furnishedBuilding } from "./levels.js";
import type { Bots, GridDoor, Scenario } from "./scenario.js";

export interface Ready {
  id: string;
  name: string;
  /** One sentence on what to watch. */
  watch: string;
  /** The tab in which to watch it, if that is not Sleep. */
  part?: "stream";
  make(): Omit<Scenario, "name">;
}

/** Makes the scenario. `hexnap/sim` must be ready. */
export const readyScenario = (ready: Ready): Scenario => ({ name: ready.name, ...ready.make() });

export const READY: Ready[] = [
  {
    id: "shooter",
    name: "Indoor shooter",
    watch:
      "Walls let players sleep close together. When one dashes round a corner, the paper's rule " +
      "can sleep through it. The guaranteed one is surprised only by a respawn.",
    make: () => ({
      ...furnished(generateDungeon({ width: 64, height: 44, seed: 2 }), 20),
      players: bots(8, "erratic"),
      visionRadius: 14,
      maxSpeed: 8,
      policies: ["paper-fps", "guaranteed"],
    }),
  },
  {
    id: "open-world",
    name: "Open world",
    watch:
      "With little to hide behind, distance does the work. Players sleep more in the safe zone, " +
      "where sight is short, than in the hostile one.",
    make: () => ({
      ...furnished(boulders(144, 96), 140),
      players: bots(10, "walkers"),
      visionRadius: 14,
      tileRadius: 2,
      zones: [
        { kind: "safe", x: 32, y: 62, radius: 20, visionRadius: 7 },
        { kind: "hostile", x: 110, y: 32, radius: 22, visionRadius: 22 },
      ],
      policies: ["paper-mmorpg", "guaranteed"],
      activity: "exploring",
    }),
  },
  {
    id: "crowd",
    name: "Crowd",
    watch:
      "Almost everybody can see somebody, so almost nobody sleeps. Lower the number of players " +
      "to find where sleep begins to pay.",
    make: () => ({
      ...furnished(field(96, 60), 40),
      players: bots(100, "walkers"),
      visionRadius: 8,
      tileRadius: 1.5,
      maxSpeed: 3,
    }),
  },
  {
    id: "doors",
    name: "Doors",
    watch:
      "Behind shut doors, neighbours sleep. Open one between two sleepers to see them woken. " +
      "Then set “Players see” to a screen over walls, and the doors hide nobody.",
    make() {
      const { grid, doorways } = rooms(4, 3);
      return {
        ...furnished(grid, 40),
        players: bots(8, "walkers"),
        visionRadius: 18,
        maxSpeed: 4,
        doors: doorways.map((cells, index) => ({ cells, isOpen: index % 4 === 0 })),
      };
    },
  },
  {
    id: "two-storeys",
    name: "Two storeys",
    watch:
      "Players sleep right above each other, since floors hide as walls do. Drag one onto the " +
      "stairs, where it sees both floors, and press a door to shut it.",
    make: () => ({
      ...furnished(field(1, 1), 0),
      ...furnishedBuilding(3),
      players: bots(4, "walkers"),
      visionRadius: 14,
      maxSpeed: 3,
      budgetShare: 0.5,
    }),
  },
  {
    id: "arivu",
    name: "Paper: radio sleep",
    watch:
      "The ARIVU paper's two policies, in the dungeon of the Experiments page, which plots them " +
      "for 2 to 32 players.",
    make: () => ({
      ...furnished(generateDungeon({ width: 128, height: 128, seed: 1 }), 100),
      players: bots(8, "walkers"),
      visionRadius: 30,
      policies: ["paper-fps", "paper-mmorpg"],
    }),
  },
  {
    id: "streaming",
    part: "stream",
    name: "Paper: object streaming",
    watch:
      "The budget covers a fraction of the level. Compare what the paper's knapsack buys with " +
      "nearest first, in the table of planners, then change the activity.",
    make: () => ({
      ...furnished(field(96, 60), 200),
      players: bots(2, "walkers"),
      visionRadius: 15,
      tileRadius: 2,
      maxSpeed: 4,
      budgetShare: 0.3,
      linkBytesPerSecond: 64_000,
      planner: "paper",
    }),
  },
];

function furnished(grid: Grid, objectCount: number): Omit<Scenario, "name" | "players"> {
  const { objects, importance } = generateScenery(grid, { count: objectCount, seed: 1 });
  // Round numbers make shorter links.
  const quarters = (place: number): number => (Math.floor(2 * place) + 0.5) / 2;
  return {
    map: { grid },
    visionRadius: 11,
    tileRadius: 1,
    maxSpeed: 6,
    zones: [],
    objects: objects.map(({ id, kind, x, y }) => ({ id, kind, x: quarters(x), y: quarters(y) })),
    importance,
    policies: ["guaranteed"],
    battery: 1,
    selected: 0,
    activity: "fighting",
    budgetShare: 0.15,
    linkBytesPerSecond: 16_000,
    planner: "optimal",
  };
}

function bots(count: number, movement: Bots["movement"]): Scenario["players"] {
  return { bots: { count, movement, seed: 1, starts: [] } };
}

function field(width: number, height: number): Grid {
  return { width, height, blocked: new Uint8Array(width * height) };
}

/** A field with a square rock wherever other scenery would stand, so that rocks lie in groups. */
function boulders(width: number, height: number): Grid {
  const side = 2;
  const grid = field(width, height);
  const coarse = field(width / side, height / side);
  for (const { x, y } of generateScenery(coarse, { count: 90, seed: 7 }).objects) {
    for (let row = 0; row < side; row++) {
      const first = (side * Math.floor(y) + row) * width + side * Math.floor(x);
      grid.blocked.fill(1, first, first + side);
    }
  }
  return grid;
}

/** Rooms in rows and columns, with a gap in the middle of each wall between two. */
function rooms(columns: number, rows: number): { grid: Grid; doorways: GridDoor["cells"][] } {
  const [pitchX, pitchY, gap] = [14, 12, 3];
  const grid = field(columns * pitchX + 1, rows * pitchY + 1);
  const doorways: GridDoor["cells"][] = [];
  for (let room = 0; room < columns * rows; room++) {
    const [x, y] = [pitchX * (room % columns), pitchY * Math.floor(room / columns)];
    if (x > 0) doorways.push({ x, y: y + (pitchY + 1 - gap) / 2, width: 1, height: gap });
    if (y > 0) doorways.push({ x: x + (pitchX + 1 - gap) / 2, y, width: gap, height: 1 });
  }
  grid.blocked.forEach((_, cell) => {
    const [x, y] = [cell % grid.width, Math.floor(cell / grid.width)];
    grid.blocked[cell] = +(x % pitchX === 0 || y % pitchY === 0);
  });
  for (const cell of doorways.flatMap((cells) => cellsIn(grid, cells))) grid.blocked[cell] = 0;
  return { grid, doorways };
}
