import type { SessionSettings } from "../settings.js";
import { SAVING_MS, TokenBucket } from "../token-bucket.js";
import type { CloseReason } from "../types.js";
import { ITEM_HEAD_BYTES, type Item } from "../wire/items.js";
import { CLIENT_QUEUE_BYTES, ITEM_BYTES, MAX_REPORT_BYTES } from "../wire/packets.js";

type Limits = Pick<
  SessionSettings<never>,
  "maxPacketsPerSecond" | "maxBytesPerSecond" | "maxMessageBytes"
>;

/** Bounds what one client sends. Each check gives the reason to end its session, if there is one. */
export class InboundLimits {
  readonly #packets: TokenBucket;
  readonly #bytes: TokenBucket;
  readonly #maxPacketBytes: number;
  readonly #maxMessageBytes: number;

  constructor(limits: Limits, hasAdapter: boolean, nowMs: number) {
    const { maxPacketsPerSecond, maxBytesPerSecond, maxMessageBytes } = limits;
    this.#maxPacketBytes = hasAdapter ? MAX_REPORT_BYTES : maxMessageBytes;
    this.#maxMessageBytes = maxMessageBytes;
    this.#packets = new TokenBucket(maxPacketsPerSecond, nowMs);
    // However low the rate, the dearest packet must fit.
    const leastBytes = 2 * (hasAdapter ? CLIENT_QUEUE_BYTES : maxMessageBytes);
    const savedBytes = Math.max(leastBytes, (maxBytesPerSecond * SAVING_MS) / 1000);
    this.#bytes = new TokenBucket(maxBytesPerSecond, nowMs, savedBytes);
  }

  checkPacket(bytes: number, nowMs: number): CloseReason | undefined {
    if (bytes > this.#maxPacketBytes) return "too-large";
    return this.#packets.take(1, nowMs) && this.#bytes.take(bytes, nowMs) ? undefined : "flood";
  }

  /** `waitingBytes` is what has come of an item that is not yet whole. */
  checkItems(items: Item[], waitingBytes: number, nowMs: number): CloseReason | undefined {
    const most = this.#maxMessageBytes;
    const isTooLarge =
      waitingBytes > most + ITEM_HEAD_BYTES ||
      items.some((item) => "value" in item && item.value.bytes.length > most);
    if (isTooLarge) return "too-large";
    return this.#bytes.take(items.length * ITEM_BYTES, nowMs) ? undefined : "flood";
  }
}
