// The game's models, as an artist would hand them over: with nothing that the game does not use.

import { join } from "node:path";

import { gltfIo } from "../../../tests/support/bake.js";
import { dataPath } from "../../../tests/support/data.js";

export const PROPS = ["coin", "block-coin", "brick", "flag"];
const KNIGHT_CLIPS = ["Idle", "Running_A", "Jump_Idle", "Death_A_Pose"];
const SPARE_ARMS = /^(1H_Sword_Offhand|2H_Sword|(Badge|Rectangle|Spike)_Shield)$/;

function trimKnight(root) {
  for (const node of root.listNodes()) if (SPARE_ARMS.test(node.getName())) node.dispose();
  for (const clip of root.listAnimations()) {
    if (KNIGHT_CLIPS.includes(clip.getName())) continue;
    for (const part of [...clip.listChannels(), ...clip.listSamplers(), clip]) part.dispose();
  }
}

/** The recordings do not say when doors moved, so players walk through them. */
function removeDoors(root) {
  for (const node of root.listNodes()) if (node.getExtras().moves) node.dispose();
}

function removeUnused(root) {
  const unused = (items) => items.filter((item) => item.listParents().length === 1);
  for (const mesh of unused(root.listMeshes())) {
    for (const part of [...mesh.listPrimitives(), mesh]) part.dispose();
  }
  for (const list of ["listMaterials", "listTextures", "listAccessors"]) {
    for (const item of unused(root[list]())) item.dispose();
  }
}

/** @type {(level: string, folder: string) => Promise<void>} */
export async function writeArt(level, folder) {
  const sources = [
    ["level", `levels/${level}.glb`, removeDoors],
    ["knight", "assets/kaykit/Knight.glb", trimKnight],
    ["man", "meshes/CesiumMan.glb"],
    ["fox", "meshes/Fox.glb"],
    ...PROPS.map((name) => [name, `assets/kenney-platformer/${name}.glb`]),
  ];
  for (const [name, path, trim] of sources) {
    const document = await gltfIo.read(dataPath(path));
    trim?.(document.getRoot());
    removeUnused(document.getRoot());
    await gltfIo.write(join(folder, name === "level" ? "" : "models", `${name}.glb`), document);
  }
}
