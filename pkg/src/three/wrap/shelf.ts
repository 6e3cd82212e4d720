// Keeps the build of a geometry that has left the scene, so that a pooled mesh comes back with its
// levels. A build goes when the game disposes of its geometry, or lets go of it.

import type { BufferGeometry } from "three";

import type { ProgressiveMesh } from "../../frames/mesh/index.js";

interface Item {
  /** Which edit and which part of the geometry was built. */
  key: string;
  mesh: ProgressiveMesh;
  geometry: WeakRef<BufferGeometry>;
}

export class Shelf {
  /** One build for each geometry, keyed by its id. */
  readonly #items = new Map<number, Item>();
  readonly #finalizer = new FinalizationRegistry<number>((id) => this.discard(id));
  readonly #onDispose = ({ target }: { target: BufferGeometry }): void => this.discard(target.id);

  put(geometry: BufferGeometry, key: string, mesh: ProgressiveMesh): void {
    this.discard(geometry.id);
    const item = { key, mesh, geometry: new WeakRef(geometry) };
    this.#items.set(geometry.id, item);
    this.#finalizer.register(geometry, geometry.id, item);
    geometry.addEventListener("dispose", this.#onDispose);
  }

  /** The caller becomes the mesh's owner. */
  take({ id }: BufferGeometry, key: string): ProgressiveMesh | undefined {
    return this.#items.get(id)?.key === key ? this.#remove(id) : undefined;
  }

  discard(id: number): void {
    this.#remove(id)?.free();
  }

  clear(): void {
    for (const id of this.#items.keys()) this.discard(id);
  }

  #remove(id: number): ProgressiveMesh | undefined {
    const item = this.#items.get(id);
    if (!item) return undefined;
    this.#items.delete(id);
    this.#finalizer.unregister(item);
    item.geometry.deref()?.removeEventListener("dispose", this.#onDispose);
    return item.mesh;
  }
}
