// The mesh panel's limit on copies, and how it makes one mesh of a scene.

import assert from "node:assert/strict";
import { test } from "node:test";

import * as three from "three";

import { importFromDemo } from "../support/demo-modules.js";
import { seeded } from "../support/random.js";

const { LoadLimit } = await importFromDemo("playground/frames/load.ts");
const { flatten } = await importFromDemo("playground/frames/flatten.ts");

/** The true costs of 200 frames at the top load, on a device that holds two unfinished frames. */
function framesOn({ costMs, reading = (ms) => ms, trianglesAt = () => 400 }) {
  const limit = new LoadLimit();
  const frames = [];
  for (let frame = 0; frame < 200; frame++) {
    const triangles = trianglesAt(frame);
    const copies = limit.copies(4096, triangles);
    frames.push({ ms: costMs(copies + 1, triangles), triangles: (copies + 1) * triangles });
    const finished = frames.at(-3);
    const cost = finished && { workMs: reading(finished.ms), triangles: finished.triangles };
    limit.drew(copies, triangles, Math.max(17, finished?.ms ?? 0), cost);
  }
  return frames.map(({ ms }) => ms);
}

const DEVICES = {
  triangles: (models, triangles) => models * triangles * 0.003,
  draws: (models, triangles) => models * (5 + triangles * 0.001),
};

for (const [name, costMs] of Object.entries(DEVICES)) {
  test(`copies settle near 250 ms on a device that pays for ${name}`, () => {
    const costsMs = framesOn({ costMs });
    assert.ok(Math.max(...costsMs) <= 250);
    assert.ok(costsMs.at(-1) > 200);
  });

  test(`no single false reading lifts the limit on a device that pays for ${name}`, () => {
    let count = 0;
    const costsMs = framesOn({ costMs, reading: (ms) => (++count % 3 === 0 ? 0.01 : ms) });
    assert.ok(Math.max(...costsMs) <= 250);
  });

  test(`false readings and changes of detail cannot freeze a device that pays for ${name}`, () => {
    const random = seeded(1);
    for (const share of [0.05, 0.5, 1]) {
      const costsMs = framesOn({
        costMs,
        reading: (ms) => (random() < share ? 0.01 : ms),
        trianglesAt: (frame) => (frame % 60 < 30 ? 20_000 : 400),
      });
      assert.ok(Math.max(...costsMs) <= 500, `${Math.max(...costsMs)} ms with ${share} false`);
    }
  });
}

function volumeOf({ positions, indices }) {
  const corner = (at) => new three.Vector3().fromArray(positions, 3 * indices[at]);
  let volume = 0;
  for (let at = 0; at < indices.length; at += 3) {
    volume += corner(at).dot(corner(at + 1).cross(corner(at + 2))) / 6;
  }
  return volume;
}

test("a scene's instances and mirrored parts are placed, and its outline is left out", () => {
  const box = new three.BoxGeometry();
  const paint = (color) => new three.MeshStandardMaterial({ color });
  const mirrored = new three.Mesh(box, paint("black"));
  mirrored.scale.set(-2, 1, 1);
  const pair = new three.InstancedMesh(box, paint("#ff8000"), 2);
  pair.setMatrixAt(1, new three.Matrix4().makeScale(3, 1, 1).setPosition(0, 5, 0));
  pair.position.y = 10;
  const outline = new three.Mesh(box.clone().scale(-4, 4, 4), paint("black"));

  const mesh = flatten(new three.Group().add(mirrored, pair, outline));
  assert.ok(Math.abs(volumeOf(mesh) - (2 + 1 + 3)) < 1e-4);
  assert.equal(new three.Box3().setFromArray(mesh.positions).max.y, 15.5);
  const lastColor = mesh.attributes.color.array.slice(-3).map((value) => Math.round(255 * value));
  assert.deepEqual([...lastColor], [255, 128, 0]);
  assert.throws(() => flatten(new three.Group()), /no triangles/);
});
