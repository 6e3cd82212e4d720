// A loaded scene's meshes, beside what GLTFLoader makes of the original.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { SceneLod, loadScene } from "hexnap/three";
import { AnimationMixer, PerspectiveCamera, Raycaster, Scene, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { ModelMaker, bakery, everything, slice } from "../support/bake.js";
import { meshesIn, settle, trianglesIn } from "../support/baked-scene.js";
import { sheet, uvSphere } from "../support/mesh-shapes.js";
import { seeded } from "../support/random.js";
import { until } from "../support/waiting.js";

const { bake, save } = bakery();

/** A bumpy sheet from 0 to 4 in x and y, in four bands that touch, each with its own material. */
function banded() {
  const maker = new ModelMaker();
  const position = (u, v) => [4 * u, 4 * v, 0.2 * Math.sin(9 * u) * Math.cos(11 * v)];
  const whole = sheet(48, 48, (u, v) => ({ position: position(u, v) }));
  const bands = [0, 1, 2, 3].map((at) =>
    maker
      .primitive(slice(whole, at / 4, (at + 1) / 4), maker.material(`paint${at}`))
      .setExtras({ band: at }),
  );
  const flag = maker.node("flag", ...bands);
  maker.node("flag").setMesh(flag.getMesh()).setTranslation([5, 0, 0]);
  return maker;
}

const glb = await banded().glb();
const [{ file, meshes: streams }] = bake(save("flag.glb", glb), "--all-levels");
const [{ file: mixed, levels }] = bake(save("all.glb", await everything().glb()));
const original = await new GLTFLoader().parseAsync(new Uint8Array(glb).buffer, "");

async function open(bytes, options) {
  const loaded = await loadScene(bytes, options);
  await loaded.done;
  return loaded;
}

test("primitives that are simplified as one are the meshes that GLTFLoader gives", async () => {
  assert.equal(streams.length, 1);
  const describe = ({ scene, parser }) =>
    meshesIn(scene).map((mesh) => ({
      names: [mesh.parent.name, mesh.name, mesh.material.name],
      extras: mesh.geometry.userData,
      association: parser.associations.get(mesh),
      triangles: trianglesIn(mesh),
    }));
  const loaded = await open(file);
  assert.deepEqual(describe(loaded), describe(original));
  assert.equal(new Set(meshesIn(loaded.scene).map(({ geometry }) => geometry.index)).size, 1);
});

test("objects that share a name are numbered as GLTFLoader numbers them", async () => {
  const random = seeded(11);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const maker = new ModelMaker();
  const { document } = maker;
  const nodes = [];
  for (let at = 0; at < 60; at++) {
    const name = pick(["a", "b", "aMesh"]);
    const parts = Array.from({ length: pick([0, 0, 1, 2]) }, () => maker.primitive(uvSphere(4, 3)));
    const node = maker.node(name, ...parts);
    if (at % 7 === 0) node.setCamera(document.createCamera(name));
    if (at % 5 === 4 && parts.length === 0) node.setMesh(pick(document.getRoot().listMeshes()));
    if (at > 3) pick(nodes).addChild(node);
    nodes.push(node);
  }
  document.createScene("b");
  const bytes = await maker.glb();
  const namesIn = ({ scenes }) =>
    scenes.flatMap((scene) =>
      scene.getObjectsByProperty("isObject3D", true).map(({ name }) => name),
    );
  assert.deepEqual(
    namesIn(await open(bake(save("names.glb", bytes))[0].file)),
    namesIn(await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "")),
  );
});

test("at every level they share out the triangles, and each one's bounds hold its own", async () => {
  const loaded = await open(file, { lod: new SceneLod({ geomorphMs: 0 }) });
  const point = new Vector3();
  for (const quality of [0, 0.03, 0.3, 0.01, 1]) {
    settle(loaded, quality);
    assert.equal(loaded.lod.drawnTriangles, trianglesIn(loaded.scene));
    assert.ok(quality === 0 || loaded.lod.drawnTriangles <= loaded.lod.triangles);
    let end = 0;
    for (const { geometry } of meshesIn(loaded.scene.children[0])) {
      const { drawRange, index, attributes, boundingBox, boundingSphere } = geometry;
      assert.equal(drawRange.start, end);
      for (; end < drawRange.start + drawRange.count; end++) {
        point.fromBufferAttribute(attributes.position, index.getX(end));
        assert.ok(boundingBox.containsPoint(point));
        assert.ok(boundingSphere.distanceToPoint(point) < 1e-6);
      }
    }
  }
});

test("a ray finds the primitive that it finds in the original, once", async () => {
  const loaded = await open(file);
  const hitsIn = ({ scene }, x, y) =>
    new Raycaster(new Vector3(x, y, 5), new Vector3(0, 0, -1))
      .intersectObject(scene)
      .map(({ object }) => `${object.parent.name}/${object.name}`);
  const found = new Set();
  for (let at = 0.31; at < 4; at += 0.5) {
    assert.deepEqual(hitsIn(loaded, at, at + 0.01), hitsIn(original, at, at + 0.01));
    found.add(...hitsIn(loaded, at, at + 0.01));
  }
  assert.equal(found.size, 4);
});

test("a budget counts a copy once, and only its primitives in view as drawn", async () => {
  const { scene, lod } = await open(file);
  const triangles = 2 * 48 * 48;
  const copy = clone(scene.children[0]);
  await lod.add(copy);
  assert.equal(lod.fullTriangles, 3 * triangles);
  lod.remove(copy);
  assert.equal(lod.fullTriangles, 2 * triangles);
  meshesIn(scene)[0].visible = false;
  settle({ lod }, 1);
  assert.equal(lod.drawnTriangles, 1.75 * triangles);
  lod.remove(scene);
  assert.equal(lod.fullTriangles, 0);
});

test("disposing of one primitive's geometry makes the others bind their buffers anew", async () => {
  const geometries = meshesIn((await open(file)).scene).map(({ geometry }) => geometry);
  const told = new Set();
  for (const each of geometries) each.addEventListener("dispose", () => told.add(each));
  geometries[1].dispose();
  assert.equal(told.size, 4);
});

test("a morph animation moves every primitive of a copy, in either version", async () => {
  const saved = readFileSync(new URL("../fixtures/scene-everything-v1.hexnap", import.meta.url));
  for (const bytes of [saved, mixed]) {
    const { scene, animations } = await open(bytes);
    const copy = clone(scene);
    const mixer = new AnimationMixer(copy);
    mixer.clipAction(animations[0]).play();
    mixer.setTime(0.75);
    const parts = meshesIn(copy.getObjectByName("arm"));
    assert.deepEqual(
      parts.map((mesh) => [
        mesh.name,
        mesh.material.name,
        mesh.morphTargetInfluences[0].toFixed(2),
      ]),
      [
        ["armMesh", "sleeve", "0.75"],
        ["armMesh_1", "glove", "0.75"],
      ],
    );
    assert.equal(trianglesIn(parts[0]), 3 * trianglesIn(parts[1]));
  }
});

test("primitives with large morph targets do not share buffers, which three would copy", async () => {
  const maker = new ModelMaker();
  const face = sheet(40, 40, (u, v) => ({ position: [u, v, u * v] }));
  const halves = [slice(face, 0, 0.5), slice(face, 0.5, 1)].map((half) => maker.primitive(half));
  for (let at = 0; at < 24; at++) {
    const shift = maker.accessor(
      face.positions.map((value) => value / (9 + at)),
      3,
    );
    for (const half of halves) {
      half.addTarget(maker.document.createPrimitiveTarget().setAttribute("POSITION", shift));
    }
  }
  maker.node("face", ...halves);
  const { scene } = await open(bake(save("face.glb", await maker.glb()))[0].file);
  assert.deepEqual(
    meshesIn(scene).map(({ geometry }) => geometry.morphAttributes.position[0].count),
    [41 * 21, 41 * 21],
  );
});

test("the game's own loader is left as it was", async () => {
  const loader = new GLTFLoader();
  const plugins = [...loader.pluginCallbacks];
  await open(file, { loader });
  assert.deepEqual(loader.pluginCallbacks, plugins);
});

test("dispose ends the download, and frees what the scene brought and nothing else", async () => {
  const lod = new SceneLod();
  await open(file, { lod });
  const before = lod.fullTriangles;
  let isCancelled = false;
  const stream = new ReadableStream({
    start: (controller) => controller.enqueue(mixed.slice(0, levels.at(-2).bytes)),
    cancel: () => (isCancelled = true),
  });
  const loaded = await loadScene(stream, { lod, onError: assert.fail });
  const stage = new Scene().add(loaded.scene);
  await lod.add(clone(loaded.scene));

  const kept = new Set();
  const watch = (each) =>
    kept.add(each) && each.addEventListener("dispose", () => kept.delete(each));
  loaded.scene.traverse(
    ({ geometry, material }) => geometry && [geometry, material].forEach(watch),
  );
  const [ball] = meshesIn(loaded.scene);
  watch((ball.material = ball.material.clone()));

  loaded.dispose();
  loaded.dispose();
  assert.deepEqual([...kept], [ball.material]);
  assert.deepEqual([stage.children, lod.fullTriangles], [[], before]);
  await assert.rejects(loaded.done, { code: "freed" });
  await assert.rejects(loaded.append(new Uint8Array(1)), { code: "freed" });
  assert.ok(isCancelled);
  lod.update(new PerspectiveCamera(), { height: 100 });
});

test("a mesh that was baked with no levels gets them when the budget calls for fewer", async (t) => {
  const maker = new ModelMaker();
  const position = (u, v) => [4 * u, 4 * v, 0.2 * Math.sin(9 * u) * Math.cos(11 * v)];
  const whole = sheet(15, 15, (u, v) => ({ position: position(u, v) }));
  const halves = [0, 1].map((at) =>
    maker.primitive(slice(whole, at / 2, (at + 1) / 2), maker.material(`half${at}`)),
  );
  maker.node("rug", ...halves);
  const loaded = await open(bake(save("rug.glb", await maker.glb()))[0].file);
  t.after(() => loaded.dispose());
  const meshes = meshesIn(loaded.scene);
  const describe = () => meshes.map((mesh) => [mesh.geometry, trianglesIn(mesh)]);
  const [before, full] = [describe(), trianglesIn(loaded.scene)];

  settle(loaded, 0.5);
  assert.equal(loaded.lod.excessTriangles, full / 2, "there is just one level at first");
  for (let tries = 0; loaded.lod.excessTriangles > 0 && tries < 500; tries++) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    settle(loaded, 0.5);
  }
  assert.ok(trianglesIn(loaded.scene) <= full / 2);
  assert.ok(meshes.every((mesh) => trianglesIn(mesh) > full / 8));
  settle(loaded, 1);
  assert.deepEqual(describe(), before);
});

test("a copy in a scene takes its own level without being added, until it leaves", async () => {
  const maker = new ModelMaker();
  maker.node("ball", maker.primitive(uvSphere(96, 48)));
  const { scene, lod, done } = await loadScene(bake(save("ball.glb", await maker.glb()))[0].file);
  await done;
  const whole = lod.fullTriangles;
  const camera = new PerspectiveCamera();
  camera.position.set(0, 0, -1000);
  const rest = () =>
    until(() => !lod.update(camera, { height: 1000 }) && lod.fullTriangles === whole * copies());
  // The original stays far behind the camera, and the near copy is a copy's copy.
  const far = clone(scene).translateZ(-1400);
  const near = clone(clone(scene)).translateZ(-1003);
  const stage = new Scene().add(near, far);
  const copies = () => 1 + stage.children.length;
  await rest();
  await until(() => (lod.update(camera, { height: 1000 }), trianglesIn(far) < whole / 10));
  assert.ok(trianglesIn(near) > whole / 2, `${trianglesIn(near)} of ${whole}`);

  const later = clone(far).translateZ(397);
  stage.add(later);
  await rest();
  assert.equal(trianglesIn(later), trianglesIn(near));

  stage.remove(near, later);
  await rest();
  lod.remove(far);
  lod.update(camera, { height: 1000 });
  assert.equal(lod.fullTriangles, whole);
  lod.free();
});
