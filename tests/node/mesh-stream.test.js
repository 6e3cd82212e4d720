import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init, ProgressiveMesh } from "hexnap";

import { errorAgainst, openEdges } from "../support/mesh-measures.js";
import { arm, levelsOf, uvSphere } from "../support/mesh-shapes.js";
import { refuses } from "../support/refuses.js";

await init();

const bytes = ProgressiveMesh.build(uvSphere()).toBytes();
const table = ProgressiveMesh.readTable(bytes);

test("positions come back within half a step, and no level cracks", () => {
  const measure = errorAgainst(uvSphere());
  for (const positionBits of [10, 14, 18]) {
    const copy = ProgressiveMesh.fromBytes(
      ProgressiveMesh.build(uvSphere()).toBytes({ positionBits }),
    );
    const { max } = measure(copy.toMesh());
    assert.ok(max < 0.51 / (2 ** positionBits - 1) && max > 0.1 / 2 ** positionBits);
  }
  for (const level of levelsOf(ProgressiveMesh.fromBytes(bytes))) {
    assert.deepEqual(openEdges(level), []);
  }
});

test("any prefix past the base is the level that the table promises", () => {
  const whole = ProgressiveMesh.fromBytes(bytes);
  assert.equal(ProgressiveMesh.bytesNeeded(bytes.subarray(0, 3)), 16);
  assert.equal(ProgressiveMesh.bytesNeeded(bytes.subarray(0, 16)), table[0].bytes);
  assert.equal(table.at(-1).bytes, bytes.length);
  for (let length = 0; length <= bytes.length; length += 97) {
    const prefix = bytes.subarray(0, length);
    const level = table.findLast((level) => level.bytes <= length);
    if (!level) {
      refuses(() => ProgressiveMesh.fromBytes(prefix), "bad-data", /fetch more/);
      continue;
    }
    const part = ProgressiveMesh.fromBytes(prefix);
    assert.deepEqual([part.maxTriangles, part.error], [level.triangles, level.error]);
    assert.equal(part.fullTriangles, whole.maxTriangles);
    whole.setTriangles(level.triangles);
    assert.deepEqual(part.toMesh(), whole.toMesh());
  }
});

test("a mesh refines in the same buffers as bytes arrive, and survives a damaged piece", () => {
  const mesh = ProgressiveMesh.fromBytes(bytes.subarray(0, table[0].bytes));
  const target = mesh.createTarget();
  for (let next = 1; next < table.length; next++) {
    const piece = bytes.subarray(table[next - 1].bytes, table[next].bytes);
    refuses(() => mesh.append(piece.with(1, ~piece[1])), "bad-data", /damaged/);
    assert.equal(mesh.append(piece.subarray(0, 5)), table[next - 1].triangles);
    mesh.setTriangles(mesh.append(piece.subarray(5)));
    mesh.writeChanges(target);
  }
  assert.deepEqual(target, ProgressiveMesh.fromBytes(bytes).toMesh());
  refuses(() => mesh.append(new Uint8Array(1)), "bad-data", /0 bytes to come/);
});

test("damage that waits in a part-filled chunk can be discarded", () => {
  const cut = table[3].bytes + 5;
  const mesh = ProgressiveMesh.fromBytes(bytes.slice(0, cut).with(-1, ~bytes[cut - 1]));
  refuses(() => mesh.append(bytes.subarray(cut)), "bad-data", /damaged/);
  assert.equal(mesh.append(bytes.subarray(mesh.discardPartial())), mesh.fullTriangles);
});

test("other files, versions and settings are refused", () => {
  const built = ProgressiveMesh.build(arm());
  refuses(() => ProgressiveMesh.fromBytes(new TextEncoder().encode("<html>")), "bad-data", /HXPM/);
  refuses(() => ProgressiveMesh.fromBytes(bytes.with(4, 3)), "unsupported", /version 3/);
  refuses(() => ProgressiveMesh.fromBytes([...bytes]), "invalid-argument", /Uint8Array/);
  refuses(() => built.toBytes({ positionBits: 32 }), "invalid-argument", /4 to 22/);
  refuses(() => built.append(bytes), "invalid-argument", /came from a stream/);
});

test("a stream without levels is one chunk, and smaller", () => {
  const plain = ProgressiveMesh.build(uvSphere()).toBytes({ finestOnly: true });
  const copy = ProgressiveMesh.fromBytes(plain);
  assert.equal(ProgressiveMesh.bytesNeeded(plain), plain.length);
  assert.equal(copy.minTriangles, table.at(-1).triangles);
  assert.ok(errorAgainst(uvSphere())(copy.toMesh()).max < 1e-4);
  assert.ok(plain.length < 0.6 * bytes.length);
});

const SAVED = { "mesh-arm-v1.bin": 1e-3, "mesh-arm-v2.bin": 0.01, "mesh-plain-arm-v2.bin": 0.01 };
for (const [file, tolerance] of Object.entries(SAVED)) {
  test(`the saved stream ${file} still reads`, () => {
    const saved = readFileSync(new URL(`../fixtures/${file}`, import.meta.url));
    const [level, input] = [ProgressiveMesh.fromBytes(saved).toMesh(), arm()];
    assert.ok(errorAgainst(input)(level).max < 1e-4);
    assert.deepEqual(level.groups, input.groups);
    const sorted = (mesh, name) =>
      Array.from(
        mesh.indices,
        (vertex) => mesh.attributes[name].array[vertex * mesh.attributes[name].itemSize],
      ).sort((a, b) => a - b);
    for (const name of Object.keys(input.attributes)) {
      const expected = sorted(input, name);
      assert.ok(
        sorted(level, name).every((value, place) => Math.abs(value - expected[place]) < tolerance),
        name,
      );
    }
  });
}
