// Chooses the open requests that give way to urgent ones. Their unread bytes still count against
// the budget, so as few as possible do.

import type { Asset } from "../asset.js";
import type { LinkMeter } from "./link-meter.js";
import type { Transfer } from "./transfer.js";

/** Open requests may delay an urgent one by this share of a round trip, or by a frame. */
const DELAY_ROUND_TRIPS = 0.5;
const MIN_DELAY_MS = 16;

interface Urgency {
  /** The bytes that the urgent files lack. */
  bytes: number;
  /** How long they have been urgent, less the time that their received bytes took. */
  waitedMs: number;
  /** How many more requests they need than `concurrency` leaves room for. */
  lackingSlots: number;
}

function chooseAmong(open: Transfer[], urgency: Urgency, meter: LinkMeter): Transfer[] {
  const { roundTripMs } = meter;
  // A link that has not been measured may be very slow.
  const bytesPerMs = meter.bytesPerMs < Infinity ? meter.bytesPerMs : 0;
  const allowedMs = Math.max(MIN_DELAY_MS, DELAY_ROUND_TRIPS * roundTripMs);
  // Most links share their rate, so a request takes no more than the urgent ones do. A link that
  // has kept them waiting serves requests in turn, and all that is open comes first.
  const mostBytes = urgency.waitedMs > roundTripMs + allowedMs ? Infinity : urgency.bytes;
  // The open requests have the link until the urgent ones are answered.
  const headStartBytes = (bytesPerMs * Math.max(0, roundTripMs - urgency.waitedMs)) / open.length;
  const delayOf = ({ reservedBytes }: Transfer): number =>
    Math.min(mostBytes, Math.max(0, reservedBytes - headStartBytes));

  const cheapestFirst = open.toSorted((a, b) => a.reservedBytes - b.reservedBytes);
  const endsSoon = (it: Transfer): boolean =>
    it.reservedBytes * open.length <= bytesPerMs * allowedMs;
  const chosen = new Set(
    cheapestFirst.slice(0, urgency.lackingSlots).filter((it) => !endsSoon(it)),
  );
  let delayBytes = 0;
  // Of the requests that delay alike, those with the most to lose are kept.
  const others = open.filter((it) => !chosen.has(it));
  others.sort((a, b) => delayOf(a) - delayOf(b) || b.reservedBytes - a.reservedBytes);
  for (const transfer of others) {
    delayBytes += delayOf(transfer);
    if (delayBytes > bytesPerMs * allowedMs) chosen.add(transfer);
  }
  return [...chosen];
}

export class Preemption {
  readonly #meter: LinkMeter;
  /** When files last became urgent, and the most bytes that they have lacked since. */
  #spell: { sinceMs: number; bytes: number } | undefined;

  constructor(meter: LinkMeter) {
    this.#meter = meter;
  }

  /** Returns the assets whose transfers should be cancelled now. */
  choose(urgent: Asset[], transfers: ReadonlyMap<Asset, Transfer>, concurrency: number): Asset[] {
    if (urgent.length === 0) {
      this.#spell = undefined;
      return [];
    }
    const bytes = urgent.reduce((sum, asset) => sum + asset.firstLevelShortfall, 0);
    const spell = (this.#spell ??= { sinceMs: Date.now(), bytes });
    spell.bytes = Math.max(spell.bytes, bytes);
    const others = [...transfers].filter(
      ([asset, it]) => !it.isCancelled && !urgent.includes(asset),
    );
    // A server without ranges would have to send again all that it has sent.
    const open = others.filter(([asset, it]) => !asset.lacksRanges && it.reservedBytes > 0);
    const urgency = {
      bytes,
      waitedMs: Date.now() - spell.sinceMs - (spell.bytes - bytes) / this.#meter.bytesPerMs,
      lackingSlots: Math.max(0, Math.min(urgent.length, concurrency) + others.length - concurrency),
    };
    const chosen = chooseAmong(
      open.map(([, transfer]) => transfer),
      urgency,
      this.#meter,
    );
    return open.filter(([, transfer]) => chosen.includes(transfer)).map(([asset]) => asset);
  }
}
