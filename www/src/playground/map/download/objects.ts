// The model files that the build wrote, and which of them each object on the map uses.

import { type Manifest, type ManifestAsset, readManifest } from "hexnap/loader";

import type { Place } from "../../../shared/geometry.js";
import { showProblem } from "../../../shared/messages.js";
import type { PlacedObject, Scenario } from "../../scenario/scenario.js";
import { inTime } from "./link.js";

export interface MapObject extends Place {
  /** The object's index among the scenario's objects. */
  id: number;
  kind: string;
  name: string;
  bytes: number;
  required: boolean;
  /** An object from the viewer's own catalogue has no model. */
  asset?: ManifestAsset;
}

export interface ObjectList {
  manifest: Manifest;
  objects: MapObject[];
  /** The size of the model files that the objects use, each counted once. */
  modelBytes: number;
  /** The size of the model files and of the viewer's own objects. */
  bytes: number;
}

export const MODELS_URL = new URL("models/", document.baseURI);

/** Stands in for the list of models until it has come, and for good if it does not. */
export const NO_MODELS: Manifest = { format: "hexnap-manifest", version: 1, assets: [] };

/** Fetches the list of models. Without it the map lacks those objects, but the rest still runs. */
export async function fetchManifest(): Promise<Manifest> {
  try {
    const response = await inTime(fetch(new URL("manifest.json", MODELS_URL)));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return withPlinth(readManifest(await inTime(response.text())));
  } catch (cause) {
    showProblem("Could not load the list of models", cause, { lasting: true });
    return NO_MODELS;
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

/** Deals each kind's models to those of its objects that have no size of their own. */
export function objectListOf(manifest: Manifest, placed: PlacedObject[]): ObjectList {
  const objects = placed.flatMap((object, id): MapObject[] => {
    const { kind, x, y, z, bytes, required = false } = object;
    const common = { id, kind, x, y, z, required };
    if (bytes !== undefined) return [{ ...common, bytes, name: `${kind} ${object.id}` }];
    const models = manifest.assets.filter((asset) => asset.kind === kind);
    // Models are dealt by id, so that erasing one object leaves the others their models.
    const asset = models.at(object.id % models.length);
    return asset ? [{ ...common, asset, bytes: asset.bytes, name: nameOf(asset) }] : [];
  });
  const used = new Set(objects.flatMap(({ asset }) => (asset ? filesOf(asset) : [])));
  const modelBytes = bytesOf(manifest.assets.filter(({ path }) => used.has(path)));
  const bytes = modelBytes + bytesOf(objects.filter(({ asset }) => !asset));
  return { manifest, objects, modelBytes, bytes };
}

const bytesOf = (files: { bytes: number }[]): number =>
  files.reduce((sum, { bytes }) => sum + bytes, 0);

/** The kinds that any activity weighs, then any others on the map. */
export function kindsOf({ importance, objects }: Scenario): string[] {
  const kinds = new Set(Object.values(importance).flatMap(Object.keys));
  for (const { kind } of objects) kinds.add(kind);
  return [...kinds];
}

/** A kind that the activity leaves out is worth nothing. */
export function importanceOf({ importance, activity }: Scenario, kind: string): number {
  return Object.hasOwn(importance[activity], kind) ? importance[activity][kind] : 0;
}

export const filesOf = ({ path, needs = [] }: ManifestAsset): string[] => [path, ...needs];

/** "enemy/3.hxm" is "enemy 3". */
const nameOf = ({ path }: ManifestAsset): string => path.replace(/\.\w+$/, "").replace("/", " ");
