// Keeps track of the builds that objects wait for.

import type { BufferGeometry, Mesh } from "three";

import type { ProgressiveMesh } from "../../frames/mesh/index.js";
import { HexnapError } from "../../runtime/errors.js";
import { sleep } from "../../runtime/sleep.js";
import { type Drawn, drawnBy, editCount } from "../geometry/read.js";
import type { ModelRegistry } from "../lod/registry.js";
import type { SceneLodOptions } from "../lod/types.js";
import type { Builder, BuildOrder } from "../workers/builder.js";
import { type Refusal } from "./refusals.js";

/** A build under way, and the objects that wait for it. */
export interface Job {
  objects: Set<Mesh>;
  done: Promise<void>;
}

interface Outcomes {
  /** `objects` is empty if all have left or changed their geometry. */
  built(objects: Mesh[], geometry: BufferGeometry, key: string, mesh: ProgressiveMesh): void;
  refused(object: Mesh, refusal: Refusal): void;
}

export class Builds {
  readonly #options: SceneLodOptions;
  readonly #registry: ModelRegistry;
  readonly #outcomes: Outcomes;
  readonly #jobs = new Map<string, Job>();
  #builder: Builder | undefined;

  constructor(options: SceneLodOptions, registry: ModelRegistry, outcomes: Outcomes) {
    this.#options = options;
    this.#registry = registry;
    this.#outcomes = outcomes;
  }

  get hasStarted(): boolean {
    return this.#jobs.size > 0 || this.#builder !== undefined;
  }

  /** Imports the builder on demand, so that a page that only loads baked scenes does not fetch it. */
  async loadBuilder(): Promise<Builder> {
    const { lockBorder, changeTopology, attributeWeights, worker = true } = this.#options;
    const { Builder } = await import("../workers/builder.js").catch((cause: unknown) => {
      throw new HexnapError("load-failed", `could not load the builder: ${String(cause)}`, {
        cause,
      });
    });
    return (this.#builder ??= new Builder(
      { lockBorder, changeTopology, attributeWeights },
      worker,
    ));
  }

  async build(order: BuildOrder): Promise<ProgressiveMesh | undefined> {
    return (await this.loadBuilder()).build(order);
  }

  /** Objects with the same key share one build. */
  join(object: Mesh, key: string, drawn: Drawn, delayMs: number): Job {
    let job = this.#jobs.get(key);
    if (!job) {
      const objects = new Set<Mesh>();
      job = { objects, done: this.#build(key, object.geometry, drawn, objects, delayMs) };
      this.#jobs.set(key, job);
    }
    job.objects.add(object);
    return job;
  }

  /** A batch holds many geometries, so its driver asks for their builds, now and as they change. */
  joinBatch(object: Mesh): Job {
    const objects = new Set([object]);
    const isWanted = (): boolean => objects.size > 0;
    const build = (geometry: BufferGeometry): Promise<ProgressiveMesh | undefined> => {
      const drawn = drawnBy({ geometry, material: object.material });
      const hasUnknownNeighbours = this.#options.lockBorder !== false;
      return this.build({ geometry, drawn, isWanted, hasUnknownNeighbours });
    };
    const done = import("../copies/batched.js")
      .then(async ({ BatchedCopies }) => {
        if (isWanted()) await new BatchedCopies(this.#registry, object, build).rebuild();
      })
      .catch(({ message }: Error) => {
        if (isWanted()) this.#outcomes.refused(object, { reason: "build-failed", message });
      });
    this.#jobs.set(object.uuid, { objects, done });
    return { objects, done };
  }

  leave(object: Mesh): void {
    for (const job of this.#jobs.values()) job.objects.delete(object);
    this.#jobs.delete(object.uuid);
  }

  /** Ends the builds of a geometry, and returns the objects that waited for them. */
  cancel(geometry: BufferGeometry): Mesh[] {
    return [...this.#jobs].flatMap(([key, job]) => {
      const waiting = [...job.objects].filter((object) => object.geometry === geometry);
      if (waiting.length === 0) return [];
      this.#jobs.delete(key);
      job.objects.clear();
      return waiting;
    });
  }

  stop(): void {
    for (const job of this.#jobs.values()) job.objects.clear();
    this.#builder?.stop();
  }

  /** Never rejects: a mesh that cannot be built is listed, and the scene goes on without it. */
  async #build(
    key: string,
    geometry: BufferGeometry,
    drawn: Drawn,
    objects: Set<Mesh>,
    delayMs: number,
  ): Promise<void> {
    const edits = editCount(geometry);
    const isCurrent = (): boolean => this.#jobs.get(key)?.objects === objects;
    const isWanted = (): boolean => {
      // From here on, an object that wants this geometry needs a new job.
      if (objects.size === 0 && isCurrent()) this.#jobs.delete(key);
      return objects.size > 0;
    };
    let mesh: ProgressiveMesh | undefined;
    let refusal: Refusal | undefined;
    try {
      if (delayMs > 0) {
        await sleep(delayMs);
        if (!isWanted()) return;
      }
      mesh = await this.build({ geometry, drawn, isWanted });
    } catch (error) {
      refusal = { reason: "build-failed", message: (error as Error).message };
    }
    const isGood = isCurrent() && this.#jobs.delete(key) && !this.#registry.isFreed;
    if (editCount(geometry) !== edits) {
      refusal = { reason: "dynamic", message: "its geometry was edited while it was being built" };
    }
    const waiting = [...objects].filter((object) => object.geometry === geometry);
    if (!mesh || refusal || !isGood) mesh?.free();
    else this.#outcomes.built(waiting, geometry, key, mesh);
    if (refusal) for (const object of waiting) this.#outcomes.refused(object, refusal);
  }
}
