// The instances that one pass draws, and their bins. The work follows the edges of the frustum and
// the cells near the eye, since the rest of the picture keeps its bins.

import { Box3 } from "three";

import { NEAREST_SHARE, type Occluder } from "../view/camera-view.js";
import { binOf, BINS, NONE, settledBin } from "./bins.js";
import type { Sight } from "./sight.js";
import { type Spheres, STRIDE } from "./spheres.js";

/** A cell's bins hold until the eye has travelled this share of its distance, under half a bin. */
const DRIFT_SHARE = 0.03;
/** In place of a travel, for a cell of which nothing is selected or that is only partly so. */
const EMPTY = -1;
const PARTIAL = -2;

const box = /* @__PURE__ */ new Box3();

function distanceTo(sight: Sight, spheres: Float64Array, at: number): number {
  const x = spheres[at] - sight.x;
  const y = spheres[at + 1] - sight.y;
  const z = spheres[at + 2] - sight.z;
  return Math.sqrt(x * x + y * y + z * z) - spheres[at + 3];
}

function pixelsPerUnit(sight: Sight, spheres: Float64Array, at: number): number {
  const pixels = sight.focalPx * spheres[at + 4];
  if (sight.isOrthographic) return pixels;
  const nearest = Math.max(spheres[at + 3] * NEAREST_SHARE, sight.near);
  return pixels / Math.max(distanceTo(sight, spheres, at), nearest);
}

function isHidden(occluder: Occluder, spheres: Float64Array, at: number): boolean {
  box.max.copy(box.min.fromArray(spheres, at));
  return occluder.hides(box.expandByScalar(spheres[at + 3]));
}

export class Selection {
  /** Each instance's bin by its id, or `NONE` if the pass does not draw it. */
  bins = new Uint8Array();
  /** The instances in each bin. */
  readonly counts = new Int32Array(BINS + 1);
  /** Roughly how many instances in each bin were left out. */
  readonly rest = new Int32Array(BINS);
  /** The bins outside this range are empty in both. */
  lowest = BINS;
  highest = 0;
  /** Rises at each selection. */
  version = 0;
  /** The instances whose bins the last selection changed, unless it started from nothing. */
  changed: number[] | undefined;
  /** Each instance's last bin, which outlasts a time out of sight. */
  #held = new Uint8Array();
  /** How far the eye has travelled, and for each cell the travel until which its bins hold. */
  #travel = 0;
  #holdsUntil = new Float64Array();
  #sight: Sight | undefined;
  #spheresVersion = -1;

  isFor(spheres: Spheres, sight: Sight): boolean {
    return spheres.version === this.#spheresVersion && sight.equals(this.#sight);
  }

  select(spheres: Spheres, sight: Sight, occluder?: Occluder): void {
    this.#begin(spheres, sight);
    const { starts, cells, byId, ids } = spheres;
    const holdsUntil = this.#holdsUntil;
    for (let cell = 0; cell < holdsUntil.length; cell++) {
      const start = starts[cell];
      const end = starts[cell + 1];
      if (start === end) continue;
      const at = cell * STRIDE;
      const depth = sight.depthOf(cells[at], cells[at + 1], cells[at + 2]);
      let leftOut = 0;
      if (depth < -cells[at + 3] || (occluder && isHidden(occluder, cells, at))) {
        if (holdsUntil[cell] !== EMPTY) this.#clear(spheres, start, end);
        holdsUntil[cell] = EMPTY;
        leftOut = end - start;
      } else if (depth < cells[at + 3] || occluder) {
        leftOut = this.#test(spheres, start, end, sight, true, occluder);
        holdsUntil[cell] = PARTIAL;
      } else if (holdsUntil[cell] < this.#travel) {
        this.#test(spheres, start, end, sight, false);
        holdsUntil[cell] = this.#travel + DRIFT_SHARE * Math.max(distanceTo(sight, cells, at), 0);
      }
      // The cell's first sphere stands for those that were left out.
      if (leftOut === 0) continue;
      const bin = binOf(pixelsPerUnit(sight, byId, ids[start] * STRIDE));
      this.rest[bin] += leftOut;
      this.#use(bin);
    }
  }

  #begin(spheres: Spheres, sight: Sight): void {
    const last = this.#sight;
    if (last && last.focalPx === sight.focalPx && spheres.version === this.#spheresVersion) {
      this.#travel += Math.hypot(sight.x - last.x, sight.y - last.y, sight.z - last.z) || 0;
      this.changed = [];
    } else {
      if (spheres.count > this.bins.length) {
        const held = new Uint8Array(spheres.ids.length);
        held.set(this.#held);
        this.#held = held;
        this.bins = new Uint8Array(held.length);
      }
      this.bins.fill(NONE);
      this.counts.fill(0);
      this.#holdsUntil = new Float64Array(spheres.starts.length - 1).fill(EMPTY);
      this.#travel = 0;
      this.changed = undefined;
    }
    this.rest.fill(0);
    this.#sight = sight;
    this.#spheresVersion = spheres.version;
    this.version++;
  }

  #clear({ ids }: Spheres, start: number, end: number): void {
    for (let place = start; place < end; place++) this.#put(ids[place], NONE);
  }

  /** Gives the spheres from `start` to `end` their bins. Returns how many were left out. */
  #test(
    { ids, byId }: Spheres,
    start: number,
    end: number,
    sight: Sight,
    mayBeOut: boolean,
    occluder?: Occluder,
  ): number {
    const held = this.#held;
    let leftOut = 0;
    for (let place = start; place < end; place++) {
      const id = ids[place];
      const at = id * STRIDE;
      const isOut =
        mayBeOut &&
        (sight.depthOf(byId[at], byId[at + 1], byId[at + 2]) < -byId[at + 3] ||
          (occluder !== undefined && isHidden(occluder, byId, at)));
      if (isOut) leftOut++;
      else held[id] = settledBin(held[id], pixelsPerUnit(sight, byId, at));
      this.#put(id, isOut ? NONE : held[id]);
    }
    return leftOut;
  }

  #put(id: number, bin: number): void {
    const before = this.bins[id];
    if (before === bin) return;
    this.counts[before]--;
    this.counts[bin]++;
    this.bins[id] = bin;
    this.changed?.push(id);
    if (bin !== NONE) this.#use(bin);
  }

  #use(bin: number): void {
    if (bin < this.lowest) this.lowest = bin;
    if (bin > this.highest) this.highest = bin;
  }
}
