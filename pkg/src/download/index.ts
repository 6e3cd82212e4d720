export { HexnapError } from "../errors.js";
export { readManifest } from "./manifest.js";
export type { Manifest, ManifestAsset, ManifestLevel, Placement } from "./manifest.js";
