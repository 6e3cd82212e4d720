// Makes a glTF model of an OBJ, PLY or STL file.

import { parse } from "node:path";

import { type MeshFile, type MtlMaterial, init, readMesh, readMtl } from "../../import/index.js";
import { boundsOf } from "../../frames/mesh/places.js";
import { addAccessor } from "./gltf/accessors.js";
import type { Attributes, Model } from "./gltf/types.js";
import { mimeTypeOf } from "../../assets/container/images.js";
import type { Sources } from "./sources.js";

const CLAMP_TO_EDGE = 33071;
const TEXTURE_TRANSFORM = "KHR_texture_transform";
const EMISSIVE_STRENGTH = "KHR_materials_emissive_strength";

/**
 * The material for faces that have none. glTF's default is a metal, which is black where there is
 * nothing to reflect.
 */
const MATTE = { metallicFactor: 0, roughnessFactor: 0.8 };

function toLinear(srgb: number): number {
  return srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4;
}

/** Each material by name, with the MTL file that its textures' paths start from. */
type Library = Map<string, [material: MtlMaterial, path: string]>;

export function readLibrary(path: string, mesh: MeshFile, sources: Sources): Library {
  const library: Library = new Map();
  const warningsBefore = sources.warnings.length;
  for (const name of mesh.materialFiles ?? []) {
    sources.optional(() => {
      const bytes = sources.read("material file", path, name);
      const owner = sources.locate("material file", path, name);
      for (const material of readMtl(bytes)) library.set(material.name, [material, owner]);
    });
  }
  const unknown = mesh.materials?.filter((name) => name !== "" && !library.has(name)) ?? [];
  if (unknown.length > 0 && sources.warnings.length === warningsBefore) {
    sources.warnings.push(`no material file defines ${unknown.join(", ")}; baked as plain white`);
  }
  return library;
}

function materialsOf(model: Model, names: string[], library: Library, sources: Sources): object[] {
  const { json } = model;
  const use = (extension: string, value: object): object => {
    json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), extension])];
    return { [extension]: value };
  };
  const imageIndices = new Map<string, number | undefined>();
  const imageAt = (owner: string, name: string): number | undefined => {
    const key = `${owner}\n${name}`;
    if (imageIndices.has(key)) return imageIndices.get(key);
    const bytes = sources.readImage(owner, name);
    if (bytes) (json.images ??= []).push({ name, mimeType: mimeTypeOf(bytes) });
    return imageIndices.set(key, bytes && model.images.push(bytes) - 1).get(key);
  };

  return names.map((name) => {
    if (!library.has(name)) return { name, pbrMetallicRoughness: MATTE };
    const [material, owner] = library.get(name)!;
    const texture = (file: string | undefined, clamps = false): object | undefined => {
      const source = file === undefined ? undefined : imageAt(owner, file);
      if (source === undefined) return undefined;
      if (clamps) json.samplers = [{ wrapS: CLAMP_TO_EDGE, wrapT: CLAMP_TO_EDGE }];
      return { index: (json.textures ??= []).push({ source, ...(clamps && { sampler: 0 }) }) - 1 };
    };
    const { textureScale: scale = [1, 1], textureOffset: [u, v] = [0, 0], opacity } = material;
    const colour = texture(material.texture, material.textureClamp);
    if (colour && (material.textureScale || material.textureOffset)) {
      const offset = [u, 1 - scale[1] - v];
      Object.assign(colour, { extensions: use(TEXTURE_TRANSFORM, { scale, offset }) });
    }
    const isCutOut = colour && material.opacityTexture === material.texture;
    const bumpIsNormal = /normal|[_-](n|nor|nrm|ddn)[_.-]/i.test(material.bumpTexture ?? "");
    const lost = [!isCutOut && material.opacityTexture, !bumpIsNormal && material.bumpTexture];
    for (const file of lost.filter(Boolean)) {
      sources.warnings.push(`glTF has no place for the height or opacity map ${file}; left out`);
    }
    const emissiveTexture = texture(material.emissiveTexture);
    const emissiveStrength = Math.max(1, ...material.emissive);
    const glow = material.emissive.map((value) => toLinear(value / emissiveStrength));
    // Maya and others write a black Kd where the texture alone gives the colour.
    const tint = colour && !material.color.some(Boolean) ? [1, 1, 1] : material.color.map(toLinear);
    return {
      name,
      pbrMetallicRoughness: {
        baseColorFactor: [...tint, opacity],
        baseColorTexture: colour,
        metallicFactor: material.metalness,
        roughnessFactor: material.roughness,
      },
      normalTexture: texture(
        material.normalTexture ?? (bumpIsNormal ? material.bumpTexture : undefined),
      ),
      emissiveTexture,
      emissiveFactor: emissiveTexture && !glow.some(Boolean) ? [1, 1, 1] : glow,
      alphaMode: opacity < 1 ? "BLEND" : isCutOut ? "MASK" : undefined,
      extensions: emissiveStrength > 1 ? use(EMISSIVE_STRENGTH, { emissiveStrength }) : undefined,
    };
  });
}

/**
 * A 32-bit number cannot hold a survey's coordinates, so a mesh that is far from the origin for its
 * size is stored around its middle. Its node's translation has 64 bits.
 */
function placementOf({ positions, positionRemainders }: MeshFile): {
  positions: Float32Array;
  translation?: number[];
} {
  if (!positionRemainders) return { positions };
  const { min, max } = boundsOf(positions);
  const middle = min.map((low, axis) => Math.round((low + max[axis]) / 2));
  if (Math.hypot(...middle) < Math.hypot(...min.map((low, axis) => max[axis] - low))) {
    return { positions };
  }
  return {
    positions: positions.map((value, at) => value - middle[at % 3] + positionRemainders[at]),
    translation: middle,
  };
}

export async function readMeshFile(
  path: string,
  bytes: Uint8Array,
  sources: Sources,
): Promise<Model> {
  await init();
  const { base, name } = parse(path);
  const mesh = readMesh(bytes, { name: base });
  const model: Model = {
    json: { asset: { version: "2.0", generator: "hexnap" }, scene: 0, scenes: [{ nodes: [0] }] },
    views: [],
    images: [],
  };
  const add = (array: Float32Array | Uint32Array, itemSize: number): number =>
    addAccessor(model, { array, itemSize, normalized: false });

  const { normal, uv, color } = mesh.attributes;
  const { positions, translation } = placementOf(mesh);
  const attributes: Attributes = { POSITION: add(positions, 3) };
  // Without normals a mesh is shaded flat, which is free and stays right at every level.
  if (normal && !/\.stl(\.gz)?$/i.test(base)) attributes.NORMAL = add(normal.array, 3);
  const flipV = (value: number, at: number): number => (at % 2 === 1 ? 1 - value : value);
  if (uv) attributes.TEXCOORD_0 = add(uv.array.map(flipV), 2);
  if (color) attributes.COLOR_0 = add(color.array.map(toLinear), color.itemSize);

  const groups = mesh.groups ?? [{ start: 0, count: mesh.indices.length, materialIndex: 0 }];
  const primitives = groups.map(({ start, count, materialIndex }) => ({
    attributes,
    indices: add(mesh.indices.subarray(start, start + count), 1),
    material: materialIndex,
  }));
  const library = readLibrary(path, mesh, sources);
  model.json.materials = materialsOf(model, mesh.materials ?? [""], library, sources);
  model.json.meshes = [{ name, primitives }];
  model.json.nodes = [{ name, mesh: 0, translation }];
  return model;
}
