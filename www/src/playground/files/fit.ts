// How the places in a recording or a catalogue lie on a map.

import type { Point } from "../../shared/geometry.js";
import { quantity } from "../../shared/words.js";
import type { Scenario } from "../scenario/scenario.js";
import { toCells, toUnits } from "./units.js";

/** These are the shares by which `hexnap simulate` tells pixels from tiles. */
const LEAST_ON_MAP = 0.75;
const LEAST_ON_FLOOR = 0.5;

type Places = (index: number) => Point;

/** The shares of some places that are badly placed. */
interface Misfit {
  outside: number;
  inWalls: number;
}

interface Extent {
  min: Point;
  max: Point;
}

/** How many of a file's units make one of the map's: 1, unless it only fits the map in pixels. */
export function unitOf(scenario: Scenario, count: number, notes: string[], at: Places): Point {
  const [tile, pixels] = [{ x: 1, y: 1 }, scenario.mapFiles?.tilePixels];
  const misfitIn = (unit: Point): Misfit =>
    misfitOf(scenario, count, (index) => {
      const { x, y } = at(index);
      return toCells(scenario, { x: x / unit.x, y: y / unit.y });
    });
  if (!pixels || 1 - misfitIn(tile).outside >= LEAST_ON_MAP) return tile;
  const { outside, inWalls } = misfitIn(pixels);
  const fits = 1 - outside >= LEAST_ON_MAP && 1 - outside - inWalls >= LEAST_ON_FLOOR;
  if (!fits) return tile;
  notes.push("Positions are taken as pixels, since only those fit the map.");
  return pixels;
}

/** Throws if most places, which are in cells, are off the map. */
export function checkFit(scenario: Scenario, count: number, at: Places): Misfit {
  const { name, map } = scenario;
  const misfit = misfitOf(scenario, count, at);
  if (misfit.outside <= 0.5 || count === 0) return misfit;
  const span = (extent: Extent): string => {
    const [from, to] = [toUnits(scenario, extent.min), toUnits(scenario, extent.max)];
    return `x ${quantity(from.x)} to ${quantity(to.x)}, y ${quantity(from.y)} to ${quantity(to.y)}`;
  };
  throw new Error(
    `it does not fit ${name}: it spans ${span(extentOf(count, at))}, and the map ` +
      `${span(extentOfMap(map))}. Open it with its own map, or after it, in the same units`,
  );
}

function misfitOf({ map }: Scenario, count: number, at: Places): Misfit {
  const { min, max } = extentOfMap(map);
  let [outside, inWalls] = [0, 0];
  for (let index = 0; index < count; index++) {
    const { x, y } = at(index);
    if (x < min.x || y < min.y || x > max.x || y > max.y) outside++;
    else if ("grid" in map && map.grid.blocked[Math.floor(y) * max.x + Math.floor(x)]) inWalls++;
  }
  return { outside: outside / count, inWalls: inWalls / count };
}

function extentOfMap(map: Scenario["map"]): Extent {
  if ("grid" in map) return { min: { x: 0, y: 0 }, max: { x: map.grid.width, y: map.grid.height } };
  if ("level" in map) {
    const { positions } = map.level;
    return extentOf(positions.length / 3, (at) => ({
      x: positions[3 * at],
      y: positions[3 * at + 1],
    }));
  }
  const corners = map.areas.areas.flatMap(({ min, max }) => [min, max]);
  return extentOf(corners.length, (index) => ({ x: corners[index][0], y: corners[index][1] }));
}

function extentOf(count: number, at: Places): Extent {
  const [min, max] = [
    { x: Infinity, y: Infinity },
    { x: -Infinity, y: -Infinity },
  ];
  for (let index = 0; index < count; index++) {
    const { x, y } = at(index);
    [min.x, min.y] = [Math.min(min.x, x), Math.min(min.y, y)];
    [max.x, max.y] = [Math.max(max.x, x), Math.max(max.y, y)];
  }
  return { min, max };
}
