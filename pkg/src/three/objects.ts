// Questions about a three.js object that several parts of the adapter ask.

import type { InstancedMesh, Material, Mesh, Object3D } from "three";

/**
 * three marks its classes with flags, which hold across copies of three as `instanceof` does not.
 */
export function hasFlag(value: object, flag: `is${string}`): boolean {
  return (value as Record<string, unknown>)[flag] === true;
}

export function isInstanced(object: Mesh): object is InstancedMesh {
  return hasFlag(object, "isInstancedMesh");
}

export function rootOf(object: Object3D): Object3D {
  return object.parent ? rootOf(object.parent) : object;
}

/** Whether the object and all of its ancestors are visible. */
export function isVisible(object: Object3D): boolean {
  for (let node: Object3D | null = object; node; node = node.parent) {
    if (!node.visible) return false;
  }
  return true;
}

/** A list of materials may have holes, which are left out. */
export function materialsOf({ material }: Mesh): Material[] {
  return Array.isArray(material) ? material.filter(Boolean) : [material];
}
