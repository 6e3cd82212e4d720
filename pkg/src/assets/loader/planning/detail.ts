// Finds how much of each file would show on the player's screen, so that no more is bought.

import { checkData, checkRange, invalid } from "../../../runtime/check.js";
import type { AssetIndex } from "../asset-index.js";
import type { Asset } from "../asset.js";
import type { AssetLoaderOptions, PlayerScreen, PlayerView } from "../types.js";
import type { Point } from "./distances.js";

/** At half a pixel, a texture's next size is fetched once a texel would cover more than a pixel. */
const DEFAULT_MAX_ERROR_PX = 0.5;
/** Saving data allows this many times the error, which is one size less of every texture. */
const SAVE_DATA_FACTOR = 4;
/**
 * A model is judged as if it were nearer by this share. The judgement then holds until the eye has
 * travelled that far, and a level is asked for a little before it shows.
 */
const LEAD_SHARE = 1 / 8;

interface Judgement {
  /** The pixels that one of the model's units covers, on its largest copy. */
  pixelsPerUnit: number;
  /** The model must be judged again once the eye has travelled this far in all. */
  holdsUntil: number;
}

export function checkScreen(screen: PlayerScreen): void {
  checkData("update: screen", screen, {
    pixelsPerUnit: "number",
    isOrthographic: "boolean?",
    eye: "object?",
  });
  checkRange("update: screen.pixelsPerUnit", screen.pixelsPerUnit, { min: 0, below: Infinity });
  const { x, y, z = 0 } = screen.eye ?? { x: 0, y: 0 };
  if (![x, y, z].every(Number.isFinite)) throw invalid("update: screen.eye must be a finite point");
}

export function browserSavesData(): boolean {
  const navigator = globalThis.navigator as { connection?: { saveData?: boolean } } | undefined;
  return navigator?.connection?.saveData ?? false;
}

function hasChoice({ levels }: Asset): boolean {
  return levels.some(({ error }) => error !== undefined);
}

function isWhole({ delivered, entry }: Asset): boolean {
  return delivered?.bytes === entry.bytes;
}

/** An object with no height stands on the ground. An eye with none is level with everything. */
function distance(eye: Point, { x, y, z = 0 }: Point): number {
  return Math.sqrt((eye.x - x) ** 2 + (eye.y - y) ** 2 + ((eye.z ?? z) - z) ** 2);
}

export class Detail {
  readonly #assetIndex: AssetIndex;
  readonly #maxErrorPx: number;
  readonly #judgements = new Map<Asset, Judgement>();
  #screen: PlayerScreen | undefined;
  #eye: Point | undefined;
  #travelled = 0;

  constructor(assetIndex: AssetIndex, { maxErrorPx, saveData }: AssetLoaderOptions) {
    this.#assetIndex = assetIndex;
    const factor = (saveData ?? browserSavesData()) ? SAVE_DATA_FACTOR : 1;
    this.#maxErrorPx = factor * (maxErrorPx ?? DEFAULT_MAX_ERROR_PX);
  }

  /**
   * Notes that one of a model's placements was added, moved or removed. A new model is capped at
   * once, since it may be planned before the next view.
   */
  placementsChanged(asset: Asset): void {
    const judgement = this.#judgements.get(asset);
    if (judgement) judgement.holdsUntil = -1;
    else if (this.#screen) this.#cap([asset], this.#eye!);
  }

  /** Caps each file at its useful level. A view with no screen lifts the caps. */
  update(view: PlayerView): void {
    const { screen } = view;
    const last = this.#screen;
    if (!screen && !last) return;
    this.#screen = screen && { ...screen };
    if (
      screen?.pixelsPerUnit !== last?.pixelsPerUnit ||
      screen?.isOrthographic !== last?.isOrthographic
    ) {
      this.#judgements.clear();
    }
    const { x, y, z } = screen?.eye ?? view;
    const eye = { x, y, z };
    this.#travelled += distance(eye, this.#eye ?? eye);
    this.#eye = eye;
    this.#cap(this.#assetIndex.assets, eye);
  }

  #cap(assets: Asset[], eye: Point): void {
    const files = new Set<Asset>();
    for (const asset of assets) {
      if (this.#travelled <= (this.#judgements.get(asset)?.holdsUntil ?? -1)) continue;
      const own = [asset, ...asset.needs].filter(hasChoice);
      if (own.length === 0) this.#judgements.set(asset, { pixelsPerUnit: 0, holdsUntil: Infinity });
      // A model that has come whole is left until it is unloaded, however many copies it has.
      if (own.every(isWhole)) continue;
      this.#judgements.set(asset, this.#judge(asset, eye));
      for (const file of own) files.add(file);
    }
    for (const file of files) this.#assetIndex.setUsefulBytes(file, this.#usefulBytes(file, eye));
  }

  #judge({ objects, entry: { radius = 0 } }: Asset, eye: Point): Judgement {
    const screen = this.#screen;
    if (!screen) return { pixelsPerUnit: Infinity, holdsUntil: Infinity };
    let [largest, nearest] = [0, Infinity];
    for (const object of objects) {
      const { scale = 1 } = object;
      if (screen.isOrthographic) {
        largest = Math.max(largest, scale);
        continue;
      }
      const gap = Math.max(0, distance(eye, object) - radius * scale);
      largest = Math.max(largest, scale / (gap * (1 - LEAD_SHARE)));
      nearest = Math.min(nearest, gap);
    }
    // A canvas of no size shows nothing, even of a model that the eye is in.
    const pixelsPerUnit = screen.pixelsPerUnit && screen.pixelsPerUnit * largest;
    return { pixelsPerUnit, holdsUntil: this.#travelled + LEAD_SHARE * nearest };
  }

  /** A shared texture is judged by the model on which it looks largest. */
  #usefulBytes(file: Asset, eye: Point): number {
    const pixelsOf = (asset: Asset): number =>
      (this.#judgements.get(asset) ?? this.#judge(asset, eye)).pixelsPerUnit;
    let pixelsPerUnit = pixelsOf(file);
    for (const user of file.neededBy) {
      const span = user.entry.spans?.[file.entry.path];
      const pixels = span === undefined ? Infinity : span * pixelsOf(user);
      pixelsPerUnit = Math.max(pixelsPerUnit, pixels);
    }
    const level = file.levels.find(
      ({ error = Infinity }) => error * pixelsPerUnit < this.#maxErrorPx,
    );
    return level?.bytes ?? Infinity;
  }
}
