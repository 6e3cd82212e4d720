// Runs in the page: one visit to a level, drawn as docs/loader.md shows.

import { AssetLoader } from "hexnap/loader";
import { loadScene } from "hexnap/three";

export async function visit(manifest, options) {
  const loader = await AssetLoader.open(manifest, {
    importance: { exploring: { model: 1 } },
    objects: [{ id: 1, asset: "model.hexnap", kind: "model", x: 0, y: 0 }],
    visionRadius: 10,
    ...options,
  });
  let model;
  const appends = [];
  loader.on("level", ({ added, offset }) => {
    if (offset === 0) model = loadScene(added);
    appends.push(model.then(({ append, done }) => (offset === 0 ? done : append(added))));
  });
  loader.update({ x: 0, y: 0, activity: "exploring" });
  await loader.idle();
  const { bytes, triangles } = (await Promise.all(appends)).at(-1);
  const result = { status: loader.status(1), received: loader.receivedBytes, bytes, triangles };
  loader.free();
  return result;
}
