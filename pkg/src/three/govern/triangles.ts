import { unlessFreed } from "../../runtime/owned.js";
import type { BudgetLimit, SceneLod } from "../lod/scene-lod.js";
import type { RendererKnob, GovernorLike, KnobOptions } from "./types.js";

const NAME = "triangles";
/** Time for a geomorph, which saves its triangles only at its end, and a few frames more. */
const MAX_SETTLE_MS = 700;
/** A change of less than this ratio is not waited for. */
const SMALL_CHANGE = 1.05;
/** The floor moves only by this share or more, since the governor then measures its knobs anew. */
const FLOOR_CHANGE = 0.1;
/** The need must last this many frames, so that a glance aside does not move the floor. */
const FLOOR_FRAMES = 10;
/** The floor goes back down only after this long, so that a turning camera does not keep moving it. */
const FLOOR_LIFE_MS = 30_000;
/** Time for a governor in a Worker to answer, which is a few slow frames. */
const NEW_KNOB_MS = 100;
/** A knob needs some range, even where the budget can save nothing. */
const HIGHEST_FLOOR = 0.95;

/** The budget in the form in which it was set, as far as that shows. */
function limitOf({ triangles, quality, fullTriangles }: SceneLod): BudgetLimit {
  const isCount =
    triangles > fullTriangles || (quality < 1 && quality === triangles / fullTriangles);
  return isCount ? { triangles } : { quality };
}

/**
 * A `SceneLod`'s budget, as a share of what the scene draws when left alone. Where the ceiling on
 * error keeps the budget from being met, the knob's floor rises to what is drawn, and so the
 * governor turns its other knobs.
 */
export class TriangleKnob implements RendererKnob {
  readonly #governor: GovernorLike;
  readonly #lod: SceneLod;
  readonly #weight: number;
  /** The floor that the game asked for, and the one that the governor has now. */
  readonly #ownFloor: number;
  #floor: number;
  #floorMovedMs = -Infinity;
  /** For how many frames in a row the floor has been wrong. */
  #wrongFloorFrames = 0;
  /** The budget that the game set, and the lower one that this knob has set in its place. */
  #own: BudgetLimit;
  #ours: number | undefined;
  #wanted = 1;
  #share = 1;
  /**
   * The most of `fullTriangles` seen drawn under the game's budget. Most of a large scene is far
   * off or out of view, so even a small share of all of it might cut nothing.
   */
  #peak = 0;
  #lastDrawn = 0;
  #settledByMs = -Infinity;

  constructor(governor: GovernorLike, lod: SceneLod, { floor = 0.05, weight = 1 }: KnobOptions) {
    this.#governor = governor;
    this.#lod = lod;
    this.#own = limitOf(lod);
    this.#weight = weight;
    this.#floor = this.#ownFloor = floor;
    this.#addKnob();
  }

  apply(nowMs: number): boolean {
    const lod = this.#lod;
    const { drawnTriangles: drawn, fullTriangles: full } = lod;
    this.#followCeiling(nowMs);
    if (this.#share === 1 && full > 0) this.#peak = Math.max(this.#peak, drawn / full);

    // A new knob starts at full, and the governor needs a few frames to give its true value.
    const isNew = nowMs < this.#floorMovedMs + NEW_KNOB_MS;
    const [before, share] = [this.#share, isNew ? this.#share : this.#wanted];
    this.#share = share;
    if (share < 1) this.#cut(share, full);
    else this.#giveBack();

    const granted = lod.triangles + lod.excessTriangles;
    const isLargeChange = Math.max(share, before) > SMALL_CHANGE * Math.min(share, before);
    if (isLargeChange) this.#settledByMs = nowMs + MAX_SETTLE_MS;
    else if (drawn <= SMALL_CHANGE * Math.min(granted, this.#lastDrawn)) {
      this.#settledByMs = -Infinity;
    }
    this.#lastDrawn = drawn;
    return nowMs < this.#settledByMs;
  }

  restore(): void {
    unlessFreed(() => this.#governor.removeKnob(NAME));
    this.#giveBack();
  }

  #addKnob(): void {
    this.#governor.addKnob(NAME, {
      range: [this.#floor, 1],
      weight: this.#weight,
      // At a raised floor the budget is still the lowest, which shows when more could be saved.
      write: (share) => (this.#wanted = share > this.#floor ? share : this.#ownFloor),
    });
  }

  /** The least share that the ceiling on error allows, by the last `update`. */
  #reachableShare(): number {
    const { triangles, excessTriangles, errorPx, maxErrorPx } = this.#lod;
    // Error grows about in inverse proportion to triangles. The root keeps the guess on the safe side.
    const ratio =
      excessTriangles > 0 ? 1 + excessTriangles / triangles : Math.sqrt(errorPx / maxErrorPx);
    return Math.max(this.#ownFloor, Math.min(this.#share * ratio, HIGHEST_FLOOR));
  }

  #followCeiling(nowMs: number): void {
    const { triangles } = this.#lod;
    const isCut = triangles === this.#ours && triangles > 0;
    const reached = this.#reachableShare();
    const isTooLow = reached > Math.max(this.#share, this.#floor + FLOOR_CHANGE);
    const isTooHigh =
      reached < this.#floor - FLOOR_CHANGE && nowMs > this.#floorMovedMs + FLOOR_LIFE_MS;
    this.#wrongFloorFrames = isCut && (isTooLow || isTooHigh) ? this.#wrongFloorFrames + 1 : 0;
    if (this.#wrongFloorFrames < FLOOR_FRAMES) return;
    this.#floor = reached;
    this.#floorMovedMs = nowMs;
    this.#wrongFloorFrames = 0;
    this.#governor.removeKnob(NAME);
    this.#addKnob();
  }

  #cut(share: number, full: number): void {
    const lod = this.#lod;
    // A budget that the game has set since is the new ceiling.
    if (lod.triangles !== this.#ours) this.#own = limitOf(lod);
    const own = "quality" in this.#own ? this.#own.quality * full : this.#own.triangles;
    lod.triangles = share * Math.min(own, (this.#peak || 1) * full);
    this.#ours = lod.triangles;
  }

  #giveBack(): void {
    if (this.#lod.triangles === this.#ours) Object.assign(this.#lod, this.#own);
    this.#ours = undefined;
  }
}
