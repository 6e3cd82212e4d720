// Runs builds one after another, in a Worker where there is one.

import type { BufferGeometry, Object3D } from "three";

import { type MeshBuildOptions, type MeshData, ProgressiveMesh } from "../../frames/mesh/index.js";
import { locksIfFoliage } from "../../frames/mesh/seams/foliage.js";
import { builderUrl, builderWasm } from "../../runtime/builder-wasm.js";
import { type IndexedMeshData, readGeometry } from "../geometry/mesh-data.js";
import type { Drawn } from "../geometry/read.js";
import { pause } from "../pacing.js";
import { Seams } from "../seams.js";
import type { BuildRequest } from "./build.worker.js";
import { WorkerClient } from "./client.js";
import { spawnBuildWorker } from "./spawn.js";

export interface BuildOrder {
  geometry: BufferGeometry;
  drawn: Drawn;
  isWanted: () => boolean;
  /** The mesh may meet any other, so all its borders are locked unless it is foliage. */
  hasUnknownNeighbours?: boolean;
}

export class Builder {
  readonly #options: MeshBuildOptions;
  readonly #usesWorker: boolean;
  /** Unless `lockBorder` decides for every border. */
  readonly #seams: Seams | undefined;
  readonly #client = new WorkerClient<BuildRequest>({
    spawn: () => spawnBuildWorker(builderUrl()),
    loadWasm: () => builderWasm.loadUnlessCore(),
    idleMs: 1000,
  });
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: MeshBuildOptions, usesWorker: boolean) {
    this.#options = options;
    this.#usesWorker = usesWorker;
    if (options.lockBorder === undefined) this.#seams = new Seams();
  }

  /** Notes what new objects meet. Returns the geometries that must be built again not to crack. */
  findSeams(objects: Object3D[]): BufferGeometry[] {
    return this.#seams?.add(objects) ?? [];
  }

  /** Rejects if the wasm cannot be loaded. */
  async prepare(): Promise<void> {
    await builderWasm.loadUnlessCore();
  }

  /**
   * The geometry is read when its turn comes, so only one copy is about at a time, and again if the
   * Worker took that copy and failed to start. Gives nothing if the mesh is no longer wanted.
   */
  build(order: BuildOrder): Promise<ProgressiveMesh | undefined> {
    const built = this.#queue.then(() => this.#run(order));
    this.#queue = built.catch(() => {});
    return built;
  }

  /** Ends the Worker, and with it any build under way. */
  stop(): void {
    this.#client.stop();
  }

  async #run(order: BuildOrder): Promise<ProgressiveMesh | undefined> {
    await this.prepare();
    await pause();
    if (!order.isWanted()) return undefined;
    const data = readGeometry(order.geometry, order.drawn);
    const options = { ...this.#optionsFor(data), ...this.#locksFor(order, data) };
    if (!this.#usesWorker || !this.#client.start()) return ProgressiveMesh.build(data, options);

    const { positions, indices, attributes = {} } = data;
    const arrays = [positions, indices, ...Object.values(attributes).map(({ array }) => array)];
    const transfer = arrays.flatMap((array) => (ArrayBuffer.isView(array) ? [array.buffer] : []));
    const built = await this.#client.ask({ data, options }, transfer);
    return built ? ProgressiveMesh.fromTransferable(built[0]) : this.#run(order);
  }

  #locksFor(order: BuildOrder, { positions, indices }: IndexedMeshData): MeshBuildOptions {
    if (!order.hasUnknownNeighbours) {
      return { lockVertices: this.#seams?.locksOf(order.geometry, order.drawn) };
    }
    const lockVertices = locksIfFoliage(positions, indices);
    return lockVertices ? { lockVertices } : { lockBorder: true };
  }

  /** A scene's weights may name attributes that only some of its meshes have. */
  #optionsFor({ attributes = {} }: MeshData): MeshBuildOptions {
    const weights = Object.entries(this.#options.attributeWeights ?? {});
    const known = weights.filter(([name]) => Object.hasOwn(attributes, name));
    return { ...this.#options, attributeWeights: Object.fromEntries(known) };
  }
}
