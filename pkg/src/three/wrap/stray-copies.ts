// Follows the clones of a loaded scene that the game has not added to its `SceneLod`. They share
// the original's geometry, so they would be drawn at the level that suits the original's place.

import type { Mesh, Object3D } from "three";

import { hasFlag, rootOf } from "../objects.js";

/** Tells of each clone of a mesh, and of each clone of those. three has no event for this. */
export function watchClones(mesh: Mesh, onClone: (copy: Mesh) => void): void {
  const value = (recursive?: boolean): Mesh => {
    const copy = (Object.getPrototypeOf(mesh) as Mesh).clone.call(mesh, recursive);
    watchClones(copy, onClone);
    onClone(copy);
    return copy;
  };
  Object.defineProperty(mesh, "clone", { value, writable: true, configurable: true });
}

export interface StrayListener {
  /** Whether the copy is under an object that the game has added or removed by itself. */
  isSettled(copy: Mesh): boolean;
  enter(copy: Mesh): void;
  leave(copy: Mesh): void;
}

const isInScene = (object: Object3D): boolean => hasFlag(rootOf(object), "isScene");

export class StrayCopies {
  readonly #listener: StrayListener;
  /** The copies are held weakly, as a game lets go of one without a word. */
  readonly #copies = new Set<{ copy: WeakRef<Mesh>; hasEntered: boolean }>();

  constructor(listener: StrayListener) {
    this.#listener = listener;
  }

  add(copy: Mesh): void {
    this.#copies.add({ copy: new WeakRef(copy), hasEntered: false });
  }

  /** Tells the listener which copies have entered or left a scene since the last look. */
  look(): void {
    for (const entry of this.#copies) {
      const copy = entry.copy.deref();
      if (!copy || this.#listener.isSettled(copy)) {
        this.#copies.delete(entry);
      } else if (isInScene(copy) !== entry.hasEntered) {
        entry.hasEntered = !entry.hasEntered;
        if (entry.hasEntered) this.#listener.enter(copy);
        else this.#listener.leave(copy);
      }
    }
  }

  clear(): void {
    this.#copies.clear();
  }
}
