// Notices what comes and goes under the objects that were added to a `SceneLod`.
//
// This looks instead of listening: three has no event for a new geometry, none for a new child
// before r162, and React Three Fiber edits `children` by hand.

import type { BufferGeometry, Mesh, Object3D } from "three";

import { ownObjects } from "../lod/driver.js";

/** An object as it was last seen. Any edit of the tree changes one of these for some object. */
interface Watch {
  readonly object: Mesh;
  parent: Object3D | null;
  children: number;
  /** This shows a new child that has taken the place of one that is not watched. */
  lastChild: Object3D | undefined;
  geometry: BufferGeometry | undefined;
  /** Whether it is watched for its own sake, wherever it goes. */
  isRoot: boolean;
}

export interface FollowerListener {
  /** Called for a drawable object that has appeared, or has another geometry. */
  notice(object: Mesh): void;
  /** Called for one that is no longer under any root. */
  leave(object: Mesh): void;
}

export class Follower {
  readonly #listener: FollowerListener;
  readonly #watches = new Map<Object3D, Watch>();
  /** The map's values as an array, which is quicker to walk. It is made again after a removal. */
  #list: Watch[] | undefined;
  /** What the game has removed from the `SceneLod`, though it may still be under a root. */
  readonly #excluded = new WeakSet<Object3D>();

  constructor(listener: FollowerListener) {
    this.#listener = listener;
  }

  /** Watches all under `object`, and tells nobody of it. Returns whether it was watched before. */
  add(object: Object3D): boolean {
    const wasWatched = this.#watches.has(object);
    object.traverse((each) => this.#excluded.delete(each));
    this.#watchTree(object, []);
    this.#watches.get(object)!.isRoot = !this.#watches.has(object.parent!);
    return wasWatched;
  }

  /** Ignores all under `object` until it is added again. */
  remove(object: Object3D): void {
    this.#excluded.add(object);
    object.traverse((each) => this.#watches.delete(each));
    this.#list = undefined;
  }

  /** Whether the object is watched, or is ignored until it is added again. */
  knows(object: Object3D): boolean {
    if (this.#watches.has(object)) return true;
    for (let node: Object3D | null = object; node; node = node.parent) {
      if (this.#excluded.has(node)) return true;
    }
    return false;
  }

  /** Takes the object's present geometry as seen. */
  accept(object: Mesh): void {
    const watch = this.#watches.get(object);
    if (watch) watch.geometry = object.geometry;
  }

  clear(): void {
    this.#watches.clear();
    this.#list = undefined;
  }

  /** Tells the listener what has changed since the last look. */
  look(): void {
    const changed: Watch[] = [];
    for (const watch of (this.#list ??= [...this.#watches.values()])) {
      const { object } = watch;
      const isSame =
        object.parent === watch.parent &&
        object.geometry === watch.geometry &&
        object.children.length === watch.children &&
        (watch.children === 0 || object.children[watch.children - 1] === watch.lastChild);
      if (!isSame) changed.push(watch);
    }
    if (changed.length > 0) this.#catchUp(changed);
  }

  #catchUp(changed: Watch[]): void {
    const noticed: Mesh[] = [];
    const left: Mesh[] = [];
    const parents = new Set<Object3D | null>();
    const moved: Watch[] = [];
    for (const watch of changed) {
      const { object } = watch;
      if (object.geometry !== watch.geometry) noticed.push(object);
      const lastChild = object.children.at(-1);
      if (object.children.length !== watch.children || lastChild !== watch.lastChild) {
        parents.add(object);
      }
      if (object.parent !== watch.parent) {
        // Another child may have taken its place, and left the count the same.
        parents.add(watch.parent);
        moved.push(watch);
      }
      watch.parent = object.parent;
      watch.children = object.children.length;
      watch.lastChild = lastChild;
      watch.geometry = object.geometry;
    }
    for (const parent of parents) {
      if (!this.#watches.has(parent!)) continue;
      for (const child of parent!.children) {
        if (!this.#watches.has(child)) this.#watchTree(child, noticed);
      }
    }
    for (const watch of moved) {
      if (this.#isUnderRoot(watch.object.parent)) watch.isRoot = false;
      else if (!watch.isRoot) this.#unwatchTree(watch.object, left);
    }
    // Arrivals go first, so that a model passes from one object to the next without being freed.
    for (const object of noticed) if (this.#watches.has(object)) this.#listener.notice(object);
    for (const object of left) this.#listener.leave(object);
  }

  #isUnderRoot(object: Object3D | null): boolean {
    for (let node = object; node; node = node.parent) {
      const watch = this.#watches.get(node);
      if (!watch || watch.isRoot) return watch !== undefined;
    }
    return false;
  }

  #watchTree(node: Object3D, found: Mesh[]): void {
    if (this.#excluded.has(node) || ownObjects.has(node)) return;
    const object = node as Mesh;
    const known = this.#watches.get(object);
    if (known) {
      known.isRoot = false;
    } else {
      const { parent, children, geometry } = object;
      const watch = {
        object,
        parent,
        children: children.length,
        lastChild: children.at(-1),
        geometry,
        isRoot: false,
      };
      this.#watches.set(object, watch);
      this.#list?.push(watch);
      if (geometry) found.push(object);
    }
    for (const child of object.children) this.#watchTree(child, found);
  }

  #unwatchTree(object: Object3D, left: Mesh[]): void {
    const watch = this.#watches.get(object);
    if (!watch || watch.isRoot) return;
    this.#watches.delete(object);
    this.#list = undefined;
    if (watch.geometry) left.push(watch.object);
    for (const child of object.children) this.#unwatchTree(child, left);
  }
}
