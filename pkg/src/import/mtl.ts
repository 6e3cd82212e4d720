import { read_mtl } from "../wasm/import.js";
import { fileBytes } from "./file.js";

/** A material of an MTL file. Colours are as written; textures are paths with forward slashes. */
export interface MtlMaterial {
  name: string;
  /** `Kd`, from 0 to 1; white if absent. */
  color: [number, number, number];
  /** `d`, or else 1 - `Tr`; 1 if both are absent. */
  opacity: number;
  /** `Ke`, which may exceed 1; black if absent. */
  emissive: [number, number, number];
  /** `Pr`, or else 1 - sqrt(`Ns` / 1000); 1 if both are absent. */
  roughness: number;
  /** `Pm`; 0 if absent. */
  metalness: number;
  /** `map_Kd`. */
  texture?: string;
  /** The options of `map_Kd`: it is sampled at uv * scale + offset, with v upward. */
  textureScale?: [number, number];
  textureOffset?: [number, number];
  textureClamp?: boolean;
  /** `norm`. */
  normalTexture?: string;
  /** `bump` or `map_Bump`: heights by the standard, though Blender puts its normal maps here. */
  bumpTexture?: string;
  /** `map_Ke`. */
  emissiveTexture?: string;
  /** `map_d`. */
  opacityTexture?: string;
  /** The files of every other map, such as `map_Ks`, `map_Pr`, `disp` and `refl`. */
  otherTextures?: string[];
}

/** Reads the materials of an MTL file, which `MeshFile.materials` names. */
export function readMtl(file: Uint8Array | ArrayBuffer | string): MtlMaterial[] {
  return read_mtl(fileBytes(file)) as MtlMaterial[];
}
