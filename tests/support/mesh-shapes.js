// Generated meshes for tests and benchmarks.

import { item, normalOf, rangeOf, trianglesOf } from "./mesh-measures.js";
import { seeded } from "./random.js";

/**
 * A sheet of `columns` by `rows` cells. `at(u, v)`, with both from 0 to 1, gives a vertex's
 * `position` and any attributes.
 */
export function sheet(columns, rows, at) {
  const lists = {};
  const indices = [];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      for (const [name, values] of Object.entries(at(column / columns, row / rows))) {
        (lists[name] ??= []).push(values);
      }
      const [a, b] = [row * (columns + 1) + column, (row + 1) * (columns + 1) + column];
      if (row < rows && column < columns) indices.push(a, a + 1, b + 1, a, b + 1, b);
    }
  }
  const { position, ...rest } = lists;
  const attribute = ([name, list]) => [
    name,
    { array: new Float32Array(list.flat()), itemSize: list[0].length },
  ];
  return {
    positions: new Float32Array(position.flat()),
    indices: new Uint32Array(indices),
    attributes: Object.fromEntries(Object.entries(rest).map(attribute)),
  };
}

export const bare = ({ positions, indices }) => ({ positions, indices });

/** Its seam's two sides differ in the last bits, and each pole has a row of zero-area faces. */
export function uvSphere(columns = 48, rows = 24) {
  return sheet(columns, rows, (u, v) => {
    const [around, down] = [u * 2 * Math.PI, (1 - v) * Math.PI];
    const normal = [
      Math.cos(around) * Math.sin(down),
      Math.sin(around) * Math.sin(down),
      Math.cos(down),
    ];
    return {
      position: normal.map((value) => value * (u === 1 ? 1 + 3e-7 : 1)),
      normal,
      uv: [u, v],
    };
  });
}

export function torus(columns, rows, thickness, bumps = 0) {
  return bare(
    sheet(columns, rows, (u, v) => {
      const [a, b] = [(u % 1) * 2 * Math.PI, (v % 1) * 2 * Math.PI];
      const tube = thickness * (1 + bumps * Math.sin(7 * a) * Math.cos(3 * b + a));
      const radius = 1 + tube * Math.cos(b);
      return { position: [radius * Math.cos(a), radius * Math.sin(a), tube * Math.sin(b)] };
    }),
  );
}

/** A height field along z, with every vertex jittered. `roughness` is in cells. */
export function terrain(cells, roughness, seed = 1) {
  const random = seeded(seed);
  const jitter = (size) => ((random() - 0.5) * size) / cells;
  return bare(
    sheet(cells, cells, (u, v) => {
      const height = 0.1 * Math.sin(9 * u) * Math.cos(7 * v) + 0.02 * Math.sin(31 * u + 17 * v);
      return { position: [u + jitter(0.45), v + jitter(0.45), height + jitter(roughness)] };
    }),
  );
}

/** The same surface with no index, and with each face's own normal. */
export function faceted(mesh) {
  const triangles = trianglesOf(mesh).filter(
    (triangle) => Math.hypot(...normalOf(triangle)) > 1e-6,
  );
  const normals = triangles.flatMap((triangle) => {
    const normal = normalOf(triangle);
    return triangle.flatMap(() => normal.map((value) => value / Math.hypot(...normal)));
  });
  return {
    positions: new Float32Array(triangles.flat(2)),
    attributes: { normal: { array: new Float32Array(normals), itemSize: 3 } },
  };
}

export const elbowWeight = (y) => Math.min(1, Math.max(0, (y - 1.6) / 0.8));
export const bulge = (y) => 0.5 * Math.exp(-(((y - 1) * 3) ** 2));

/** A tube from y = 0 to 4 with joints 3 and 7, two materials that meet at y = 3, and a bulge. */
export function arm() {
  const mesh = sheet(24, 48, (u, v) => {
    const [x, y, z] = [Math.sin((u % 1) * 2 * Math.PI), v * 4, Math.cos((u % 1) * 2 * Math.PI)];
    const far = elbowWeight(y);
    return {
      position: [x / 2, y, z / 2],
      // The heavier joint comes first, as exporters write it.
      skinIndex: far > 0.5 ? [7, 3, 0, 0] : [3, 7, 0, 0],
      skinWeight: [Math.max(far, 1 - far), Math.min(far, 1 - far), 0, 0],
      morph0: [x * bulge(y), 0, z * bulge(y)],
    };
  });
  mesh.attributes.skinIndex.array = new Uint16Array(mesh.attributes.skinIndex.array);
  const split = (mesh.indices.length * 3) / 4;
  mesh.groups = [
    { start: 0, count: split, materialIndex: 5 },
    { start: split, count: mesh.indices.length - split, materialIndex: 2 },
  ];
  return mesh;
}

/** Levels of a progressive mesh from full detail to the coarsest, each a fifth smaller. */
export function levelsOf(mesh) {
  const levels = [];
  for (let wanted = mesh.maxTriangles; ; wanted = mesh.triangles * 0.8) {
    mesh.setTriangles(wanted);
    levels.push(mesh.toMesh());
    if (mesh.triangles === mesh.minTriangles) return levels;
  }
}

/** Merges equal vertices for meshoptimizer, which takes a duplicated position for a seam. */
export function welded({ positions, indices, attributes = {} }, grain = 1e-7) {
  const [first, step] = [new Map(), rangeOf(positions) * grain];
  const merged = Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const key = String([
      item(positions, vertex).map((x) => Math.round(x / step)),
      Object.values(attributes).map(({ array, itemSize }) => item(array, vertex, itemSize)),
    ]);
    return first.get(key) ?? first.set(key, vertex).get(key);
  });
  return {
    positions,
    indices: indices?.map((vertex) => merged[vertex]) ?? new Uint32Array(merged),
    attributes,
  };
}

/** What meshoptimizer makes of a mesh when it may move vertices. */
export function simplifiedByPeer(simplifier, mesh, triangles) {
  const [positions, indices] = [mesh.positions.slice(), mesh.indices.slice()];
  const [count] = simplifier.simplifyWithUpdate(
    indices,
    positions,
    3,
    new Float32Array(),
    0,
    [],
    null,
    triangles * 3,
    1,
  );
  return { positions, indices: indices.subarray(0, count) };
}
