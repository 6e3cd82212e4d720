// Gives each plain or skinned mesh of a model the geometry of its own rung.

import type { BufferGeometry, Object3D } from "three";

import type { Model } from "../lod/model.js";
import type { CameraView } from "../view/camera-view.js";
import type { Placement } from "../view/placement.js";
import { settledBin } from "./bins.js";
import type { Shared } from "./instanced.js";

/** The primitives of one copy of a baked mesh take one rung, so that they do not crack apart. */
interface Clone {
  parts: { placement: Placement; base: BufferGeometry }[];
  bin: number;
  state: "inView" | "outOfView" | undefined;
}

export class Clones {
  drawnTriangles = 0;
  #clones: Clone[] = [];

  /** Starts again from these placements. Those that it had keep their bins. */
  gather(model: Model, placements: Placement[]): void {
    const bins = new Map(this.#clones.map(({ parts, bin }) => [parts[0].placement, bin]));
    const lastUnder = new Map<Object3D | null, Clone>();
    this.#clones = [];
    for (const placement of placements) {
      const { geometry, parent } = placement.object;
      const base = model.ladder?.baseOf(geometry) ?? geometry;
      let clone = lastUnder.get(parent);
      if (!clone || clone.parts.some((part) => part.base === base)) {
        clone = { parts: [], bin: bins.get(placement) ?? 0, state: undefined };
        this.#clones.push(clone);
        lastUnder.set(parent, clone);
      }
      clone.parts.push({ placement, base });
    }
  }

  get count(): number {
    return this.#clones.length;
  }

  measure(view: CameraView, { rungs }: Shared): void {
    for (const clone of this.#clones) {
      let pixelsPerUnit = 0;
      clone.state = undefined;
      for (const { placement } of clone.parts) {
        placement.measure(view);
        if (!placement.isShown) continue;
        pixelsPerUnit = Math.max(pixelsPerUnit, placement.pixelsPerUnit);
        if (clone.state !== "inView") clone.state = placement.isInView ? "inView" : "outOfView";
      }
      if (!clone.state) continue;
      clone.bin = settledBin(clone.bin, pixelsPerUnit);
      rungs[clone.state].copies[clone.bin]++;
    }
  }

  /** Returns whether a clone changed its rung. */
  step(shared: Shared): boolean {
    let hasChanged = false;
    this.drawnTriangles = 0;
    for (const { parts, bin, state } of this.#clones) {
      if (!state) continue;
      const rung = shared.rungs[state].held[bin];
      for (const { placement, base } of parts) {
        const geometry = shared.geometryAt(rung, base);
        hasChanged ||= geometry !== placement.object.geometry;
        placement.object.geometry = geometry;
        if (placement.isInView) this.drawnTriangles += geometry.drawRange.count / 3;
      }
    }
    return hasChanged;
  }
}
