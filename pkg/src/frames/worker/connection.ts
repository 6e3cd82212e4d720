// The game's end of a port: it opens a session, bounds the queue, and notices a Worker's death.

import { callbackFailed } from "../../runtime/callbacks.js";
import { checkRange, MAX_TIMER_MS, type Shape } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { listen, type Message, messageOf, type Port, subscribe, type Topic } from "./port.js";
import type { OwnWorker } from "./spawn.js";

type Receiver = (message: Message) => void;

export interface WorkerLinkOptions {
  /**
   * Called with the reason when the Worker is given up, or when a strategy in it fails. Default:
   * `console.warn`.
   */
  onError?: (error: HexnapError) => void;
  /** How long the Worker may take to start, or to answer. Default 10,000. */
  timeoutMs?: number;
}

export const workerShape: Shape = { onError: "function?", timeoutMs: "number?" };

/** An answer wakes the game's thread, so one is asked for only after this many messages or ms. */
const PING_MESSAGES = 16;
const PING_MS = 1000;
const MOST_UNCONFIRMED = 64;
/**
 * The timeout is counted in parts. When the whole page was frozen a timer may fire before the
 * answer is heard, and that uses up only one.
 */
const TIMEOUT_PARTS = 4;

/** Ends the Worker's side of an object that the game dropped without `free()`. */
const dropped = /* @__PURE__ */ new FinalizationRegistry<Connection>((connection) =>
  connection.close(),
);

export class Connection {
  readonly #topic: Topic;
  readonly #session = Math.random();
  readonly #onError: (error: HexnapError) => void;
  readonly #timeoutMs: number;
  #port: Port | undefined;
  #receiver: WeakRef<Receiver> | undefined;
  #cleanUps: (() => void)[] = [];
  #started: (() => void) | undefined;
  #watchdog: ReturnType<typeof setInterval> | undefined;
  #unconfirmed = 0;
  /** How many messages the awaited answer will confirm. */
  #pinged = 0;
  #pingedAtMs = -Infinity;

  constructor(topic: Topic, { onError, timeoutMs = 10_000 }: WorkerLinkOptions) {
    checkRange("timeoutMs", timeoutMs, { above: 0, max: MAX_TIMER_MS });
    this.#topic = topic;
    this.#onError = onError ?? ((error) => console.warn(error));
    this.#timeoutMs = timeoutMs;
  }

  get isAlive(): boolean {
    return this.#port !== undefined;
  }

  /** Whether the Worker is keeping up. If not, send only what must not be lost. */
  get hasRoom(): boolean {
    return this.isAlive && this.#unconfirmed < MOST_UNCONFIRMED;
  }

  /**
   * Settles when the Worker is ready or has been given up, and never rejects. A Worker that is made
   * here, by a function, is ended with the connection. The connection lasts as long as its owner
   * keeps `receiver`.
   */
  async open(to: Port | (() => OwnWorker), settings: object, receiver: Receiver): Promise<void> {
    this.#receiver = new WeakRef(receiver);
    dropped.register(receiver, this);
    if (typeof to !== "function") return this.#connect(to, settings);
    let worker: OwnWorker;
    try {
      worker = to();
    } catch (cause) {
      return this.#reportDeath(`it could not be made: ${messageOf(cause)}`, cause);
    }
    // In Node, an error that nothing hears ends the process.
    subscribe(worker, "error", () => {});
    this.#cleanUps.push(() => worker.terminate());
    await this.#connect(worker, settings);
    worker.unref?.();
  }

  /** Posts a message. It never throws, and does nothing once the connection is closed. */
  send(message: Message): void {
    if (!this.isAlive) return;
    this.#unconfirmed++;
    this.#post(message);
    this.ping();
  }

  /** Asks for a sign of life, if one is due for what has been sent. */
  ping(): void {
    if (this.#pinged > 0 || this.#unconfirmed === 0 || !this.isAlive) return;
    const nowMs = performance.now();
    if (this.#unconfirmed < PING_MESSAGES && nowMs - this.#pingedAtMs < PING_MS) return;
    [this.#pinged, this.#pingedAtMs] = [this.#unconfirmed, nowMs];
    this.#watch();
    this.#post({ kind: "ping" });
  }

  /** Ends the session. The port itself stays open, as it may be the game's own. */
  close(): void {
    const port = this.#port;
    this.#port = undefined;
    try {
      port?.postMessage({ hexnap: this.#topic, session: this.#session, kind: "close" });
    } catch {
      // A port that throws is closed already, so there is no session left to end.
    }
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#stopWaiting();
  }

  #connect(port: Port, settings: object): Promise<void> {
    this.#port = port;
    const greet = (): void => this.#post({ kind: "open", settings });
    const fail = (event: unknown): void => {
      (event as Partial<Event> | undefined)?.preventDefault?.();
      this.#giveUp(`it failed: ${messageOf(event)}`, event);
    };
    return new Promise((resolve) => {
      this.#started = resolve;
      this.#watch();
      this.#cleanUps.push(
        subscribe(port, "error", fail),
        subscribe(port, "exit", () => this.#giveUp("it has ended")),
        subscribe(port, "close", () => this.#giveUp("its port was closed")),
        listen(port, this.#topic, (message) => {
          // A browser drops what is posted before a Worker listens, so greet it again.
          if (message.kind === "listening" && this.#started) greet();
          else if (message.session === this.#session) this.#receive(message);
        }),
      );
      greet();
    });
  }

  #giveUp(why: string, cause?: unknown): void {
    if (!this.isAlive) return;
    this.#reportDeath(why, cause);
    this.close();
  }

  #reportDeath(why: string, cause: unknown): void {
    const message = `the ${this.#topic}'s Worker was given up, as ${why}`;
    this.#report(new HexnapError("worker-failed", message, { cause }));
  }

  #receive(message: Message): void {
    if (message.kind === "opened") {
      if (this.#started) this.#stopWaiting();
    } else if (message.kind === "pong") {
      if (this.#pinged === 0) return;
      this.#unconfirmed -= this.#pinged;
      this.#pinged = 0;
      this.#stopWaiting();
    } else if (message.kind === "failed") {
      this.#giveUp(`it failed: ${messageOf(message)}`);
    } else if (message.kind === "callback-failed") {
      this.#report(new HexnapError("callback-failed", messageOf(message)));
    } else {
      this.#receiver?.deref()?.(message);
    }
  }

  /** Calls `onError` from a microtask, so that an `onError` that throws cannot break a frame. */
  #report(error: HexnapError): void {
    queueMicrotask(() => {
      try {
        this.#onError(error);
      } catch (cause) {
        console.error(callbackFailed("onError", cause));
      }
    });
  }

  #post(message: Message): void {
    try {
      this.#port?.postMessage({ hexnap: this.#topic, session: this.#session, ...message });
    } catch (cause) {
      this.#giveUp(`its port failed: ${messageOf(cause)}`, cause);
    }
  }

  #watch(): void {
    let parts = 0;
    this.#watchdog = setInterval(() => {
      if (++parts === TIMEOUT_PARTS) this.#giveUp(`it did not answer in ${this.#timeoutMs} ms`);
    }, this.#timeoutMs / TIMEOUT_PARTS);
    // In Node, only a start that is awaited may keep the process running.
    if (!this.#started) this.#watchdog.unref?.();
  }

  #stopWaiting(): void {
    clearInterval(this.#watchdog);
    this.#started?.();
    this.#started = undefined;
  }
}
