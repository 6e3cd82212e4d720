// Keeps the files in memory within a budget. Room is made before a file is fetched or read from the
// cache, and a file for which there is none is capped in the planner until there is.

import type { Asset } from "../asset.js";
import type { LoaderContext } from "../context.js";
import type { ManifestLevel } from "../manifest.js";
import { straightDistance } from "../planning/distances.js";
import type { Queue } from "../queue.js";
import type { PlayerView } from "../types.js";
import { chooseVictims, inLeavingOrder, type Resident } from "./eviction.js";
import { MemoryCosts } from "./memory-costs.js";
import { ENTER } from "./standings.js";

/** This leaves a phone's browser tab room for the game itself. */
const DEFAULT_MEMORY_BYTES = 256_000_000;
/** Files that lack room are looked at again this often, since others may have moved away. */
const REVIEW_MS = 1000;
/**
 * A file that gave up its detail in view is not refined for this long, unless half of the memory is
 * free. Otherwise two files could take the same room from each other without end.
 */
const DEMOTION_MS = 30_000;

/** What the memory needs of the downloads. */
export interface MemoryUser {
  /** The assets that are being fetched, verified or read from the cache. */
  busy: ReadonlySet<Asset>;
  /** Gives the game an asset's held bytes, as far as they are granted. */
  restore(asset: Asset): void;
  /** Drops an asset's bytes, so that a later round plans it from its start. */
  forget(asset: Asset): void;
}

/** A level that fits in memory once these files have left. */
interface Offer {
  level: ManifestLevel;
  victims: Iterable<Asset>;
}

export class Memory {
  readonly #context: LoaderContext;
  readonly #queue: Queue;
  readonly #user: MemoryUser;
  readonly #costs: MemoryCosts;
  /** What each file took when it was last counted, and the sum of those. */
  readonly #counted = new Map<Asset, number>();
  #countedBytes = 0;
  /** The files that are capped for lack of room. */
  readonly #capped = new Set<Asset>();
  /** When each file was last unloaded in view. */
  readonly #demotedAtMs = new Map<Asset, number>();
  /** The files that may leave, in order. A review makes many offers from one such list. */
  #leaving: Resident[] | undefined;
  #reviewed: { view: PlayerView; timeMs: number } | undefined;

  constructor(context: LoaderContext, queue: Queue, user: MemoryUser) {
    this.#context = context;
    this.#queue = queue;
    this.#user = user;
    this.#costs = new MemoryCosts(context.settings.memoryCost);
  }

  /** A game that does not listen for `unload` keeps its files, so by default they have no limit. */
  get #limitBytes(): number {
    const { settings, events } = this.#context;
    return settings.memoryBytes ?? (events.isHeard("unload") ? DEFAULT_MEMORY_BYTES : Infinity);
  }

  get usedBytes(): number {
    this.#recount();
    return this.#countedBytes;
  }

  update(view: PlayerView): void {
    const { standings, assetIndex } = this.#context;
    const last = this.#reviewed;
    standings.reset(view);
    assetIndex.hasNews ||=
      view.activity !== last?.view.activity ||
      straightDistance(last.view, view) > (ENTER - 1) * standings.radius ||
      (this.#capped.size > 0 && Math.abs(Date.now() - last.timeMs) >= REVIEW_MS);
  }

  /** If anything has changed, reads back the cached files that are near, and revises the caps. */
  review(): void {
    const { standings, assetIndex } = this.#context;
    if (!assetIndex.hasNews || !standings.view) return;
    assetIndex.hasNews = false;
    this.#reviewed = { view: standings.view, timeMs: Date.now() };
    standings.reset();
    this.#trim();
    for (const asset of this.#restorable(standings.view)) {
      const level = asset.spareLevel;
      if (!level || this.#user.busy.has(asset)) continue;
      const offer = this.#offer(asset, level.bytes);
      if (offer?.level !== level) this.#cap(asset, offer);
      if (!offer) continue;
      this.#take(asset, offer);
      this.#user.restore(asset);
    }
    for (const asset of this.#capped) {
      if (this.#user.busy.has(asset)) continue;
      if (standings.near.has(asset)) this.#cap(asset, this.#offer(asset, Infinity));
      else this.#setFitting(asset, Infinity);
    }
  }

  /**
   * Makes room for a queued asset's planned bytes. If they do not fit, it leaves the queue, and the
   * next round plans as much of it as does.
   */
  admit(asset: Asset): boolean {
    if (this.#limitBytes === Infinity) {
      asset.grantedBytes = Infinity;
      return true;
    }
    this.#recount();
    const offer = this.#offer(asset, asset.plannedBytes);
    const bytes = (offer?.level ?? asset.verified)?.bytes ?? -1;
    if (bytes >= asset.plannedBytes) {
      this.#take(asset, offer ?? { level: asset.verified!, victims: [] });
      return true;
    }
    this.#queue.remove(asset);
    this.#queue.wantsRound = true;
    this.#cap(asset, offer);
    this.#context.assetIndex.hasNews ||= !!offer && !!asset.spareLevel;
    return false;
  }

  setCost(asset: Asset, bytes: number): void {
    if (!asset.given) return;
    this.#costs.report(asset, asset.given, bytes);
    this.#trim();
    this.#context.assetIndex.hasNews ||= this.#capped.size > 0;
  }

  /** Counts an asset whose request or read has ended. That may leave room for others. */
  settle(asset: Asset): void {
    this.#count(asset);
    const isDone = asset.missingBytes === 0;
    this.#context.assetIndex.hasNews ||= isDone && (this.#capped.size > 0 || !!asset.spareLevel);
  }

  #recount(): void {
    for (const asset of this.#counted.keys()) this.#count(asset);
    this.#leaving = undefined;
  }

  /** Brings an asset's entry in the books up to date. */
  #count(asset: Asset, isLoading = this.#user.busy.has(asset)): void {
    const held = asset.verified ?? asset.given;
    const granted =
      isLoading && asset.levelWithin(Math.min(asset.grantedBytes, asset.plannedBytes));
    const settledBytes = (held ? this.#costs.of(asset, held) : 0) + asset.memoryBytes;
    const bytes = Math.max(settledBytes, granted ? this.#loadingBytes(asset, granted) : 0);
    this.#countedBytes += bytes - (this.#counted.get(asset) ?? 0);
    if (bytes > 0 || held) this.#counted.set(asset, bytes);
    else this.#counted.delete(asset);
  }

  /** While a level loads, the loader's copy of its bytes is in memory beside the game's. */
  #loadingBytes(asset: Asset, level: ManifestLevel): number {
    const copyBytes = Math.max(level.bytes, asset.heldBytes, asset.memoryBytes);
    return this.#costs.of(asset, level) + copyBytes;
  }

  /** The files near the player that hold a better level than the game has, most deserving first. */
  #restorable(view: PlayerView): Asset[] {
    const { standings, assetIndex } = this.#context;
    const near = assetIndex.near(view, ENTER * standings.radius);
    const placed = new Set(near.map(({ id }) => assetIndex.assetOf(id)));
    const files = new Set([...placed].flatMap((asset) => [...asset.reachable("needs")].reverse()));
    const restorable = [...files].filter((file) => file.spareLevel);
    if (this.#limitBytes === Infinity) return restorable;
    return restorable.sort((one, other) => {
      const [a, b] = [standings.of(one), standings.of(other)];
      return Number(b.isDue) - Number(a.isDue) || b.value - a.value;
    });
  }

  /** The best new level within a prefix for which room can be made. */
  #offer(asset: Asset, mostBytes: number): Offer | undefined {
    const leastBytes = asset.verified?.bytes ?? -1;
    const levels = asset.levels.filter(({ bytes }) => bytes > leastBytes && bytes <= mostBytes);
    const best = levels.at(-1);
    const limitBytes = this.#limitBytes;
    if (!best) return undefined;
    // With half of the memory free, it is not worth finding out what else is in view.
    if (this.#countedBytes + this.#loadingBytes(asset, best) <= limitBytes / 2) {
      return { level: best, victims: [] };
    }
    const standing = this.#context.standings.of(asset);
    const freeBytes = limitBytes - this.#countedBytes + (this.#counted.get(asset) ?? 0);
    const awaitedBytes = this.#awaitedBytes(asset);
    const isDemoted = Date.now() - (this.#demotedAtMs.get(asset) ?? -Infinity) < DEMOTION_MS;
    let residents: Resident[] | undefined;
    for (const level of levels.reverse()) {
      const isRefinement = level !== asset.levels[0];
      if (isRefinement && isDemoted) continue;
      const keptBytes = isRefinement || !standing.isEntering ? awaitedBytes : 0;
      const shortBytes = this.#loadingBytes(asset, level) + keptBytes - freeBytes;
      if (shortBytes <= 0) return { level, victims: [] };
      residents ??= this.#residents(asset.reachable("needs"));
      const claim = { standing, isRefinement };
      const { victims, isEnough } = chooseVictims(residents, claim, shortBytes, this.#isResident);
      // The game cannot go on without a required first level, so that may pass the limit.
      if (isEnough || (standing.isDue && !isRefinement)) return { level, victims };
    }
    return undefined;
  }

  /** The room that the other files in view need for first levels, which go before any detail. */
  #awaitedBytes(claimant: Asset): number {
    let bytes = 0;
    for (const [asset, { isEntering }] of this.#context.standings.near) {
      if (asset === claimant || !isEntering || asset.verified) continue;
      if (!this.#queue.assets.has(asset) && !asset.spareLevel) continue;
      // A file that has been refused a first level may be larger than the whole memory.
      if (asset.lacksRoom) continue;
      const firstBytes = this.#loadingBytes(asset, asset.levels[0]);
      bytes += Math.max(0, firstBytes - (this.#counted.get(asset) ?? 0));
    }
    return bytes;
  }

  readonly #isResident = (asset: Asset): boolean => this.#counted.has(asset);

  /** The files that may be unloaded now, in the order in which they would be. */
  #residents(kept: ReadonlySet<Asset>): Resident[] {
    const mayLeave = ({ asset }: Resident): boolean =>
      this.#counted.has(asset) && !kept.has(asset) && !this.#user.busy.has(asset);
    return (this.#leaving ??= this.#listResidents()).filter(mayLeave);
  }

  #listResidents(): Resident[] {
    const { standings, planner, cache } = this.#context;
    let spareBytes = planner.limitBytes - planner.spentBytes - planner.reservedBytes;
    const residents: Resident[] = [];
    for (const [asset, bytes] of this.#counted) {
      const standing = standings.of(asset);
      if (standing.isPinned) continue;
      const first = asset.levels[0];
      const isRefined = !!asset.verified && asset.verified !== first;
      const coarseBytes = isRefined ? this.#loadingBytes(asset, first) : undefined;
      residents.push({ asset, standing, bytes, coarseBytes });
    }
    // A required file stays if neither the cache nor the budget could bring it back.
    return inLeavingOrder(residents).filter(({ asset }) => {
      if (spareBytes === Infinity || cache.has(asset) || !asset.isRequired) return true;
      if (asset.levels[0].bytes > spareBytes) return false;
      spareBytes -= asset.levels[0].bytes;
      return true;
    });
  }

  #take(asset: Asset, { level, victims }: Offer): void {
    for (const victim of victims) this.#unload(victim);
    asset.grantedBytes = level.bytes;
    this.#count(asset, true);
  }

  /** Unloads what is past the limit, as after a file has proved larger than its estimate. */
  #trim(): void {
    const limitBytes = this.#limitBytes;
    if (limitBytes === Infinity) return;
    const standing = {
      value: Infinity,
      isEntering: true,
      isInView: true,
      isDue: true,
      isPinned: true,
    };
    const excessBytes = this.usedBytes - limitBytes;
    if (excessBytes <= 0) return;
    const [residents, claim] = [this.#residents(new Set()), { standing, isRefinement: false }];
    const { victims } = chooseVictims(residents, claim, excessBytes, this.#isResident);
    for (const victim of victims) this.#unload(victim);
  }

  #unload(asset: Asset): void {
    const { cache, events, standings, assetIndex } = this.#context;
    const { given, entry, placements: objects } = asset;
    this.#queue.remove(asset);
    cache.keep(asset);
    asset.evict();
    if (asset.heldBytes > 0 && !cache.has(asset)) this.#user.forget(asset);
    this.#count(asset);
    if (standings.of(asset).isInView) {
      this.#demotedAtMs.set(asset, Date.now());
      assetIndex.hasNews = true;
    }
    // A listener may call the loader, so it runs after the books are whole, and before bytes come.
    if (given) queueMicrotask(() => events.emit("unload", { asset: entry.path, objects }));
  }

  #cap(asset: Asset, offer: Offer | undefined): void {
    const level = offer?.level ?? asset.verified;
    this.#setFitting(asset, level === asset.levels.at(-1) ? Infinity : (level?.bytes ?? 0));
  }

  #setFitting(asset: Asset, bytes: number): void {
    this.#queue.wantsRound ||= bytes > asset.fittingBytes;
    this.#context.assetIndex.setFittingBytes(asset, bytes);
    if (bytes === Infinity) this.#capped.delete(asset);
    else this.#capped.add(asset);
  }
}
