import assert from "node:assert/strict";
import { test } from "node:test";

import { generateShape, init } from "hexnap/sim";

import { refuses } from "../support/refuses.js";

await init();

function* trianglesOf({ indices }) {
  for (let at = 0; at < indices.length; at += 3) yield indices.subarray(at, at + 3);
}

function assertClosed(shape) {
  const vertices = shape.positions.length / 3;
  const edges = new Set();
  for (const [a, b, c] of trianglesOf(shape)) {
    edges
      .add(a * vertices + b)
      .add(b * vertices + c)
      .add(c * vertices + a);
  }
  assert.equal(edges.size, shape.indices.length, "no edge is walked twice in one direction");
  const opposite = (edge) => (edge % vertices) * vertices + Math.floor(edge / vertices);
  assert.ok(
    [...edges].every((edge) => edges.has(opposite(edge))),
    "every edge has two faces",
  );
  assert.equal(vertices - edges.size / 2 + shape.indices.length / 3, 0, "it is one tube");
}

function signedVolume(shape) {
  let volume = 0;
  for (const corners of trianglesOf(shape)) {
    const [a, b, c] = [...corners].map((index) => shape.positions.subarray(index * 3));
    for (const [x, y, z] of [
      [0, 1, 2],
      [1, 2, 0],
      [2, 0, 1],
    ]) {
      volume += (a[x] * (b[y] * c[z] - b[z] * c[y])) / 6;
    }
  }
  return volume;
}

test("the default shape is closed, faces outward, and is larger than the bunny", () => {
  const shape = generateShape();
  assert.ok(shape.indices.length / 3 >= 69_451);
  assertClosed(shape);
  assert.ok(signedVolume(shape) > 0);
  const { array, itemSize } = shape.attributes.color;
  assert.equal(array.length / itemSize, shape.positions.length / 3);
  assert.ok(array.every((value) => value >= 0 && value <= 1));
});

test("any size is closed and within 3% above what was asked", () => {
  for (const [seed, triangles] of [1000, 1001, 4321, 20_000].entries()) {
    const shape = generateShape({ triangles, seed });
    const count = shape.indices.length / 3;
    assert.ok(count >= triangles && count <= triangles * 1.03, `${count} for ${triangles}`);
    assert.ok(shape.positions.every(Number.isFinite));
    assertClosed(shape);
  }
});

test("a seed gives one shape, and another seed another", () => {
  const shape = (seed) => generateShape({ triangles: 5000, seed });
  assert.deepEqual(shape(7), shape(7));
  assert.notDeepEqual(shape(7).positions, shape(8).positions);
});

test("bad options are refused", () => {
  refuses(() => generateShape({ triangles: 999 }), "invalid-argument", /at least 1000/);
  refuses(() => generateShape({ triangles: 4e6 + 1 }), "limit-exceeded", /at most 4000000/);
  refuses(() => generateShape({ triangles: NaN }), "invalid-argument", /whole number/);
  refuses(() => generateShape({ seed: -1 }), "invalid-argument", /seed/);
  refuses(() => generateShape({ faces: 5000 }), "invalid-argument", /unknown option "faces"/);
});
