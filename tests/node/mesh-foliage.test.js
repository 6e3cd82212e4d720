import assert from "node:assert/strict";
import { test } from "node:test";

import { init, ProgressiveMesh } from "hexnap";
import { loadScene } from "hexnap/three";
import { Box3, PerspectiveCamera, Quaternion, Vector3 } from "three";

import { ModelMaker, bakery } from "../support/bake.js";
import { drawnBy, meshesIn } from "../support/baked-scene.js";
import { errorAgainst, normalOf, trianglesOf } from "../support/mesh-measures.js";
import { bare, sheet } from "../support/mesh-shapes.js";
import { seeded } from "../support/random.js";
import { until } from "../support/waiting.js";

await init();

/** `count` sheets, each of which `place` gives a turn and a position. */
function cards(count, place, { cells = 1, size = [0.2, 0.2], isTwoSided = false } = {}) {
  const random = seeded(5);
  const [positions, uvs, indices] = [[], [], []];
  for (let card = 0; card < count; card++) {
    const [turn, origin] = place(random, card);
    const first = positions.length / 3;
    const flat = sheet(cells, cells, (u, v) => ({ position: [u, v, 0] }));
    for (let at = 0; at < flat.positions.length; at += 3) {
      const [u, v] = flat.positions.subarray(at);
      const bend = 0.2 * size[0] * u * (1 - u);
      positions.push(
        ...new Vector3(u * size[0], v * size[1], bend).applyQuaternion(turn).add(origin),
      );
      uvs.push(u, v);
    }
    const front = [...flat.indices].map((vertex) => first + vertex);
    indices.push(...front, ...(isTwoSided ? front.toReversed() : []));
  }
  return {
    positions: Float32Array.from(positions),
    indices: Uint32Array.from(indices),
    attributes: { uv: { array: Float32Array.from(uvs), itemSize: 2 } },
  };
}

const UP = new Vector3(0, 1, 0);
const inCrown = (random) => [
  new Quaternion(...[0, 1, 2, 3].map(() => random() - 0.5)).normalize(),
  new Vector3(random(), random(), random()).multiplyScalar(4),
];
const onField = (random) => [
  new Quaternion().setFromAxisAngle(UP, 2 * Math.PI * random()),
  new Vector3(30 * random(), 0, 30 * random()),
];
const onWall = (_, card) => [new Quaternion(), new Vector3(card % 20, card / 20, 0).floor()];

const FOLIAGE = {
  crown: cards(1200, inCrown),
  "crown without attributes": bare(cards(1200, inCrown)),
  "crown of bent leaves": cards(600, inCrown, { cells: 2 }),
  "crown of two-sided cards": cards(600, inCrown, { isTwoSided: true }),
  grass: cards(1200, onField, { size: [0.1, 0.4] }),
};

const areaOf = (mesh) =>
  trianglesOf(mesh).reduce((sum, face) => sum + Math.hypot(...normalOf(face)) / 2, 0);
const boxOf = ({ positions }) => new Box3().setFromArray(positions);

function levelOf(mesh, share) {
  mesh.setTriangles(share * mesh.maxTriangles);
  return mesh.toMesh();
}

for (const [name, input] of Object.entries(FOLIAGE)) {
  test(`${name}: cover and outline stay as leaves go, in a stream too`, () => {
    const built = ProgressiveMesh.build(input);
    const streamed = ProgressiveMesh.fromBytes(built.toBytes());
    const again = ProgressiveMesh.fromBytes(streamed.toBytes());
    const passed = ProgressiveMesh.fromTransferable(built.toTransferable());
    const outline = boxOf(input).expandByScalar(0.1);
    for (const mesh of [built, streamed, again, passed]) {
      for (const share of [0.25, 0.02, 0.1, 1]) {
        const level = levelOf(mesh, share);
        assert.ok(mesh.triangles <= share * mesh.maxTriangles);
        const cover = areaOf(level) / areaOf(input);
        assert.ok(Math.abs(cover - 1) < (share === 1 ? 1e-4 : 0.15), `${cover} at ${share}`);
        assert.ok(outline.containsBox(boxOf(level)));
      }
      mesh.free();
    }
  });

  test(`${name}: the error is near the measured distance`, () => {
    const mesh = ProgressiveMesh.build(input);
    const measure = errorAgainst(input, 400);

    for (const share of [0.1, 0.02]) {
      const { rms, diagonal } = measure(levelOf(mesh, share));
      const ratio = mesh.error / diagonal / rms;
      assert.ok(ratio > 0.5 && ratio < 2, `${ratio} at ${share}`);
    }
    mesh.free();
  });
}

test("a card keeps its four corners and its whole texture", () => {
  const mesh = ProgressiveMesh.build(FOLIAGE.crown);
  const { attributes, indices } = levelOf(mesh, 0.3);
  assert.equal(mesh.vertices, (indices.length / 6) * 4);
  assert.deepEqual(new Set(attributes.uv.array), new Set([0, 1]));
  mesh.free();
});

test("windows in rows do not grow", () => {
  const mesh = ProgressiveMesh.build(cards(200, onWall, { size: [0.5, 0.5] }));
  const areas = trianglesOf(levelOf(mesh, 0.25)).map((face) => Math.hypot(...normalOf(face)) / 2);
  assert.ok(Math.max(...areas) <= 0.25);
  mesh.free();
});

test("a full blend has the coarser level's cover, and changes keep a target in step", () => {
  const mesh = ProgressiveMesh.build(FOLIAGE.crown);
  const target = mesh.createTarget();
  const drawn = () => {
    mesh.writeChanges(target);
    return { ...target, indices: target.indices.subarray(0, 3 * mesh.triangles) };
  };
  const shapesOf = (level) =>
    trianglesOf(level)
      .filter((face) => Math.hypot(...normalOf(face)) > 0)
      .map(String);
  drawn();
  const coarse = shapesOf(levelOf(mesh, 0.1));
  assert.deepEqual(shapesOf(drawn()), coarse);
  levelOf(mesh, 0.6);
  mesh.blendToward(0.1 * mesh.maxTriangles, 1);
  assert.deepEqual(shapesOf(drawn()), coarse);
  mesh.free();
});

test("a budget thins foliage that was baked without levels, and keeps its cover", async (t) => {
  const { bake, save } = bakery();
  for (const name of ["crown", "crown of bent leaves"]) {
    const maker = new ModelMaker();
    maker.node("crown", maker.primitive(FOLIAGE[name]));
    const { scene, lod, dispose } = await loadScene(
      bake(save("crown.glb", await maker.glb()))[0].file,
    );
    t.after(dispose);
    const camera = new PerspectiveCamera();
    camera.position.set(2, 2, 200);
    lod.triangles = 400;
    await until(() => !lod.update(camera, { height: 360 }) && lod.drawnTriangles <= 400);
    assert.ok(areaOf(drawnBy(meshesIn(scene)[0])) > 0.6 * areaOf(FOLIAGE[name]), name);
  }
});
