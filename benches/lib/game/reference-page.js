// Draws the game's stage from the artist's own files, at full detail and with no network.

import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { props } from "../rules.js";
import { CHARACTERS, camera, placeProp, pose, renderer, scene } from "../stage.js";

const names = ["level", ...CHARACTERS.map(({ name }) => name), ...Object.keys(props)];
const pathOf = (name) => (name === "level" ? "level.glb" : `models/${name}.glb`);
const open = async (name) => [name, await new GLTFLoader().loadAsync(pathOf(name))];
const models = Object.fromEntries(await Promise.all(names.map(open)));
scene.add(models.level.scene);
for (const [name, places] of Object.entries(props)) {
  for (const place of places) scene.add(placeProp(models[name].scene.clone(), place));
}

globalThis.pictureOf = (view, nowMs) => {
  pose(models, view, nowMs);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
};
