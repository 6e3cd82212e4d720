// One try at fetching an asset's next bytes. It requests only bytes that the budget has reserved.

import type { Asset } from "../asset.js";
import type { Settings } from "../settings.js";
import { Failure } from "./failure.js";
import type { HostHealth } from "./host-health.js";
import type { LinkMeter } from "./link-meter.js";
import { isStoredCompressed, probe } from "./probe.js";
import { type ByteRange, checkReply, lengthOf, rangeHeader, validatorOf } from "./reply.js";
import { HttpRequest } from "./request.js";

/**
 * A useless reply is read up to this length, so that the bytes which the server sent are counted.
 */
const MAX_PAGE_BYTES = 65_536;
/**
 * After this many refused ranges the whole file is requested. Where HEAD is refused too, only that
 * shows whether ranges were the trouble.
 */
const REFUSALS_BEFORE_WHOLE = 3;

export interface TransferAccount {
  readonly meter: LinkMeter;
  /** The bytes of the limit that are neither spent nor reserved. */
  roomBytes(): number;
  /** Charges ahead for bytes that will buy nothing, if room can be made for them. */
  prepay(bytes: number): boolean;
  refund(bytes: number): void;
  /** Counts bytes that were read, of which `unpaidBytes` were neither planned nor prepaid. */
  receive(asset: Asset, bytes: number, unpaidBytes: number): void;
  /** Charges for bytes that were asked for and will not be read. */
  lose(bytes: number): void;
  deliver(asset: Asset): Promise<void>;
}

export class Transfer {
  readonly #asset: Asset;
  readonly #settings: Settings;
  readonly #account: TransferAccount;
  readonly #host: HostHealth;
  #request: HttpRequest | undefined;
  /**
   * The bytes charged in advance for the held prefix, which a server without ranges sends again.
   */
  #prepaidBytes = 0;
  /** The bytes of the requested range that the server may still send. */
  #dueBytes = 0;
  readonly #isSliced: boolean;
  /** The bytes that this transfer may still read, which the budget keeps free for it. */
  reservedBytes: number;
  /** The offset in the file at which this transfer stops. */
  end: number;
  /** The time at which the reply's body began. */
  bodyStartMs = 0;
  /** The time at which the transfer began, or last read bytes. */
  activeMs = Date.now();
  isCancelled = false;
  /** A newer plan has been made, so the rest of the file is refunded when this transfer ends. */
  isOutdated = false;
  /**
   * The transfer failed only because it asked for a range, so the whole file can be requested at
   * once.
   */
  foundNoRanges = false;
  /**
   * The reply was complete and short, like an HTML page in place of the file, so it cost little.
   */
  broughtPage = false;

  constructor(
    asset: Asset,
    sliceBytes: number,
    settings: Settings,
    account: TransferAccount,
    host: HostHealth,
  ) {
    this.#asset = asset;
    this.#settings = settings;
    this.#account = account;
    this.#host = host;
    const { plannedBytes, heldBytes, refusedRanges, entry } = asset;
    const asksWhole = refusedRanges >= REFUSALS_BEFORE_WHOLE && plannedBytes === entry.bytes;
    this.#isSliced = !asksWhole;
    this.end = asksWhole ? plannedBytes : Math.min(plannedBytes, heldBytes + sliceBytes);
    this.reservedBytes = this.end - heldBytes;
  }

  /**
   * Whether the transfer will end soon. Hanging up on such a one saves nothing, and loses its
   * bytes.
   */
  get isShort(): boolean {
    return this.#isSliced && !this.#asset.lacksRanges && !this.isCancelled;
  }

  async run(): Promise<void> {
    const [asset, host] = [this.#asset, this.#host];
    try {
      const warning = host.shouldProbe(asset) ? await probe(this.#open(), asset) : undefined;
      if (warning && (warning.kind === "wrong" || !host.overrideProbe())) throw warning;
      const reply = await this.#fetchReply();
      if (warning?.kind === "missing") host.answersHead = false;
      await this.#readBody(reply.status === 200);
    } finally {
      this.#close();
    }
  }

  cancel(): void {
    this.isCancelled = true;
    this.#close();
  }

  #open(): HttpRequest {
    this.#throwIfCancelled();
    return (this.#request = new HttpRequest(this.#settings));
  }

  #throwIfCancelled(): void {
    if (this.isCancelled) throw new Failure("outage", "it was cancelled");
  }

  #close(): void {
    this.#request?.close();
    this.#account.refund(this.#prepaidBytes);
    if (this.#dueBytes > 0) this.#account.lose(this.#dueBytes);
    this.reservedBytes = this.#prepaidBytes = this.#dueBytes = 0;
  }

  /** Resolves with a reply whose body is wanted. */
  async #fetchReply(): Promise<Response> {
    const asset = this.#asset;
    const request = this.#open();
    const asked = { start: asset.heldBytes, end: this.end };
    const isRanged = !asset.lacksRanges && (asked.start > 0 || asked.end < asset.entry.bytes);
    if (asset.lacksRanges) this.#payForRepeat();
    else this.#dueBytes = this.reservedBytes;
    if (!isRanged) asset.refusedRanges = 0;
    const sentMs = Date.now();
    const sent = request.send(asset.url, {
      headers: isRanged ? rangeHeader(asked) : {},
      // The HTTP cache may hold the file of an earlier deploy, or the page that stood in for it.
      cache: asset.restarts > 0 || asset.isSuspect ? "reload" : "no-cache",
    });
    const reply = await sent.catch((cause: unknown) => this.#explain(cause, isRanged));
    this.#throwIfCancelled();
    this.#account.meter.answer(Math.max(0, Date.now() - sentMs));
    try {
      this.#accept(reply, asked, isRanged);
    } catch (failure) {
      this.foundNoRanges = !asset.lacksRanges && Failure.from(failure).kind === "no-ranges";
      asset.lacksRanges ||= this.foundNoRanges;
      await this.#discard(reply).catch(() => {});
      throw failure;
    }
    return reply;
  }

  /** Throws the reason why a request got no reply. */
  async #explain(cause: unknown, isRanged: boolean): Promise<never> {
    // After a stall or a cancel the reply may be on its way. After a refusal there is none.
    if (cause instanceof Failure) throw cause;
    const [asset, askedBytes] = [this.#asset, this.#dueBytes];
    this.#dueBytes = 0;
    if (!isRanged || asset.hasRanges) throw cause;
    if (asset.heldBytes === 0) asset.refusedRanges++;
    if (!(await isStoredCompressed(() => this.#open(), asset))) throw cause;
    // The server did send the range, and it was the browser that refused it.
    if (!this.isCancelled) this.#dueBytes = askedBytes;
    asset.lacksRanges = this.foundNoRanges = true;
    throw new Failure("no-ranges", "it is stored compressed", { cause });
  }

  #accept(reply: Response, asked: ByteRange, isRanged: boolean): void {
    const asset = this.#asset;
    const { end } = checkReply(reply, asset.entry, asked);
    const validator = validatorOf(reply);
    if (reply.status === 206) {
      const isChecked = (): boolean =>
        this.#settings.verify &&
        asset.levels.every(({ bytes, hash }) => bytes <= asked.start || hash);
      if (asked.start > 0 && asset.validator !== validator && !isChecked()) {
        throw Failure.corrupt("it keeps changing between requests");
      }
      asset.hasRanges = true;
      this.end = Math.min(this.end, end);
      this.#dueBytes = Math.min(this.#dueBytes, this.end - asked.start);
    } else if (isRanged) {
      // Nothing bounds what a server without ranges sends, so only what is read counts.
      this.#dueBytes = 0;
      asset.lacksRanges = true;
      this.#payForRepeat();
    }
    asset.validator = validator;
    this.bodyStartMs = Date.now();
  }

  #payForRepeat(): void {
    const bytes = this.#asset.heldBytes;
    if (bytes > this.#account.roomBytes() || !this.#account.prepay(bytes)) {
      const message = "the server ignores Range, and no budget is left to start again";
      throw new Failure("no-budget", message);
    }
    this.#prepaidBytes = bytes;
    this.reservedBytes += bytes;
  }

  async #readBody(isWhole: boolean): Promise<void> {
    const asset = this.#asset;
    for (let at = isWhole ? 0 : asset.heldBytes; !this.isCancelled;) {
      // Without ranges, each slice would repeat all those before it.
      const wantedBytes = Math.min(asset.plannedBytes, asset.grantedBytes);
      const moreBytes = isWhole && !this.isOutdated ? wantedBytes - this.end : 0;
      if (moreBytes > 0 && moreBytes <= this.#account.roomBytes()) {
        this.reservedBytes += moreBytes;
        this.end += moreBytes;
      }
      if (at >= this.end) {
        if (!isWhole || this.end === asset.entry.bytes) await this.#expectEnd();
        return;
      }
      const piece = await this.#read(this.end - at);
      if (!piece) {
        const message = `the reply ended at byte ${at} of ${this.end}`;
        this.broughtPage = isWhole && at <= MAX_PAGE_BYTES;
        // A whole reply that ends in good order is another file, whose bytes must not be resumed.
        throw isWhole ? Failure.corrupt(message) : new Failure("outage", message);
      }
      // The cancel has charged for a range's bytes already.
      if (this.isCancelled) return asset.lacksRanges ? this.#count(piece.length, 0) : undefined;
      const wanted = piece.subarray(0, this.end - at);
      const repeated = wanted.subarray(0, asset.heldBytes - at);
      const held = asset.held;
      const isSame = repeated.every((byte, index) => byte === held[at + index]);
      if (isSame) asset.append(wanted.subarray(repeated.length));
      at += wanted.length;
      this.#prepaidBytes -= repeated.length;
      this.#count(piece.length, isSame ? wanted.length : repeated.length);
      if (!isSame) throw Failure.corrupt("it keeps changing between requests");
      if (at < asset.entry.bytes) await this.#account.deliver(asset);
    }
  }

  async #read(mostBytes: number): Promise<Uint8Array | undefined> {
    const piece = await this.#request!.read(mostBytes);
    this.activeMs = Date.now();
    if (!piece) this.#dueBytes = 0;
    return piece;
  }

  /** Reads on to the end of the body, which keeps the connection open for the next request. */
  async #expectEnd(): Promise<void> {
    const extra = await this.#read(1).catch(() => undefined);
    if (!extra) return;
    this.#count(extra.length, 0);
    if (!this.#settings.verify && this.end === this.#asset.entry.bytes) {
      throw Failure.corrupt("it is longer than the manifest says");
    }
  }

  async #discard(reply: Response): Promise<void> {
    this.#account.refund(this.#prepaidBytes);
    this.#prepaidBytes = 0;
    this.#dueBytes = reply.ok ? Math.min(this.#dueBytes, lengthOf(reply) ?? Infinity) : 0;
    // An error page may be longer than the file that was asked for.
    const roomBytes = this.reservedBytes + (reply.ok ? 0 : this.#account.roomBytes());
    this.reservedBytes = Math.max(this.#dueBytes, Math.min(roomBytes, MAX_PAGE_BYTES));
    for (let leftBytes = Math.min(this.reservedBytes, MAX_PAGE_BYTES); leftBytes > 0;) {
      const piece = await this.#read(leftBytes);
      if (!piece || this.isCancelled) return;
      leftBytes -= piece.length;
      this.#count(piece.length, 0);
    }
  }

  /**
   * Counts bytes that were read. Bytes past the reservation arrive only without BYOB reads, and
   * count as far as the limit has room.
   */
  #count(bytes: number, paidBytes: number): void {
    const counted = Math.min(bytes, this.reservedBytes + this.#account.roomBytes());
    this.reservedBytes = Math.max(0, this.reservedBytes - counted);
    this.#dueBytes = Math.max(0, this.#dueBytes - counted);
    if (counted > 0) this.#account.receive(this.#asset, counted, counted - paidBytes);
  }
}
