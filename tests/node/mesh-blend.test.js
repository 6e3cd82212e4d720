import assert from "node:assert/strict";
import { test } from "node:test";

import { init, ProgressiveMesh } from "hexnap";

import { arm, bare, torus, uvSphere } from "../support/mesh-shapes.js";

await init();

function painted() {
  const mesh = uvSphere();
  const array = Uint8Array.from(mesh.positions, (value) => 128 + 127 * Math.sin(9 * value));
  mesh.attributes.color = { array, itemSize: 3, normalized: true };
  return mesh;
}

// Adding 0 turns -0 into 0.
const valuesAt = ({ array, itemSize }, vertex) =>
  Array.from(array.subarray(vertex * itemSize, (vertex + 1) * itemSize), (value) => value + 0);

// Groups would reorder the triangles.
const shapes = { painted: painted(), skinned: { ...arm(), groups: [] } };

for (const [name, shape] of Object.entries(shapes)) {
  test(`a ${name} mesh's attributes blend to the coarser level's, but not its skinning`, () => {
    const mesh = ProgressiveMesh.build(shape);
    const fewer = mesh.setTriangles(mesh.maxTriangles / 8);
    const coarse = mesh.toMesh();
    mesh.setTriangles(mesh.maxTriangles / 2);
    const [fine, target] = [mesh.toMesh(), mesh.createTarget()];
    const [start, half, end] = [0, 0.5, 1].map((amount) => {
      mesh.blendToward(fewer, amount);
      mesh.writeChanges(target);
      return structuredClone(target);
    });
    let moved = 0;
    for (const key of Object.keys(shape.attributes)) {
      // The coarser level's triangles are the first of the finer's.
      coarse.indices.forEach((ancestor, corner) => {
        const [own, a, b, c] = [fine, start, half, end].map((level) =>
          valuesAt(level.attributes[key], fine.indices[corner]),
        );
        assert.deepEqual(a, own);
        assert.deepEqual(
          c,
          key.startsWith("skin") ? own : valuesAt(coarse.attributes[key], ancestor),
        );
        const tolerance = key === "color" ? 0.5 : 1e-6;
        b.forEach((value, at) => assert.ok(Math.abs(value - (a[at] + c[at]) / 2) <= tolerance));
        if (a[0] !== c[0]) moved++;
      });
    }
    assert.ok(moved > 50);

    mesh.setTriangles(mesh.triangles);
    mesh.writeChanges(target);
    assert.deepEqual(mesh.toMesh(), fine);
    for (const [key, { array }] of Object.entries(fine.attributes)) {
      assert.deepEqual(target.attributes[key].array.subarray(0, array.length), array);
    }
  });
}

test("a blend writes only the vertices that the change touches", () => {
  const mesh = ProgressiveMesh.build(bare(torus(200, 100, 0.3, 0.05)));
  const target = mesh.createTarget();
  mesh.writeChanges(target);
  const written = (amount) => {
    mesh.blendToward(mesh.maxTriangles - 200, amount);
    const { vertexRanges, indexRanges } = mesh.writeChanges(target, { mergeGap: 0 });
    assert.equal(indexRanges.length, 0);
    return vertexRanges.reduce((sum, number, at) => sum + (at % 2) * number, 0);
  };
  // A hundred collapses, of two vertices each.
  for (const count of [0.2, 0.7].map(written)) assert.ok(count > 100 && count <= 200, `${count}`);
  assert.equal(written(0.7), 0);
});
