import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { World, init } from "hexnap";
import { init as initSim } from "hexnap/sim";
import { buildWorld, streamScene, wrapScene } from "hexnap/three";
import * as THREE from "three";

import { bakery } from "../support/bake.js";
import { buildingScene } from "../support/building-scene.js";
import { CLI } from "../support/cli.js";
import { saveGltf } from "../support/levels.js";
import { seeded } from "../support/random.js";
import { serveThreePage } from "../support/three-page.js";

await Promise.all([init(), initSim()]);

const VIEWPORT = { height: 720 };
const EXACT = { worker: false, minErrorPx: 0, geomorphMs: 0 };

function cornersOf({ index }, first) {
  return [0, 1, 2].map((at) => index?.getX(first + at) ?? first + at).join();
}

/** The triangles that a renderer would send for a mesh, each as the numbers of its vertices. */
function drawn(mesh, camera) {
  const { geometry, material } = mesh;
  const triangles = new Set();
  for (const group of Array.isArray(material) ? geometry.groups : [null]) {
    const args = [
      null,
      null,
      camera,
      geometry,
      group ? material[group.materialIndex] : material,
      group,
    ];
    mesh.onBeforeRender(...args);
    const all = { start: 0, count: (geometry.index ?? geometry.attributes.position).count };
    const ranges = [all, geometry.drawRange, group ?? all];
    const end = Math.min(...ranges.map(({ start, count }) => start + count));
    for (let at = Math.max(...ranges.map(({ start }) => start)); at < end; at += 3) {
      triangles.add(cornersOf(geometry, at));
    }
    mesh.onAfterRender(...args);
  }
  return triangles;
}

function settle(lod, camera) {
  while (lod.update(camera, VIEWPORT));
}

const boxAt = (z, size = 1) => {
  const box = new THREE.Mesh(new THREE.BoxGeometry(size, size, size));
  box.position.z = z;
  return box;
};

/** A camera that looks along -z at a wall 5 away, with a box behind that. */
async function behindWall(change = () => {}) {
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(40, 40, 8, 8));
  wall.position.z = -5;
  const box = boxAt(-10);
  change({ wall, box });
  const { world } = await buildWorld(wall, { smallestGap: 0.25, up: "y" });
  const scene = new THREE.Scene().add(wall, box);
  const lod = await wrapScene(scene, { ...EXACT, world });
  const camera = new THREE.PerspectiveCamera();
  const shows = (mesh = box) => (settle(lod, camera), drawn(mesh, camera).size > 0);
  return { wall, box, world, scene, lod, camera, shows };
}

for (const up of ["y", "z"]) {
  test(`whatever a ray from the camera hits first is drawn, with ${up} up`, async () => {
    const random = seeded(up === "y" ? 1 : 2);
    const { level, group, doors } = buildingScene(3);
    const origin = [300, -20, 70];
    group.position.fromArray(origin);
    const world = World.fromTriangles(level, { smallestGap: 0.25, up, origin });
    const lod = await wrapScene(new THREE.Scene().add(group), { ...EXACT, world });
    const bounds = new THREE.Box3().setFromObject(group);
    const raycaster = new THREE.Raycaster();
    let [hits, share] = [0, 0];
    const views = 60;
    for (let view = 0; view < views; view++) {
      for (const door of doors) world.setDoor(door.name, !(door.visible = random() < 0.5));
      // Some cameras are outside the building, and many have a wall across their near plane.
      const near = [0.05, 1.5][view % 2];
      const camera =
        view % 5 === 0
          ? new THREE.OrthographicCamera(-6, 6, 4, -4, near, 100)
          : new THREE.PerspectiveCamera(40 + 60 * random(), 1.5, near, 100);
      const place = new THREE.Vector3(random(), random(), random())
        .multiplyScalar(1.4)
        .subScalar(0.2);
      camera.position.copy(bounds.getSize(new THREE.Vector3()).multiply(place).add(bounds.min));
      camera.rotation.set(random() - 0.5, 7 * random(), random() - 0.5, "YXZ");
      settle(lod, camera);
      const meshes = group.children.filter(({ visible }) => visible);
      const sent = new Map(meshes.map((mesh) => [mesh, drawn(mesh, camera)]));
      share += lod.drawnTriangles / lod.fullTriangles / views;
      const forward = camera.getWorldDirection(new THREE.Vector3());
      for (let ray = 0; ray < 120; ray++) {
        raycaster.setFromCamera(new THREE.Vector2(2 * random() - 1, 2 * random() - 1), camera);
        const isPastNear = ({ point }) => point.clone().sub(camera.position).dot(forward) > near;
        const hit = raycaster.intersectObjects(meshes).find(isPastNear);
        if (!hit) continue;
        hits++;
        const triangle = cornersOf(hit.object.geometry, 3 * hit.faceIndex);
        assert.ok(sent.get(hit.object).has(triangle), `view ${view} lacks triangle ${triangle}`);
      }
    }
    assert.ok(hits > 2000, `${hits} hits`);
    assert.ok(share < 0.2, `${share} of the triangles were drawn`);
    lod.free();
    world.free();
  });
}

test("a wall hides only from the side that is drawn", async () => {
  const turn = ({ wall }) => wall.rotateY(Math.PI);
  const useBack = ({ wall }) => (wall.material.side = THREE.BackSide);
  const mirror = ({ wall }) => (wall.scale.x = -1);
  for (const [changes, isShown] of [
    [[], false],
    [[turn], true],
    [[useBack], true],
    [[turn, useBack], false],
    [[mirror], false],
  ]) {
    const { shows } = await behindWall((parts) => changes.forEach((change) => change(parts)));
    assert.equal(shows(), isShown, changes.map(({ name }) => name).join());
  }
});

test("a slit one pixel wide lets a prop through, at any slant", async () => {
  const camera = new THREE.PerspectiveCamera(90);
  const pixel = (2 * 5) / VIEWPORT.height;
  for (let step = 0; step < 24; step++) {
    const halves = new THREE.Group().rotateZ((step * Math.PI) / 24);
    for (const side of [-1, 1]) {
      const half = new THREE.Mesh(new THREE.PlaneGeometry(20, 40));
      halves.add(half.translateX(side * (10 + pixel / 2) + 0.01 * step).translateZ(-5));
    }
    const { world } = await buildWorld(halves, { smallestGap: 2, up: "y" });
    const box = boxAt(-10, 2);
    const lod = await wrapScene(box, { world });
    settle(lod, camera);
    assert.equal(drawn(box, camera).size, 12, `slant ${step}`);
  }
});

test("a door hides while it is shut, with a camera that stands still", async () => {
  const { world, shows } = await behindWall(({ wall }) => (wall.name = "Door"));
  assert.equal(shows(), true);
  world.setDoor("Door", false);
  assert.equal(shows(), false);
  world.setDoor("Door", true);
  assert.equal(shows(), true);
});

test("a wall that the game hides or fades hides nothing meanwhile", async () => {
  const { wall, scene, lod, shows } = await behindWall();
  const bullet = Object.assign(boxAt(-3), { visible: false });
  await lod.add(scene.add(bullet));
  for (const [target, off, on] of [
    [wall, { visible: false }, { visible: true }],
    [wall.material, { transparent: true, opacity: 0.3 }, { opacity: 1 }],
    [wall.layers, { mask: 2 }, { mask: 1 }],
  ]) {
    Object.assign(target, off);
    assert.equal(shows(), true);
    Object.assign(target, on);
    assert.equal(shows(), false);
  }
});

test("another camera, and what has moved since the update, get every triangle", async () => {
  const { box, wall, camera, shows } = await behindWall();
  assert.equal(shows(), false);
  assert.ok(drawn(wall, camera).size < 64);
  assert.deepEqual(
    [box, wall].map((mesh) => drawn(mesh, camera.clone()).size),
    [12, 128],
  );
  box.translateZ(7).updateMatrixWorld();
  assert.equal(drawn(box, camera).size, 12);
  camera.translateX(1).updateMatrixWorld();
  assert.equal(drawn(wall, camera).size, 128);
});

test("what may draw through a wall or outside its bounds is never hidden", async () => {
  for (const change of [
    (box) => (box.material.depthTest = false),
    (box) => (box.material.depthFunc = THREE.GreaterDepth),
    (box) => (box.material = new THREE.ShaderMaterial()),
    (box) => (box.frustumCulled = false),
    (box) => (box.geometry = new THREE.BoxGeometry(1, 1, 14)),
    (box) => box.geometry.attributes.position.applyMatrix4(new THREE.Matrix4().makeScale(1, 1, 14)),
  ]) {
    const { box, shows } = await behindWall();
    assert.equal(shows(), false);
    const before = box.geometry.attributes.position.array.slice();
    change(box);
    const { position } = box.geometry.attributes;
    position.needsUpdate = position.array.some((value, at) => value !== before[at]);
    assert.deepEqual([shows(), shows()], [true, true], String(change));
  }
});

test("a skinned mesh is hidden by its pose", async () => {
  const { scene, lod, shows } = await behindWall();
  const geometry = new THREE.BoxGeometry();
  const perVertex = (values) => Array(24).fill(values).flat();
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(perVertex([0, 0, 0, 0]), 4));
  geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(perVertex([1, 0, 0, 0]), 4));
  const bone = new THREE.Bone();
  const mesh = new THREE.SkinnedMesh(geometry).add(bone).translateZ(-10);
  scene.add(mesh).updateMatrixWorld();
  mesh.bind(new THREE.Skeleton([bone]));
  await lod.add(mesh);
  assert.equal(shows(mesh), false);
  bone.position.z = 7;
  assert.equal(shows(mesh), true);
});

test("what walls hide takes none of the budget", async () => {
  const { wall, scene, lod, camera } = await behindWall();
  const [near, hidden] = [-3, -8].map((z) =>
    new THREE.Mesh(new THREE.TorusKnotGeometry(0.5, 0.1, 100, 10)).translateZ(z),
  );
  await lod.add(scene.add(near, hidden));
  lod.triangles = 1500;
  settle(lod, camera);
  const [knot, bricks] = [near, wall].map((mesh) => drawn(mesh, camera).size);
  assert.equal(lod.drawnTriangles, knot + bricks);
  assert.ok(knot + bricks > 1490 && knot + bricks <= 1500, `${knot} and ${bricks}`);
});

test("each clone and instance is hidden by itself", async () => {
  const { scene, lod, camera, shows } = await behindWall();
  const knot = new THREE.TorusKnotGeometry(0.2, 0.05, 40, 6);
  const clones = [-3, -8].map((z) => new THREE.Mesh(knot).translateZ(z));
  await lod.add(scene.add(...clones));
  assert.deepEqual(clones.map(shows), [true, false]);

  const before = lod.drawnTriangles;
  const crowd = new THREE.InstancedMesh(knot.clone(), undefined, 10);
  for (let id = 0; id < 10; id++) {
    crowd.setMatrixAt(id, new THREE.Matrix4().setPosition(0, 0, -2 - 2 * id));
  }
  await lod.add(scene.add(crowd));
  settle(lod, camera);
  assert.equal(lod.drawnTriangles - before, (2 * knot.index.count) / 3);
});

test("a level is cut while just one copy of it is drawn", async () => {
  const { wall, scene, lod, camera } = await behindWall();
  const twin = wall.clone().translateX(100);
  await lod.add(scene.add(twin));
  for (const isVisible of [false, true, false]) {
    twin.visible = isVisible;
    settle(lod, camera);
    assert.equal(drawn(wall, camera).size < 64, !isVisible);
  }
});

test("a world with no heights, a freed world and no world hide nothing", async () => {
  const { lod, world, camera, shows } = await behindWall();
  const blocked = new Uint8Array(400).fill(1);
  const options = { visionRadius: 5, up: "y", origin: [-10, 0, -15] };
  for (const other of [World.fromGrid({ width: 20, height: 20, blocked }, options), undefined]) {
    lod.world = other;
    assert.equal(shows(), true);
    lod.world = world;
    await lod.add(new THREE.Group());
    assert.equal(shows(), false);
  }
  world.free();
  camera.translateX(0.1);
  assert.equal(shows(), true);
  assert.throws(() => (lod.world = new Uint8Array(8)), { code: "invalid-argument" });
});

test("the game's own callbacks run, and free leaves only those", async () => {
  const calls = [];
  const [early, late] = ["early", "late"].map((name) => () => calls.push(name));
  const { box, wall, lod, shows } = await behindWall(({ box }) => (box.onBeforeRender = early));
  assert.equal(shows(), false);
  box.onAfterRender = late;
  assert.equal(shows(), false);
  assert.deepEqual(calls, ["early", "early", "late"]);
  lod.free();
  assert.deepEqual([box.onBeforeRender, box.onAfterRender], [early, late]);
  assert.ok(!Object.hasOwn(wall, "onBeforeRender") && !Object.hasOwn(wall, "onAfterRender"));
});

test("a streamed level is culled by the scene's world, wherever its group stands", async (t) => {
  const { level } = buildingScene(3);
  const { folder, bake } = bakery();
  saveGltf(join(folder, "level.gltf"), [{ points: level.positions }], { scenes: [{ nodes: [0] }] });
  bake(join(folder, "level.gltf"), "-o", "site/");
  const site = join(folder, "site");
  execFileSync(process.execPath, [CLI, "manifest", site]);
  const server = await serveThreePage({ folders: { site } });
  t.after(server.close);
  const world = World.fromTriangles(level, { smallestGap: 0.25 });
  const streamed = await streamScene(`${server.url}site/manifest.json`, { world, up: "y" });
  t.after(() => streamed.dispose());
  streamed.add({ id: 100, asset: "level.hexnap", x: 0, y: 0, z: 0, required: true });
  const camera = new THREE.PerspectiveCamera();
  camera.position.fromArray(level.spawns[0]);
  new THREE.Scene().add(streamed.group.add(camera));
  const timer = setInterval(() => streamed.update(camera, VIEWPORT), 5);
  await streamed.playable().finally(() => clearInterval(timer));
  await streamed.lod.add(new THREE.Group());
  const mesh = streamed.get(100).object.getObjectByProperty("isMesh", true);
  const [here, there] = [0, 500].map((x) => {
    streamed.group.position.x = x;
    settle(streamed.lod, camera);
    return drawn(mesh, camera).size;
  });
  assert.ok(here > 0 && here < level.positions.length / 9 / 4, `${here} triangles`);
  assert.equal(there, here);
});
