// The wasm knows kinds and activities by number. This turns a game's names into those numbers.

import { checkData, checkIndex, describe, invalid, type Shape } from "../check.js";
import { checkCount } from "./limits.js";
import type { SceneObject, StreamPlannerOptions } from "./types.js";

const MAX_OBJECTS = 2_000_000;
const MAX_ACTIVITIES = 256;
const MAX_WEIGHTS = 16_000_000;
const OBJECT: Shape = { id: "number", kind: "string", bytes: "number", x: "number", y: "number" };

/** An id, kind, size, x and y for each object, and the number of each kind. */
export function packObjects(objects: SceneObject[]): [Float64Array, Map<string, number>] {
  checkCount("objects", objects.length, MAX_OBJECTS);
  const packed = new Float64Array(5 * objects.length);
  const kinds = new Map<string, number>();
  for (const [index, object] of objects.entries()) {
    checkData(`objects[${index}]`, object, OBJECT);
    const id = checkIndex(`objects[${index}].id`, object.id);
    const kind = kinds.get(object.kind) ?? kinds.size;
    kinds.set(object.kind, kind);
    packed.set([id, kind, object.bytes, object.x, object.y], 5 * index);
  }
  return [packed, kinds];
}

/** A row of weights for each activity, and the activities in that order. */
export function packImportance(
  importance: StreamPlannerOptions["importance"],
  kinds: Map<string, number>,
): [Float64Array, string[]] {
  const activities = Object.keys(importance);
  checkCount("activities", activities.length, MAX_ACTIVITIES);
  checkCount("pairs of an activity and a kind", activities.length * kinds.size, MAX_WEIGHTS);
  const weights = new Float64Array(activities.length * kinds.size);
  for (const [row, activity] of activities.entries()) {
    const what = `importance[${describe(activity)}]`;
    checkData(what, importance[activity], {});
    if (Symbol.iterator in importance[activity]) {
      throw invalid(`${what} must be a plain object, got ${describe(importance[activity])}`);
    }
    for (const [kind, weight] of Object.entries(importance[activity])) {
      // Checked here, where the names are known, and for kinds that this level lacks too.
      if (!Number.isFinite(weight) || weight < 0) {
        const got = describe(weight);
        throw invalid(`${what}[${describe(kind)}] must be a finite number, 0 or more, got ${got}`);
      }
      const column = kinds.get(kind);
      if (column !== undefined) weights[row * kinds.size + column] = weight;
    }
  }
  return [weights, activities];
}
