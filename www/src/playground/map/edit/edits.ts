// Changes to a scenario, as plain data. An empty edit changes nothing.

import type { Grid } from "hexnap";

import type { Place, Point } from "../../../shared/geometry.js";
import type { PlacedObject, Scenario } from "../../scenario/scenario.js";
import { type Bounds, cellsIn } from "../level.js";
import { tidy } from "../starts.js";

export type Edit = Partial<Scenario>;

/** Adds an object, sized like others of its kind if they come from the viewer's catalogue. */
export function addObject({ objects }: Scenario, kind: string, place: Place): Edit {
  const taken = new Set(objects.map(({ id }) => id));
  let id = objects.length;
  while (taken.has(id)) id++;
  const { bytes } = objects.find((object) => object.kind === kind) ?? {};
  const added: PlacedObject = { id, kind, ...tidy(place), ...(bytes !== undefined && { bytes }) };
  return { objects: [...objects, added] };
}

/** Changes the vision radius, and the zones' vision radii in proportion. */
export function setVisionRadius(scenario: Scenario, visionRadius: number): Edit {
  const factor = visionRadius / scenario.visionRadius;
  const scaled = (radius: number): number => (factor > 0 ? radius * factor : radius);
  const zones = scenario.zones.map((zone) => ({
    ...zone,
    visionRadius: scaled(zone.visionRadius),
  }));
  return { visionRadius, zones };
}

/** Changes the height of a 3D level's players. Starts and objects stay on their floors. */
export function setEyeHeight({ map, objects, players }: Scenario, eyeHeight: number): Edit {
  if (!("level" in map)) return {};
  const rise = eyeHeight - map.level.eyeHeight;
  const raised = <T extends Place>(place: T): T =>
    place.z === undefined ? place : { ...place, z: place.z + rise };
  return {
    map: { level: { ...map.level, eyeHeight } },
    objects: objects.map(raised),
    ...("bots" in players && {
      players: { bots: { ...players.bots, starts: players.bots.starts.map(raised) } },
    }),
  };
}

/** The cells that a square brush covers. */
export function brushAt({ x, y }: Point, cells: number): Bounds {
  const corner = (middle: number): number => Math.round(middle - cells / 2);
  return { x: corner(x), y: corner(y), width: cells, height: cells };
}

/** The brush's places along a line, so close that a wall has no gap, even at a corner. */
export function sweep(from: Point, to: Point, cells: number): Bounds[] {
  const [brush, end] = [brushAt(from, cells), brushAt(to, cells)];
  const [across, down] = [Math.abs(end.x - brush.x), Math.abs(end.y - brush.y)];
  const places = [{ ...brush }];
  for (let step = 0; step < across + down; step++) {
    const isAcross = Math.abs(end.x - brush.x) * down >= Math.abs(end.y - brush.y) * across;
    if (isAcross && brush.x !== end.x) brush.x += Math.sign(end.x - brush.x);
    else brush.y += Math.sign(end.y - brush.y);
    places.push({ ...brush });
  }
  return places;
}

/** A copy of the grid with those cells made wall or floor, or nothing if no cell would change. */
export function painted(grid: Grid, places: Bounds[], wall: boolean): Grid | undefined {
  const { blocked, opaque = blocked } = grid;
  const changed = places
    .flatMap((place) => cellsIn(grid, place))
    .filter((cell) => blocked[cell] > 0 !== wall || opaque[cell] > 0 !== wall);
  if (changed.length === 0) return undefined;
  const paint = (cells: Uint8Array): Uint8Array => {
    const copy = cells.slice();
    for (const cell of changed) copy[cell] = +wall;
    return copy;
  };
  return { ...grid, blocked: paint(blocked), ...(grid.opaque && { opaque: paint(opaque) }) };
}
