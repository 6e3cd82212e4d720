// Says what a bake made, and where its bytes went.

import type { Part, SceneLevel } from "../../assets/container/format.js";
import { readSceneTable } from "../../assets/container/index.js";
import type { LevelContents } from "../../assets/container/write.js";
import { sum } from "../../runtime/sum.js";

export interface MeshSummary {
  name: string;
  isBorderLocked: boolean;
  /** The mesh's diagonal, in its own units like its errors. */
  diagonal: number;
  base: SceneLevel;
  full: SceneLevel;
}

/** The bytes of one kind of content: in the whole file, and in its first prefix. */
export interface ContentBytes {
  bytes: number;
  baseBytes: number;
}

export interface FileSummary {
  bytes: number;
  /** The scene's triangles, counting every instance. */
  sceneTriangles: number;
  /** These add up to the file. `scene` is the nodes, materials, header and all else. */
  contents: Record<"meshes" | "textures" | "animations" | "scene", ContentBytes>;
  /** The bytes of the parts: the GLB with each image's first size, the meshes, and later images. */
  parts: { sceneBytes: number; meshBytes: number; imageBytes: number };
  levels: SceneLevel[];
}

export interface BakeSummary extends FileSummary {
  /** The model's triangles, counting each mesh once. */
  triangles: number;
  /** The share of the scene's area that the first prefix draws out of place. */
  misplacedShare: number;
  meshes: MeshSummary[];
}

/** `baseImages` are the images inside the packed GLB. */
export function summaryOf(
  file: Uint8Array,
  levels: LevelContents[],
  baseImages: Uint8Array[],
): FileSummary {
  const table = readSceneTable(file);
  const bytesIn = (parts: Part[], kind: Part["kind"]): number =>
    sum(parts, (part) => (part.kind === kind ? part.bytes.length : 0));
  const allParts = levels.flatMap(({ parts }) => parts);
  const contentOf = (kind: Part["kind"], inGlb = 0): ContentBytes => ({
    bytes: inGlb + bytesIn(allParts, kind),
    baseBytes: inGlb + bytesIn(levels[0].parts, kind),
  });
  const sceneBytes = contentOf("gltf").bytes;
  // Deflating gains little on an image, so this is near what the images add to the packed GLB.
  const imageBytes = Math.min(
    sceneBytes,
    sum([...new Set(baseImages)], ({ length }) => length),
  );
  const known = {
    meshes: contentOf("mesh"),
    textures: contentOf("image", imageBytes),
    animations: contentOf("clip"),
  };
  const scene = {
    bytes: file.length - sum(Object.values(known), ({ bytes }) => bytes),
    baseBytes: table[0].bytes - sum(Object.values(known), ({ baseBytes }) => baseBytes),
  };
  return {
    bytes: file.length,
    sceneTriangles: table.at(-1)!.triangles,
    contents: { ...known, scene },
    parts: { sceneBytes, meshBytes: known.meshes.bytes, imageBytes: contentOf("image").bytes },
    levels: table,
  };
}
