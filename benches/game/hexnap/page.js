import { SceneLod, loadScene } from "hexnap/three";

import { props } from "../rules.js";
import { CHARACTERS, camera, placeProp, pose, renderer, scene } from "../stage.js";
import { join } from "./client.js";

export async function play(url, player) {
  const joining = join(url, player);
  // A phone's pixels are small, so an RMS error of a quarter of one hardly shows.
  const lod = new SceneLod({ minErrorPx: 0.25 });
  const models = {};
  async function open({ name, clips: [firstClip] = [] }) {
    models[name] = await loadScene(`${name}.hexnap`, { lod, firstClip });
    if (firstClip !== undefined) await models[name].loadClip(firstClip);
  }
  const scenery = ["level", ...Object.keys(props)].map((name) => ({ name }));
  await Promise.all([...scenery, ...CHARACTERS].map(open));
  scene.add(models.level.scene);
  for (const [name, places] of Object.entries(props)) {
    for (const place of places) scene.add(placeProp(models[name].scene.clone(), place));
  }

  const viewAt = await joining;
  renderer.setAnimationLoop((nowMs) => {
    pose(models, viewAt(nowMs), nowMs);
    lod.update(camera, renderer);
    renderer.render(scene, camera);
  });

  // The walls only save triangles, so they are fetched once the game is running.
  const { World, init } = await import("hexnap/world");
  const [response] = await Promise.all([fetch("level.world"), init()]);
  lod.world = World.fromBytes(new Uint8Array(await response.arrayBuffer()));
}
