import type { Reader, Writer } from "../../runtime/bytes.js";
import { checkData, invalid } from "../../runtime/check.js";
import type { Place, Position } from "./types.js";
import { malformed } from "./wire/bytes.js";

/** The scheduler refuses larger coordinates. */
const MAX_COORDINATE = 1e15;
const PLACE = { x: "number", y: "number", z: "number?", heading: "number?" } as const;

export function isInRange({ x, y, z, heading = 0 }: Position): boolean {
  return Math.max(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(heading)) <= MAX_COORDINATE;
}

/** Checks a place that the game gave, and copies it. */
export function positionOf(what: string, place: Place): Position {
  checkData(what, place, PLACE);
  const { x, y, z = 0, heading } = place;
  const position = heading === undefined ? { x, y, z } : { x, y, z, heading };
  if (isInRange(position)) return position;
  throw invalid(`${what}: x, y, z and heading must be finite and within 1e15 of 0`);
}

export function distance(a: Position, b: Position): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

export function isSamePlace(a: Position | undefined, b: Position | undefined): boolean {
  return !!a && !!b && a.x === b.x && a.y === b.y && a.z === b.z && a.heading === b.heading;
}

/** How far a position can be from the same one rounded to this precision. */
export function roundingError(precision: number): number {
  return (Math.sqrt(3) / 2) * precision;
}

export function writePosition(writer: Writer, { x, y, z, heading }: Position): Writer {
  writer.flags(z, heading !== undefined);
  writer.float64(x).float64(y);
  if (z) writer.float64(z);
  return heading === undefined ? writer : writer.float64(heading);
}

export function readPosition(reader: Reader): Position {
  const [hasZ, hasHeading] = reader.flags(2);
  const position: Position = { x: reader.float64(), y: reader.float64(), z: 0 };
  if (hasZ) position.z = reader.float64();
  if (hasHeading) position.heading = reader.float64();
  if (!isInRange(position)) throw malformed("a position is out of range");
  return position;
}
