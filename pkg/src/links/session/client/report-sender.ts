import { HexnapError } from "../../../runtime/errors.js";
import { isSamePlace } from "../place.js";
import { TokenBucket } from "../token-bucket.js";
import { type Item, writeItem } from "../wire/items.js";
import {
  CLIENT_QUEUE_BYTES,
  ITEM_BYTES,
  PART_BYTES,
  type Report,
  type Welcome,
} from "../wire/packets.js";
import type { Packed } from "../wire/payload.js";
import { ReportCodec } from "../wire/report-codec.js";
import { Outbox } from "../wire/stream.js";

/** The client keeps to this share of the server's rates, which leaves room for clocks that differ. */
const RATE_SHARE = 0.9;
/** The client's buckets are smaller than the server's, which leaves room for bunched packets. */
const SAVING_SECONDS = 2;

/** The fields of a report that do not come from the stream. */
export type Status = Omit<Report, "stream" | "inputAgeMs" | "isRounded" | "isResting"> & {
  /** Whether the player has stood where it is for a tick. */
  isStill: boolean;
};

export interface MadeItem {
  item: Item;
  /** When an input was made. `atMs` is a whole number from 0, on a clock of the client's own. */
  made?: { tick: number; atMs: number };
}

/** Sends a client's stream of items in reports, within the server's rate limits. */
export class ReportSender {
  readonly #outbox = new Outbox();
  /** Where each unacknowledged item ends in the stream. */
  readonly #ends: (MadeItem & { offset: number })[] = [];
  /** How many of the unacknowledged items have been sent. */
  #sentItems = 0;
  #acknowledged = 0;
  #lastInput = { tick: 0, atMs: 0 };
  #limits: { packets: TokenBucket; bytes: TokenBucket } | undefined;
  #codec = new ReportCodec(0);
  /** Whether a resting player's position must be exact, as the server has no other source for it. */
  #restsExactly = true;
  /** This connection's latest report. */
  #told: Report | undefined;

  get unacknowledged(): readonly MadeItem[] {
    return this.#ends;
  }

  get hasUnsent(): boolean {
    return this.#outbox.unsentBytes > 0;
  }

  /** Whether so much is held that the window must end before the queue is full. */
  get isFilling(): boolean {
    return this.#outbox.keptBytes > CLIENT_QUEUE_BYTES / 4;
  }

  /** Throws `limit-exceeded` for a game's value that there is no room for. */
  add(item: Item, made?: MadeItem["made"]): void {
    const record = writeItem(item);
    if ("value" in item && this.#outbox.keptBytes + record.length > CLIENT_QUEUE_BYTES) {
      const message = `at most ${CLIENT_QUEUE_BYTES} bytes can wait for the server; this was not kept`;
      throw new HexnapError("limit-exceeded", message);
    }
    this.#outbox.add(record);
    this.#ends.push({ item, offset: this.#outbox.added, made });
  }

  addInput(value: Packed, tick: number, atMs: number): void {
    const last = this.#lastInput;
    this.add(
      { kind: "input", value, ticks: tick - last.tick, ms: atMs - last.atMs },
      { tick, atMs },
    );
    this.#lastInput = { tick, atMs };
  }

  /** A new stream that begins with the messages and inputs that this one has not sent. */
  withUnsent(): ReportSender {
    const next = new ReportSender();
    for (const { item, made } of this.#ends.slice(this.#sentItems)) {
      if ("value" in item) next.add(item, made);
    }
    next.#lastInput = this.#lastInput;
    return next;
  }

  acknowledge(moreBytes: number): void {
    if (moreBytes === 0) return;
    this.#outbox.acknowledge((this.#acknowledged += moreBytes));
    this.#sentItems -= this.#ends.splice(0, this.#itemsUpTo(this.#acknowledged, 0)).length;
  }

  resume(welcome: Welcome, nowMs: number): void {
    this.acknowledge(welcome.received - this.#acknowledged);
    this.#outbox.resume(welcome.received);
    this.#sentItems = 0;
    this.#codec = new ReportCodec(welcome.precision);
    this.#restsExactly = !welcome.hasStep;
    this.#told = undefined;
    const bucket = (rate: number): TokenBucket =>
      new TokenBucket(RATE_SHARE * rate, nowMs, SAVING_SECONDS * rate);
    // The buckets outlast a connection, as the server's do.
    this.#limits ??= {
      packets: bucket(welcome.maxPacketsPerSecond),
      bytes: bucket(welcome.maxBytesPerSecond),
    };
  }

  /** Whether the server would take another report now. */
  maySend(nowMs: number): boolean {
    const limits = this.#limits;
    return !!limits && limits.packets.leftAt(nowMs) > 0 && limits.bytes.leftAt(nowMs) > 0;
  }

  /** Whether the server knows all this already, and expects silence until it changes. */
  isKnown({ position, afterWindow }: Pick<Status, "position" | "afterWindow">): boolean {
    const told = this.#told;
    if (!told?.isResting || this.hasUnsent || afterWindow !== told.afterWindow) return false;
    const isExact = isSamePlace(position, this.#codec.pose.known);
    return isSamePlace(position, told.position) && (isExact || !this.#restsExactly);
  }

  /** The next report. `clockMs` is on the clock that `addInput` is given. */
  write(status: Status, clockMs: number): Uint8Array<ArrayBuffer> {
    const stream = this.#outbox.take(PART_BYTES);
    const items = this.#ends.slice(this.#sentItems, this.#itemsUpTo(this.#outbox.sent));
    this.#sentItems += items.length;
    const lastInputMs = items.reduce((last, { made }) => made?.atMs ?? last, clockMs);
    const position = this.hasUnsent ? undefined : status.position;
    const isResting = (!!position && status.isStill) || isSamePlace(position, this.#told?.position);
    const isRounded = !(isResting && this.#restsExactly && stream.length === 0);
    const inputAgeMs = clockMs - lastInputMs;
    this.#told = { ...status, position, isResting, isRounded, inputAgeMs, stream };
    const packet = this.#codec.write(this.#told);
    this.#limits?.packets.spend(1);
    this.#limits?.bytes.spend(packet.length + items.length * ITEM_BYTES);
    return packet;
  }

  #itemsUpTo(offset: number, from = this.#sentItems): number {
    let count = from;
    while (count < this.#ends.length && this.#ends[count].offset <= offset) count++;
    return count;
  }
}
