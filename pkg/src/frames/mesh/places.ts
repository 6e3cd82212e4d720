// Finds the points that lie at one place, for `bake` and `wrapScene` to tell where surfaces meet.

/**
 * For each point, the number of the first point in the same cell of a grid.
 * @param positions Three numbers for each point.
 */
export function firstAtEachPlace(positions: ArrayLike<number>, cellSize: number): Uint32Array {
  const count = positions.length / 3;
  const cells = new Int32Array(positions.length);
  for (let at = 0; at < cells.length; at++) cells[at] = Math.round(positions[at] / cellSize);
  // A Map holds only 2^24 entries, and is ten times slower than this open hash table.
  const bits = Math.ceil(Math.log2(count + 1)) + 1;
  const table = new Int32Array(2 ** bits).fill(-1);
  const firsts = new Uint32Array(count);
  const isSame = (a: number, b: number): boolean =>
    cells[3 * a] === cells[3 * b] &&
    cells[3 * a + 1] === cells[3 * b + 1] &&
    cells[3 * a + 2] === cells[3 * b + 2];
  for (let point = 0; point < count; point++) {
    let hash = 0;
    for (let axis = 0; axis < 3; axis++) hash = scatter(hash ^ cells[3 * point + axis]);
    let slot = hash >>> (32 - bits);
    while (table[slot] >= 0 && !isSame(table[slot], point)) slot = (slot + 1) % table.length;
    if (table[slot] < 0) table[slot] = point;
    firsts[point] = table[slot];
  }
  return firsts;
}

/** A fixed pseudo-random 32-bit integer for each integer. */
export function scatter(value: number): number {
  const mixed = Math.imul(value + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

export function boundsOf(points: Float32Array): { min: number[]; max: number[] } {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < points.length; at++) {
    min[at % 3] = Math.min(min[at % 3], points[at]);
    max[at % 3] = Math.max(max[at % 3], points[at]);
  }
  return { min, max };
}

/** The diagonal of the box around some points. */
export function extentOf(points: Float32Array): number {
  const { min, max } = boundsOf(points);
  return Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
}
