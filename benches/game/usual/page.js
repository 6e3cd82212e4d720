import { InstancedMesh2 } from "@three.ez/instanced-mesh";
import { Object3D } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { props } from "../rules.js";
import { CHARACTERS, camera, placeProp, pose, renderer, scene } from "../stage.js";
import { join } from "./client.js";

const meshesOf = (object) => object.getObjectsByProperty("isMesh", true);

export async function play(url, player) {
  const joining = join(url, player);
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const names = ["level", ...CHARACTERS.map(({ name }) => name), ...Object.keys(props)];
  const open = async (name) => [name, await loader.loadAsync(`${name}.glb`)];
  const models = Object.fromEntries(await Promise.all(names.map(open)));
  scene.add(models.level.scene);
  const batches = Object.entries(props).map(([name, places]) => {
    models[name].scene.updateMatrixWorld();
    const [{ geometry, material, matrixWorld }] = meshesOf(models[name].scene);
    const batch = new InstancedMesh2(geometry, material, { capacity: places.length, renderer });
    batch.addInstances(places.length);
    places.forEach((place, id) => {
      batch.setMatrixAt(id, placeProp(new Object3D(), place).matrix.multiply(matrixWorld));
    });
    return batch;
  });
  scene.add(...batches);

  const viewAt = await joining;
  const levels = new Map();
  renderer.setAnimationLoop((nowMs) => {
    for (const figure of pose(models, viewAt(nowMs), nowMs)) chooseLevels(figure, levels);
    renderer.render(scene, camera);
  });

  // Levels only save triangles, so the simplifier is fetched once the game is running.
  const { levelsOf } = await import("./levels.js");
  for (const batch of batches) {
    const scale = batch.getMatrixAt(0).getMaxScaleOnAxis();
    for (const { geometry, distance } of (await levelsOf(batch.geometry)).slice(1)) {
      batch.addLOD(geometry, batch.material, scale * distance);
    }
  }
  for (const { name } of CHARACTERS) {
    for (const mesh of meshesOf(models[name].scene)) {
      const own = await levelsOf(mesh.geometry);
      for (const { geometry } of own) levels.set(geometry, own);
    }
  }
}

function chooseLevels(figure, levels) {
  const away = figure.position.distanceTo(camera.position);
  for (const mesh of meshesOf(figure)) {
    // gltfpack puts a skinned mesh's scale in its bones, so only its posed bounds show it.
    const posed = mesh.boundingSphere?.radius / mesh.geometry.boundingSphere.radius || 1;
    const scale = posed * mesh.matrixWorld.getMaxScaleOnAxis();
    const level = levels.get(mesh.geometry)?.findLast(({ distance }) => scale * distance <= away);
    if (level) mesh.geometry = level.geometry;
  }
}
