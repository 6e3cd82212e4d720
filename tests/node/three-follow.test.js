// A SceneLod follows what the game does to its scene.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { InstancedMesh2 } from "@three.ez/instanced-mesh";
import { ProgressiveMesh } from "hexnap";
import * as THREE from "three";

import { modelsByGeometry } from "../../pkg/dist/three/lod/registry.js";
import { seeded } from "../support/random.js";
import { at, levelOf, rig } from "../support/three-rig.js";
import { lumpyBall } from "../support/three-shapes.js";

const BALL = 2208;
const ball = (geometry = lumpyBall()) => new THREE.Mesh(geometry);

async function until(isDone, eachTime = () => {}) {
  for (let tries = 0; tries < 500; tries++) {
    eachTime();
    if (isDone()) return;
    await sleep(10);
  }
  assert.fail(`never true: ${isDone}`);
}

test("a mesh that appears, gets a new geometry or is edited is wrapped afresh", async (t) => {
  const group = new THREE.Group();
  const { lod, frame, settle } = await rig(t, [group], { triangles: 500 });
  const mesh = ball();
  group.add(new THREE.Group().add(mesh));
  await until(() => lod.fullTriangles === BALL, frame);
  settle();
  assert.ok(levelOf(mesh) <= 500);

  const next = (mesh.geometry = lumpyBall(24));
  await until(() => lod.fullTriangles === next.index.count / 3, frame);
  next.scale(3, 3, 3);
  await until(() => mesh.geometry === next, frame);
  await until(() => mesh.geometry !== next, frame);
  assert.ok(mesh.geometry.boundingSphere.radius > 2.9);
  lod.free();
  assert.equal(mesh.geometry, next);
});

test("a mesh whose wrapped geometry a script edits gets its own back", async (t) => {
  const mesh = ball();
  const original = mesh.geometry;
  const { lod, frame, settle } = await rig(t, [mesh], { triangles: 500 });
  settle();
  mesh.geometry.attributes.position.needsUpdate = true;
  for (let frames = 0; frames < 3; frames++) frame();
  assert.equal(mesh.geometry, original);
  assert.equal(lod.skipped[0].reason, "dynamic");
});

test("a mesh that is moved, pooled or swapped back is not built again", async (t) => {
  const [mesh, group] = [ball(), new THREE.Group()];
  const original = mesh.geometry;
  const { lod, scene, frame } = await rig(t, [mesh, group], { triangles: 500 });
  const build = t.mock.method(ProgressiveMesh, "build");
  const live = mesh.geometry;
  const stray = mesh.clone();
  group.add(mesh);
  frame();
  assert.equal(mesh.geometry, live);

  const returns = [
    () => scene.add(mesh),
    () => scene.add(stray),
    () => (scene.add(mesh), (mesh.geometry = new THREE.BoxGeometry()), frame()),
    () => (scene.add(mesh), (mesh.geometry = original)),
  ];
  for (const [place, comeBack] of returns.entries()) {
    for (const each of [mesh, stray]) each.removeFromParent();
    frame();
    assert.deepEqual([lod.fullTriangles, lod.skipped], [0, []]);
    comeBack();
    frame();
    if (place !== 2) assert.ok(lod.fullTriangles === BALL && lod.drawnTriangles <= 500);
  }
  await sleep(150);
  assert.equal(build.mock.callCount(), 0);
});

test("the build of a mesh that has left goes with its geometry", async (t) => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { lod, scene, frame } = await rig(t, [new THREE.Group()]);
  await lod.add(scene.add(ball(), ball(), ball()));
  frame();
  const free = t.mock.method(ProgressiveMesh.prototype, "free");
  const [, disposed, kept] = [scene.children[0], scene.children[1], scene.children[2]];
  scene.clear();
  frame();
  assert.equal(free.mock.callCount(), 0);
  disposed.geometry.dispose();
  assert.equal(free.mock.callCount(), 1);
  await until(() => free.mock.callCount() === 2, collect);
  lod.free();
  assert.equal(free.mock.callCount(), 3);
  assert.equal(kept.geometry.index.count, 3 * BALL);
});

test("a geometry that is replaced in every frame is never built", async (t) => {
  const mesh = ball(new THREE.BoxGeometry());
  const { frame } = await rig(t, [mesh]);
  const build = t.mock.method(ProgressiveMesh, "build");
  t.mock.timers.enable({ apis: ["setTimeout"] });
  for (let step = 0; step < 20; step++) {
    mesh.geometry = lumpyBall(16);
    frame();
    t.mock.timers.tick(16);
    await new Promise(setImmediate);
  }
  assert.equal(build.mock.callCount(), 0);
});

test("what was removed stays out until it is added, and a throwing filter harms no other", async (t) => {
  const [removed, kept] = [ball(), ball()];
  const filter = ({ name }) => name !== "bad" || assert.fail("mine");
  const { lod, scene, frame } = await rig(t, [removed, kept], { filter });
  lod.remove(removed);
  scene.add(Object.assign(kept.clone(), { name: "bad" }), kept.clone());
  frame();
  assert.equal(lod.fullTriangles, 2 * BALL);
  assert.match(lod.skipped[0].message, /filter failed: mine/);
  await lod.add(removed);
  assert.equal(lod.fullTriangles, 3 * BALL);
});

test("after any edits of the tree, just the meshes in it are wrapped", async (t) => {
  const random = seeded(5);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const geometries = [lumpyBall(12), lumpyBall(16), lumpyBall(20)];
  const meshes = Array.from({ length: 12 }, (_, id) => ball(geometries[id % 3]));
  const nodes = [...meshes, ...Array.from({ length: 6 }, () => new THREE.Group())];
  const own = new Map(meshes.map((mesh) => [mesh, mesh.geometry]));
  const { lod, scene, frame } = await rig(t, meshes);
  for (let step = 0; step < 1000; step++) {
    for (let edits = random() * 5; edits > 0; edits--) {
      const [node, parent, chance] = [pick(nodes), pick([...nodes, scene, scene, scene]), random()];
      if (chance < 0.15) node.removeFromParent();
      else if (chance < 0.3 && node.isMesh) own.set(node, (node.geometry = pick(geometries)));
      else if (!node.getObjectById(parent.id)) parent.add(node);
    }
    frame();
    const inside = meshes.filter(({ id }) => scene.getObjectById(id));
    const triangles = inside.reduce((sum, mesh) => sum + own.get(mesh).index.count / 3, 0);
    assert.equal(lod.fullTriangles, triangles, `step ${step}`);
    for (const mesh of meshes) {
      if (!inside.includes(mesh)) assert.equal(mesh.geometry, own.get(mesh));
    }
  }
});

test("a mesh that draws in its own way is left alone, even with a wrapped geometry", async (t) => {
  class Swarm extends THREE.Mesh {
    onBeforeRender() {}
  }
  class Mirror extends THREE.Mesh {
    onBeforeRender = () => {};
  }
  class Door extends THREE.Mesh {}
  const hooked = Object.assign(ball(), { onBeforeRender() {} });
  const strangers = [
    new InstancedMesh2(lumpyBall(), new THREE.MeshBasicMaterial()),
    new Swarm(lumpyBall()),
    new Mirror(lumpyBall()),
    Object.assign(ball(), { count: 9 }),
  ];
  const { lod, scene, frame } = await rig(t, [hooked, new Door(lumpyBall()), ...strangers]);
  for (const { geometry } of strangers) assert.ok(!modelsByGeometry.has(geometry));
  strangers.push(new Swarm(hooked.geometry));
  scene.add(strangers.at(-1));
  frame();
  assert.equal(lod.fullTriangles, 2 * BALL);
  assert.deepEqual(
    lod.skipped.map(({ object, reason }) => [object.id, reason]),
    strangers.map(({ id }) => [id, "unsupported"]),
  );
});

test("a skinned mesh keeps its level whatever one bone does", async (t) => {
  const levelWith = async (pose) => {
    const geometry = lumpyBall();
    const { position } = geometry.attributes;
    const joints = new Uint8Array(position.count * 4).map((_, place) =>
      place % 4 ? 0 : 1 + Math.round(position.getY(place / 4)),
    );
    const weights = Float32Array.from(joints, (_, place) => place % 4 === 0);
    geometry.setAttribute("skinIndex", new THREE.BufferAttribute(joints, 4));
    geometry.setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4));
    const bones = [new THREE.Bone(), new THREE.Bone(), new THREE.Bone()];
    const mesh = new THREE.SkinnedMesh(geometry).add(...bones);
    mesh.bind(new THREE.Skeleton(bones));
    pose(bones);
    const { lod, settle } = await rig(t, [at(mesh, 0, 0, -60)], { minErrorPx: 0.05 });
    settle();
    return lod.drawnTriangles;
  };
  const whole = await levelWith(() => {});
  assert.ok(whole > 200 && whole < BALL);
  for (const joint of [0, 1, 2]) {
    const hidden = await levelWith((bones) => bones[joint].scale.setScalar(0));
    const thrown = await levelWith((bones) => (bones[joint].position.y = -1e4));
    for (const level of [hidden, thrown]) assert.ok(Math.abs(level - whole) < 0.1 * whole);
  }
});

test("a large scene, whose meshes take turns under a kept threshold, stays near the exact shares", async (t) => {
  const meshes = Array.from({ length: 1200 }, (_, id) =>
    at(ball(lumpyBall(16)), 3 * (id % 30) - 45, -3, -3 * Math.floor(id / 30)),
  );
  const { lod, camera, frame, settle } = await rig(t, meshes, { triangles: 30_000 });
  for (let step = 0; step < 300; step++) {
    camera.position.z += step < 150 ? -0.1 : 0.1;
    frame();
    assert.equal(lod.excessTriangles, 0);
    // A mesh that comes into view brings its level, and small meshes wait for a large step.
    assert.ok(lod.drawnTriangles < 31_500 && lod.drawnTriangles > 24_000, `${lod.drawnTriangles}`);
  }
  settle();
  assert.ok(lod.drawnTriangles <= 30_000);
  const frustum = new THREE.Frustum().setFromProjectionMatrix(
    camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
  );
  const inView = meshes.filter((mesh) => frustum.intersectsObject(mesh));
  assert.equal(
    lod.drawnTriangles,
    inView.reduce((sum, mesh) => sum + levelOf(mesh), 0),
  );
  const kept = meshes.map(levelOf);
  lod.triangles++;
  settle();
  const gap = meshes.reduce((sum, mesh, id) => sum + Math.abs(levelOf(mesh) - kept[id]), 0);
  assert.ok(gap < 6000, `${gap} triangles moved`);
});
