import { type Camera, Group, Vector3 } from "three";

import type { AssetLoader } from "../../assets/loader/asset-loader.js";
import type { Placement } from "../../assets/loader/manifest.js";
import type { Point } from "../../assets/loader/planning/distances.js";
import type { AssetErrorEvent, AssetLevelEvent } from "../../assets/loader/types.js";
import { checkData, checkIndex, checkOptions } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import { unlessFreed } from "../../runtime/owned.js";
import { SceneLod, wallsOf } from "../lod/scene-lod.js";
import type { Viewport } from "../lod/types.js";
import { checkCamera, heightOf } from "../options.js";
import { isWorld } from "../walls/slot.js";
import type { Axes } from "./axes.js";
import { NeededFiles } from "./needed-files.js";
import { isModel, type ModelContext, StreamedModel } from "./streamed-model.js";
import type { Tools } from "./template.js";
import type {
  StreamedObject,
  StreamedSceneEvents,
  StreamSceneOptions,
  StreamUpdateOptions,
} from "./types.js";

interface Parts {
  loader: AssetLoader;
  lod: SceneLod | undefined;
  tools: Promise<Tools>;
  axes: Axes;
  world: StreamSceneOptions["world"];
  /** The game gave no table of importance, so a kind that the manifest lacks would have none. */
  ignoresKinds: boolean;
}

/** A manifest's objects in a three.js group, kept in step with a loader. `streamScene` makes one. */
export class StreamedScene {
  /** Holds the objects that have come. Add it to your scene. */
  readonly group = new Group();
  /** The loader, for its budget and statuses. Change the catalogue through this scene. */
  readonly loader: AssetLoader;
  /** The triangle budget of the baked models. */
  readonly lod: SceneLod;
  readonly #parts: Parts;
  readonly #context: ModelContext;
  readonly #models = new Map<string, StreamedModel>();
  readonly #objects = new Map<number, StreamedObject>();
  /** The placements that models were given, which `move` changes, as the loader's are frozen. */
  readonly #placements = new Map<number, Placement>();
  /** The paths of the models that have had a required placement. */
  readonly #required = new Set<string>();
  readonly #events = new Emitter<{
    [Type in keyof StreamedSceneEvents]: [StreamedSceneEvents[Type]];
  }>(["appear", "disappear", "error"]);
  /** Resolves when the shared textures that have come are decoded. */
  #neededWork: Promise<void> = Promise.resolve();
  #activity: string;
  #lentWorld: unknown;
  #isDisposed = false;

  /** @internal */
  constructor(parts: Parts) {
    const { loader, lod = new SceneLod(), tools } = parts;
    this.#parts = parts;
    this.loader = loader;
    this.lod = lod;
    [this.#activity] = loader.activities;
    this.#context = {
      loader,
      lod,
      tools,
      neededFiles: new NeededFiles(loader),
      show: (object) => this.#show(object),
      hide: (object) => this.#hide(object),
      report: (asset, error) => this.#reportUnopened(asset, error),
    };
    Promise.resolve(parts.world).then(
      (world) => this.#cullWith(world),
      // The loader reports a world that fails.
      () => {},
    );
    loader.on("level", (level) => this.#take(level));
    loader.on("place", ({ asset, object }) => this.#models.get(asset)?.add(this.#track(object)));
    loader.on("unload", ({ asset }) => this.#unload(asset));
    loader.on("error", (event) => this.#report(event));
  }

  /**
   * Call once a frame, before rendering. It plans downloads from where the camera is, and sets each
   * mesh's level. Returns whether a geometry changed.
   */
  update(camera: Camera, viewport: Viewport, options: StreamUpdateOptions = {}): boolean {
    this.#assertLive();
    checkCamera(camera);
    checkOptions("update", options, {
      activity: "string?",
      position: "object?",
      jumped: "boolean?",
    });
    const { activity = this.#activity, position, jumped } = options;
    if (position) {
      checkData("update: position", position, { x: "number", y: "number", z: "number" });
    }
    const eye = this.#pointOf(camera.getWorldPosition(new Vector3()));
    const player = position ? this.#pointOf(new Vector3().copy(position)) : eye;
    const { elements } = camera.projectionMatrix;
    const isOrthographic = elements[11] === 0;
    // In perspective, the group's scale changes sizes and distances alike.
    const scale = isOrthographic ? this.group.matrixWorld.getMaxScaleOnAxis() : 1;
    const pixelsPerUnit = (scale * Math.abs(elements[5]) * heightOf(viewport)) / 2;
    this.loader.update({
      ...player,
      activity,
      jumped,
      screen: { pixelsPerUnit, isOrthographic, eye },
    });
    this.#activity = activity;
    // A listener may have disposed of the scene.
    return !this.#isDisposed && this.lod.update(camera, viewport);
  }

  /**
   * Resolves when the required objects in view are in `group`, and rejects if one cannot be loaded.
   * Nothing is fetched before the first `update`.
   */
  async playable(): Promise<void> {
    this.#assertLive();
    await this.loader.playable();
    await Promise.all([...this.#required].map(async (path) => this.#models.get(path)?.placed));
    this.#assertLive();
  }

  /** Resolves when every planned download has ended, and what came is in the scene. */
  async idle(): Promise<void> {
    this.#assertLive();
    await this.loader.idle();
    await Promise.all([this.#neededWork, ...[...this.#models.values()].map(({ work }) => work)]);
  }

  /** The object with this id, if it is in the scene now. */
  get(id: number): StreamedObject | undefined {
    return this.#objects.get(checkIndex("id", id));
  }

  /** Adds a placement. Its object appears at once if its model has come, and otherwise when it does. */
  add(placement: Placement): void {
    this.#assertLive();
    checkData("add", placement, { kind: "string?" });
    this.loader.add(this.#parts.ignoresKinds ? { ...placement, kind: undefined } : placement);
  }

  /** Moves a placement and its object. The position is in the placements' axes. */
  move(id: number, position: { x: number; y: number; z?: number }): void {
    this.#assertLive();
    this.loader.move(id, position);
    const { x, y, z } = position;
    Object.assign(this.#placements.get(id) ?? {}, { x, y, z });
    const shown = this.#objects.get(id);
    if (shown) this.#parts.axes.move(shown.object, position);
  }

  remove(id: number): void {
    this.#assertLive();
    this.loader.remove(id);
    const placement = this.#placements.get(id);
    this.#placements.delete(id);
    if (placement) this.#models.get(placement.asset)?.remove(id);
  }

  /** Adds a listener, and returns a function that removes it. */
  on<Type extends keyof StreamedSceneEvents>(
    type: Type,
    listener: (event: StreamedSceneEvents[Type]) => unknown,
  ): () => void {
    this.#assertLive();
    return this.#events.on(type, listener as never);
  }

  /** Frees the loader and every model, and takes `group` out of its parent. Safe to call twice. */
  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    for (const path of this.#models.keys()) this.#unload(path);
    this.#context.neededFiles.clear();
    this.loader.free();
    if (this.lod.world === this.#lentWorld) this.lod.world = undefined;
    if (!this.#parts.lod) this.lod.free();
    this.#events.clear();
    this.group.removeFromParent();
  }

  /** Lends the world to the `SceneLod`, unless the game has given that one of its own. */
  #cullWith(world: unknown): void {
    if (this.#isDisposed || !isWorld(world) || this.lod.world) return;
    unlessFreed(() => wallsOf(this.lod).use(world, this.group));
    this.#lentWorld = world;
  }

  #assertLive(): void {
    if (this.#isDisposed) {
      throw new HexnapError("freed", "this scene was disposed of; stream it again");
    }
  }

  #pointOf(inWorld: Vector3): Point {
    return this.#parts.axes.pointOf(this.group.worldToLocal(inWorld));
  }

  #take(level: AssetLevelEvent): void {
    const { asset, added, offset, objects } = level;
    const { neededFiles } = this.#context;
    const taken = neededFiles.take(level).catch((error) => this.#reportUnopened(asset, error));
    this.#neededWork = this.#neededWork.then(() => taken);
    if (offset > 0) return this.#models.get(asset)?.append(added);
    // A shared texture with levels has a baked scene's magic.
    if (!isModel(level) || asset.endsWith(".hxtex")) return;
    // A file starts again from 0 if its first copy proved wrong.
    this.#models.get(asset)?.dispose();
    if (this.#isDisposed) return;
    const placements = objects.map((object) => this.#track(object));
    this.#models.set(asset, new StreamedModel(level, placements, this.#context));
  }

  #track(object: Placement): Placement {
    const placement = { ...object };
    this.#placements.set(placement.id, placement);
    if (placement.required) this.#required.add(placement.asset);
    return placement;
  }

  #unload(asset: string): void {
    this.#models.get(asset)?.dispose();
    this.#models.delete(asset);
    this.#context.neededFiles.drop(asset);
  }

  #show(shown: StreamedObject): void {
    this.#parts.axes.place(shown.object, shown.placement);
    this.group.add(shown.object);
    this.#objects.set(shown.id, shown);
    this.#events.emit("appear", shown);
  }

  #hide(shown: StreamedObject): void {
    this.#objects.delete(shown.id);
    this.#events.emit("disappear", shown);
  }

  #reportUnopened(asset: string, cause: unknown): void {
    const message = `could not open ${asset}: ${String(cause)}`;
    const error =
      cause instanceof HexnapError ? cause : new HexnapError("load-failed", message, { cause });
    this.#report({ asset, error, permanent: true });
  }

  #report(event: AssetErrorEvent): void {
    if (this.#events.isHeard("error")) this.#events.emit("error", event);
    else console.error(event.error);
  }
}
