// An object's box and sphere in world space. They are plain numbers in one array, since thousands
// are read in each frame and three's classes would spread each over a dozen objects.

import type { Box3, Matrix4, Mesh } from "three";

/** Where each part starts. The box is a centre and half sizes, and the sphere a centre and radius. */
export const BOX = 0;
export const SCALE = 6;
export const SPHERE = 7;
const MATRIX = 11;

export class WorldBounds {
  readonly numbers: number[] = new Array<number>(MATRIX + 16).fill(NaN);

  /** Takes in the object's world matrix, and returns whether it has changed. */
  follow(object: Mesh): boolean {
    const { numbers } = this;
    const now = object.matrixWorld.elements;
    for (let at = 0; at < 15; at++) {
      if (numbers[MATRIX + at] === now[at]) continue;
      this.#place(object);
      return true;
    }
    return false;
  }

  /** Makes the next `follow` measure again. */
  forget(): void {
    this.numbers[MATRIX] = NaN;
  }

  /** Sets the box and the scale, and leaves the sphere. */
  setBox({ min, max }: Box3, { elements: m }: Matrix4): this {
    const { numbers } = this;
    const halfX = (max.x - min.x) / 2;
    const halfY = (max.y - min.y) / 2;
    const halfZ = (max.z - min.z) / 2;
    let squaredScale = 0;
    for (let axis = 0; axis < 3; axis++) {
      const x = m[axis];
      const y = m[axis + 4];
      const z = m[axis + 8];
      numbers[BOX + axis] =
        x * (min.x + halfX) + y * (min.y + halfY) + z * (min.z + halfZ) + m[axis + 12];
      numbers[BOX + 3 + axis] = Math.abs(x) * halfX + Math.abs(y) * halfY + Math.abs(z) * halfZ;
      const squared = m[4 * axis] ** 2 + m[4 * axis + 1] ** 2 + m[4 * axis + 2] ** 2;
      if (squared > squaredScale) squaredScale = squared;
    }
    numbers[SCALE] = Math.sqrt(squaredScale);
    return this;
  }

  #place({ geometry, matrixWorld }: Mesh): void {
    const { numbers } = this;
    const m = matrixWorld.elements;
    for (let at = 0; at < 15; at++) numbers[MATRIX + at] = m[at];
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    if (!geometry.boundingSphere) geometry.computeBoundingSphere();
    this.setBox(geometry.boundingBox!, matrixWorld);
    const { center, radius } = geometry.boundingSphere!;
    for (let axis = 0; axis < 3; axis++) {
      numbers[SPHERE + axis] =
        m[axis] * center.x + m[axis + 4] * center.y + m[axis + 8] * center.z + m[axis + 12];
    }
    numbers[SPHERE + 3] = radius * numbers[SCALE];
  }
}
