// The kinds of input that have broken other simplifiers.

import assert from "node:assert/strict";
import { test } from "node:test";

import { init, ProgressiveMesh } from "hexnap";

import {
  dot,
  errorAgainst,
  item,
  normalOf,
  openEdges,
  trianglesOf,
} from "../support/mesh-measures.js";
import {
  arm,
  bare,
  bulge,
  elbowWeight,
  faceted,
  levelsOf,
  sheet,
  terrain,
  torus,
  uvSphere,
} from "../support/mesh-shapes.js";

await init();

const levels = (input, options) => levelsOf(ProgressiveMesh.build(input, options));
const vertexNumbers = (level) =>
  Array.from({ length: level.positions.length / 3 }, (_, vertex) => vertex);
const attributeAt = (level, name, vertex) =>
  item(level.attributes[name].array, vertex, level.attributes[name].itemSize);

function at(input, share, options) {
  const mesh = ProgressiveMesh.build(input, options);
  const wanted = Math.floor(mesh.maxTriangles * share);
  assert.ok(mesh.setTriangles(wanted) <= wanted, `${wanted} triangles were not reached`);
  return mesh.toMesh();
}

test("a sphere whose seam differs in the last bits never cracks", () => {
  for (const level of levels(uvSphere())) assert.deepEqual(openEdges(level), []);
});

test("a sphere's texture and normals stay in place at a quarter of the triangles", () => {
  const level = at(uvSphere(), 0.25);
  for (const vertex of vertexNumbers(level)) {
    const position = item(level.positions, vertex);
    const normal = attributeAt(level, "normal", vertex);
    assert.ok(Math.abs(Math.hypot(...normal) - 1) < 1e-4 && dot(normal, position) > 0.98);
    const [u, v] = attributeAt(level, "uv", vertex);
    const [around, down] = [u * 2 * Math.PI, (1 - v) * Math.PI];
    const textured = [
      Math.cos(around) * Math.sin(down),
      Math.sin(around) * Math.sin(down),
      Math.cos(down),
    ];
    assert.ok(Math.hypot(...textured.map((value, axis) => value - position[axis])) < 0.05);
  }
});

test("no triangle spans the line where a texture is mirrored", () => {
  const grid = sheet(20, 20, (u, v) => ({
    position: [2 * u - 1, v, 0],
    uv: [Math.abs(2 * u - 1), v],
  }));
  const all = levels(grid);
  assert.ok(all.at(-1).indices.length <= 12);
  for (const triangle of all.flatMap(trianglesOf)) {
    const xs = triangle.map(([x]) => x);
    assert.ok(Math.min(...xs) >= 0 || Math.max(...xs) <= 0, String(xs));
  }
});

test("no face of a jittered height field turns over", () => {
  for (const [seed, roughness] of [0, 0.3, 1, 4].entries()) {
    const all = levels(terrain(40, roughness, seed));
    assert.ok(all.at(-1).indices.length <= 12);
    assert.ok(all.flatMap(trianglesOf).every((triangle) => normalOf(triangle)[2] > 0));
  }
});

test("no face of a sphere turns inward", () => {
  const reduced = levels(bare(uvSphere())).slice(1);
  assert.ok(
    reduced.flatMap(trianglesOf).every((triangle) => dot(normalOf(triangle), triangle[0]) > 0),
  );
});

test("a faceted sphere reduces and stays closed, with or without its normals", () => {
  const input = faceted(uvSphere(32, 16));
  for (const mesh of [input, { positions: input.positions }]) {
    assert.ok(errorAgainst(input)(at(mesh, 0.1)).rms < 0.006);
    for (const level of levels(mesh)) assert.deepEqual(openEdges(level), []);
  }
});

test("non-manifold and degenerate faces are kept at full detail, and collapse", () => {
  const positions = new Float32Array([
    0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 2, 0, 0, 2, 1, 0,
  ]);
  const cases = {
    "three faces on an edge": [0, 1, 2, 1, 0, 3, 0, 1, 4],
    "a bow-tie": [0, 1, 2, 1, 5, 6],
    "a doubled face": [0, 1, 2, 0, 1, 2, 1, 0, 3],
    "a face with no area": [0, 1, 2, 0, 5, 1],
    "a repeated index": [0, 1, 2, 0, 0, 1],
  };
  for (const [name, indices] of Object.entries(cases)) {
    const mesh = ProgressiveMesh.build({ positions, indices: new Uint16Array(indices) });
    assert.equal(mesh.maxTriangles, indices.length / 3, name);
    assert.ok(mesh.setTriangles(0) < mesh.maxTriangles, name);
  }
});

test("a two-sided sheet keeps its outline", () => {
  const front = terrain(30, 0);
  const both = {
    ...front,
    indices: new Uint32Array([...front.indices, ...front.indices.toReversed()]),
  };
  assert.ok(errorAgainst(front)(at(both, 0.1)).max < 0.03);
});

test("a cone with thousands of faces at its tip reduces", () => {
  const cone = sheet(5000, 1, (u, v) => ({
    position: [v * Math.cos(u * 2 * Math.PI), v * Math.sin(u * 2 * Math.PI), v],
  }));
  assert.ok(ProgressiveMesh.build(cone).minTriangles < 20);
});

test("a tetrahedron and a thin torus stop at a closed mesh, above the target", () => {
  const tetrahedron = {
    positions: new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]),
    indices: new Uint16Array([0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3]),
  };
  for (const [input, eulerNumber] of [
    [tetrahedron, 2],
    [torus(60, 8, 0.01), 0],
  ]) {
    const mesh = ProgressiveMesh.build(input);
    assert.equal(mesh.setTriangles(0), mesh.minTriangles);
    assert.deepEqual(openEdges(mesh.toMesh()), []);
    assert.equal(mesh.vertices - mesh.triangles / 2, eulerNumber);
  }
  assert.ok(ProgressiveMesh.build(torus(60, 8, 0.01), { changeTopology: true }).minTriangles <= 4);
});

test("small closed parts vanish before the body that they sit on loses its shape", () => {
  const [body, stud] = [trianglesOf(uvSphere(32, 16)), trianglesOf(faceted(uvSphere(4, 2)))];
  const studs = body
    .filter((_, face) => face % 4 === 0 && face > 64 && face < 960)
    .flatMap(([a, b, c]) =>
      stud.flat().map((offset) => offset.map((x, i) => (a[i] + b[i] + c[i]) / 3 + x / 100)),
    );
  const input = { positions: new Float32Array([...body.flat(2), ...studs.flat()]) };
  assert.ok(errorAgainst(uvSphere(32, 16))(at(input, 0.1)).rms < 0.003);
  for (const level of levels(input)) assert.deepEqual(openEdges(level), []);
  const dust = ProgressiveMesh.build({ positions: new Float32Array(studs.flat()) });
  assert.ok(dust.setTriangles(0) >= 4 && dust.triangles <= 16, String(dust.triangles));
  assert.deepEqual(openEdges(dust.toMesh()), []);
});

test("a two-bone tube keeps its groups, its weights and its morph", () => {
  const level = at(arm(), 0.15);
  assert.ok(level.attributes.skinIndex.array instanceof Uint16Array);
  for (const vertex of vertexNumbers(level)) {
    const y = level.positions[vertex * 3 + 1];
    const weights = attributeAt(level, "skinWeight", vertex);
    const joints = attributeAt(level, "skinIndex", vertex);
    const weightOf = (joint) =>
      dot(
        weights,
        joints.map((other) => Number(other === joint)),
      );
    assert.ok(Math.abs(weightOf(3) + weightOf(7) - 1) < 1e-5);
    assert.ok(Math.abs(weightOf(7) - elbowWeight(y)) < 0.12);
    assert.ok(Math.abs(Math.hypot(...attributeAt(level, "morph0", vertex)) - bulge(y)) < 0.08);
  }
  assert.deepEqual(
    level.groups.map((group) => group.materialIndex),
    [5, 2],
  );
  trianglesOf(level).forEach((triangle, face) => {
    const side = face * 3 < level.groups[1].start ? -1 : 1;
    assert.ok(triangle.every(([, y]) => (y - 3) * side > -0.02));
  });
  for (const { groups } of levels(arm())) assert.ok(groups.every((group) => group.count > 0));
});

test("the elbow still bends, because the weights count in the error", () => {
  const bent = (mesh) => {
    const moved = vertexNumbers(mesh).flatMap((vertex) => {
      const [x, y, z] = item(mesh.positions, vertex);
      const joints = attributeAt(mesh, "skinIndex", vertex);
      const far = dot(
        attributeAt(mesh, "skinWeight", vertex),
        joints.map((joint) => Number(joint === 7)),
      );
      return [x + far * (y - 2 - x), y + far * (2 - x - y), z];
    });
    return { positions: new Float32Array(moved), indices: mesh.indices };
  };
  const measure = errorAgainst(bent(arm()));
  const counted = measure(bent(at(arm(), 0.15))).rms;
  const ignored = measure(bent(at(arm(), 0.15, { attributeWeights: { skinWeight: 0 } }))).rms;
  assert.ok(counted < 0.003 && counted < ignored / 3, `${counted} against ${ignored}`);
});

test("a painted stripe on a flat sheet survives, in bytes", () => {
  const input = sheet(30, 30, (u, v) => ({
    position: [u, v, 0],
    color: [Math.abs(u - 0.5) < 0.11 ? 255 : 0],
    part: [u < 0.3 ? 10 : 200],
  }));
  for (const attribute of Object.values(input.attributes)) {
    attribute.array = new Uint8Array(attribute.array);
  }
  const level = at(input, 0.05);
  assert.deepEqual(new Set(level.attributes.part.array), new Set([10, 200]));
  const paint = trianglesOf(level).map((triangle, face) => {
    const colours = item(level.indices, face).map((vertex) => level.attributes.color.array[vertex]);
    return ((normalOf(triangle)[2] / 2) * (colours[0] + colours[1] + colours[2])) / 3 / 255;
  });
  assert.ok(Math.abs(paint.reduce((sum, area) => sum + area) - 7 / 30) < 0.01);
});

test("a locked border keeps every edge", () => {
  const input = terrain(20, 0.2);
  const all = levels(input, { lockBorder: true });
  assert.ok(all.at(-1).indices.length / 3 < 100);
  for (const level of all) assert.deepEqual(openEdges(level).sort(), openEdges(input).sort());
});
