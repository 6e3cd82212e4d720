// Measures of a mesh that share no code with the library.

import { seeded } from "./random.js";

const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** One vertex's numbers from a flat array. */
export const item = (array, vertex, size = 3) =>
  Array.from(array.subarray(vertex * size, (vertex + 1) * size));

export const rangeOf = (array) =>
  array.reduce((a, b) => Math.max(a, b)) - array.reduce((a, b) => Math.min(a, b));

/** Each triangle as three positions. */
export function trianglesOf({ positions, indices }) {
  const at = (corner) => {
    const start = (indices ? indices[corner] : corner) * 3;
    return [positions[start], positions[start + 1], positions[start + 2]];
  };
  const length = (indices?.length ?? positions.length / 3) / 3;
  return Array.from({ length }, (_, face) => [at(face * 3), at(face * 3 + 1), at(face * 3 + 2)]);
}

/** Twice the triangle's area in length. */
export const normalOf = ([a, b, c]) => cross(minus(b, a), minus(c, a));

/** The edges, by exact position, that do not have exactly one face running each way. */
export function openEdges(mesh) {
  const uses = new Map();
  for (const triangle of trianglesOf(mesh)) {
    const keys = triangle.map(String);
    if (new Set(keys).size < 3) continue;
    keys.forEach((key, slot) => {
      const edge = `${key} ${keys[(slot + 1) % 3]}`;
      uses.set(edge, (uses.get(edge) ?? 0) + 1);
    });
  }
  const reverse = (edge) => edge.split(" ").reverse().join(" ");
  return [...uses.keys()].filter((edge) => uses.get(edge) !== 1 || uses.get(reverse(edge)) !== 1);
}

function segmentDistanceSquared(point, a, b) {
  const [edge, offset] = [minus(b, a), minus(point, a)];
  const along = Math.min(1, Math.max(0, dot(offset, edge) / dot(edge, edge) || 0));
  const rest = [
    offset[0] - along * edge[0],
    offset[1] - along * edge[1],
    offset[2] - along * edge[2],
  ];
  return dot(rest, rest);
}

function triangleDistanceSquared(point, triangle) {
  const [a, b, c] = triangle;
  const normal = normalOf(triangle);
  const isInside = (from, to) => dot(cross(minus(to, from), minus(point, from)), normal) > 0;
  if (isInside(a, b) && isInside(b, c) && isInside(c, a)) {
    return dot(minus(point, a), normal) ** 2 / dot(normal, normal);
  }
  return Math.min(
    segmentDistanceSquared(point, a, b),
    segmentDistanceSquared(point, b, c),
    segmentDistanceSquared(point, c, a),
  );
}

/** A tree of boxes over triangles. */
function boxTree(triangles) {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (const triangle of triangles) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], triangle[0][axis], triangle[1][axis], triangle[2][axis]);
      high[axis] = Math.max(high[axis], triangle[0][axis], triangle[1][axis], triangle[2][axis]);
    }
  }
  if (triangles.length <= 6) return { low, high, triangles };
  const sizes = minus(high, low);
  const axis = sizes.indexOf(Math.max(...sizes));
  const halves = [[], []];
  for (const triangle of triangles) {
    const centre = (triangle[0][axis] + triangle[1][axis] + triangle[2][axis]) / 3;
    halves[centre < (low[axis] + high[axis]) / 2 ? 0 : 1].push(triangle);
  }
  if (halves.some((half) => half.length === 0)) return { low, high, triangles };
  return { low, high, children: halves.map(boxTree) };
}

function boxDistanceSquared(point, { low, high }) {
  let sum = 0;
  for (let axis = 0; axis < 3; axis++) {
    sum += Math.max(0, low[axis] - point[axis], point[axis] - high[axis]) ** 2;
  }
  return sum;
}

/** The triangle nearest to a point, and the square of its distance. */
function nearest(point, node, best = { squared: Infinity, triangle: undefined }) {
  if (node.triangles) {
    for (const triangle of node.triangles) {
      const squared = triangleDistanceSquared(point, triangle);
      if (squared < best.squared) [best.squared, best.triangle] = [squared, triangle];
    }
    return best;
  }
  const distances = node.children.map((child) => boxDistanceSquared(point, child));
  const first = distances[0] <= distances[1] ? 0 : 1;
  if (distances[first] < best.squared) nearest(point, node.children[first], best);
  if (distances[1 - first] < best.squared) nearest(point, node.children[1 - first], best);
  return best;
}

/** Seeded points, spread over the triangles by area, each with its face. */
function samplesOn(triangles, count) {
  const random = seeded(1);
  const areas = triangles.map((triangle) => Math.hypot(...normalOf(triangle)));
  const spacing = areas.reduce((sum, area) => sum + area, 0) / count;
  const samples = [];
  let ahead = spacing * random();
  triangles.forEach(([a, b, c], face) => {
    for (ahead -= areas[face]; ahead < 0; ahead += spacing) {
      const [root, along] = [Math.sqrt(random()), random()];
      const point = a.map((_, i) => a[i] * (1 - root) + root * (b[i] * (1 - along) + c[i] * along));
      samples.push({ point, face });
    }
  });
  return samples;
}

/**
 * Returns a function from a level to its symmetric point-to-surface distance from `original`, over
 * the bounding-box diagonal: `{ rms, max, diagonal }`.
 */
export function errorAgainst(original, sampleCount = 4000) {
  const prepare = (mesh) => {
    const triangles = trianglesOf(mesh);
    return { tree: boxTree(triangles), samples: samplesOn(triangles, sampleCount) };
  };
  const reference = prepare(original);
  const diagonal = Math.hypot(...minus(reference.tree.high, reference.tree.low));
  return (mesh) => {
    const level = prepare(mesh);
    const squares = [
      ...level.samples.map(({ point }) => nearest(point, reference.tree).squared),
      ...reference.samples.map(({ point }) => nearest(point, level.tree).squared),
    ];
    const mean = squares.reduce((sum, square) => sum + square, 0) / squares.length;
    const largest = squares.reduce((most, square) => Math.max(most, square), 0);
    return { rms: Math.sqrt(mean) / diagonal, max: Math.sqrt(largest) / diagonal, diagonal };
  };
}

/** An attribute's value at the place on a face that is about nearest to `point`. */
function valueAt(mesh, name, face, triangle, point) {
  const { array, itemSize } = mesh.attributes[name];
  const normal = normalOf(triangle);
  const shares = [0, 1, 2].map((slot) =>
    Math.max(0, dot(normalOf(triangle.with(slot, point)), normal)),
  );
  const total = shares[0] + shares[1] + shares[2] || 1;
  const value = new Array(itemSize).fill(0);
  shares.forEach((share, slot) => {
    const vertex = mesh.indices ? mesh.indices[face * 3 + slot] : face * 3 + slot;
    for (let i = 0; i < itemSize; i++) value[i] += (array[vertex * itemSize + i] * share) / total;
  });
  return value;
}

/**
 * Returns a function from a level to how its surface differs from the nearest place on `original`:
 * the share of its area that is `flipped` or whose texture has `slipped` by over 2% of its range,
 * and the mean `degrees` between the two shading normals.
 */
export function appearanceAgainst(original, sampleCount = 2000) {
  const originals = trianglesOf(original);
  const slip = original.attributes?.uv && 0.02 * rangeOf(original.attributes.uv.array);
  const faceOf = new Map(originals.map((triangle, face) => [triangle, face]));
  const tree = boxTree(originals.filter((triangle) => Math.hypot(...normalOf(triangle)) > 0));
  return (level) => {
    const triangles = trianglesOf(level);
    const samples = samplesOn(triangles, sampleCount);
    const mean = { flipped: 0, slipped: 0, degrees: 0 };
    for (const { point, face } of samples) {
      const { triangle } = nearest(point, tree);
      const both = (name) => [
        valueAt(level, name, face, triangles[face], point),
        valueAt(original, name, faceOf.get(triangle), triangle, point),
      ];
      if (degreesBetween(normalOf(triangles[face]), normalOf(triangle)) > 120) {
        mean.flipped += 1 / samples.length;
      }
      if (original.attributes?.normal) {
        mean.degrees += degreesBetween(...both("normal")) / samples.length;
      }
      if (original.attributes?.uv) {
        const [own, theirs] = both("uv");
        if (Math.hypot(own[0] - theirs[0], own[1] - theirs[1]) > slip) {
          mean.slipped += 1 / samples.length;
        }
      }
    }
    return mean;
  };
}

const degreesBetween = (a, b) =>
  (Math.atan2(Math.hypot(...cross(a, b)), dot(a, b)) * 180) / Math.PI;
