// Real game and CAD assets, with their attributes.

import assert from "node:assert/strict";
import { test } from "node:test";

import { init, ProgressiveMesh } from "hexnap";
import { init as initImport } from "hexnap/import";
import { MeshoptSimplifier } from "meshoptimizer";

import { needsData } from "../support/data.js";
import {
  ASSETS,
  meshesIn,
  simplifiedWithAttributes,
  skinLeftOut,
  triangleCount,
} from "../support/mesh-assets.js";
import { appearanceAgainst, errorAgainst, item, openEdges } from "../support/mesh-measures.js";

await Promise.all([init(), initImport(), MeshoptSimplifier.ready]);

const SAMPLES = 600;
// These have open borders or parts that touch, so their count of open edges is not 0 to begin with.
const isClosed = (name) => !/Truck|cake|pirate|cycloidal/.test(name);

/** The least and the greatest of a measure of each vertex's value. */
function boundsOf({ array, itemSize }, measure) {
  const all = Array.from({ length: array.length / itemSize }, (_, vertex) =>
    measure(...item(array, vertex, itemSize)),
  );
  return [Math.min(...all), Math.max(...all)];
}

function assertKeepsLengthsAndSums(level, input) {
  for (const [name, measure] of [
    ["normal", Math.hypot],
    ["weights", (a, b, c, d) => a + b + c + d],
  ]) {
    if (!input.attributes[name]) continue;
    const [own, given] = [level, input].map((mesh) => boundsOf(mesh.attributes[name], measure));
    assert.ok(own[0] > given[0] - 0.01 && own[1] < given[1] + 0.01, `${name}: ${own}`);
  }
}

for (const name of ASSETS) {
  test(`${name} reduces to a half and a fifth, through the stream too`, needsData, async () => {
    for (const input of await meshesIn(name)) {
      const built = ProgressiveMesh.build(input);
      const streamed = ProgressiveMesh.fromBytes(built.toBytes());
      assert.equal(streamed.maxTriangles, triangleCount(input));
      for (const share of [0.5, 0.2]) {
        const wanted = Math.max(4, built.maxTriangles * share);
        assert.ok(built.setTriangles(wanted) <= wanted, `stopped at ${built.triangles}`);
        assert.equal(streamed.setTriangles(wanted), built.triangles);
        assertKeepsLengthsAndSums(built.toMesh(), input);
        assertKeepsLengthsAndSums(streamed.toMesh(), input);
        if (isClosed(name)) assert.deepEqual(openEdges(built.toMesh()), []);
      }
      built.free();
      streamed.free();
    }
  });
}

for (const name of ASSETS.filter((name) => !/Fox|cake|Box|meshopt|cycloidal/.test(name))) {
  test(`${name} at a fifth looks as right as meshoptimizer's`, needsData, async () => {
    const [input] = await meshesIn(name);
    const mesh = ProgressiveMesh.build(input, skinLeftOut(input));
    const peer = simplifiedWithAttributes(input, mesh.setTriangles(mesh.maxTriangles / 5));
    const [error, appearance] = [errorAgainst(input, SAMPLES), appearanceAgainst(input, SAMPLES)];
    const [own, theirs] = [mesh.toMesh(), peer].map((level) => ({
      ...error(level),
      ...appearance(level),
    }));
    const both = JSON.stringify({ own, theirs });
    assert.ok(own.rms < 1.05 * theirs.rms, both);
    assert.ok(own.flipped < theirs.flipped + 0.01 && own.slipped < theirs.slipped + 0.01, both);
    assert.ok(own.degrees < theirs.degrees + 1.5, both);
  });
}

test("the fox, which has no index, keeps its texture at half", needsData, async () => {
  const [input] = await meshesIn("Fox.glb");
  const mesh = ProgressiveMesh.build(input);
  mesh.setTriangles(mesh.maxTriangles / 2);
  const { flipped, slipped } = appearanceAgainst(input)(mesh.toMesh());
  assert.ok(flipped < 0.01 && slipped < 0.04, `${flipped} flipped, ${slipped} slipped`);
});

test("an assembly of touching parts with many holes reaches 2%", needsData, async () => {
  const [input] = await meshesIn("cycloidal.ply");
  const mesh = ProgressiveMesh.build(input);
  assert.ok(mesh.setTriangles(mesh.maxTriangles / 50) <= mesh.maxTriangles / 50);
  assert.ok(errorAgainst(input, SAMPLES)(mesh.toMesh()).rms < 0.01);
});
