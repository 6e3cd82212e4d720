// Runs the planner's plans: starts transfers in order, and decides what follows each.

import type { StreamPlanner } from "../stream/planner.js";
import type { Asset } from "./asset.js";
import type { Catalogue } from "./catalogue.js";
import { Delivery, type Events } from "./delivery.js";
import { Failure, MAX_BACK_OFF_MS } from "./failure.js";
import { LINK_POLL_MS } from "./locate.js";
import { Queue } from "./queue.js";
import type { Settings } from "./settings.js";
import { isWithin, type Sight } from "./sight.js";
import type { Store } from "./store.js";
import { Transfer, type Account } from "./transfer.js";
import type { PlayerView } from "./types.js";

/** A transfer this near its end is on the wire already, so cancelling it would save nothing. */
const NEARLY_DONE_BYTES = 16_384;

export interface Parts {
  planner: StreamPlanner;
  catalogue: Catalogue;
  sight: Sight;
  store: Store;
  events: Events;
  settings: Settings;
}

export class Downloads implements Account {
  readonly #parts: Parts;
  readonly #queue: Queue;
  readonly #delivery: Delivery;
  readonly #transfers = new Map<Asset, Transfer>();
  /** Being fetched, checked or read from the cache. */
  readonly #busy = new Set<Asset>();
  /** What waits for a timer: an asset that backs off, or every asset. */
  readonly #waits = new Map<Asset | "link" | "server", ReturnType<typeof setTimeout>>();
  readonly #isSpare = (asset: Asset): boolean => !this.#transfers.has(asset);
  #onIdle: (() => void)[] = [];
  #view: PlayerView | undefined;
  /** Where the player was when the oldest of the queue was planned. */
  #rankedAt: PlayerView | undefined;
  #sortedAt = { x: Infinity, y: Infinity };
  #isFreed = false;
  receivedBytes = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#queue = new Queue(parts.planner, parts.store);
    this.#delivery = new Delivery(parts.events, parts.store, parts.settings.verify);
  }

  get pendingBytes(): number {
    let bytes = 0;
    for (const asset of this.#queue.assets) bytes += asset.missingBytes;
    return bytes;
  }

  get isFetching(): boolean {
    return this.#transfers.size > 0;
  }

  stage(asset: Asset): "loading" | "queued" | undefined {
    if (this.#busy.has(asset)) return "loading";
    return this.#queue.assets.has(asset) ? "queued" : undefined;
  }

  update(view: PlayerView): void {
    const { sight } = this.#parts;
    const last = this.#rankedAt;
    const isNew = view.jumped || view.activity !== last?.activity;
    this.#view = view;
    if (isNew || this.#queue.assets.size === 0 || !isWithin(sight.radius, last, view)) {
      this.#rankAgain(NEARLY_DONE_BYTES);
    } else {
      this.#plan();
    }
    for (const asset of sight.wake(view)) this.#restore(asset);
    this.#pump();
  }

  limitChanged(): void {
    const { planner } = this.#parts;
    if (planner.spentBytes > planner.limitBytes) this.#rankAgain(0);
    else this.#plan();
    // The planner does not know of claims for error pages.
    if (this.#uncommittedBytes() < 0) {
      for (const transfer of this.#transfers.values()) transfer.cancel();
    }
    this.#pump();
  }

  async idle(): Promise<void> {
    while (!this.#isIdle()) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
    await this.#parts.store.writes;
  }

  free(): void {
    for (const transfer of this.#transfers.values()) transfer.cancel();
    for (const timer of this.#waits.values()) clearTimeout(timer);
    for (const asset of this.#queue.assets) this.#parts.store.save(asset);
    this.#isFreed = true;
    this.#queue.clear();
    this.#parts.events.clear();
    this.#parts.planner.free();
    this.#announceIdle();
  }

  roomBytes(): number {
    return this.#isFreed ? 0 : Math.max(0, this.#uncommittedBytes());
  }

  prepay(bytes: number): boolean {
    return this.#queue.charge(bytes, this.#isSpare);
  }

  refund(bytes: number): void {
    if (bytes > 0) this.#parts.planner.refund(bytes);
  }

  receive(asset: Asset, bytes: number, unpaidBytes: number): void {
    this.receivedBytes += bytes;
    this.#queue.owe(unpaidBytes);
    const { events } = this.#parts;
    if (!events.isHeard("progress")) return;
    const { receivedBytes, pendingBytes } = this;
    events.emit("progress", { asset: asset.entry.path, receivedBytes, pendingBytes });
  }

  deliver(asset: Asset): Promise<void> {
    return this.#delivery.deliver(asset);
  }

  #uncommittedBytes(): number {
    let bytes = Math.floor(this.#parts.planner.limitBytes) - this.receivedBytes;
    for (const { claimBytes } of this.#transfers.values()) bytes -= claimBytes;
    return bytes;
  }

  #plan(): void {
    const { planner, catalogue, sight } = this.#parts;
    const view = this.#view;
    this.#queue.settle(this.#isSpare);
    this.#queue.wantsRound = false;
    if (!view) return;
    const plan = planner.plan(view);
    for (const { id, bytes, offset = 0 } of plan) {
      const asset = catalogue.byPlannerId.get(id);
      if (asset && bytes > 0) this.#enqueue(asset, offset + bytes, view);
      const object = catalogue.placements.get(id);
      if (!object) continue;
      // What it needs may be queued already, for something less important.
      for (const file of catalogue.assetOf(id).family("needs")) {
        if (this.#queue.assets.has(file)) file.claimants.add(object);
      }
    }
    if (plan.length === 0 && isWithin(sight.radius / 8, this.#sortedAt, view)) return;
    this.#sortedAt = view;
    this.#queue.sort(sight.ranker(view));
  }

  #enqueue(asset: Asset, endBytes: number, view: PlayerView): void {
    const { planner, sight } = this.#parts;
    asset.plannedBytes = endBytes;
    if (asset.restUntilMs > Date.now()) return this.#queue.remove(asset);
    asset.restUntilMs = 0;
    for (const object of sight.usersOf(asset, view)) {
      if (planner.status(object.id) !== "skipped") asset.claimants.add(object);
    }
    this.#queue.add(asset);
  }

  /** Puts the queue back and plans anew. A transfer goes on only if it would be started now. */
  #rankAgain(sparedBytes: number): void {
    const spared = new Set<Asset>();
    for (const asset of [...this.#queue.assets].reverse()) {
      const isOpen = this.#transfers.get(asset)?.isCancelled === false;
      if (isOpen && asset.missingBytes <= sparedBytes) spared.add(asset);
      else this.#queue.remove(asset);
    }
    this.#rankedAt = this.#view;
    this.#plan();
    const rivals = [...this.#queue.assets].filter((asset) => !spared.has(asset));
    const front = new Set(rivals.slice(0, this.#parts.settings.concurrency));
    for (const [asset, transfer] of this.#transfers) {
      if (spared.has(asset) || transfer.end <= asset.heldBytes) continue;
      // One that cannot be resumed would have to start again.
      const keepsTurn = front.has(asset) || asset.lacksRanges;
      if (!keepsTurn || asset.plannedBytes < transfer.end) transfer.cancel();
    }
  }

  #pump(): void {
    if (this.#isFreed) return;
    const { settings } = this.#parts;
    this.#queue.settle(this.#isSpare);
    if (this.#queue.wantsRound) this.#plan();
    for (const asset of this.#queue.assets) {
      if (this.#transfers.size >= settings.concurrency || this.#waits.has("server")) break;
      if (asset.isAsleep) this.#restore(asset);
      if (this.#busy.has(asset) || this.#waits.has(asset)) continue;
      if (settings.link.isQuiet) {
        if (!this.#waits.has("link")) this.#wait("link", LINK_POLL_MS);
        break;
      }
      const transfer = new Transfer(asset, settings, this);
      if (transfer.claimBytes <= this.roomBytes()) void this.#fetch(asset, transfer);
      else if (this.isFetching) break;
      else this.#queue.remove(asset);
    }
    if (this.#isIdle()) this.#announceIdle();
  }

  #wait(what: Asset | "link" | "server", ms: number): void {
    clearTimeout(this.#waits.get(what));
    const end = (): void => {
      this.#waits.delete(what);
      this.#pump();
    };
    this.#waits.set(what, setTimeout(end, ms));
  }

  #isIdle(): boolean {
    return this.#isFreed || (this.#queue.assets.size === 0 && this.#busy.size === 0);
  }

  #announceIdle(): void {
    for (const resolve of this.#onIdle.splice(0)) resolve();
  }

  async #fetch(asset: Asset, transfer: Transfer): Promise<void> {
    const startBytes = asset.heldBytes;
    this.#busy.add(asset);
    this.#transfers.set(asset, transfer);
    let failure = await transfer.run().catch((cause: unknown) => Failure.from(cause));
    const isWrong = failure?.spoils;
    if (transfer.isCancelled && !isWrong) failure = undefined;
    this.#transfers.delete(asset);
    // The next file need not wait for this one's hash. Its own next slice keeps the turn.
    if (!failure && asset.missingBytes === 0) this.#pump();
    if (!isWrong) await this.deliver(asset).catch((cause) => (failure = Failure.from(cause)));
    this.#busy.delete(asset);
    if (this.#isFreed) return;
    if (asset.heldBytes > startBytes) asset.failures = 0;
    if (failure) this.#fail(asset, failure);
    else if (asset.missingBytes === 0) this.#queue.remove(asset);
    // Each save writes the whole prefix, so slices are saved as it doubles.
    if (asset.missingBytes === 0 || asset.heldBytes >= 2 * asset.storedBytes) {
      this.#parts.store.save(asset);
    }
    this.#pump();
  }

  #fail(asset: Asset, failure: Failure): void {
    const { settings, planner, events } = this.#parts;
    const isWrong = failure.spoils;
    if (isWrong) this.#restart(asset);
    // Once may be a stale cache on the way. Twice is the file.
    const permanent = isWrong
      ? ++asset.restarts > Math.min(1, settings.retries)
      : failure.kind === "final";
    const waitMs = isWrong ? 0 : failure.waitMs(++asset.failures, settings);
    if (failure.pausesAll)
      this.#wait("server", waitMs ?? Math.min(failure.retryAfterMs, MAX_BACK_OFF_MS));
    if (!permanent && waitMs !== undefined) {
      if (asset.missingBytes === 0) this.#queue.remove(asset);
      if (!isWrong) this.#wait(asset, waitMs);
      return;
    }
    this.#queue.remove(asset);
    asset.failures = 0;
    const restMs = Math.max(failure.retryAfterMs, MAX_BACK_OFF_MS);
    asset.restUntilMs = permanent ? Infinity : Date.now() + restMs;
    if (permanent) {
      for (const user of asset.shown ? [] : asset.family("neededBy")) {
        this.#transfers.get(user)?.cancel();
        this.#queue.remove(user);
        user.restUntilMs = Infinity;
      }
      // Excluding a file excludes its users, which can do with the level that it has.
      if (!asset.shown || asset.neededBy.length === 0) planner.exclude(asset.plannerId);
      this.#queue.wantsRound = true;
    }
    const error = failure.about(asset.url);
    if (!events.isHeard("error")) console.warn(error);
    events.emit("error", { asset: asset.entry.path, error, permanent });
  }

  /** Drops what is held, so that a later round plans it from its start. */
  #restart(asset: Asset): void {
    this.#queue.remove(asset);
    this.#parts.store.remove(asset);
    this.#parts.planner.forget(asset.plannerId);
    asset.clear();
    this.#queue.wantsRound = true;
  }

  #restore(asset: Asset): void {
    if (!asset.isAsleep || this.#busy.has(asset)) return;
    this.#busy.add(asset);
    const finish = (isGood: boolean): void => {
      this.#busy.delete(asset);
      if (!isGood && !this.#isFreed) this.#restart(asset);
      this.#pump();
    };
    const check = (): Promise<boolean> => this.deliver(asset).then(() => true);
    this.#parts.store
      .restore(asset)
      .then((isThere) => isThere && check())
      .then(finish, () => finish(false));
  }
}
