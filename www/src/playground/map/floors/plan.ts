// Draws up a plan of each floor from a level's triangles. Runs in the worker.

import type { Floors as StandingPlaces } from "hexnap/sim";

import { type Point, between, clamp, distance } from "../../../shared/geometry.js";
import { type Floor, type Floors, type Lattice, cellAt, middleOf } from "./floors.js";
import { splitIntoFloors } from "./split.js";

// These four lengths are in eye heights.
/** Heights are rounded to this, so that a slope needs few cuts and few shades. */
const HEIGHT_STEP = 1 / 8;
/** A triangle is part of a floor if it is this near to somebody's feet. */
const GROUND_REACH = 1 / 4;
/** Barriers are cut this far under the eyes, which is as high as a player can step. */
const HIPS_BELOW_EYES = 1 / 2;
/** Steps to another floor that are this near to each other are of one flight. */
const FLIGHT_WIDTH = 4;
/** The cosine of the steepest slope that can be walked. */
const STEEPEST = 0.64;
/** Walls are drawn up to this many cells away from a place to stand. */
const WALL_REACH_CELLS = 3;

type Corner = Point & { z: number };

interface Triangle {
  corners: Corner[];
  low: number;
  high: number;
}

/** `positions` has three corners for each triangle, with z up. */
export function planFloors(positions: Float32Array, places: StandingPlaces): Floors {
  const { eyeHeight } = places;
  const { lattice, cuts, heights: all } = splitIntoFloors(places);
  const list = all.map((heights, floor): Floor => {
    const sorted = heights.filter(Number.isFinite).sort();
    const usualHeight = sorted[sorted.length >> 1];
    const step = HEIGHT_STEP * eyeHeight;
    const rounded = (z: number): number =>
      usualHeight + Math.round((z - usualHeight) / step) * step;
    const eyes = widened(heights, lattice).map(rounded);
    const hips = eyes.map((z) => z - HIPS_BELOW_EYES * eyeHeight);
    return {
      heights,
      usualHeight,
      ground: groundOf(positions, lattice, heights, { eyeHeight, rounded }),
      walls: sectionOf(positions, lattice, eyes),
      barriers: sectionOf(positions, lattice, hips),
      stairs: stairsOf(all, floor, lattice, eyeHeight),
    };
  });
  return { lattice, eyeHeight, cuts, list };
}

function stairsOf(
  all: Float32Array[],
  floor: number,
  lattice: Lattice,
  eyeHeight: number,
): Floor["stairs"] {
  const steps = [-1, 1, -lattice.columns, lattice.columns];
  const flights: { cells: Point[]; isUp: boolean }[] = [];
  all[floor].forEach((z, cell) => {
    if (Number.isNaN(z)) return;
    const isInReach = (heights: Float32Array): boolean =>
      steps.some((step) => Math.abs(heights[cell + step] - z) <= HIPS_BELOW_EYES * eyeHeight);
    const other = all.findIndex((heights, index) => index !== floor && isInReach(heights));
    if (other < 0) return;
    const [place, isUp] = [middleOf(lattice, cell), other > floor];
    const flight = flights.find(
      (each) => each.isUp === isUp && distance(each.cells[0], place) < FLIGHT_WIDTH * eyeHeight,
    );
    if (flight) flight.cells.push(place);
    else flights.push({ cells: [place], isUp });
  });
  return flights.map(({ cells, isUp }) => ({ ...cells[cells.length >> 1], isUp }));
}

function* trianglesOf(positions: Float32Array): Generator<Triangle> {
  for (let start = 0; start < positions.length; start += 9) {
    const corners = [start, start + 3, start + 6].map((at) => ({
      x: positions[at],
      y: positions[at + 1],
      z: positions[at + 2],
    }));
    const [a, b, c] = corners;
    yield { corners, low: Math.min(a.z, b.z, c.z), high: Math.max(a.z, b.z, c.z) };
  }
}

/** Gives the cells round a floor the height of their highest neighbour. */
function widened(heights: Float32Array, { columns }: Lattice): Float32Array {
  for (let ring = 0; ring < WALL_REACH_CELLS; ring++) {
    heights = heights.map((own, cell, inner) => {
      if (Number.isFinite(own)) return own;
      const around = [-1, 1, -columns, columns]
        .map((step) => inner[cell + step])
        .filter(Number.isFinite);
      return around.length > 0 ? Math.max(...around) : NaN;
    });
  }
  return heights;
}

function groundOf(
  positions: Float32Array,
  lattice: Lattice,
  heights: Float32Array,
  { eyeHeight, rounded }: { eyeHeight: number; rounded: (z: number) => number },
): Floor["ground"] {
  const byHeight = new Map<number, number[]>();
  const reach = GROUND_REACH * eyeHeight;
  for (const { corners, low, high } of trianglesOf(positions)) {
    const upward = upwardShare(corners);
    if (!(Math.abs(upward) >= STEEPEST)) continue;
    const isOnIt = (z: number): boolean =>
      z - eyeHeight >= low - reach && z - eyeHeight <= high + reach;
    if (!someCellNear(lattice, corners, (cell) => isOnIt(heights[cell]))) continue;
    const height = rounded((low + high) / 2 + eyeHeight);
    const flat = byHeight.get(height) ?? [];
    // Triangles that are wound alike fill one path without holes.
    for (const { x, y } of upward > 0 ? corners : corners.toReversed()) flat.push(x, y);
    byHeight.set(height, flat);
  }
  const shades = Array.from(byHeight, ([height, flat]) => ({
    height,
    corners: Float32Array.from(flat),
  }));
  return shades.sort((a, b) => a.height - b.height);
}

/** The z of a triangle's unit normal. */
function upwardShare([a, b, c]: Corner[]): number {
  const [ux, uy, uz] = [b.x - a.x, b.y - a.y, b.z - a.z];
  const [vx, vy, vz] = [c.x - a.x, c.y - a.y, c.z - a.z];
  const normal = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
  return normal[2] / Math.hypot(...normal);
}

/** Tests the cells under the box round some points, and one more on each side. */
function someCellNear(lattice: Lattice, points: Point[], test: (cell: number) => boolean): boolean {
  const span = (axis: "x" | "y", cells: number): [first: number, end: number] => {
    const steps = points.map((point) =>
      Math.floor((point[axis] - lattice[axis]) / lattice.spacing),
    );
    return [clamp(Math.min(...steps) - 1, 0, cells), clamp(Math.max(...steps) + 2, 0, cells)];
  };
  const [[left, right], [top, bottom]] = [span("x", lattice.columns), span("y", lattice.rows)];
  for (let row = top; row < bottom; row++) {
    for (let column = left; column < right; column++) {
      if (test(row * lattice.columns + column)) return true;
    }
  }
  return false;
}

/** Cuts the level at each cell's own height, so that walls follow stairs and slopes. */
function sectionOf(positions: Float32Array, lattice: Lattice, heights: Float32Array): Float32Array {
  const levels = [...new Set(heights)].filter(Number.isFinite);
  const lines: number[] = [];
  for (const { corners, low, high } of trianglesOf(positions)) {
    for (const z of levels) {
      if (z <= low || z > high) continue;
      const [from, to] = crossingOf(corners, z);
      const isKept = (point: Point): boolean => heights[cellAt(lattice, point)] === z;
      for (const { x, y } of keptParts(from, to, lattice, isKept)) lines.push(x, y);
    }
  }
  return Float32Array.from(lines);
}

/** The two points where a triangle's edges pass a height. */
function crossingOf(corners: Corner[], z: number): Point[] {
  return corners.flatMap((from, at) => {
    const to = corners[(at + 1) % 3];
    return from.z < z === to.z < z ? [] : between(from, to, (z - from.z) / (to.z - from.z));
  });
}

/** The two ends of each stretch of a line that is kept, judged about once in each cell. */
function keptParts(
  from: Point,
  to: Point,
  lattice: Lattice,
  isKept: (point: Point) => boolean,
): Point[] {
  const { spacing, columns, rows } = lattice;
  const pieces = Math.min(Math.ceil(distance(from, to) / spacing), 2 * (columns + rows));
  const ends: Point[] = [];
  for (let piece = 0; piece <= pieces; piece++) {
    const isWanted = piece < pieces && isKept(between(from, to, (piece + 0.5) / pieces));
    const isDrawing = ends.length % 2 === 1;
    if (isWanted !== isDrawing) ends.push(between(from, to, piece / pieces));
  }
  return ends;
}
