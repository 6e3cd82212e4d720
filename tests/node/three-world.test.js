import assert from "node:assert/strict";
import { test } from "node:test";

import { buildWorld, wrapScene } from "hexnap/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { wallAt } from "../support/levels.js";

const geometryOf = (...places) =>
  new THREE.BufferGeometry().setAttribute(
    "position",
    new THREE.Float32BufferAttribute(
      places.flatMap((x) => [...wallAt(x)]),
      3,
    ),
  );
const material = (options) => new THREE.MeshPhysicalMaterial(options);
const wall = (x, fields, options) =>
  Object.assign(new THREE.Mesh(geometryOf(x), material(options)), fields);
const shift = (x) => new THREE.Matrix4().makeTranslation(x, 0, 0);
const sceneOf = (...objects) => new THREE.Scene().add(...objects);
const wallsOf = (world) =>
  [...Array(30).keys()].filter((x) => !world.lineIsClear(x - 0.4, 1, 2, x + 0.4, 1, 2));

test("it loads the wasm itself, and leaves out what is unseen, see-through or animated", async () => {
  const scene = sceneOf(
    wall(0),
    wall(1, { visible: false }).add(wall(2)),
    ...[{ transparent: true }, { transmission: 1 }, { alphaTest: 0.5 }].map((each) =>
      wall(3, {}, each),
    ),
    wall(4, { name: "Fan" }).add(wall(5)),
    wall(6, { name: "Gate", visible: false }).add(wall(7)),
    wall(8, { name: "Secret" }),
  );
  const track = new THREE.NumberKeyframeTrack("Fan.rotation[x]", [0, 1], [0, 1]);
  const shares = [];
  const { world, doors, leftOut } = await buildWorld(
    { scene, animations: [new THREE.AnimationClip("spin", 1, [track])] },
    {
      isDoor: ({ name }) => name === "Secret" || undefined,
      onProgress: (share) => shares.push(share),
    },
  );
  assert.deepEqual(
    leftOut.map(({ reason, triangles }) => [reason, triangles]),
    [
      ["hidden", 4],
      ["transparent", 4],
      ["cut-out", 2],
      ["animated", 4],
    ],
  );
  assert.deepEqual(wallsOf(world), [0]);
  for (const { name } of doors) world.setDoor(name, false);
  assert.deepEqual(wallsOf(world), [0, 6, 7, 8]);
  assert.equal(shares.at(-1), 1);
});

test("instances, batches, groups, draw ranges and LODs count as they are drawn", async () => {
  const instanced = new THREE.InstancedMesh(geometryOf(0), material(), 3);
  for (const id of [0, 1, 2]) instanced.setMatrixAt(id, shift(id));
  instanced.count = 2;
  instanced.position.x = 1;

  const batch = new THREE.BatchedMesh(4, 12, 0, material());
  const shapes = [4, 10].map((x) => batch.addGeometry(geometryOf(x)));
  [0, 0, 1, 1].forEach((shape, id) =>
    batch.setMatrixAt(batch.addInstance(shapes[shape]), shift(id)),
  );
  batch.deleteInstance(0);
  batch.setVisibleAt(2, false);

  const grouped = new THREE.Mesh(geometryOf(15, 16, 17, 18), [
    material(),
    material({ transparent: true }),
  ]);
  [0, 1, 0, 0].forEach((index, at) => grouped.geometry.addGroup(6 * at, 6, index));
  grouped.geometry.setDrawRange(0, 18);

  const lod = new THREE.LOD().addLevel(wall(20, { visible: false }), 0).addLevel(wall(21), 50);
  const { world } = await buildWorld(sceneOf(instanced, batch, grouped, lod));
  assert.deepEqual(wallsOf(world), [1, 2, 5, 13, 15, 17, 20]);
});

test("a wrapped mesh counts at full detail", async () => {
  const ball = new THREE.Mesh(new THREE.IcosahedronGeometry(2, 5), material());
  const scene = sceneOf(ball);
  const before = await buildWorld(scene);
  const lod = await wrapScene(scene, { worker: false, triangles: 50 });
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 500;
  lod.update(camera, { width: 100, height: 100 });
  assert.ok(ball.geometry.drawRange.count < 3 * before.triangles);
  assert.deepEqual((await buildWorld(scene)).world.toBytes(), before.world.toBytes());
  lod.free();
});

test("a loaded door keeps its name in the file", async () => {
  const nodes = [{ name: "Door.001" }, { name: "Door.001" }];
  const json = { asset: { version: "2.0" }, scenes: [{ nodes: [0, 1] }], nodes };
  const gltf = await new GLTFLoader().parseAsync(JSON.stringify(json), "");
  for (const [x, door] of gltf.scene.children.entries()) door.add(wall(x));
  const { doors } = await buildWorld(gltf);
  assert.deepEqual(
    doors.map(({ name }) => name),
    ["Door.001", "Door.001#2"],
  );
});

test("the result holds the triangles that the world was made of", async () => {
  const mesh = new THREE.Mesh(geometryOf(3), new THREE.MeshBasicMaterial());
  const door = Object.assign(mesh.clone(), { name: "Door" });
  door.position.x = 2;
  const { level } = await buildWorld(sceneOf(mesh, door));
  assert.deepEqual([...level.positions], [...wallAt(3)]);
  assert.deepEqual(level.doors, [{ name: "Door", positions: Float32Array.from(wallAt(5)) }]);
});
