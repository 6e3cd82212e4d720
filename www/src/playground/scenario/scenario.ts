// All that a viewer can make or choose on the map, as plain data. The same scenario always plays
// the same match. Treat one as frozen: an edit makes a new one, and shares the parts it leaves.
// Places and lengths are in world units, which on a grid are cells.

import type { AreaMap, Grid } from "hexnap";
import type { Trace } from "hexnap/import";

import type { Place, Point } from "../../shared/geometry.js";
import type { Bounds } from "../map/level.js";
import type { Movement, SleepPolicy, StreamPolicy } from "../map/policies.js";

export interface Zone extends Point {
  kind: "safe" | "hostile";
  radius: number;
  visionRadius: number;
}

export interface PlacedObject extends Place {
  id: number;
  kind: string;
  /** Only objects from the viewer's own catalogue have a size. The others use the demo's models. */
  bytes?: number;
  required?: boolean;
}

/** A door over some floor of a grid. While it is shut, its cells are wall. */
export interface GridDoor {
  cells: Bounds;
  isOpen: boolean;
}

/** One of the doors that a 3D level's file has. */
export interface NamedDoor {
  name: string;
  isOpen: boolean;
}

export type Door = GridDoor | NamedDoor;

/** Cells are built and destroyed one by one, so many more would stall the page. */
export const MAX_DOOR_CELLS = 1024;

export function countCells(doors: Door[]): number {
  const sizes = doors.map((door) => ("cells" in door ? door.cells.width * door.cells.height : 0));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Every three points are a triangle, with x to the right, y down the screen and z up. */
export interface Level3d {
  positions: Float32Array;
  doors: { name: string; positions: Float32Array }[];
  smallestGap: number;
  /** Above the floor. The z of a start or an object is that of an eye. */
  eyeHeight: number;
}

export interface Bots {
  count: number;
  movement: Movement;
  seed: number;
  /** Where the viewer has put players. The others start where the seed says. */
  starts: (Place & { player: number })[];
}

/** The files that a grid was read from, and the choices that made its walls of them. */
export interface MapFiles {
  /** The map, then the tilesets, templates and levels that it names. Each is gzipped. */
  files: { path: string; bytes: Uint8Array }[];
  /** The layers that the viewer chose. Without them, the reader works the walls out. */
  walls?: string[];
  invert?: boolean;
  /** Whether bots may walk in the empty margin round the level. */
  opensMargin?: boolean;
  /** The size of a Tiled or LDtk tile, for a recording or a catalogue that is in pixels. */
  tilePixels?: Point;
}

export interface Scenario {
  name: string;
  /** A grid's cells are one unit wide. */
  map: { grid: Grid } | { areas: AreaMap } | { level: Level3d };
  /**
   * Cells to one unit of the map's file, if that was cut finer. Traces and catalogues are in that
   * unit.
   */
  cellsPerUnit?: number;
  /** Where the corner of an infinite Tiled map lies, in the unit of its file. */
  origin?: Point;
  /** `Infinity` is allowed on any map but a grid. */
  visionRadius: number;
  tileRadius: number;
  /** World units a second. */
  maxSpeed: number;
  zones: Zone[];
  objects: PlacedObject[];
  /** What objects are worth, by activity and then by kind. */
  importance: Record<string, Record<string, number>>;
  /** An engine's areas have no floor for bots, so without a trace they are shown with no match. */
  players: { bots: Bots } | { trace: Trace };
  /** One sleep policy, or two that run side by side on the same match. */
  policies: [SleepPolicy] | [SleepPolicy, SleepPolicy];
  /** Every player's battery level, from 0 to 1. */
  battery: number;
  selected: number;
  activity: string;
  /** The download budget, as a share of the bytes of all the level's objects. */
  budgetShare: number;
  linkBytesPerSecond: number;
  planner: StreamPolicy;
  /** A match begins with its doors as they were last set. */
  doors?: Door[];
  /** Players see what is on their screens, which the vision radius sizes, and not a circle. */
  view?: { overWalls: boolean };
  /** The delay of every link, both ways together. It is 0 if left out. */
  roundTripMs?: number;
  /** A link leaves these out, as they would make it too long. */
  mapFiles?: MapFiles;
}
