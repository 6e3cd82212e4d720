// Picks points on a mesh at which its coarse levels are checked, each with a tolerance of its own.

import { sum } from "../../../runtime/sum.js";
import { boundsOf } from "../../../frames/mesh/places.js";
import type { Surface } from "../surfaces.js";
import { diagonalOf } from "../touching.js";
import { type Box, type Vector, grown, normalOf, triangleAt } from "./triangles.js";

/** About this many probes are spread over a mesh by area. */
const PROBES = 4096;
/** The largest separate parts of a mesh get some probes each, however small they are. */
const PROBED_PARTS = 512;
const PROBES_PER_PART = 16;

// These are multiples of the base's RMS error, which is 0.5% by default.
/** The tolerance on any face, as a share of its part's diagonal. A mesh may be all one part. */
const PART_TOLERANCE = 10;
/** On a floor or a wall, as a share of the mesh's diagonal: a stair step in a level of 300 m. */
const STRUCTURE_TOLERANCE = 0.15;
/** A part with a smaller share of the mesh's diagonal may vanish. */
const SMALLEST_PART = 1;

/** A face within about a degree of an axis is level or plumb. */
const AXIS_COSINE = 0.9998;
/** A surface is ground if its faces agree this far in facing one way, or in facing inward. */
const GROUND_SHARE = 0.5;
/** A mesh with less than this share of floors, walls and ground is a thing and not a place. */
const PLACE_SHARE = 0.25;
/** Multiples of these, less their whole parts, spread evenly over a square. */
const SPREAD = [0.7548776662, 0.5698402909];

export interface Probe {
  point: Vector;
  /** The surface's place in its stream, which is its material group. */
  group: number;
  /** The area that the probe stands for. */
  area: number;
  /** How near a level must pass to keep the shape of the probe's part. */
  partTolerance: number;
  /** How near it must pass if the probe is on a floor, a wall or open ground. */
  structureTolerance?: number;
  /** A triangle outside this box is not of the probe's part, but of one that the part lies on. */
  partBox: Box;
}

interface Part extends Box {
  area: number;
  /** The area between its probes, and the area that is left before the next. */
  spacing: number;
  ahead: number;
}

/** Gives each vertex of the surface the separate part that it belongs to. */
function partsOf({ positions, indices }: Surface): Part[] {
  const count = positions.length / 3;
  const parents = Uint32Array.from({ length: count }, (_, vertex) => vertex);
  const rootOf = (vertex: number): number => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  const join = (a: number, b: number): void => void (parents[rootOf(a)] = rootOf(b));
  const compare = (a: number, b: number): number =>
    positions[3 * a] - positions[3 * b] ||
    positions[3 * a + 1] - positions[3 * b + 1] ||
    positions[3 * a + 2] - positions[3 * b + 2];
  const byPlace = parents.toSorted(compare);
  for (let at = 1; at < count; at++) {
    if (compare(byPlace[at - 1], byPlace[at]) === 0) join(byPlace[at - 1], byPlace[at]);
  }
  indices.forEach((vertex, at) => join(vertex, indices[at - (at % 3)]));

  const parts = new Array<Part>(count);
  for (let vertex = 0; vertex < count; vertex++) {
    const part = (parts[rootOf(vertex)] ??= {
      ...boundsOf(new Float32Array(0)),
      area: 0,
      spacing: 0,
      ahead: 0,
    });
    for (let axis = 0; axis < 3; axis++) {
      part.min[axis] = Math.min(part.min[axis], positions[3 * vertex + axis]);
      part.max[axis] = Math.max(part.max[axis], positions[3 * vertex + axis]);
    }
    parts[vertex] = part;
  }
  return parts;
}

/** Whether a face is level or plumb. */
function isSquare(normal: Vector): boolean {
  const length = Math.hypot(...normal);
  return normal.some((value) => Math.abs(value) > AXIS_COSINE * length);
}

interface Survey {
  area: number;
  /** The surface is open ground, which faces one way, or a cave, which faces inward. */
  isGround: boolean;
  structureArea: number;
}

/** Also adds each face's area to its part. */
function survey(surface: Surface, parts: Part[]): Survey {
  const { min, max } = boundsOf(surface.positions);
  const facing = [0, 0, 0];
  let [area, squareArea, volume, unsignedVolume] = [0, 0, 0, 0];
  for (let at = 0; at < surface.indices.length; at += 3) {
    const triangle = triangleAt(surface, at);
    const normal = normalOf(triangle);
    const faceArea = Math.hypot(...normal) / 2;
    let cone = 0;
    for (let axis = 0; axis < 3; axis++) {
      facing[axis] += normal[axis] / 2;
      cone += normal[axis] * (triangle[0][axis] - (min[axis] + max[axis]) / 2);
    }
    parts[surface.indices[at]].area += faceArea;
    area += faceArea;
    if (isSquare(normal)) squareArea += faceArea;
    volume += cone;
    unsignedVolume += Math.abs(cone);
  }
  const isGround =
    Math.hypot(...facing) > GROUND_SHARE * area || -volume > GROUND_SHARE * unsignedVolume;
  return { area, isGround, structureArea: isGround ? area : squareArea };
}

function spaceProbes(parts: Part[]): void {
  const spacing = sum(parts, ({ area }) => area) / PROBES;
  parts.sort((a, b) => b.area - a.area);
  parts.forEach((part, rank) => {
    part.spacing = rank < PROBED_PARTS ? Math.min(spacing, part.area / PROBES_PER_PART) : spacing;
    part.ahead = part.spacing * (((rank + 1) * SPREAD[0]) % 1);
  });
}

/** `baseShare` is the base's RMS error as a share of the diagonal, and scales every tolerance. */
export function probesOn(surfaces: Surface[], baseShare: number): Probe[] {
  const rmsError = baseShare * diagonalOf(surfaces);
  const structureTolerance = STRUCTURE_TOLERANCE * rmsError;
  const parts = surfaces.map(partsOf);
  const surveys = surfaces.map((surface, group) => survey(surface, parts[group]));
  const isPlace =
    !surfaces[0].columns.has("JOINTS_0") &&
    sum(surveys, (each) => each.structureArea) > PLACE_SHARE * sum(surveys, (each) => each.area);
  spaceProbes(parts.flatMap((ofVertices) => [...new Set(ofVertices)]));

  const probes: Probe[] = [];
  surfaces.forEach((surface, group) => {
    for (let at = 0; at < surface.indices.length; at += 3) {
      const part = parts[group][surface.indices[at]];
      const [a, b, c] = triangleAt(surface, at);
      const normal = normalOf([a, b, c]);
      for (part.ahead -= Math.hypot(...normal) / 2; part.ahead < 0; part.ahead += part.spacing) {
        const size = Math.hypot(...part.max.map((high, axis) => high - part.min[axis]));
        if (size < SMALLEST_PART * rmsError) continue;
        const [u, v] = SPREAD.map((step) => ((probes.length + 1) * step) % 1);
        const [toB, toC] = u + v > 1 ? [1 - u, 1 - v] : [u, v];
        const isStructure = isPlace && (surveys[group].isGround || isSquare(normal));
        const partTolerance = Math.max(structureTolerance, PART_TOLERANCE * baseShare * size);
        probes.push({
          point: a.map((start, axis) => start + toB * (b[axis] - start) + toC * (c[axis] - start)),
          group,
          area: part.spacing,
          partTolerance,
          ...(isStructure && { structureTolerance }),
          partBox: grown(part, size / 2),
        });
      }
    }
  });
  return probes;
}
