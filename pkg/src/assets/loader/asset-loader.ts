import { checkData, checkRange, describe, invalid } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import { checkFactory, FROM_FACTORY, Owned } from "../../runtime/owned.js";
import { plannerWasm } from "../../runtime/planner-wasm.js";
import { POSITION } from "../planner/planner.js";
import type { SkipReason, StreamBattery, StreamPosition } from "../planner/types.js";
import { AssetIndex } from "./asset-index.js";
import { Budget } from "./budget.js";
import { AssetCache } from "./cache.js";
import type { LoaderContext } from "./context.js";
import type { Events } from "./delivery.js";
import { Downloads } from "./downloads.js";
import { locate } from "./http/locate.js";
import {
  checkPosition,
  readPlacement,
  readPlacements,
  type Manifest,
  type Placement,
} from "./manifest.js";
import { Standings } from "./memory/standings.js";
import { checkScreen, Detail } from "./planning/detail.js";
import { Proximity } from "./planning/proximity.js";
import { Walks } from "./planning/walks.js";
import { readSettings } from "./settings.js";
import type {
  AssetLoaderEvents,
  AssetLoaderOptions,
  AssetStatus,
  LoaderWorld,
  PlayerView,
} from "./types.js";

/** Downloads a level's assets as the player nears them, best first, within a hard budget. */
export class AssetLoader {
  readonly #downloads: Owned<Downloads>;
  readonly #context: LoaderContext;
  readonly #detail: Detail;
  /** The keys of `importance`. */
  readonly activities: readonly string[];
  /** The manifest that the loader was opened with, and the placements that it started with. */
  readonly manifest: Manifest & { objects: Placement[] };

  private constructor(
    key: symbol,
    manifest: Manifest & { objects: Placement[] },
    context: LoaderContext,
    options: AssetLoaderOptions,
  ) {
    checkFactory(key, "await AssetLoader.open(manifest, options)");
    this.manifest = manifest;
    this.activities = Object.keys(options.importance);
    this.#context = context;
    this.#detail = new Detail(context.assetIndex, options);
    this.#downloads = new Owned("AssetLoader", new Downloads(context));
  }

  /** Takes a manifest or its URL. It needs no `init()`, and fetches no asset before `update`. */
  static async open(
    source: string | URL | Manifest,
    options: AssetLoaderOptions,
  ): Promise<AssetLoader> {
    const settings = readSettings(options);
    const walks = new Walks(options.visionRadius);
    walks.use("AssetLoader: world", options.world);
    const { importance, totalBytes, visionRadius, policy, threshold, battery } = options;
    const [{ manifest, folder }] = await Promise.all([
      locate(source, options.baseUrl, settings),
      plannerWasm.loadUnlessCore(),
    ]);
    const objects = options.objects
      ? readPlacements(options.objects, manifest.assets)
      : manifest.objects;
    if (!objects) throw invalid("AssetLoader: objects is required when the manifest has none");
    const assetIndex = new AssetIndex(manifest.assets, objects, folder);
    const cache = await AssetCache.open(settings, assetIndex);
    const planning = { importance, totalBytes, visionRadius, policy, threshold, battery };
    const planner = assetIndex.openPlanner(planning);
    const proximity = new Proximity(assetIndex, options);
    proximity.distances = walks;
    const standings = new Standings(assetIndex, options);
    const events: Events = new Emitter(["level", "place", "unload", "progress", "error"]);
    const budget = new Budget(planner, totalBytes, battery);
    const context = {
      planner,
      budget,
      assetIndex,
      proximity,
      standings,
      walks,
      cache,
      settings,
      events,
    };
    return new AssetLoader(FROM_FACTORY, { ...manifest, objects }, context, options);
  }

  /** Plans a round from where the player is. Call it as often as each frame. */
  update(view: PlayerView): void {
    const downloads = this.#downloads.get();
    checkData("update", view, {
      ...POSITION,
      activity: "string",
      jumped: "boolean?",
      screen: "object?",
    });
    const { x, y, z, activity, jumped } = view;
    // The view is checked before the queue changes, so that a refused call has no effect.
    checkPosition("update", view);
    if (view.screen) checkScreen(view.screen);
    this.#context.proximity.checkActivity(activity);
    this.#detail.update(view);
    downloads.update({ x, y, z, activity, jumped });
  }

  /**
   * Adds an object, whose id may be one that was removed. If the game has its file, a `place` event
   * comes before this returns. Otherwise the object is among those of the file's `level` event.
   */
  add(placement: Placement): void {
    const downloads = this.#downloads.get();
    const object = readPlacement("placement", placement);
    const asset = this.#context.assetIndex.add(object);
    this.#detail.placementsChanged(asset);
    if (asset.given) {
      const event = { asset: object.asset, object: Object.freeze({ ...object }) };
      this.#context.events.emit("place", event);
    }
    downloads.placementsChanged(asset);
  }

  /** Moves an object. Call it as often as each frame. */
  move(id: number, position: StreamPosition): void {
    const downloads = this.#downloads.get();
    checkData("move", position, POSITION);
    checkPosition("move", position);
    this.#context.assetIndex.move(id, position);
    this.#detail.placementsChanged(this.#context.assetIndex.assetOf(id));
    downloads.placementMoved();
  }

  /** Removes an object. A file that nothing uses stops coming, and is the first to be unloaded. */
  remove(id: number): void {
    const downloads = this.#downloads.get();
    const asset = this.#context.assetIndex.assetOf(id);
    this.#context.assetIndex.remove(id);
    this.#detail.placementsChanged(asset);
    downloads.placementsChanged(asset);
  }

  /**
   * Says what a file's latest level takes now that the game has decoded it. Files that are still to
   * come are expected to grow alike.
   */
  setMemoryCost(asset: string, bytes: number): void {
    const downloads = this.#downloads.get();
    const file = this.#context.assetIndex.byPath.get(asset);
    if (!file) {
      throw new HexnapError("unknown-id", `asset ${describe(asset)} is not in the manifest`);
    }
    downloads.memory.setCost(file, checkRange("bytes", bytes, { min: 0, below: Infinity }));
    downloads.wake();
  }

  /**
   * Adds a listener, and returns a function that removes it. What a listener throws goes to the
   * console.
   */
  on<Type extends keyof AssetLoaderEvents>(
    type: Type,
    listener: (event: AssetLoaderEvents[Type]) => unknown,
  ): () => void {
    return this.#live.events.on(type, listener as never);
  }

  /**
   * Every byte of a reply's body that was read: files, failed tries, error pages, and what a server
   * without ranges sends again. A compressed reply counts at its full size, and so does one from
   * the browser's HTTP cache.
   */
  get receivedBytes(): number {
    return this.#live.budget.receivedBytes;
  }

  /**
   * The bytes that count against the limit: those received, and those requested and then cut off,
   * which the server may have sent. It leaves out the manifest, the wasm, headers, redirects,
   * requests that got no reply, and what is in flight when the loader hangs up on a server that
   * ignores `Range`. It also leaves out the part of an error page past 65,536 bytes or past the
   * budget, and without BYOB reads the part of one chunk that passes the budget.
   */
  get spentBytes(): number {
    return this.#live.budget.spentBytes;
  }

  /** The bytes that are planned and have not come. */
  get pendingBytes(): number {
    return this.#downloads.get().pendingBytes;
  }

  /** What counts against `memoryBytes`: the files that the game and the loader hold, or are loading. */
  get usedMemoryBytes(): number {
    return this.#downloads.get().memory.usedBytes;
  }

  /** The tighter of the total and the battery's allowance. */
  get limitBytes(): number {
    return this.#live.budget.limitBytes;
  }

  /** Whether a request is open, and so the radio is in use. */
  get isFetching(): boolean {
    return this.#downloads.get().isFetching;
  }

  /** The status of a placed object. */
  status(id: number): AssetStatus {
    const downloads = this.#downloads.get();
    const asset = this.#context.assetIndex.assetOf(id);
    if (asset.delivered?.bytes === asset.entry.bytes) return "complete";
    const files = [...asset.reachable("needs")].filter((file) => file === asset || !file.delivered);
    if (files.some((file) => !file.delivered && file.reported)) return "failed";
    const phases = files.map((file) => downloads.phase(file));
    // A file that the object needs may be downloading only for another object.
    const isComing =
      downloads.phase(asset) || files.every((file, at) => file.verified || phases[at]);
    if (isComing && phases.includes("loading")) return "loading";
    if (isComing && phases.includes("queued")) return "queued";
    if (asset.delivered) return "partial";
    if (files.some((file) => file.lacksRoom)) return "skipped";
    const { planner } = this.#context;
    if (asset.wasEvicted && (planner.whySkipped(id) ?? "cancelled") === "cancelled") {
      return "unloaded";
    }
    const status = planner.status(id);
    return status === "unseen" || (asset.isUnloaded && status !== "skipped") ? "unseen" : "skipped";
  }

  /** Why a skipped object was passed over when it was last in view. */
  whySkipped(id: number): SkipReason | undefined {
    if (this.status(id) !== "skipped") return undefined;
    const files = [...this.#context.assetIndex.assetOf(id).reachable("needs")];
    const reason = this.#context.planner.whySkipped(id) ?? "cancelled";
    return reason === "capped" || files.some((file) => file.lacksRoom) ? "over-memory" : reason;
  }

  /** Changes or lifts the option `world`. The queue follows within a second. */
  setWorld(world: LoaderWorld | Promise<LoaderWorld> | undefined): void {
    this.#live.walks.use("setWorld: world", world);
  }

  /** Sets a new total, which counts what was spent. Downloads that no longer fit stop at once. */
  setTotalBytes(bytes: number): void {
    this.#live.budget.setTotalBytes(bytes);
    this.#downloads.get().limitChanged();
  }

  /** Changes or lifts the battery's limit. Downloads that no longer fit stop at once. */
  setBattery(battery: StreamBattery | undefined): void {
    this.#live.budget.setBattery(battery);
    this.#downloads.get().limitChanged();
  }

  /**
   * Resolves when every required object in view has had a `level` event. Before the first `update`
   * it waits for one. It rejects if such an object fails or does not fit the budget, or the loader
   * is freed, and may then be called again.
   */
  playable(): Promise<void> {
    return this.#downloads.get().playable();
  }

  /** Resolves when every planned download is in the cache or has failed, or the loader is freed. */
  idle(): Promise<void> {
    return this.#downloads.get().idle();
  }

  /** Stops every download. No event follows. */
  free(): void {
    this.#downloads.free();
  }

  get #live(): LoaderContext {
    this.#downloads.get();
    return this.#context;
  }
}
