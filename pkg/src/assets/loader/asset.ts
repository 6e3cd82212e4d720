import type { Failure } from "./http/failure.js";
import type { ManifestAsset, ManifestLevel, Placement } from "./manifest.js";

/** One file of the manifest, and the state of its download. */
export class Asset {
  readonly entry: ManifestAsset;
  /** The file's levels from the manifest, followed by the whole file. */
  readonly levels: ManifestLevel[];
  readonly #objects = new Set<Placement>();
  #objectList: Placement[] | undefined;
  #placements: readonly Placement[] | undefined;
  #requiredCount = 0;
  readonly needs: Asset[] = [];
  readonly neededBy: Asset[] = [];
  readonly #folder: URL;
  #buffer = new Uint8Array(0);
  /** The file's id in the planner. */
  plannerId = 0;
  /** The planner lists the file apart from its placements, and not as one object's own. */
  isShared = true;
  /** The length of the prefix that is in memory, in the cache or with the game. */
  heldBytes = 0;
  /** The length of the prefix that the planner has charged for. */
  plannedBytes = 0;
  /** The length of the prefix past which no detail would show. No request goes beyond it. */
  usefulBytes = Infinity;
  /** The longest prefix that memory was found to have room for. */
  fittingBytes = Infinity;
  /** The prefix that memory has made room for, for the present request or read. */
  grantedBytes = Infinity;
  /** The length of the prefix that the cache has. */
  storedBytes = 0;
  /** The best level that has passed its checks, and the best that the game was given. */
  verified: ManifestLevel | undefined;
  delivered: ManifestLevel | undefined;
  /** The level that the game holds, even if it has since proved corrupt. */
  given: ManifestLevel | undefined;
  /** The game has been told to unload this file at some time. */
  wasEvicted = false;
  /**
   * The held bytes are not in memory, and must be read from the cache. An empty file starts this
   * way too, since it needs no request.
   */
  isUnloaded: boolean;
  /** The ETag, or else Last-Modified, of the reply that the held bytes came from. */
  validator = "";
  /** The server sends this file only from its start. */
  lacksRanges = false;
  /** The placements that this file is being fetched for, while it is queued. */
  readonly wantedBy = new Set<Placement>();
  /** The server has sent a range of this file. */
  hasRanges = false;
  /** How many requests in a row for the file's first range `fetch` has refused. */
  refusedRanges = 0;
  /** How many tries in a row brought nothing, and when the first of them failed. */
  failures = 0;
  failingSinceMs = 0;
  /** The next request for this file is likely to fail too. */
  isSuspect = false;
  /** How many downloaded copies of this file proved corrupt. */
  restarts = 0;
  /** The validator of a version on the host that has proved wrong twice. */
  badValidator = "";
  /**
   * The failure that the game was told of. The budget of a file that is gone goes to other files.
   */
  reported: "outage" | "gone" | undefined;
  /** A file whose failure was reported is not tried again before this time. */
  retryAtMs = 0;
  /** Vite finds a name with `@` or `+` only as it is, and S3 finds one with `+` only escaped. */
  #escapesAll = false;

  constructor(entry: ManifestAsset, folder: URL) {
    const { bytes, hash, levels = [] } = entry;
    this.entry = entry;
    this.levels = [...levels.filter((level) => level.bytes < bytes), { bytes, quality: 1, hash }];
    this.isUnloaded = bytes === 0;
    this.#folder = folder;
  }

  get url(): string {
    const { path } = this.entry;
    const escaped = this.#escapesAll
      ? path.split("/").map(encodeURIComponent).join("/")
      : encodeURI(path).replace(/[?#]/g, encodeURIComponent);
    // Without the dot, a name with a colon would be read as a scheme.
    return new URL(`./${escaped}`, this.#folder).href;
  }

  /** The file's placements. A move changes them in place. */
  get objects(): readonly Placement[] {
    return (this.#objectList ??= [...this.#objects]);
  }

  /** Frozen copies of `objects`, for the game. */
  get placements(): readonly Placement[] {
    return (this.#placements ??= Object.freeze(this.objects.map((it) => Object.freeze({ ...it }))));
  }

  /** Whether this file is placed, or needed by one that is. */
  get isUsed(): boolean {
    return (
      this.#objects.size > 0 || [...this.reachable("neededBy")].some((it) => it.#objects.size > 0)
    );
  }

  get isRequired(): boolean {
    return [...this.reachable("neededBy")].some((it) => it.#requiredCount > 0);
  }

  /** The length of the prefix past which nothing is planned. */
  get capBytes(): number {
    return Math.min(this.usefulBytes, this.fittingBytes);
  }

  /** Whether memory has no room even for the first level. */
  get lacksRoom(): boolean {
    return !this.verified && this.fittingBytes < this.levels[0].bytes;
  }

  /** The best useful level in the held bytes, if it is better than the one that was verified. */
  get spareLevel(): ManifestLevel | undefined {
    // An empty file that has failed its check is not tried again.
    if (this.heldBytes === 0 && !this.isUnloaded) return undefined;
    const level = this.levelWithin(Math.min(this.heldBytes, this.usefulBytes));
    return level && level.bytes > (this.verified?.bytes ?? -1) ? level : undefined;
  }

  get memoryBytes(): number {
    return this.#buffer.length;
  }

  /** Whether this file, or one that it needs, is gone from the host for now. */
  get isHeldBack(): boolean {
    if (this.reported === "gone" && this.retryAtMs > Date.now()) return true;
    const isLacking = (file: Asset): boolean => file.reported === "gone" && !file.delivered;
    return this.needs.some((need) => [...need.reachable("needs")].some(isLacking));
  }

  get held(): Uint8Array<ArrayBuffer> {
    return this.#buffer.subarray(0, this.heldBytes);
  }

  get missingBytes(): number {
    return this.plannedBytes - this.heldBytes;
  }

  /** The bytes that the file's first level lacks. */
  get firstLevelShortfall(): number {
    return Math.max(0, this.levels[0].bytes - this.heldBytes);
  }

  levelWithin(prefixBytes: number): ManifestLevel | undefined {
    return this.levels.findLast(({ bytes }) => bytes <= prefixBytes);
  }

  addObject(object: Placement): void {
    this.#objects.add(object);
    this.#requiredCount += Number(!!object.required);
    this.#objectList = this.#placements = undefined;
  }

  removeObject(object: Placement): void {
    this.#objects.delete(object);
    this.#requiredCount -= Number(!!object.required);
    this.#objectList = this.#placements = undefined;
  }

  noteMove(): void {
    this.#placements = undefined;
  }

  append(bytes: Uint8Array): void {
    if (this.heldBytes + bytes.length > this.#buffer.length) {
      const grown = new Uint8Array(Math.min(this.plannedBytes, this.grantedBytes));
      grown.set(this.held);
      this.#buffer = grown;
    }
    this.#buffer.set(bytes, this.heldBytes);
    this.heldBytes += bytes.length;
  }

  load(bytes: Uint8Array<ArrayBuffer>, validator: string): void {
    this.#buffer = bytes;
    this.validator = validator;
    this.isUnloaded = false;
  }

  /**
   * Returns a copy of a prefix for the game. The whole file is handed over uncopied, and released.
   */
  handOver(bytes: number): Uint8Array<ArrayBuffer> {
    const buffer = this.#buffer;
    if (bytes < this.entry.bytes) return buffer.slice(0, bytes);
    this.#buffer = new Uint8Array(0);
    return buffer;
  }

  /** Frees the held bytes. The cache may still have them. */
  unload(): void {
    this.#buffer = new Uint8Array(0);
    this.isUnloaded = true;
  }

  /** Frees the held bytes, and notes that the game drops its copy. */
  evict(): void {
    this.unload();
    this.wasEvicted ||= !!this.given;
    this.verified = this.delivered = this.given = undefined;
  }

  /** Drops the held bytes. The game keeps the level that it was given. */
  clear(): void {
    this.load(new Uint8Array(0), "");
    this.heldBytes = this.plannedBytes = 0;
    this.verified = this.delivered;
  }

  fail({ kind }: Failure): void {
    if (this.failures++ === 0) this.failingSinceMs = Date.now();
    // One lost connection is common, so it does not make the file suspect.
    this.isSuspect = kind !== "outage" || this.failures > 1;
    if (kind === "missing") this.#escapesAll = !this.#escapesAll;
  }

  /**
   * Notes that the held bytes are corrupt. The game's copy may be too, so its events start again
   * from offset 0.
   */
  markCorrupt(isPage: boolean): void {
    this.delivered = undefined;
    this.lacksRanges = false;
    if (isPage) return;
    if (++this.restarts > 1) this.badValidator = this.validator;
  }

  recover(): void {
    this.failures = this.retryAtMs = 0;
    this.isSuspect = false;
    this.reported = undefined;
  }

  /** This asset, and every asset that can be reached from it along these links. */
  reachable(links: "needs" | "neededBy"): Set<Asset> {
    const reachable = new Set<Asset>([this]);
    for (const member of reachable) for (const next of member[links]) reachable.add(next);
    return reachable;
  }
}
