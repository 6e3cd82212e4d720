import type { ManifestAsset, ManifestLevel, Placement } from "./manifest.js";

/** One file, and how far it has got. */
export class Asset {
  readonly entry: ManifestAsset;
  /** The manifest's, ending with the whole file. */
  readonly levels: ManifestLevel[];
  readonly objects: Placement[] = [];
  readonly needs: Asset[] = [];
  readonly neededBy: Asset[] = [];
  readonly #folder: URL;
  #buffer = new Uint8Array(0);
  /** What the planner calls it. */
  plannerId = 0;
  /** The prefix that is in memory, in the cache or with the game. */
  heldBytes = 0;
  /** Where what the planner has charged for ends. */
  plannedBytes = 0;
  /** The prefix that the cache has. */
  storedBytes = 0;
  /** The best level that has passed its checks, and the best that the game was given. */
  checked: ManifestLevel | undefined;
  shown: ManifestLevel | undefined;
  /** The held bytes are still only in the cache. An empty file counts too: it needs no request. */
  isAsleep: boolean;
  /** The ETag, or else Last-Modified, of the reply that the held bytes came from. */
  validator = "";
  /** Its server gives it only from the start. */
  lacksRanges = false;
  /** While it is queued: the placements that it is fetched for. */
  readonly claimants = new Set<Placement>();
  /** Tries in a row that brought nothing. */
  failures = 0;
  /** Times that the held bytes proved wrong. */
  restarts = 0;
  /** It has failed, and is not tried before this time. */
  restUntilMs = 0;

  constructor(entry: ManifestAsset, folder: URL) {
    const { bytes, hash, levels = [] } = entry;
    this.entry = entry;
    this.levels = [...levels.filter((level) => level.bytes < bytes), { bytes, quality: 1, hash }];
    this.isAsleep = bytes === 0;
    this.#folder = folder;
  }

  get url(): string {
    return new URL(this.entry.path.split("/").map(encodeURIComponent).join("/"), this.#folder).href;
  }

  get held(): Uint8Array<ArrayBuffer> {
    return this.#buffer.subarray(0, this.heldBytes);
  }

  get missingBytes(): number {
    return this.plannedBytes - this.heldBytes;
  }

  append(bytes: Uint8Array): void {
    if (this.heldBytes + bytes.length > this.#buffer.length) {
      const grown = new Uint8Array(this.plannedBytes);
      grown.set(this.held);
      this.#buffer = grown;
    }
    this.#buffer.set(bytes, this.heldBytes);
    this.heldBytes += bytes.length;
  }

  wake(bytes: Uint8Array<ArrayBuffer>, validator: string): void {
    [this.#buffer, this.validator, this.isAsleep] = [bytes, validator, false];
  }

  /** A copy of a prefix. The whole file is handed over instead, and held no longer. */
  give(bytes: number): Uint8Array<ArrayBuffer> {
    const buffer = this.#buffer;
    if (bytes < this.entry.bytes) return buffer.slice(0, bytes);
    this.#buffer = new Uint8Array(0);
    return buffer;
  }

  clear(): void {
    this.wake(new Uint8Array(0), "");
    this.heldBytes = this.plannedBytes = 0;
    this.checked = this.shown = undefined;
  }

  /** It, and all that can be reached from it along these links. */
  family(links: "needs" | "neededBy"): Set<Asset> {
    const family = new Set<Asset>([this]);
    for (const member of family) for (const next of member[links]) family.add(next);
    return family;
  }
}
