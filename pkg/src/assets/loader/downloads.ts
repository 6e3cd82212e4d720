// Runs the queue: starts transfers in order, and decides what follows each.

import { HexnapError } from "../../runtime/errors.js";
import { Account } from "./account.js";
import type { Asset } from "./asset.js";
import type { LoaderContext } from "./context.js";
import { Delivery } from "./delivery.js";
import { Failure } from "./http/failure.js";
import { LinkMeter } from "./http/link-meter.js";
import { LINK_POLL_MS } from "./http/locate.js";
import { Preemption } from "./http/preempt.js";
import { Recovery } from "./http/recovery.js";
import { SliceSizer } from "./http/slice-sizer.js";
import { Timers } from "./http/timers.js";
import { Transfer } from "./http/transfer.js";
import { Memory } from "./memory/memory.js";
import { PrefixLru } from "./memory/prefix-lru.js";
import { Rounds } from "./planning/rounds.js";
import { Playable } from "./playable.js";
import { Queue } from "./queue.js";
import type { PlayerView } from "./types.js";

/** Less than this comes with a file's first level, since it is not worth a request of its own. */
const MIN_REFINEMENT_BYTES = 16_384;

export class Downloads {
  readonly #context: LoaderContext;
  readonly #queue: Queue;
  readonly #rounds: Rounds;
  readonly #account: Account;
  readonly #delivery: Delivery;
  readonly memory: Memory;
  readonly #playable: Playable;
  readonly #meter = new LinkMeter();
  readonly #preemption = new Preemption(this.#meter);
  readonly #recovery: Recovery;
  readonly #sliceSizer: SliceSizer;
  readonly #prefixes = new PrefixLru();
  readonly #transfers = new Map<Asset, Transfer>();
  /** The assets that are being fetched, verified or read from the cache. */
  readonly #busy = new Set<Asset>();
  readonly #timers = new Timers(() => this.#startTransfers());
  #onIdle: (() => void)[] = [];
  #isFreed = false;
  #isWaking = false;
  /** A queued file has lost its last placement. */
  #hasOrphans = false;

  constructor(context: LoaderContext) {
    this.#context = context;
    const { planner, budget, cache, events, proximity, settings } = context;
    this.#queue = new Queue(planner, cache, budget);
    this.#delivery = new Delivery(events, cache, settings.verify);
    this.#account = new Account(context, this.#queue, this.#transfers, this.#delivery, this.#meter);
    this.#rounds = new Rounds(context, this.#queue, this.#meter, {
      transfers: this.#transfers,
      busy: this.#busy,
      onSorted: (view) =>
        this.#prefixes.trim((it) => !!this.phase(it) || proximity.usersOf(it, view).length > 0),
    });
    this.memory = new Memory(context, this.#queue, {
      busy: this.#busy,
      restore: (asset) => this.#restore(asset),
      forget: (asset) => this.#forget(asset),
    });
    this.#playable = new Playable(context, (asset) => !!this.phase(asset));
    this.#recovery = new Recovery(this.#queue, this.#timers, events, settings);
    this.#sliceSizer = new SliceSizer(settings.sliceBytes);
  }

  get pendingBytes(): number {
    return this.#queue.pendingBytes;
  }

  get isFetching(): boolean {
    return this.#transfers.size > 0;
  }

  phase(asset: Asset): "loading" | "queued" | undefined {
    if (this.#busy.has(asset)) return "loading";
    return this.#queue.assets.has(asset) ? "queued" : undefined;
  }

  update(view: PlayerView): void {
    this.memory.update(view);
    this.#rounds.update(view);
    this.#startTransfers();
  }

  /** Notes that a placement of this asset was added or removed. */
  placementsChanged(asset: Asset): void {
    for (const file of [...asset.reachable("needs")].reverse()) {
      this.#hasOrphans ||= this.#queue.assets.has(file) && !file.isUsed;
      // A level that came while the file had no placement has been kept back.
      this.#delivery.emitLevel(file);
    }
    this.placementMoved();
    this.wake();
  }

  placementMoved(): void {
    this.#context.standings.reset();
    this.#queue.wantsRound = true;
  }

  /** Acts on the game's changes when its present task ends, so that many cost one round. */
  wake(): void {
    if (this.#isWaking) return;
    this.#isWaking = true;
    queueMicrotask(() => {
      this.#isWaking = false;
      if (this.#hasOrphans && !this.#isFreed) this.#rounds.rankAgain();
      this.#hasOrphans = false;
      this.#startTransfers();
    });
  }

  limitChanged(): void {
    const { planner } = this.#context;
    // The newest requests are the least important, so they are cancelled first. The bytes that they
    // forfeit count only against later requests.
    let excessBytes = -this.#account.uncommittedBytes;
    for (const transfer of [...this.#transfers.values()].reverse()) {
      if (excessBytes <= 0) break;
      excessBytes -= transfer.reservedBytes;
      transfer.cancel();
    }
    if (planner.spentBytes > planner.limitBytes) this.#rounds.rankAgain();
    else this.#rounds.plan();
    this.#startTransfers();
  }

  playable(): Promise<void> {
    const promise = this.#playable.wait();
    // A file that failed may be due for another try.
    this.#queue.wantsRound = true;
    this.#startTransfers();
    return promise;
  }

  async idle(): Promise<void> {
    while (!this.#isIdle()) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
    await this.#context.cache.writes;
  }

  free(): void {
    for (const transfer of this.#transfers.values()) transfer.cancel();
    this.#timers.clear();
    for (const asset of this.#queue.assets) this.#context.cache.save(asset);
    this.#isFreed = this.#account.isClosed = true;
    this.#playable.fail(new HexnapError("freed", "playable: this AssetLoader has been freed"));
    this.#queue.clear();
    this.#context.events.clear();
    this.#context.planner.free();
    this.#announceIdle();
  }

  #startTransfers(): void {
    if (this.#isFreed) return;
    this.memory.review();
    // Each refusal lowers a file's cap, and only a review raises one, so this loop ends.
    while (!this.#startAdmitted());
    // A file in view that was unloaded to make room comes back at its first level.
    this.memory.review();
    this.#playable.check(this.#rounds.view);
    if (this.#isIdle()) this.#announceIdle();
  }

  /** Starts what the link has room for. It returns false if memory has changed what should come. */
  #startAdmitted(): boolean {
    const { settings } = this.#context;
    const { host } = this.#recovery;
    this.#queue.settle(this.#rounds.isInactive);
    while (this.#queue.wantsRound) this.#rounds.plan();
    const isDown = host.outages > 0;
    const urgent = this.#rounds.urgentFiles();
    const isHeld = isDown || settings.link.isQuiet || this.#timers.has("host");
    if (!isHeld) this.#preempt(urgent);
    const isPaced = settings.isTimed && urgent.length === 0;
    const concurrency = isDown ? 1 : settings.concurrency;
    // Files take turns to try a host that seems down, so that a few bad ones cannot bar the rest.
    const assets = isDown
      ? [...this.#queue.assets].sort((a, b) => a.failures - b.failures)
      : urgent.length > 0
        ? urgent
        : this.#queue.assets;
    for (const asset of assets) {
      if (this.#transfers.size >= concurrency || this.#timers.has("host")) break;
      if (this.#busy.has(asset) || this.#timers.has(asset) || !this.phase(asset)) continue;
      if (isPaced && !asset.isUnloaded && this.#meter.isFull(this.#transfers.values())) break;
      if (!this.memory.admit(asset)) return false;
      if (asset.isUnloaded) {
        this.#restore(asset);
        continue;
      }
      if (settings.link.isQuiet) {
        if (!this.#timers.has("link")) this.#timers.start("link", LINK_POLL_MS);
        break;
      }
      const sliceBytes = this.#sliceBytes(asset, urgent.includes(asset));
      const transfer = new Transfer(asset, sliceBytes, settings, this.#account, host);
      if (transfer.reservedBytes <= this.#account.roomBytes()) void this.#fetch(asset, transfer);
      else if (this.isFetching) break;
      else this.#queue.remove(asset);
    }
    return true;
  }

  /** Hangs up on the requests that would hold up urgent files, and plans their files again. */
  #preempt(urgent: Asset[]): void {
    const ready = urgent.filter(
      (asset) => !this.#timers.has(asset) && asset.firstLevelShortfall > 0,
    );
    const { concurrency } = this.#context.settings;
    for (const asset of this.#preemption.choose(ready, this.#transfers, concurrency)) {
      this.#transfers.get(asset)!.cancel();
      // The refund pays for the forfeited bytes, which must not come out of a required file's.
      this.#queue.withdraw(asset);
      this.#queue.wantsRound = true;
    }
  }

  /** A request stops at a first level while other files that have none wait for the link. */
  #sliceBytes(asset: Asset, isUrgent: boolean): number {
    const { limitBytes } = this.#context.budget;
    const { firstLevelShortfall: firstBytes, missingBytes } = asset;
    const bytes = this.#sliceSizer.sliceBytes(limitBytes);
    if (!this.#rounds.schedule || firstBytes === 0) return bytes;
    if (isUrgent) return Math.min(firstBytes, this.#sliceSizer.urgentBytes(limitBytes));
    if (missingBytes - firstBytes < MIN_REFINEMENT_BYTES) return bytes;
    for (const other of this.#queue.assets) {
      if (other !== asset && other.firstLevelShortfall > 0) return Math.min(bytes, firstBytes);
    }
    return bytes;
  }

  #isIdle(): boolean {
    if (this.#isFreed) return true;
    return this.#queue.assets.size === 0 && this.#busy.size === 0 && !this.#isWaking;
  }

  #announceIdle(): void {
    for (const resolve of this.#onIdle.splice(0)) resolve();
  }

  async #fetch(asset: Asset, transfer: Transfer): Promise<void> {
    const { heldBytes: startBytes, verified: startLevel } = asset;
    const { outages } = this.#recovery.host;
    this.#busy.add(asset);
    this.#transfers.set(asset, transfer);
    this.#meter.open();
    let failure = await transfer.run().catch((cause: unknown) => Failure.from(cause));
    if (transfer.isCancelled && !failure?.isCorrupt) failure = undefined;
    this.#transfers.delete(asset);
    this.#meter.close();
    const newBytes = asset.heldBytes - startBytes;
    if (failure) this.#sliceSizer.reset();
    else if (newBytes > 0) this.#sliceSizer.measure(newBytes, Date.now() - transfer.bodyStartMs);
    // The next file need not wait for this file's hash, but this file's next slice keeps its turn.
    if (!failure && asset.missingBytes === 0) this.#startTransfers();
    if (!failure?.isCorrupt) {
      await this.#account.deliver(asset).catch((cause) => (failure = Failure.from(cause)));
    }
    this.#busy.delete(asset);
    if (this.#isFreed) return;
    if (newBytes > 0 && !failure?.isCorrupt) this.#recovery.succeed(asset);
    if (failure?.isCorrupt) {
      asset.markCorrupt(transfer.broughtPage);
      this.#forget(asset);
    }
    if (asset.missingBytes === 0) this.#queue.remove(asset);
    else if (this.#rounds.schedule && asset.verified !== startLevel) this.#rounds.sort();
    if (transfer.isOutdated && asset.missingBytes > 0) {
      this.#rounds.refundQueued(this.#rounds.isInactive);
    }
    // Each save writes the whole prefix, so slices are saved as it doubles.
    if (asset.missingBytes === 0 || asset.heldBytes >= 2 * asset.storedBytes) {
      this.#context.cache.save(asset);
    }
    this.#prefixes.touch(asset);
    this.memory.settle(asset);
    if (failure && !transfer.foundNoRanges) this.#fail(asset, failure, outages);
    this.#startTransfers();
  }

  #fail(asset: Asset, failure: Failure, outagesBefore: number): void {
    const wasGone = asset.reported === "gone";
    this.#recovery.fail(asset, failure, outagesBefore, (other) => !this.#busy.has(other));
    // The new plan passes over the files that need this one. A listener may have freed the loader.
    if (!wasGone && asset.reported === "gone" && !this.#isFreed) this.#rounds.rankAgain();
  }

  /** Drops an asset's bytes, so that a later round plans it from its start. */
  #forget(asset: Asset): void {
    this.#context.cache.remove(asset);
    // The asset is unloaded first, or removing it from the queue would cache the bad bytes.
    asset.unload();
    this.#queue.remove(asset);
    this.#context.planner.forget(asset.plannerId);
    asset.clear();
    this.#queue.wantsRound = true;
  }

  #restore(asset: Asset): void {
    const { cache } = this.#context;
    this.#busy.add(asset);
    const finish = (isGood: boolean): void => {
      this.#busy.delete(asset);
      if (!isGood && !this.#isFreed) this.#forget(asset);
      // The levels that the game was not given stay in the cache alone.
      const isPartlyGiven =
        asset.delivered && asset.delivered !== asset.levelWithin(asset.heldBytes);
      if (isPartlyGiven && asset.verified === asset.delivered && cache.has(asset)) asset.unload();
      this.#prefixes.touch(asset);
      this.memory.settle(asset);
      this.#startTransfers();
    };
    const check = (): Promise<boolean> => this.#account.deliver(asset).then(() => true);
    (asset.isUnloaded ? cache.restore(asset) : Promise.resolve(true))
      .then((isThere) => isThere && check())
      .then(finish, () => finish(false));
  }
}
