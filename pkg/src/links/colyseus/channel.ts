import type { SessionSettings } from "../session/settings.js";
import { TokenBucket } from "../session/token-bucket.js";
import type { CloseReason } from "../session/types.js";
import { MAX_REPORT_BYTES } from "../session/wire/packets.js";
import { BundleLog, readBundle, type Bundle } from "./bundle.js";
import { Downlink, backlogOf, cut, resend } from "./downlink.js";
import { FrameReceiver } from "./frame-receiver.js";
import { isInput, isMessage } from "./frames.js";
import type { Deliver } from "./internals.js";
import { KeepAlive } from "./keep-alive.js";
import type { ClientLike } from "./types.js";

export const OPEN = 1;

type Limits = Pick<
  SessionSettings<never>,
  "now" | "timeoutMs" | "maxQueuedBytes" | "maxPacketsPerSecond"
>;

/** Carries Colyseus's own traffic for one seat, over any number of connections. */
export class Channel {
  client: ClientLike;
  readonly receiver: FrameReceiver;
  /** The downlink exists once this connection has said hello. */
  downlink: Downlink | undefined;
  readonly #limits: Limits;
  readonly #log = new BundleLog<Uint8Array[]>();
  /** Limits empty bundles. The room's own limit counts the frames of any other. */
  readonly #emptyBundles: TokenBucket;
  #keepAlive: KeepAlive | undefined;
  #backedUpMs = 0;

  constructor(client: ClientLike, deliver: Deliver, limits: Limits) {
    this.client = client;
    this.receiver = new FrameReceiver(client, deliver);
    this.#limits = limits;
    this.#emptyBundles = new TokenBucket(limits.maxPacketsPerSecond, limits.now());
  }

  reconnect(client: ClientLike): void {
    resend(client, this.#log);
    this.downlink?.handOver(client);
    this.stopWatching();
    this.client = client;
    this.receiver.connect(client);
    this.downlink = undefined;
    this.#backedUpMs = 0;
  }

  /** Takes over the connection of a client that has said hello. */
  open(isNewPage: boolean, wake: () => void, touch: () => void): Downlink {
    const { maxQueuedBytes, timeoutMs } = this.#limits;
    if (isNewPage) {
      this.#log.kept.clear();
      this.#log.restart();
    }
    this.receiver.greet();
    this.#keepAlive = new KeepAlive(this.client.ref, timeoutMs, touch);
    return (this.downlink = new Downlink(this.client, this.#log, maxQueuedBytes / 4, wake));
  }

  stopWatching(): void {
    this.#keepAlive?.stop();
    this.#keepAlive = undefined;
  }

  /** Drops the connection if it is dead, or if it reads too slowly to catch up. */
  tick(elapsedMs: number, silentMs: number): void {
    const { client, downlink, receiver } = this;
    const { maxQueuedBytes, timeoutMs } = this.#limits;
    receiver.tick(elapsedMs);
    if (downlink) downlink.mayHoldInput = receiver.mayHoldInput;
    if (client.readyState !== OPEN) return;
    const isBackedUp = backlogOf(client) > maxQueuedBytes;
    this.#backedUpMs = isBackedUp ? this.#backedUpMs + elapsedMs : 0;
    const isDead = this.#keepAlive?.check(elapsedMs, silentMs, !!downlink?.isHolding);
    if (isDead || this.#backedUpMs > timeoutMs) cut(client);
  }

  /** Hands a bundle's frames to the room, and returns the fault if it has one. */
  takeBundle(bytes: Uint8Array, maxAgeMs: number): CloseReason | undefined {
    if (bytes.length > MAX_REPORT_BYTES) return "too-large";
    let bundle: Bundle;
    try {
      bundle = readBundle(bytes);
    } catch {
      return "malformed";
    }
    if (!bundle.frames.every(({ bytes }) => isMessage(bytes) || isInput(bytes))) return "malformed";
    if (this.#log.accept(bundle) && bundle.frames.length > 0) {
      this.receiver.replay(bundle, maxAgeMs);
      return undefined;
    }
    return this.#emptyBundles.take(1, this.#limits.now()) ? undefined : "flood";
  }
}
