// Asks the planner for rounds as the player moves, and keeps the queue in step and in order.

import { rawPlannerOf } from "../../planner/planner.js";
import type { Asset } from "../asset.js";
import type { LoaderContext } from "../context.js";
import type { LinkMeter } from "../http/link-meter.js";
import type { Transfer } from "../http/transfer.js";
import type { Queue } from "../queue.js";
import type { PlayerView } from "../types.js";
import { isWithin } from "./distances.js";
import { Schedule } from "./schedule.js";

/** What rounds need to know of the downloads that they feed. */
export interface Underway {
  transfers: ReadonlyMap<Asset, Transfer>;
  /** The assets that are being fetched, verified or read from the cache. */
  busy: ReadonlySet<Asset>;
  /** Called each time the queue has been put in order. */
  onSorted(view: PlayerView): void;
}

export class Rounds {
  readonly #context: LoaderContext;
  readonly #queue: Queue;
  readonly #underway: Underway;
  /** Only the default policy plans against the clock. The others are the paper's baselines. */
  readonly schedule: Schedule | undefined;
  view: PlayerView | undefined;
  /** The player's view when the whole queue was last planned. */
  #rankedAt: PlayerView | undefined;
  #sortedAt = { x: Infinity, y: Infinity };
  readonly isInactive = (asset: Asset): boolean => !this.#underway.transfers.has(asset);

  constructor(context: LoaderContext, queue: Queue, meter: LinkMeter, underway: Underway) {
    this.#context = context;
    this.#queue = queue;
    this.#underway = underway;
    if (context.settings.isTimed) this.schedule = new Schedule(context, meter);
  }

  update(view: PlayerView): void {
    const last = this.#rankedAt;
    const isNew = view.jumped || view.activity !== last?.activity;
    const isEmpty = this.#queue.assets.size === 0;
    this.view = view;
    this.schedule?.track(view);
    const isStale = this.schedule?.isStale(view, !isEmpty);
    if (isStale) this.#survey(view);
    if (isNew || isEmpty || !isWithin(this.#context.proximity.radius, last, view)) this.rankAgain();
    else if (isStale) this.#planWaitingAgain(view);
    else this.plan();
  }

  plan(): void {
    const { planner, assetIndex, proximity } = this.#context;
    const { view } = this;
    this.#queue.unpark();
    this.#queue.settle(this.isInactive);
    this.#queue.wantsRound = false;
    if (!view) return;
    const plan = planner.plan(view);
    for (const { id, bytes, offset = 0 } of plan) {
      const asset = assetIndex.byPlannerId.get(id);
      if (asset && bytes > 0) this.#enqueue(asset, offset + bytes, view);
      const object = assetIndex.placements.get(id);
      if (!object) continue;
      // The object's needs may already be queued for something less important.
      for (const file of assetIndex.assetOf(id).reachable("needs")) {
        if (this.#queue.assets.has(file)) file.wantedBy.add(object);
      }
    }
    if (plan.length > 0 || !isWithin(proximity.radius / 8, this.#sortedAt, view)) this.sort();
  }

  sort(): void {
    const { view } = this;
    if (!view) return;
    this.#sortedAt = view;
    this.#queue.sort((this.schedule ?? this.#context.proximity).ranker(view));
    this.#underway.onSorted(view);
  }

  /**
   * Refunds the whole queue and plans again. A short request runs on, since its bytes are spent.
   */
  rankAgain(): void {
    const { transfers } = this.#underway;
    const long: [Asset, Transfer][] = [];
    for (const [asset, transfer] of transfers) {
      if (transfer.isShort) transfer.isOutdated = true;
      else long.push([asset, transfer]);
    }
    this.refundQueued((asset) => !transfers.get(asset)?.isShort);
    this.#rankedAt = this.view;
    this.plan();
    for (const [asset, transfer] of long) {
      if (asset.plannedBytes < transfer.end) transfer.cancel();
    }
  }

  /** The queued files that required objects in view wait for. Nothing else starts before them. */
  urgentFiles(): Asset[] {
    const { schedule, view } = this;
    if (!schedule || !view) return [];
    const urgent = new Set([...schedule.requiredFiles].filter((it) => schedule.isUrgent(it, view)));
    return urgent.size > 0 ? [...this.#queue.assets].filter((asset) => urgent.has(asset)) : [];
  }

  refundQueued(isWanted: (asset: Asset) => boolean): void {
    for (const asset of [...this.#queue.assets].reverse()) {
      if (isWanted(asset)) this.#queue.remove(asset);
    }
    this.#queue.wantsRound = true;
  }

  #survey(view: PlayerView): void {
    const prospects = this.schedule!.survey(view);
    const packed = prospects.flatMap(({ id, worth, isAhead }) => [id, worth, Number(isAhead)]);
    rawPlannerOf(this.#context.planner).setProspects(new Float64Array(packed));
    // The open requests' files are not planned again, so their order is mended here.
    this.#sortedAt = { x: Infinity, y: Infinity };
  }

  /** Lets the files that wait for the link compete again, at what they are now worth. */
  #planWaitingAgain(view: PlayerView): void {
    const { cache, proximity } = this.#context;
    const { transfers, busy } = this.#underway;
    const waiting = [...this.#queue.assets].filter((asset) => !busy.has(asset));
    for (const asset of waiting) this.#queue.withdraw(asset);
    for (const [asset, transfer] of transfers) {
      const users = proximity.usersOf(asset, view);
      if (users.every((object) => this.schedule!.isLate(object))) transfer.isOutdated = true;
    }
    this.plan();
    for (const asset of waiting) if (!this.#queue.assets.has(asset)) cache.save(asset);
  }

  #enqueue(asset: Asset, endBytes: number, view: PlayerView): void {
    const { planner, proximity } = this.#context;
    const isUnderway = this.#underway.busy.has(asset) || this.#queue.assets.has(asset);
    asset.plannedBytes = endBytes;
    if (asset.isHeldBack && !isUnderway) return this.#queue.park(asset);
    if (asset.retryAtMs > Date.now()) return this.#queue.remove(asset);
    for (const object of proximity.usersOf(asset, view)) {
      if (planner.status(object.id) !== "skipped") asset.wantedBy.add(object);
    }
    this.#queue.add(asset);
  }
}
