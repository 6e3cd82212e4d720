// Stands in for an artist: writes the game's GLB files, and a list of where they stand.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { NodeIO } from "@gltf-transform/core";

import { cells } from "../shared/level.js";
import { LEVEL_ID } from "../shared/models.js";
import { castle } from "./castle.js";
import { imp } from "./imp.js";
import { crown, statue, tree, urn } from "./props.js";

export async function writeArt(folder: string): Promise<void> {
  const models = {
    level: await castle(),
    imp: imp(),
    crown: crown(),
    oak: tree(0x4f9e3c, 0xa5d64c),
    cherry: tree(0xe8709f, 0xffd3e2),
    statue: statue(),
    urn: urn(),
  };
  await mkdir(folder, { recursive: true });
  for (const [name, model] of Object.entries(models)) {
    await new NodeIO().write(join(folder, `${name}.glb`), model);
  }

  const props = cells
    .filter(({ sign }) => sign === "S" || sign === "T")
    .map(({ sign, x, y, z }, index) => {
      const choices = sign === "T" ? ["oak", "cherry", "cherry"] : ["statue", "urn"];
      const asset = `${choices[index % choices.length]}.hexnap`;
      return { id: LEVEL_ID + 1 + index, asset, x, y, z, rotation: ((index % 4) * Math.PI) / 2 };
    });
  const level = { id: LEVEL_ID, asset: "level.hexnap", x: 0, y: 0, z: 0, required: true };
  await writeFile(join(folder, "objects.json"), JSON.stringify([level, ...props]));
}
