export interface Point {
  x: number;
  y: number;
}

/** A point that has a height if it is in a 3D level. */
export interface Place extends Point {
  z?: number;
}

export interface Size {
  width: number;
  height: number;
}

export const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

export const distance = (a: Point, b: Point): number => Math.hypot(b.x - a.x, b.y - a.y);

export const distance3d = (a: Place, b: Place): number =>
  Math.hypot(b.x - a.x, b.y - a.y, (b.z ?? 0) - (a.z ?? 0));

/** Radians from +x toward +y. */
export const bearing = (from: Point, to: Point): number => Math.atan2(to.y - from.y, to.x - from.x);

export const toward = (from: Point, angle: number, length: number): Point => ({
  x: from.x + Math.cos(angle) * length,
  y: from.y + Math.sin(angle) * length,
});

export const between = (from: Point, to: Point, share: number): Point => ({
  x: from.x + (to.x - from.x) * share,
  y: from.y + (to.y - from.y) * share,
});

/** The shortest turn from one angle to another, from -π to π. */
export const turnBetween = (from: number, to: number): number =>
  Math.atan2(Math.sin(to - from), Math.cos(to - from));

/** Points along a circle, from the angle `from` through `sweep`. */
export function arc(center: Point, radius: number, from: number, sweep: number): Point[] {
  const pieces = 32;
  return Array.from({ length: pieces + 1 }, (_, index) =>
    toward(center, from + (sweep * index) / pieces, radius),
  );
}

/** The nearest point that lies at least `margin` inside the size. */
export const within = ({ x, y }: Point, { width, height }: Size, margin: number): Point => ({
  x: clamp(x, margin, width - margin),
  y: clamp(y, margin, height - margin),
});
