// The level's placements and the assets that they use. It keeps the planner's catalogue in step.

import { checkIndex, describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { checkObject } from "../planner/catalogue.js";
import { rawPlannerOf, StreamPlanner } from "../planner/planner.js";
import type { SceneObject, SharedFile, StreamPlannerOptions } from "../planner/types.js";
import { Asset } from "./asset.js";
import type { ManifestAsset, Placement } from "./manifest.js";
import { straightDistance, type Point } from "./planning/distances.js";

export class AssetIndex {
  /** The assets that are or were placed, or needed by one that is. */
  readonly assets: Asset[] = [];
  readonly byPath: ReadonlyMap<string, Asset>;
  readonly byPlannerId = new Map<number, Asset>();
  readonly placements = new Map<number, Placement>();
  readonly #used = new Set<Asset>();
  #planner!: StreamPlanner;
  /** Shared files take ids from the top, where a game's own are unlikely to be. */
  #spareId = 2 ** 32 - 1;
  /** Something has changed that may make a cached file, or more of one, worth reading. */
  hasNews = false;

  constructor(entries: ManifestAsset[], objects: Placement[], folder: URL) {
    this.byPath = new Map(entries.map((entry) => [entry.path, new Asset(entry, folder)]));
    const placed = new Set<Asset>();
    for (const object of objects) placed.add(this.#list({ ...object }));
    for (const asset of this.#use(placed)) {
      asset.isShared = asset.objects.length !== 1 || asset.neededBy.length > 0;
      this.#number(asset, asset.isShared ? this.#takeSpareId() : asset.objects[0].id);
    }
  }

  /** Makes the planner. Call it once the assets know what the cache holds. */
  openPlanner(options: Omit<StreamPlannerOptions, "objects" | "shared">): StreamPlanner {
    const shared = this.assets.filter((asset) => asset.isShared).map(describeFile);
    const objects = this.assets.flatMap((asset) => {
      const needs = needsOf(asset);
      return asset.objects.map((object) => this.#describe(object, needs));
    });
    return (this.#planner = new StreamPlanner({ objects, shared, ...options }));
  }

  placementOf(id: number): Placement {
    const object = this.placements.get(checkIndex("id", id));
    if (!object) throw new HexnapError("unknown-id", `no object has the id ${id}`);
    return object;
  }

  assetOf(id: number): Asset {
    return this.byPath.get(this.placementOf(id).asset)!;
  }

  /** How far a placement reaches from its position. */
  sizeOf({ asset, scale = 1 }: Placement): number {
    return (this.byPath.get(asset)!.entry.radius ?? 0) * scale;
  }

  /** The straight distance to a placement's nearest part. */
  gapTo(object: Placement, point: Point): number {
    return Math.max(0, straightDistance(point, object) - this.sizeOf(object));
  }

  /** The placements that reach within a radius of a point, by rising id. */
  near(point: Point, radius: number): Placement[] {
    const ids = rawPlannerOf(this.#planner).near(point.x, point.y, point.z, radius).sort();
    return Array.from(ids, (id) => this.placements.get(id)!);
  }

  /** Adds a checked placement, and returns its asset. */
  add(object: Placement): Asset {
    const { id } = object;
    if (this.placements.has(id)) throw invalid(`two objects have the id ${id}`);
    const asset = this.byPath.get(object.asset);
    if (!asset) throw invalid(`add: ${describe(object.asset)} is not in the manifest`);
    for (const file of this.#use(new Set([asset]))) {
      this.#number(file, this.#takeSpareId());
      this.#planner.addShared(describeFile(file));
    }
    // The planner's limits are checked first, so that a refusal leaves no file half shared.
    const files = [...asset.reachable("needs")];
    checkObject(
      "placement",
      this.#describe(
        object,
        files.map((file) => file.plannerId),
      ),
    );
    for (const file of files.filter((it) => !it.isShared).reverse()) {
      this.#share(file);
      this.#planner.add(this.#describe(file.objects[0], needsOf(file)));
    }
    const namesake = this.byPlannerId.get(id);
    if (namesake) this.#share(namesake);
    this.#planner.add(this.#describe(object, needsOf(asset)));
    this.hasNews = true;
    return this.#list(object);
  }

  move(id: number, { x, y, z }: Point): void {
    const [object, asset] = [this.placementOf(id), this.assetOf(id)];
    this.#planner.move(id, { x, y, z });
    [object.x, object.y] = [x, y];
    if (z !== undefined) object.z = z;
    else if (object.z !== undefined) delete object.z;
    asset.noteMove();
    this.hasNews ||= !asset.delivered;
  }

  /** Removes a placement. Its file keeps all that is planned of it, for the next one. */
  remove(id: number): void {
    const [object, asset] = [this.placementOf(id), this.assetOf(id)];
    if (asset.isShared) this.#planner.remove(id);
    else this.#share(asset);
    this.placements.delete(id);
    asset.removeObject(object);
    for (const file of asset.reachable("needs")) file.wantedBy.delete(object);
    this.hasNews = true;
  }

  setUsefulBytes(asset: Asset, bytes: number): void {
    if (bytes === asset.usefulBytes) return;
    asset.usefulBytes = bytes;
    this.#planner.cap(asset.plannerId, asset.capBytes);
    this.hasNews ||= !!asset.spareLevel;
  }

  setFittingBytes(asset: Asset, bytes: number): void {
    asset.fittingBytes = bytes;
    this.#planner.cap(asset.plannerId, asset.capBytes);
  }

  #list(object: Placement): Asset {
    const asset = this.byPath.get(object.asset)!;
    asset.addObject(object);
    this.placements.set(object.id, object);
    return asset;
  }

  /** Links these assets and all that they need, and returns those that were not in use. */
  #use(assets: Set<Asset>): Asset[] {
    const start = this.assets.length;
    for (const asset of assets) {
      if (this.#used.has(asset)) continue;
      this.#used.add(asset);
      this.assets.push(asset);
      for (const path of asset.entry.needs ?? []) {
        const need = this.byPath.get(path)!;
        asset.needs.push(need);
        need.neededBy.push(asset);
        assets.add(need);
      }
    }
    return this.assets.slice(start);
  }

  #takeSpareId(): number {
    while (this.placements.has(this.#spareId)) this.#spareId--;
    return this.#spareId--;
  }

  #number(asset: Asset, id: number): void {
    asset.plannerId = id;
    this.byPlannerId.set(id, asset);
  }

  /** Makes an asset a shared file with a new id. The planner drops the object that owned it. */
  #share(asset: Asset): void {
    const id = this.#takeSpareId();
    rawPlannerOf(this.#planner).share(asset.plannerId, id);
    this.byPlannerId.delete(asset.plannerId);
    this.#number(asset, id);
    asset.isShared = true;
  }

  #describe(object: Placement, needs: number[]): SceneObject {
    const asset = this.byPath.get(object.asset)!;
    const { id, kind = asset.entry.kind, x, y, z, required } = object;
    const own = asset.isShared ? { bytes: 0 } : describeFile(asset);
    return { ...own, id, kind, x, y, z, radius: this.sizeOf(object), required, needs };
  }
}

function describeFile({ plannerId, entry: { bytes, levels }, heldBytes }: Asset): SharedFile {
  return { id: plannerId, bytes, levels, cachedBytes: heldBytes };
}

/** The ids of the shared files that a placement of this asset needs, in the order of fetching. */
function needsOf(asset: Asset): number[] {
  const files = [...asset.reachable("needs")].filter((file) => file.isShared);
  return files.reverse().map(({ plannerId }) => plannerId);
}
