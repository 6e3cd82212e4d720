// The model files that the build wrote, and which of them each object on the map uses.

import { type Manifest, type ManifestAsset, readManifest } from "hexnap/loader";

import { showProblem } from "../../page/messages.js";
import type { Scenario } from "../../scenario/scenario.js";

export interface MapObject {
  id: number;
  kind: string;
  x: number;
  y: number;
  asset: ManifestAsset;
}

export interface Catalogue {
  manifest: Manifest;
  objects: MapObject[];
  importance: Scenario["importance"];
  /** Of the files that the objects use, each counted once. */
  bytes: number;
}

export const MODELS_URL = new URL("models/", document.baseURI);

/** Without its manifest the map has no objects, and the rest of it still runs. */
export async function fetchManifest(): Promise<Manifest> {
  try {
    const response = await fetch(new URL("manifest.json", MODELS_URL));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return withPlinth(readManifest(await response.text()));
  } catch (cause) {
    showProblem("Could not load the list of models", cause);
    return { format: "hexnap-manifest", version: 1, assets: [] };
  }
}

/** A mesh stream names no other file, so the game says that every model stands on the plinth. */
function withPlinth(manifest: Manifest): Manifest {
  const needs = manifest.assets.filter(({ kind }) => kind === "shared").map(({ path }) => path);
  const assets = manifest.assets.map((each) =>
    each.kind === "shared" ? each : { ...each, needs },
  );
  return { ...manifest, assets };
}

/** Deals each kind's models to its objects in turn. */
export function catalogueOf(manifest: Manifest, { objects, importance }: Scenario): Catalogue {
  const dealt = new Map<string, number>();
  const placed = objects.flatMap(({ id, kind, x, y }) => {
    const models = manifest.assets.filter((asset) => asset.kind === kind);
    const turn = dealt.get(kind) ?? 0;
    dealt.set(kind, turn + 1);
    return models.length ? [{ id, kind, x, y, asset: models[turn % models.length] }] : [];
  });
  const used = new Set(placed.flatMap(({ asset }) => filesOf(asset)));
  const bytes = manifest.assets.reduce(
    (sum, each) => sum + (used.has(each.path) ? each.bytes : 0),
    0,
  );
  return { manifest, objects: placed, importance, bytes };
}

export const filesOf = ({ path, needs = [] }: ManifestAsset): string[] => [path, ...needs];

/** "enemy/3.hxm" is "enemy 3". */
export const nameOf = ({ path }: ManifestAsset): string =>
  path.replace(/\.\w+$/, "").replace("/", " ");
