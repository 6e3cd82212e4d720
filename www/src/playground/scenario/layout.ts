// The fields, in their stored order, with their rules. They follow each other with no names or
// padding, so a change of order or of kind needs a new version.

import type { AreaMap, Box, Grid, Vec3 } from "hexnap";
import type { Trace } from "hexnap/import";

import type { Point } from "../../shared/geometry.js";
import { MOVEMENTS, SLEEP_POLICIES, STREAM_POLICIES } from "../map/policies.js";
import {
  type Field,
  checked,
  dictionary,
  flag,
  keyOf,
  list,
  number,
  oneOf,
  optional,
  quoted,
  record,
  since,
  storedAs,
  text,
  typedArray,
  whole,
} from "./fields.js";
import {
  type Bots,
  type Door,
  type GridDoor,
  MAX_DOOR_CELLS,
  countCells,
  type MapFiles,
  type Level3d,
  type NamedDoor,
  type PlacedObject,
  type Scenario,
  type Zone,
} from "./scenario.js";

// These limits are the library's own.
const MAX_SIDE = 65_536;
const MAX_AREAS = 32_768;
const MAX_ZONES = 4096;
const MAX_DOORS = 4096;
const MAX_PLAYERS = 4096;
const MAX_OBJECTS = 2_000_000;
const MAX_ACTIVITIES = 256;
const MAX_KINDS = 65_536;
const MAX_MAP_FILES = 65_536;
const MAX_LAYERS = 65_536;

const finite = number("finite", Number.isFinite);
const positive = number("finite and above 0", (value) => value > 0 && value < Infinity);
const amount = number("finite and 0 or more", (value) => value >= 0 && value < Infinity);
const reach = number("0 or more", (value) => value >= 0);
const share = number("from 0 to 1", (value) => value >= 0 && value <= 1);
const id = whole(0, 2 ** 32 - 1);
const height = since(2, optional(finite));
const player = whole(0, MAX_PLAYERS - 1);
const bytes = typedArray<Uint8Array>(Uint8Array);
const floats = checked(
  typedArray<Float32Array>(Float32Array),
  (values) => !values.every(Number.isFinite) && "must hold finite numbers only",
);

const lengthFault = (name: string, length: number, wanted: number): string | false =>
  length !== wanted && `needs ${wanted} entries in ${name}, got ${length}`;

/** Each cell is stored XOR the one above, which leaves little but the walls' ends to compress. */
const grid = storedAs<Grid, Grid>(
  checked(
    record<Grid>({
      width: whole(1, MAX_SIDE),
      height: whole(1, MAX_SIDE),
      cellSize: optional(number("1", (value) => value === 1)),
      blocked: bytes,
      opaque: since(2, optional(bytes)),
    }),
    ({ width, height, blocked, opaque = blocked }) =>
      lengthFault("blocked", blocked.length, width * height) ||
      lengthFault("opaque", opaque.length, width * height),
  ),
  (plain) =>
    mapCells(plain, (cells) =>
      cells.map((wall, cell) => (cell < plain.width ? wall : wall ^ cells[cell - plain.width])),
    ),
  (stored) =>
    mapCells(stored, (cells) => {
      const { width } = stored;
      for (let cell = width; cell < cells.length; cell++) cells[cell] ^= cells[cell - width];
      return cells;
    }),
);

function mapCells(from: Grid, change: (cells: Uint8Array) => Uint8Array): Grid {
  const { blocked, opaque } = from;
  return { ...from, blocked: change(blocked), ...(opaque && { opaque: change(opaque) }) };
}

const vec3 = storedAs<Vec3, { x: number; y: number; z: number }>(
  record({ x: finite, y: finite, z: finite }),
  ([x, y, z]) => ({ x, y, z }),
  ({ x, y, z }) => [x, y, z],
);
const box = record<Box>({ min: vec3, max: vec3 });

const areas = checked(
  record<AreaMap>({
    areas: list(box, MAX_AREAS),
    visible: bytes,
    spawns: optional(list(vec3, MAX_AREAS)),
    teleports: optional(list(record({ from: box, to: vec3 }), MAX_AREAS)),
  }),
  ({ areas: { length }, visible }) =>
    lengthFault("visible", visible.length, length * Math.ceil(length / 8)),
);

const triangles = checked(
  floats,
  ({ length }) => length % 9 !== 0 && "needs nine numbers for each triangle",
);

const level = record<Level3d>({
  positions: triangles,
  doors: list(record({ name: text, positions: triangles }), MAX_DOORS),
  smallestGap: positive,
  eyeHeight: positive,
});

const zone = record<Zone>({
  kind: keyOf({ safe: true, hostile: true }),
  x: finite,
  y: finite,
  radius: amount,
  visionRadius: reach,
});

const door = oneOf<Door>({
  cells: record<GridDoor>({
    cells: record({
      x: whole(0, MAX_SIDE - 1),
      y: whole(0, MAX_SIDE - 1),
      width: whole(1, MAX_SIDE),
      height: whole(1, MAX_SIDE),
    }),
    isOpen: flag,
  }),
  name: record<NamedDoor>({ name: text, isOpen: flag }),
});

const doors = checked(
  list(door, MAX_DOORS),
  (all) => countCells(all) > MAX_DOOR_CELLS && `cover over ${MAX_DOOR_CELLS} cells`,
);

const objects = checked(
  list(
    record<PlacedObject>({
      id,
      x: finite,
      y: finite,
      z: height,
      kind: text,
      bytes: optional(amount),
      required: optional(flag),
    }),
    MAX_OBJECTS,
  ),
  (all) => new Set(all.map((object) => object.id)).size < all.length && "has an id twice",
);

const bots = record<Bots>({
  count: whole(1, MAX_PLAYERS),
  movement: keyOf(MOVEMENTS),
  seed: id,
  starts: list(
    record<Bots["starts"][number]>({ player, x: finite, y: finite, z: height }),
    MAX_PLAYERS,
  ),
});

const trace = checked(
  record<Trace>({
    tickMs: positive,
    names: list(text, MAX_PLAYERS),
    positions: floats,
    heading: optional(floats),
    area: optional(typedArray<Int32Array>(Int32Array)),
    jumped: optional(bytes),
  }),
  ({ names, positions, heading, area, jumped }) => {
    const samples = positions.length / 3;
    const ticks = samples / names.length;
    if (!(Number.isInteger(ticks) && ticks > 0)) {
      return "needs x, y and z for every player in one tick or more";
    }
    return (
      lengthFault("heading", heading?.length ?? samples, samples) ||
      lengthFault("area", area?.length ?? samples, samples) ||
      lengthFault("jumped", jumped?.length ?? samples, samples)
    );
  },
);

const policies = checked(
  list(keyOf(SLEEP_POLICIES), 2),
  ({ length }) => length === 0 && "is empty",
) as unknown as Field<Scenario["policies"]>;

const mapFiles = record<MapFiles>({
  files: checked(
    list(record({ path: text, bytes }), MAX_MAP_FILES),
    ({ length }) => length === 0 && "is empty",
  ),
  walls: optional(list(text, MAX_LAYERS)),
  invert: optional(flag),
  opensMargin: optional(flag),
  tilePixels: optional(record<Point>({ x: positive, y: positive })),
});

const fields = record<Scenario>({
  name: text,
  map: oneOf<Scenario["map"]>({
    grid: record({ grid }),
    areas: record({ areas }),
    level: record({ level }),
  }),
  cellsPerUnit: optional(positive),
  origin: optional(record<Point>({ x: finite, y: finite })),
  visionRadius: reach,
  tileRadius: amount,
  maxSpeed: amount,
  zones: list(zone, MAX_ZONES),
  objects,
  importance: dictionary(dictionary(amount, MAX_KINDS), MAX_ACTIVITIES),
  players: oneOf<Scenario["players"]>({ bots: record({ bots }), trace: record({ trace }) }),
  policies,
  battery: share,
  selected: player,
  activity: text,
  budgetShare: share,
  linkBytesPerSecond: positive,
  planner: keyOf(STREAM_POLICIES),
  doors: since(2, optional(doors)),
  view: since(2, optional(record({ overWalls: flag }))),
  roundTripMs: since(2, optional(amount)),
  mapFiles: since(2, optional(mapFiles)),
});

export const SCENARIO: Field<Scenario> = checked(
  fields,
  ({ importance, activity }) =>
    !Object.hasOwn(importance, activity) &&
    `has no importance for its activity ${quoted(activity)}`,
);
