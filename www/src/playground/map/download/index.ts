import {
  type MeshLevel,
  ProgressiveMesh,
  type SkipReason,
  type StreamStatus,
  type World,
} from "hexnap";
import {
  type AssetLevelEvent,
  AssetLoader,
  type AssetStatus,
  type ManifestAsset,
} from "hexnap/loader";

import { type Place, distance3d } from "../../../shared/geometry.js";
import { causeInWords } from "../../../shared/messages.js";
import type { Scenario } from "../../scenario/scenario.js";
import { PacedLink } from "./link.js";
import { MODELS_URL, type ObjectList, filesOf } from "./objects.js";

const STATUSES: Record<AssetStatus, StreamStatus> = {
  unseen: "unseen",
  queued: "chosen",
  loading: "chosen",
  partial: "streamed",
  complete: "streamed",
  skipped: "skipped",
  failed: "skipped",
  unloaded: "unseen",
};

/** What has arrived of one file. */
export interface Arrival {
  receivedBytes: number;
  /** When the latest bytes came, on the download's `clockMs`. */
  changedMs: number;
  /** The finest level so far. */
  mesh?: MeshLevel;
  problem?: string;
}

/** One `AssetLoader` at work on the selected player's walk, and the meshes that it has brought. */
export class Download {
  /** What has arrived of each file, by its path. */
  readonly arrivals = new Map<string, Arrival>();
  /** Changes whenever the map's objects should be drawn again. */
  look = {};
  clockMs = 0;
  readonly #link = new PacedLink();
  readonly #streams = new Map<string, ProgressiveMesh>();
  readonly #objectList: ObjectList;
  /** The objects that have been in range. */
  readonly #met = new Set<number>();
  readonly #scenario: Scenario;
  readonly #onChange: () => void;
  #loader: AssetLoader | undefined;
  /** Where the player last was. */
  #last: { place: Place; world: World } | undefined;
  /** Why the loader could not be opened. */
  #problem: string | undefined;
  #freed = false;

  constructor(objectList: ObjectList, scenario: Scenario, onChange: () => void) {
    this.#objectList = objectList;
    this.#scenario = scenario;
    this.#onChange = onChange;
    this.#open().catch((cause: unknown) => {
      this.#problem = causeInWords(cause);
      this.#changed();
    });
  }

  get receivedBytes(): number {
    return this.#loader?.receivedBytes ?? 0;
  }

  /** An object is unseen until it comes in range, even if another object has brought its model. */
  status(id: number): StreamStatus {
    if (!this.#met.has(id)) return "unseen";
    return STATUSES[this.#loader?.status(id) ?? "unseen"];
  }

  whySkipped(id: number): SkipReason | undefined {
    return this.#loader?.whySkipped(id);
  }

  /** Why a model cannot be shown: its own file has failed, or one that it needs. */
  problemOf(asset: ManifestAsset): string | undefined {
    const problems = filesOf(asset).map((path) => this.arrivals.get(path)?.problem);
    return this.#problem ?? problems.find(Boolean);
  }

  /** Plans one round, with the player at this place. What is a long walk away counts for less. */
  plan({ x, y, z }: Place, world: World): void {
    const { visionRadius, activity } = this.#scenario;
    for (const object of this.#objectList.objects) {
      if (distance3d(object, { x, y, z }) <= visionRadius) this.#met.add(object.id);
    }
    this.#last = { place: { x, y, z }, world };
    this.#loader?.setWorld(world);
    this.#loader?.update({ x, y, z, activity });
    this.#changed();
  }

  advance(elapsedMs: number, bytesPerSecond: number): void {
    this.clockMs += elapsedMs;
    this.#link.carry((bytesPerSecond * elapsedMs) / 1000);
  }

  free(): void {
    this.#freed = true;
    this.#loader?.free();
    for (const stream of this.#streams.values()) stream.free();
  }

  async #open(): Promise<void> {
    const { manifest, objects, modelBytes } = this.#objectList;
    const { importance, visionRadius, planner, budgetShare } = this.#scenario;
    if (modelBytes === 0) return;
    const loader = await AssetLoader.open(manifest, {
      importance,
      visionRadius,
      policy: planner,
      totalBytes: Math.round(modelBytes * budgetShare),
      objects: objects.flatMap(({ id, kind, x, y, z, required, asset }) =>
        asset ? [{ id, kind, x, y, z, required, asset: asset.path }] : [],
      ),
      baseUrl: MODELS_URL,
      // Each download starts from nothing, or the policies could not be compared.
      cache: false,
      fetch: this.#link.fetch,
      // A paused match must not be taken for a stall, so the link times the server instead.
      stallMs: Infinity,
      // A failure shows at once. The loader still tries the file again every few seconds.
      retries: 0,
    });
    if (this.#freed) return loader.free();
    this.#loader = loader;
    loader.on("progress", ({ asset }) => {
      const receivedBytes = this.#link.reachedBytes.get(new URL(asset, MODELS_URL).pathname) ?? 0;
      this.#note(asset, { receivedBytes });
    });
    loader.on("level", (event) => this.#refine(event));
    loader.on("error", ({ asset, error }) => this.#fail(asset, error));
    if (this.#last) this.plan(this.#last.place, this.#last.world);
  }

  #refine({ asset: path, bytes, added, offset }: AssetLevelEvent): void {
    try {
      if (offset === 0) this.#streams.get(path)?.free();
      const known = offset > 0 ? this.#streams.get(path) : undefined;
      const stream = known ?? ProgressiveMesh.fromBytes(bytes);
      this.#streams.set(path, stream);
      if (known) stream.setTriangles(stream.append(added));
      this.#note(path, { mesh: stream.toMesh(), problem: undefined });
      this.#changed();
    } catch (cause) {
      this.#fail(path, cause);
    }
  }

  #fail(path: string, cause: unknown): void {
    this.#note(path, { problem: causeInWords(cause) });
    this.#changed();
  }

  #note(path: string, news: Partial<Arrival>): void {
    const old = this.arrivals.get(path);
    this.arrivals.set(path, { receivedBytes: 0, ...old, ...news, changedMs: this.clockMs });
    this.#onChange();
  }

  #changed(): void {
    this.look = {};
    this.#onChange();
  }
}
