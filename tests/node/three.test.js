// What the three.js adapter wraps, and what it puts back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ProgressiveMesh, init } from "hexnap";
import { SceneLod, wrapScene } from "hexnap/three";
import * as THREE from "three";

import { LiveGeometry } from "../../pkg/dist/three/geometry/live-geometry.js";
import { registryOf } from "../../pkg/dist/three/lod/scene-lod.js";
import { refuses } from "../support/refuses.js";
import { at, levelOf, rig, VIEWPORT } from "../support/three-rig.js";
import { bandedBall, crowd, hornedBall, lumpyBall } from "../support/three-shapes.js";

const BALL = 2208;
const ball = (geometry = lumpyBall()) => new THREE.Mesh(geometry);

/** Each triangle that three would draw, as its material and its corners' values, sorted. */
function drawnTriangles(mesh) {
  const { index, attributes, drawRange, groups } = mesh.geometry;
  const all = [{ start: 0, count: Infinity, materialIndex: 0 }];
  const corner = (place) => {
    const vertex = index ? index.getX(place) : place;
    const values = mesh.getVertexPosition(vertex, new THREE.Vector3()).toArray();
    for (const name of Object.keys(attributes).sort()) {
      const getters = ["getX", "getY", "getZ", "getW"].slice(0, attributes[name].itemSize);
      values.push(...getters.map((getter) => attributes[name][getter](vertex)));
    }
    return values.map((value) => Math.round(value * 997 + 0.123) + 0).join();
  };
  const triangles = [];
  for (const { start, count, materialIndex } of Array.isArray(mesh.material) ? groups : all) {
    const last = (index ?? attributes.position).count;
    const end = Math.min(start + count, drawRange.start + drawRange.count, last);
    for (let place = Math.max(start, drawRange.start); place < end; place += 3) {
      const [a, b, c] = [place, place + 1, place + 2].map(corner);
      const turns = [`${a} ${b} ${c}`, `${b} ${c} ${a}`, `${c} ${a} ${b}`];
      triangles.push(`${materialIndex}: ${turns.sort()[0]}`);
    }
  }
  return triangles.sort();
}

function converted(attribute, Type, scale, normalized) {
  const array = Type.from(attribute.array, (value) => Math.round(value * scale));
  return new THREE.BufferAttribute(array, attribute.itemSize, normalized);
}

function edited(mesh, edit) {
  edit(mesh.geometry, mesh);
  return mesh;
}

const INPUTS = {
  "an unindexed geometry": () => ball(lumpyBall().toNonIndexed()),
  "interleaved attributes": () =>
    edited(ball(), (geometry) => {
      const { position, uv } = geometry.attributes;
      const buffer = new THREE.InterleavedBuffer(new Float32Array(position.count * 6), 6);
      const places = new THREE.InterleavedBufferAttribute(buffer, 3, 3);
      const uvs = new THREE.InterleavedBufferAttribute(buffer, 2, 0);
      for (let vertex = 0; vertex < position.count; vertex++) {
        places.setXYZ(vertex, position.getX(vertex), position.getY(vertex), position.getZ(vertex));
        uvs.setXY(vertex, uv.getX(vertex), uv.getY(vertex));
      }
      geometry.setAttribute("position", places).setAttribute("uv", uvs);
    }),
  "normalized integers": () =>
    edited(ball(), ({ attributes }) => {
      attributes.position = converted(attributes.position, Int16Array, 20_000, true);
      attributes.normal = converted(attributes.normal, Int8Array, 127, true);
      attributes.uv = converted(attributes.uv, Uint16Array, 60_000, true);
    }),
  "quantised positions under a scale": () =>
    edited(ball(), ({ attributes }, mesh) => {
      attributes.position = converted(attributes.position, Int16Array, 4096, false);
      mesh.scale.setScalar(1 / 4096);
    }),
  "half floats": () =>
    edited(ball(), ({ attributes }) => {
      const { uv } = attributes;
      attributes.uv = new THREE.Float16BufferAttribute(uv.count * 2, 2);
      for (let vertex = 0; vertex < uv.count; vertex++) {
        attributes.uv.setXY(vertex, uv.getX(vertex), uv.getY(vertex));
      }
    }),
  "a draw range": () => edited(ball(), (geometry) => geometry.setDrawRange(300, 3000)),
  "material groups": bandedBall,
  "groups cut by a draw range": () =>
    edited(bandedBall(), (geometry) => geometry.setDrawRange(900, 4500)),
  "groups with a gap": () => edited(bandedBall(), (geometry) => geometry.groups.splice(1, 1)),
  "groups that one material ignores": () =>
    edited(ball(), (geometry) => geometry.addGroup(0, 30, 1)),
  "a relative morph target": () => hornedBall({ relative: true }),
  "an absolute morph target": () => hornedBall({ relative: false }),
};

for (const [what, make] of Object.entries(INPUTS)) {
  test(`${what}: reduces, returns to the same triangles, and is put back`, async (t) => {
    const mesh = make();
    mesh.morphTargetInfluences?.fill(0.5);
    const { geometry } = mesh;
    const expected = drawnTriangles(mesh);
    const { lod, settle } = await rig(t, [mesh]);
    assert.equal(lod.fullTriangles, expected.length);
    lod.quality = 0.3;
    settle();
    assert.equal(drawnTriangles(mesh).length, lod.drawnTriangles);
    assert.ok(lod.drawnTriangles <= lod.triangles && lod.drawnTriangles > 0.95 * lod.triangles);
    lod.quality = 1;
    settle();
    assert.deepEqual(drawnTriangles(mesh), expected);
    lod.free();
    assert.equal(mesh.geometry, geometry);
    assert.deepEqual(drawnTriangles(mesh), expected);
  });
}

test("names, user data, integer types and per-instance attributes carry over", async (t) => {
  const mesh = crowd(2, hornedBall({ relative: true }).geometry);
  const original = Object.assign(mesh.geometry, { name: "rock", userData: { hard: true } });
  const part = new THREE.BufferAttribute(new Int16Array(original.attributes.uv.count), 1);
  const age = new THREE.InstancedBufferAttribute(new Float32Array(4), 1);
  part.gpuType = THREE.IntType;
  original.setAttribute("part", part).setAttribute("age", age.setUsage(THREE.DynamicDrawUsage));
  const { settle } = await rig(t, [mesh], { triangles: 900, attributeWeights: { other: 2 } });
  settle();
  const { name, userData, attributes, morphAttributes } = mesh.geometry;
  assert.notEqual(mesh.geometry, original);
  assert.deepEqual([name, morphAttributes.position[0].name], ["rock", "horn"]);
  assert.equal(userData, original.userData);
  assert.equal(attributes.age, age);
  assert.equal(attributes.part.gpuType, THREE.IntType);
});

test("what is left alone is listed, with a reason", async (t) => {
  const displaced = new THREE.MeshStandardMaterial({ displacementMap: new THREE.Texture() });
  const cases = [
    [new THREE.Points(lumpyBall()), "unsupported", /points/],
    [new THREE.LineSegments(lumpyBall()), "unsupported", /lines/],
    [ball(new THREE.InstancedBufferGeometry().copy(lumpyBall())), "unsupported", /shader/],
    [ball(new THREE.BufferGeometry()), "unsupported", /no position/],
    [new THREE.Mesh(lumpyBall(), displaced), "unsupported", /displacement/],
    [edited(bandedBall(), (g) => g.addGroup(0, 300, 1)), "unsupported", /overlap/],
    [ball(new THREE.BoxGeometry()), "too-small", /12 triangles/],
    [edited(ball(), (g) => g.index.setUsage(THREE.DynamicDrawUsage)), "dynamic", /usage/],
    [Object.assign(ball(), { name: "hero" }), "filtered", /filter/],
    [edited(ball(), (g) => g.index.setX(0, 60_000)), "build-failed", /indices must be below/],
  ];
  const objects = cases.map(([object]) => object);
  const geometries = objects.map(({ geometry }) => geometry);
  const filter = ({ name }) => name !== "hero";
  const { lod, scene } = await rig(t, [...objects, ball()], { filter });
  assert.equal(lod.fullTriangles, BALL);
  assert.equal(lod.skipped.length, cases.length);
  for (const [place, [object, reason, message]] of cases.entries()) {
    const entry = lod.skipped.find((each) => each.object === object);
    assert.equal(entry.reason, reason, entry.message);
    assert.match(entry.message, message);
    assert.equal(object.geometry, geometries[place]);
  }
  const second = await wrapScene(scene.children.at(-1));
  assert.equal(second.skipped[0].reason, "already-wrapped");
});

test("a geometry edited during its build is left alone", async (t) => {
  const { lod } = await rig(t, [ball()]);
  const mesh = ball();
  const adding = lod.add(mesh);
  mesh.geometry.attributes.position.needsUpdate = true;
  await adding;
  assert.equal(lod.skipped[0].reason, "dynamic");
});

test("a shared geometry is built once, counted for each copy, and freed with the last", async (t) => {
  const build = t.mock.method(ProgressiveMesh, "build");
  const free = t.mock.method(ProgressiveMesh.prototype, "free");
  const shared = lumpyBall();
  const meshes = [ball(shared), ball(shared), crowd(2, shared)];
  const progress = [];
  const { lod, scene, settle } = await rig(t, meshes, { onProgress: (p) => progress.push(p) });
  assert.deepEqual(progress, [{ done: 1, total: 1 }]);

  const late = [meshes[0].clone(), ball(shared)];
  for (const mesh of late) lod.add(scene.add(mesh));
  assert.equal(lod.fullTriangles, 8 * BALL, "copies and clones need no wait");
  lod.triangles = 4000;
  settle();
  assert.ok(lod.drawnTriangles <= 4000 && lod.drawnTriangles > 2000);
  assert.equal(build.mock.callCount(), 1);

  const stray = meshes[0].clone();
  const onDispose = t.mock.fn();
  stray.geometry.addEventListener("dispose", onDispose);
  for (const mesh of [...meshes, ...late]) {
    assert.equal(free.mock.callCount(), 0);
    lod.remove(mesh);
    assert.equal(mesh.geometry, shared);
  }
  assert.equal(free.mock.callCount(), 1);
  assert.ok(onDispose.mock.callCount() > 0);
  assert.equal(levelOf(stray), BALL, "a clone that was never added is left at full detail");
});

test("a geometry that the game swaps in is the one that is put back", async (t) => {
  const mesh = ball();
  const { lod, frame } = await rig(t, [mesh]);
  const swapped = (mesh.geometry = lumpyBall(20));
  frame();
  assert.equal(lod.fullTriangles, 0);
  lod.free();
  assert.equal(mesh.geometry, swapped);
});

test("abort, a throwing callback, remove and free each leave the geometries as they were", async () => {
  const meshes = [ball(), ball(), ball()];
  const geometries = meshes.map(({ geometry }) => geometry);
  const group = new THREE.Group().add(...meshes);
  const wrapped = () => meshes.map((mesh, place) => mesh.geometry !== geometries[place]);
  const none = [false, false, false];

  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(wrapScene(group, options), { name: "AbortError" });
  await assert.rejects(wrapScene(group, options), { name: "AbortError" });
  assert.deepEqual(wrapped(), none);

  const lod = new SceneLod();
  await assert.rejects(lod.add(group, { onProgress: () => assert.fail("mine") }), /mine/);
  assert.deepEqual(wrapped(), none);
  const adding = [lod.add(group), lod.add(meshes[2])];
  lod.remove(meshes[1]);
  await Promise.all(adding);
  assert.deepEqual(wrapped(), [true, false, true]);

  const cut = lod.add(meshes[1]);
  lod.free();
  await cut;
  assert.deepEqual(wrapped(), none);
  lod.free();
  refuses(() => lod.update(new THREE.PerspectiveCamera(), VIEWPORT), "freed", /was freed/);
});

test("an adopted stream refines as it arrives, inside its bounds", async (t) => {
  const { lod, scene, settle } = await rig(t, [at(ball(), 0, 0, 900)]);
  // The ball is in the builder's wasm and the stream in the core's, under one budget.
  await init();
  const { index, attributes } = lumpyBall().translate(0, 2, 0);
  const built = ProgressiveMesh.build({
    positions: attributes.position.array,
    indices: index.array,
  });
  const bytes = built.toBytes();
  built.free();
  const cut = ProgressiveMesh.bytesNeeded(bytes);
  const stream = ProgressiveMesh.fromBytes(bytes.subarray(0, cut));
  const mesh = crowd(1, new THREE.BufferGeometry());
  const middle = new THREE.Vector3(0, 2, 0);
  mesh.geometry.boundingBox = new THREE.Box3().expandByPoint(middle);
  mesh.geometry.boundingSphere = new THREE.Sphere(middle, 0);
  const live = new LiveGeometry(stream, new Map([[mesh.geometry, 0]]));
  Array.from(live.start());
  const model = registryOf(lod).adopt([mesh], live);
  scene.add(mesh);
  settle();
  assert.ok(levelOf(mesh) < BALL / 2);
  const box = new THREE.Box3().setFromBufferAttribute(mesh.geometry.attributes.position);
  assert.ok(box.min.y > 0.5, "vertices yet to come are not at the origin");

  stream.append(bytes.subarray(cut));
  registryOf(lod).refresh(model);
  settle();
  assert.equal(levelOf(mesh), BALL);
  const { position } = mesh.geometry.attributes;
  for (let vertex = 0; vertex < position.count; vertex++) {
    const point = new THREE.Vector3().fromBufferAttribute(position, vertex);
    assert.ok(mesh.boundingSphere.distanceToPoint(point) < 1e-6);
  }
  lod.remove(mesh);
  refuses(() => stream.triangles, "freed", /freed/);
});

test("mistakes are refused by name, and change nothing", async (t) => {
  const { lod, camera, scene } = await rig(t, [ball()], { triangles: 500 });
  for (const [call, message] of [
    [() => wrapScene({ scene }), /pass its \.scene/],
    [() => wrapScene(scene, { triangle: 5 }), /unknown option "triangle"/],
    [() => wrapScene(scene, { geomorphMs: -1 }), /geomorphMs/],
    [() => wrapScene(scene, { attributeWeights: { uv: -1 } }), /attributeWeights\.uv/],
    [() => lod.add(scene, { signal: new AbortController() }), /AbortSignal/],
    [() => lod.add(), /Object3D/],
    [() => lod.remove(null), /Object3D/],
    [() => (lod.quality = 50), /from 0 to 1/],
    [() => (lod.triangles = NaN), /triangles must be 0 or more, got NaN/],
    [() => (lod.minErrorPx = -1), /minErrorPx/],
    [() => lod.update(VIEWPORT, camera), /Camera/],
    [() => lod.update(camera), /height/],
  ]) {
    await assert.rejects(async () => call(), { code: "invalid-argument", message });
  }
  lod.update(camera, { domElement: VIEWPORT });
  assert.ok(lod.drawnTriangles <= 500 && lod.drawnTriangles > 480);
});
