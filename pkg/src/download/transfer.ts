// One try at an asset's next bytes. It reads no byte that it has not claimed.

import type { Asset } from "./asset.js";
import { Exchange, READ_BYTES } from "./exchange.js";
import { Failure } from "./failure.js";
import type { Settings } from "./settings.js";

/** A reply of no use is read this far, so that what was sent of it is paid for. */
const MAX_DISCARD_BYTES = 65_536;

export interface Account {
  /** The bytes that are neither received nor claimed. */
  roomBytes(): number;
  /** Charges ahead for bytes that will buy nothing, if room can be made for them. */
  prepay(bytes: number): boolean;
  refund(bytes: number): void;
  /** `unpaidBytes` of them were neither planned nor prepaid. */
  receive(asset: Asset, bytes: number, unpaidBytes: number): void;
  deliver(asset: Asset): Promise<void>;
}

export class Transfer {
  readonly #asset: Asset;
  readonly #settings: Settings;
  readonly #account: Account;
  readonly #exchange: Exchange;
  /** For held bytes that a server without ranges sends again. */
  #prepaidBytes = 0;
  /** What it may still read. The budget keeps this much free for it. */
  claimBytes: number;
  /** Where in the file it stops. */
  end: number;
  isCancelled = false;

  constructor(asset: Asset, settings: Settings, account: Account) {
    [this.#asset, this.#settings, this.#account] = [asset, settings, account];
    this.#exchange = new Exchange(settings);
    this.end = Math.min(asset.plannedBytes, asset.heldBytes + settings.sliceBytes);
    this.claimBytes = this.end - asset.heldBytes;
  }

  async run(): Promise<void> {
    const asset = this.#asset;
    const { heldBytes: start, lacksRanges, entry } = asset;
    try {
      if (lacksRanges) this.#payForRepeat();
      const isRanged = !lacksRanges && (start > 0 || this.end < entry.bytes);
      const reply = await this.#exchange.send(asset.url, {
        headers: isRanged ? { Range: `bytes=${start}-${this.end - 1}` } : {},
        ...(asset.restarts > 0 && { cache: "reload" }),
      });
      if (this.isCancelled) return;
      await this.#accept(reply, isRanged);
      await this.#readBody(reply.status === 200);
    } finally {
      this.#close();
    }
  }

  cancel(): void {
    this.isCancelled = true;
    this.#close();
  }

  #close(): void {
    this.#exchange.close();
    this.#account.refund(this.#prepaidBytes);
    this.claimBytes = this.#prepaidBytes = 0;
  }

  async #accept(reply: Response, isRanged: boolean): Promise<void> {
    const { status, headers } = reply;
    try {
      if (status === 206) this.#checkRange(reply);
      else if (status === 200) this.#checkWhole(reply, isRanged);
      else throw Failure.ofReply(reply);
    } catch (failure) {
      // An error page may be longer than the file that was asked for.
      if (status >= 300) this.#claimUpTo(MAX_DISCARD_BYTES);
      await this.#discard().catch(() => {});
      throw failure;
    }
    this.#asset.validator = validatorOf(headers);
  }

  #checkRange({ headers, type }: Response): void {
    const asset = this.#asset;
    const { heldBytes: start, entry } = asset;
    let range = /^bytes (\d+)-(\d+)\/(\d+|\*)$/i.exec(headers.get("content-range") ?? "")?.slice(1);
    // Another origin hides Content-Range unless it is set up to show it.
    if (!range && type === "cors" && Number(headers.get("content-length")) === this.end - start) {
      range = [String(start), String(this.end - 1), "*"];
    }
    const [first, last, total] = (range ?? []).map(Number);
    if (isEncoded(headers) || first !== start || last < first) {
      asset.lacksRanges = true;
      throw new Failure("passing", "the server sent another range than was asked for");
    }
    if (!Number.isNaN(total) && total !== entry.bytes) throw wrongSize(total, entry.bytes);
    const isChecked = (): boolean =>
      this.#settings.verify && asset.levels.every(({ bytes, hash }) => bytes <= start || hash);
    if (start > 0 && asset.validator !== validatorOf(headers) && !isChecked()) {
      throw new Failure("mismatch", "it keeps changing between requests");
    }
    this.end = Math.min(this.end, last + 1);
  }

  #checkWhole({ headers, type }: Response, isRanged: boolean): void {
    const asset = this.#asset;
    const length = headers.get("content-length");
    // Another origin may hide that it compressed the reply.
    if (length && !isEncoded(headers) && type !== "cors" && Number(length) !== asset.entry.bytes) {
      throw wrongSize(Number(length), asset.entry.bytes);
    }
    if (!isRanged) return;
    asset.lacksRanges = true;
    this.#payForRepeat();
  }

  #payForRepeat(): void {
    const bytes = this.#asset.heldBytes;
    if (bytes > this.#account.roomBytes() || !this.#account.prepay(bytes)) {
      throw new Failure("final", "the server ignores Range, and no budget is left to start again");
    }
    this.#prepaidBytes = bytes;
    this.claimBytes += bytes;
  }

  async #readBody(isWhole: boolean): Promise<void> {
    const asset = this.#asset;
    for (let at = isWhole ? 0 : asset.heldBytes; ;) {
      // Without ranges, each slice would repeat all those before it.
      if (isWhole && asset.plannedBytes - this.end <= this.#account.roomBytes()) {
        this.claimBytes += asset.plannedBytes - this.end;
        this.end = asset.plannedBytes;
      }
      if (at >= this.end) break;
      const piece = await this.#exchange.read(this.end - at);
      if (!piece) throw new Failure("passing", `the reply ended at byte ${at} of ${this.end}`);
      if (this.isCancelled) return this.#count(piece.length, 0);
      const wanted = piece.subarray(0, this.end - at);
      const repeated = wanted.subarray(0, asset.heldBytes - at);
      const held = asset.held;
      const isSame = repeated.every((byte, index) => byte === held[at + index]);
      if (isSame) asset.append(wanted.subarray(repeated.length));
      at += wanted.length;
      this.#prepaidBytes -= repeated.length;
      this.#count(piece.length, isSame ? wanted.length : repeated.length);
      if (!isSame) throw new Failure("mismatch", "it keeps changing between requests");
      if (at < asset.entry.bytes) await this.#account.deliver(asset);
      if (this.isCancelled) return;
    }
    if (!isWhole || this.end === asset.entry.bytes) await this.#expectEnd();
  }

  /** Seeing the end keeps the connection for the next request. */
  async #expectEnd(): Promise<void> {
    const extra = await this.#exchange.read(1).catch(() => undefined);
    if (!extra) return;
    this.#count(extra.length, 0);
    if (!this.#settings.verify && this.end === this.#asset.entry.bytes) {
      throw new Failure("mismatch", "it is longer than the manifest says");
    }
  }

  #claimUpTo(bytes: number): void {
    this.claimBytes += Math.max(0, Math.min(bytes - this.claimBytes, this.#account.roomBytes()));
  }

  async #discard(): Promise<void> {
    this.#account.refund(this.#prepaidBytes);
    this.#prepaidBytes = 0;
    this.claimBytes = Math.min(this.claimBytes, MAX_DISCARD_BYTES);
    for (let piece; this.claimBytes > 0;) {
      if (!(piece = await this.#exchange.read(Math.min(this.claimBytes, READ_BYTES)))) return;
      this.#count(piece.length, 0);
    }
  }

  /** Bytes past the claim come only without BYOB reads, and count as far as there is room. */
  #count(bytes: number, paidBytes: number): void {
    const counted = Math.min(bytes, this.claimBytes + this.#account.roomBytes());
    this.claimBytes = Math.max(0, this.claimBytes - counted);
    if (counted > 0) this.#account.receive(this.#asset, counted, counted - paidBytes);
  }
}

function isEncoded(headers: Headers): boolean {
  return (headers.get("content-encoding") ?? "identity") !== "identity";
}

/** A server that compresses a reply marks its ETag as weak, though the file is the same. */
function validatorOf(headers: Headers): string {
  return headers.get("etag")?.replace(/^W\//, "") ?? headers.get("last-modified") ?? "";
}

function wrongSize(bytes: number, expected: number): Failure {
  return new Failure("mismatch", `it has ${bytes} bytes, and the manifest says ${expected}`);
}
