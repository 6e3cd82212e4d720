// Picks a short ladder of a mesh's levels, and the rung that each bin of copies stands on.

import type { ProgressiveMesh } from "../../frames/mesh/index.js";
import type { Claims } from "../lod/claims.js";
import type { Frame } from "../lod/driver.js";
import type { ModelRegistry } from "../lod/registry.js";
import { BINS, NONE, scaleOf } from "./bins.js";

/** Rungs closer than this ratio in triangles are not worth their memory. */
const LEAST_RATIO = 1.4;
/** Below this many triangles a copy costs about the same, so no rung is spent there. */
const FEW_TRIANGLES = 12;
/** A bin climbs only when its error is this many times the threshold, which wobbles. */
const CLIMB_RATIO = 1.15;
/** Shadows and other cameras keep their threshold until the view's has moved by this ratio. */
const TOLERANCE_RATIO = 1.25;
/** A shadow is soft and has no texture, so it may have this many times the error. */
const SHADOW_ERROR_RATIO = 2;

/** Whom copies are drawn for: the camera of `update`, any other, or a light. */
export type Purpose = "view" | "camera" | "shadow";

export interface Level {
  triangles: number;
  error: number;
}

/** Levels in equal ratios, from the coarsest. They stay put while a stream is arriving. */
export function levelsOf(mesh: ProgressiveMesh, mostRungs: number): Level[] {
  const { fullTriangles, minTriangles, maxTriangles } = mesh;
  const span = fullTriangles / Math.max(minTriangles, Math.min(FEW_TRIANGLES, fullTriangles));
  const steps = Math.min(Math.ceil(Math.log(span) / Math.log(LEAST_RATIO)), mostRungs - 1);
  const levels = new Set<number>();
  for (let step = steps; step > 0; step--) {
    const wanted = Math.round(fullTriangles / span ** (step / steps));
    // This gives the exact count of a level.
    if (wanted < maxTriangles) levels.add(mesh.trianglesForError(mesh.errorAt(wanted)));
  }
  return Array.from(levels.add(maxTriangles), (triangles) => ({
    triangles,
    error: mesh.errorAt(triangles),
  }));
}

/** The copies that claim from one budget, and the rungs that their bins hold. */
class Tally {
  readonly copies = new Float64Array(BINS);
  readonly held = new Uint8Array(BINS).fill(NONE);
  /** The worst error granted to a bin that could have had more triangles. */
  errorPx = 0;
  readonly #claimed: { bin: number; ticket: number }[] = [];

  claim(claims: Claims, id: number): void {
    this.#claimed.length = 0;
    for (let bin = 0; bin < BINS; bin++) {
      const copies = Math.ceil(this.copies[bin]);
      if (copies > 0) this.#claimed.push({ bin, ticket: claims.add(id, scaleOf(bin), copies) });
    }
  }

  /** Follows the grants, but never holds more in all. Returns whether a bin changed its rung. */
  settle(claims: Claims, { triangles, errors }: Rungs, isDue: boolean): boolean {
    const { held } = this;
    const rungOf = (ticket: number): number => triangles.indexOf(claims.granted(ticket));
    let hasChanged = false;
    let excess = 0;
    this.errorPx = 0;
    for (const { bin, ticket } of this.#claimed) {
      const rung = rungOf(ticket);
      const scale = scaleOf(bin);
      if (rung < triangles.length - 1) this.errorPx = Math.max(this.errorPx, errors[rung] * scale);
      const isTooCoarse =
        rung > held[bin] + 1 ||
        (rung > held[bin] && errors[held[bin]] * scale > CLIMB_RATIO * claims.errorPx);
      if (rung !== held[bin] && (isDue || isTooCoarse || held[bin] === NONE)) {
        held[bin] = rung;
        hasChanged = true;
      }
      excess += this.copies[bin] * (triangles[held[bin]] - triangles[rung]);
    }
    if (excess <= 0) return hasChanged;
    for (const { bin, ticket } of this.#claimed) held[bin] = Math.min(held[bin], rungOf(ticket));
    return true;
  }
}

export class Rungs {
  /** Each rung's triangles and its error in the mesh's units, from the coarsest. */
  readonly triangles: number[];
  readonly errors: number[];
  readonly inView = new Tally();
  readonly outOfView = new Tally();
  /** The rung of each bin, and `NONE` for `NONE`. */
  readonly tables: Record<Purpose, Uint8Array> = {
    view: new Uint8Array(BINS + 1).fill(NONE, BINS),
    camera: new Uint8Array(BINS + 1).fill(NONE, BINS),
    shadow: new Uint8Array(BINS + 1).fill(NONE, BINS),
  };
  /** Rises when a table changes. */
  version = 0;
  readonly #registry: ModelRegistry;
  readonly #id: number;
  #inViewPx = -1;
  #outOfViewPx = -1;

  constructor(registry: ModelRegistry, levels: Level[]) {
    this.triangles = levels.map(({ triangles }) => triangles);
    this.errors = levels.map(({ error }) => error);
    this.#registry = registry;
    const pairs = levels.flatMap(({ triangles, error }) => [triangles, error]);
    this.#id = registry.addLevels(new Float64Array(pairs));
  }

  clear(): void {
    this.inView.copies.fill(0);
    this.outOfView.copies.fill(0);
  }

  claim(frame: Frame): void {
    this.inView.claim(frame.inView, this.#id);
    this.outOfView.claim(frame.outOfView, this.#id);
  }

  settle(frame: Frame): void {
    const { isDue } = frame;
    const { inView, outOfView } = this;
    const hasChanged = inView.settle(frame.inView, this, isDue);
    outOfView.settle(frame.outOfView, this, isDue);
    const isFar = (a: number, b: number): boolean =>
      isDue ? a !== b : a > b * TOLERANCE_RATIO || b > a * TOLERANCE_RATIO;
    const hasMoved =
      isFar(inView.errorPx, this.#inViewPx) || isFar(outOfView.errorPx, this.#outOfViewPx);
    if (hasMoved) [this.#inViewPx, this.#outOfViewPx] = [inView.errorPx, outOfView.errorPx];
    if (hasMoved || hasChanged) this.#fillTables();
  }

  free(): void {
    this.#registry.removeLevels(this.#id);
  }

  #fillTables(): void {
    const { view, camera, shadow } = this.tables;
    const cameraPx = Math.max(this.#inViewPx, this.#outOfViewPx);
    const shadowPx = Math.max(this.#inViewPx * SHADOW_ERROR_RATIO, this.#outOfViewPx);
    for (let bin = 0; bin < BINS; bin++) {
      const held = this.inView.held[bin];
      view[bin] = held === NONE ? this.#rungWithin(this.#inViewPx, bin, 1) : held;
      camera[bin] = this.#rungWithin(cameraPx, bin, 1);
      // Shadows use every other rung, to halve their draw calls.
      shadow[bin] = this.#rungWithin(shadowPx, bin, 2);
    }
    this.version++;
  }

  #rungWithin(errorPx: number, bin: number, stride: number): number {
    const scale = scaleOf(bin);
    let rung = this.errors.length - 1;
    while (rung >= stride && this.errors[rung - stride] * scale <= errorPx) rung -= stride;
    return rung;
  }
}
