// Decides what follows a failed try: a short back-off, or an error event and a longer suspension.

import type { Asset } from "../asset.js";
import type { Events } from "../delivery.js";
import type { Queue } from "../queue.js";
import type { Settings } from "../settings.js";
import { backOffMs, type Failure, jitter, MAX_RETRY_AFTER_MS } from "./failure.js";
import { HostHealth } from "./host-health.js";
import type { Timers } from "./timers.js";

/**
 * A suspension lasts at least this long, so that even with no `retryDelayMs` a file is not tried in
 * every frame.
 */
const MIN_SUSPENSION_MS = 2000;
/** A file that stays gone wakes the radio no more often than this. */
const MAX_SUSPENSION_MS = 300_000;
/**
 * A missing file is suspended for this share of the time that it has been gone, so it returns soon
 * after a short gap.
 */
const SUSPENSION_SHARE = 1 / 8;
/** One corrupt copy may come from a stale cache on the way, so only the second is reported. */
const RESTARTS_TO_REPORT = 2;
/** Each bad copy is paid for, so a host whose file keeps changing is not followed for ever. */
const MAX_RESTARTS = 4;

export class Recovery {
  readonly host = new HostHealth();
  readonly #queue: Queue;
  readonly #timers: Timers;
  readonly #events: Events;
  readonly #settings: Settings;
  /** The suspended files that may be tried early, since the host sent no `Retry-After` for them. */
  readonly #suspended = new Set<Asset>();

  constructor(queue: Queue, timers: Timers, events: Events, settings: Settings) {
    this.#queue = queue;
    this.#timers = timers;
    this.#events = events;
    this.#settings = settings;
  }

  /** Notes a try that brought bytes. When one file is back, the others may be too. */
  succeed(asset: Asset): void {
    if (asset.reported || this.host.outages > 0) {
      for (const other of this.#suspended) other.retryAtMs = 0;
      this.#suspended.clear();
      this.#queue.wantsRound = true;
    }
    this.host.succeed(asset);
    asset.recover();
  }

  /**
   * Handles a failed try. `outagesBefore` is the host's count of outages when the try began, and
   * `isInactive` picks the assets that are not being fetched.
   */
  fail(
    asset: Asset,
    failure: Failure,
    outagesBefore: number,
    isInactive: (asset: Asset) => boolean,
  ): void {
    const settings = this.#settings;
    asset.fail(failure);
    const isHostDown = this.host.fail(asset, failure, outagesBefore);
    const { outages } = this.host;
    if (isHostDown || failure.pausesAll) {
      const askedMs = Math.min(failure.retryAfterMs, MAX_RETRY_AFTER_MS);
      this.#timers.start("host", Math.max(askedMs, backOffMs(outages || asset.failures, settings)));
    }
    const isOver = asset.reported || (failure.isCorrupt && asset.restarts >= RESTARTS_TO_REPORT);
    const waitMs = isOver ? undefined : failure.waitMs(asset.failures, settings);
    if (waitMs === undefined) this.#suspend(asset, failure);
    else this.#timers.start(asset, waitMs);
    // The whole queue is suspended, or `idle` would wait while each file in turn used up its
    // retries.
    if (isHostDown && outages > settings.retries) {
      for (const other of [...this.#queue.assets].filter(isInactive)) this.#suspend(other, failure);
    }
  }

  #suspend(asset: Asset, failure: Failure): void {
    const permanent = failure.kind !== "outage";
    const goneMs = permanent ? Date.now() - asset.failingSinceMs : 0;
    const delayMs = Math.max(
      backOffMs(Infinity, this.#settings),
      jitter(Math.min(Math.max(MIN_SUSPENSION_MS, goneMs * SUSPENSION_SHARE), MAX_SUSPENSION_MS)),
      asset.restarts >= MAX_RESTARTS ? Infinity : failure.retryAfterMs,
    );
    asset.retryAtMs = Date.now() + delayMs;
    if (delayMs < Infinity && failure.retryAfterMs === 0) this.#suspended.add(asset);
    else this.#suspended.delete(asset);
    this.#queue.remove(asset);

    const before = asset.reported;
    asset.reported = permanent ? "gone" : (before ?? "outage");
    this.#queue.wantsRound ||= permanent;
    if (asset.reported === before) return;
    const error = failure.about(asset.url);
    if (!this.#events.isHeard("error")) console.warn(error);
    this.#events.emit("error", { asset: asset.entry.path, error, permanent });
  }
}
