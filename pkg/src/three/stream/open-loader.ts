// Opens a loader with defaults for what `AssetLoader.open` requires.

import { AssetLoader } from "../../assets/loader/asset-loader.js";
import { locate } from "../../assets/loader/http/locate.js";
import type { Manifest, ManifestAsset } from "../../assets/loader/manifest.js";
import { readSettings } from "../../assets/loader/settings.js";
import type { AssetLoaderOptions } from "../../assets/loader/types.js";
import { plannerWasm } from "../../runtime/planner-wasm.js";

const DEFAULT_ACTIVITY = "playing";

function decodedBytesOf(asset: ManifestAsset, bytes: number): number {
  return (asset.levels?.find((level) => level.bytes === bytes) ?? asset).decodedBytes ?? bytes;
}

export async function openLoader(
  source: string | URL | Manifest,
  given: Partial<AssetLoaderOptions>,
): Promise<AssetLoader> {
  const { totalBytes = Infinity, visionRadius = Infinity, memoryCost = decodedBytesOf } = given;
  const options = {
    ...given,
    totalBytes,
    visionRadius,
    memoryCost,
    importance: given.importance ?? {},
  };
  const [{ manifest, folder }] = await Promise.all([
    locate(source, given.baseUrl, readSettings(options)),
    plannerWasm.loadUnlessCore(),
  ]);
  const objects = given.objects ?? manifest.objects ?? [];
  const kinds = [...manifest.assets, ...objects].flatMap((each) => each?.kind ?? []);
  const importance = given.importance ?? {
    [DEFAULT_ACTIVITY]: Object.fromEntries(kinds.map((kind) => [kind, 1])),
  };
  return AssetLoader.open(manifest, {
    ...options,
    importance,
    objects,
    baseUrl: new URL(".", folder),
  });
}
