// The default policy's plan against the clock: which objects are worth their bytes, which can come
// in time, and in what order.

import type { AssetIndex } from "../asset-index.js";
import type { Asset } from "../asset.js";
import type { LoaderContext } from "../context.js";
import type { LinkMeter } from "../http/link-meter.js";
import type { Placement } from "../manifest.js";
import type { Rank } from "../queue.js";
import type { PlayerView } from "../types.js";
import { straightDistance } from "./distances.js";
import { Motion, type Course } from "./motion.js";
import { leadOf, outlookOf, type Outlook } from "./outlook.js";
import type { Proximity } from "./proximity.js";

/** The survey is made again this often while anything happens, and less often otherwise. */
const BUSY_SURVEY_MS = 250;
const IDLE_SURVEY_MS = 1000;
/** It is also made after a move of this share of the vision radius, and looks that much farther. */
const SURVEY_MARGIN = 1 / 8;
/** A request's headers and its turn on the link cost about as much as this many bytes. */
const REQUEST_BYTES = 2000;
/** With no vision radius, nearness is judged against this many times the mean distance. */
const UNBOUNDED_SCALE = 1.5;

/** The queue's classes, last first. */
const [OPTIONAL, REQUIRED_AHEAD, REQUIRED_IN_VIEW] = [0, 1, 2];

export interface Prospect {
  id: number;
  worth: number;
  isAhead: boolean;
}

/** The bytes that an asset and its needs lack before it can be shown. */
function entryBytes(asset: Asset): number {
  let bytes = 0;
  for (const file of asset.reachable("needs")) bytes += file.firstLevelShortfall;
  return bytes;
}

/** The bytes to a file's next level, for each unit of quality that it adds. */
function refinementCost({ levels, heldBytes }: Asset): number {
  const next = levels.findIndex(({ bytes }) => bytes > heldBytes);
  if (next < 1) return 0;
  const gain = Math.max(Number.EPSILON, levels[next].quality - levels[next - 1].quality);
  return (levels[next].bytes - heldBytes + REQUEST_BYTES) / gain;
}

export class Schedule {
  readonly #assetIndex: AssetIndex;
  readonly #proximity: Proximity;
  readonly #meter: LinkMeter;
  readonly #motion: Motion;
  readonly #savesData: boolean;
  /** How long the player has spent in each activity. */
  readonly #activityMs = new Map<string, number>();
  #tracked: { activity: string; timeMs: number } | undefined;
  #surveyed: { view: PlayerView; timeMs: number; course: Course; scale: number } | undefined;
  #outlooks = new Map<Placement, Outlook>();
  #late = new Set<Asset>();
  /** The required placements that wait for each queued file's first level. */
  #required = new Map<Asset, Placement[]>();

  constructor({ assetIndex, proximity, settings }: LoaderContext, meter: LinkMeter) {
    this.#savesData = settings.savesData;
    this.#assetIndex = assetIndex;
    this.#proximity = proximity;
    this.#meter = meter;
    this.#motion = new Motion(proximity.radius);
  }

  track(view: PlayerView): void {
    const [timeMs, last] = [Date.now(), this.#tracked];
    this.#motion.track(view, timeMs, view.jumped);
    if (last) {
      const spentMs = Math.min(Math.max(0, timeMs - last.timeMs), IDLE_SURVEY_MS);
      this.#activityMs.set(last.activity, (this.#activityMs.get(last.activity) ?? 0) + spentMs);
    }
    this.#tracked = { activity: view.activity, timeMs };
  }

  isStale(view: PlayerView, isBusy: boolean): boolean {
    const last = this.#surveyed;
    if (!last || view.jumped || view.activity !== last.view.activity) return true;
    const moved = straightDistance(last.view, view);
    const intervalMs = isBusy || moved > 0 ? BUSY_SURVEY_MS : IDLE_SURVEY_MS;
    return moved > SURVEY_MARGIN * last.scale || Math.abs(Date.now() - last.timeMs) >= intervalMs;
  }

  /** Looks at the objects around the player that lack bytes, and says what each is worth. */
  survey(view: PlayerView): Prospect[] {
    const proximity = this.#proximity;
    const timeMs = Date.now();
    const course = this.#motion.course(timeMs);
    const range = proximity.radius * (1 + SURVEY_MARGIN) + leadOf(course, proximity.radius);
    const lacks = new Map<Asset, boolean>();
    const objects = proximity.near(view, range).filter(({ id }) => {
      const asset = this.#assetIndex.assetOf(id);
      const isPartial = (file: Asset): boolean => file.heldBytes < file.entry.bytes;
      if (!lacks.has(asset)) lacks.set(asset, [...asset.reachable("needs")].some(isPartial));
      return lacks.get(asset);
    });
    this.#surveyed = { view, timeMs, course, scale: this.#scaleOf(view, objects) };
    const walks = proximity.distances.from(view, objects);
    this.#outlooks = new Map(objects.map((it, at) => [it, this.#outlookOf(it, walks[at])]));

    this.#late = this.#findLate(view);
    proximity.ahead.clear();
    return [...this.#outlooks].map(([object, { worth, isAhead }]) => {
      if (isAhead) proximity.ahead.add(object);
      // The planner weighs an object by the present activity, which may end before it is in view.
      const now = proximity.weightOf(object, view.activity);
      const shift = now > 0 ? this.#weightOf(object, view) / now : 1;
      return {
        id: object.id,
        worth: this.isLate(object) ? 0 : Math.min(1e3, worth * shift),
        isAhead,
      };
    });
  }

  /**
   * Ranks the queued files. Required first levels go first, nearest first. The rest go by what a
   * byte adds for the objects that wait for it, weighed by how surely and soon each is reached.
   */
  ranker(view: PlayerView): (asset: Asset) => Rank {
    this.#required = new Map();
    return (file) => {
      const values = new Map<Asset, number>();
      for (const object of file.wantedBy) {
        const asset = this.#assetIndex.assetOf(object.id);
        values.set(asset, (values.get(asset) ?? 0) + this.#valueOf(object, view));
      }
      if (file.firstLevelShortfall === 0 && file.verified) {
        const value = [...values.values()].reduce((sum, it) => sum + it, 0);
        return { weight: OPTIONAL, cost: Math.min(Number.MAX_VALUE, refinementCost(file) / value) };
      }
      const required = [...file.wantedBy].filter((object) => object.required);
      if (required.length > 0) return this.#rankRequired(file, required, view);
      let cost = Number.MAX_VALUE;
      for (const [asset, value] of values) cost = Math.min(cost, this.#entryCost(asset, value));
      return { weight: OPTIONAL, cost };
    };
  }

  isLate(object: Placement): boolean {
    return this.#late.has(this.#assetIndex.assetOf(object.id));
  }

  /** Whether a required object in view waits for this file. One that has failed waits its turn. */
  isUrgent(file: Asset, view: PlayerView): boolean {
    if (file.verified || file.reported) return false;
    return !!this.#required.get(file)?.some((object) => this.#proximity.isInView(object, view));
  }

  /** The files that required objects wait for, in view or ahead. */
  get requiredFiles(): Iterable<Asset> {
    return this.#required.keys();
  }

  #rankRequired(file: Asset, objects: Placement[], view: PlayerView): Rank {
    this.#required.set(file, objects);
    let urgency = Number.MIN_VALUE;
    for (const object of objects) urgency = Math.max(urgency, this.#outlook(object).urgency);
    return {
      weight: this.isUrgent(file, view) ? REQUIRED_IN_VIEW : REQUIRED_AHEAD,
      cost: -urgency,
    };
  }

  #entryCost(asset: Asset, value: number): number {
    return (entryBytes(asset) + REQUEST_BYTES) / (value * asset.levels[0].quality);
  }

  /**
   * Plays the queue forward at the link's rate, and returns the assets that could not be shown
   * before the player has left all their placements behind.
   */
  #findLate(view: PlayerView): Set<Asset> {
    const waiting = new Map<Asset, { value: number; deadlineMs: number; isRequired: boolean }>();
    for (const [object, { isAhead, deadlineMs }] of this.#outlooks) {
      if (!isAhead && !this.#proximity.isInView(object, view)) continue;
      const asset = this.#assetIndex.assetOf(object.id);
      const sum = waiting.get(asset) ?? { value: 0, deadlineMs: 0, isRequired: false };
      sum.value += this.#valueOf(object, view);
      sum.deadlineMs = Math.max(sum.deadlineMs, deadlineMs);
      sum.isRequired ||= !!object.required;
      waiting.set(asset, sum);
    }
    const order = [...waiting]
      .filter(
        ([asset, { value, isRequired }]) => (value > 0 || isRequired) && entryBytes(asset) > 0,
      )
      .map(([asset, sum]) => {
        return { asset, ...sum, cost: sum.isRequired ? 0 : this.#entryCost(asset, sum.value) };
      })
      .sort((a, b) => a.cost - b.cost);
    const { bytesPerMs, roundTripMs } = this.#meter;
    const [late, counted] = [new Set<Asset>(), new Set<Asset>()];
    let clockMs = roundTripMs;
    for (const { asset, deadlineMs, isRequired } of order) {
      const files = [...asset.reachable("needs")].filter((file) => !counted.has(file));
      const wireMs = files.reduce((sum, file) => sum + file.firstLevelShortfall, 0) / bytesPerMs;
      if (clockMs + wireMs > deadlineMs && !isRequired) {
        late.add(asset);
        continue;
      }
      clockMs += wireMs;
      for (const file of files) counted.add(file);
    }
    return late;
  }

  #valueOf(object: Placement, view: PlayerView): number {
    return this.#weightOf(object, view) * this.#outlook(object).urgency;
  }

  /** An object out of view is weighed by the mix of activities played so far. */
  #weightOf(object: Placement, view: PlayerView): number {
    const proximity = this.#proximity;
    const now = proximity.weightOf(object, view.activity);
    if (now === 0 || proximity.isInView(object, view)) return now;
    // The present activity counts for a moment more, so that the mix is never empty.
    let [sum, totalMs] = [now * IDLE_SURVEY_MS, IDLE_SURVEY_MS];
    for (const [activity, spentMs] of this.#activityMs) {
      sum += spentMs * proximity.weightOf(object, activity);
      totalMs += spentMs;
    }
    return sum / totalMs;
  }

  /** An object that has appeared since the survey is taken to lie in the open. */
  #outlook(object: Placement): Outlook {
    return this.#outlooks.get(object) ?? this.#outlookOf(object);
  }

  #outlookOf(object: Placement, walk?: number): Outlook {
    const { view, course, scale } = this.#surveyed!;
    const straight = straightDistance(view, object);
    const [along, size] = [course.along(object), this.#proximity.sizeOf(object)];
    // The walk leads to an object's centre, which says nothing of one that surrounds the player.
    const way = straight <= size ? straight : (walk ?? straight);
    const outlook = outlookOf({ straight, walk: way, along, size }, course, scale);
    if (this.#proximity.radius === Infinity) outlook.deadlineMs = Infinity;
    if (this.#savesData && !object.required) outlook.isAhead = false;
    return outlook;
  }

  #scaleOf(view: PlayerView, objects: Placement[]): number {
    if (this.#proximity.radius < Infinity) return this.#proximity.radius;
    const total = objects.reduce((sum, object) => sum + straightDistance(view, object), 0);
    return (UNBOUNDED_SCALE * total) / objects.length || 1;
  }
}
