import { checkData, checkNumber, checkOptions, invalid } from "../check.js";
import { QuietLink } from "../client/quiet-link.js";
import type { Update } from "../client/types.js";
import { HexnapError } from "../errors.js";
import type { Emitter } from "../emitter.js";
import { CLIENT_QUEUE_BYTES, readBurst, readWelcome, writeHello, writeReport } from "./frames.js";
import type { Welcome } from "./frames.js";
import { Outbox } from "./outbox.js";
import { pack, unpack } from "./payload.js";
import type { Packed } from "./payload.js";
import { positionOf } from "./place.js";
import { noStats } from "./stats.js";
import type { LinkEvents, LinkStats, Payload, Place, Position, SendOptions } from "./types.js";

/** A game that has not ticked for this many ticks has stopped, as in a hidden tab. */
const STALLED_TICKS = 4;

interface Held extends Packed {
  /** Of an input. */
  made?: { tick: number; atMs: number };
  jump?: Position;
}

/** The client's side of a `Session`, over any number of connections. It knows no socket. */
export class Player {
  /** The server's terms, once it has given them. */
  welcome: Welcome | undefined;
  /** When the connection was last heard, or is due back from a window. */
  aliveMs = 0;
  readonly #events: Emitter<LinkEvents>;
  readonly #now: () => number;
  readonly #ownTickMs: number | undefined;
  readonly #outbox = new Outbox<Held>();
  readonly #stats = noStats();
  #send: ((packet: Uint8Array<ArrayBuffer>) => void) | undefined;
  /** Set while the server has welcomed the connection. */
  #link: QuietLink<undefined> | undefined;
  #position: Position | undefined;
  #isAhead = false;
  #ticks = 0;
  #tickedMs = -Infinity;
  #sentMs = -Infinity;
  #quietSinceMs: number | undefined;
  #received = 0;
  #echo = { stamp: 0, atMs: 0 };
  #move = { number: 0, itemsBefore: 0 };
  #batteryPercent: number | undefined;
  #isBatteryTold = false;

  constructor(events: Emitter<LinkEvents>, now: () => number, tickMs?: number) {
    this.#events = events;
    this.#now = now;
    this.#ownTickMs = tickMs;
  }

  get isOpen(): boolean {
    return !!this.#link;
  }

  get isQuiet(): boolean {
    return !!this.#link?.isQuiet;
  }

  get tickMs(): number {
    return this.#ownTickMs ?? this.welcome?.tickMs ?? 50;
  }

  get stats(): LinkStats {
    const openMs = this.#quietSinceMs === undefined ? 0 : this.#now() - this.#quietSinceMs;
    return { ...this.#stats, quietMs: this.#stats.quietMs + openMs };
  }

  get #isStalled(): boolean {
    return this.#now() - this.#tickedMs > STALLED_TICKS * this.tickMs;
  }

  /** Greets the server on a new connection. `send` must not throw. */
  attach(send: (packet: Uint8Array<ArrayBuffer>) => void): void {
    this.#send = send;
    const token = this.welcome?.token ?? new Uint8Array(0);
    this.#put(writeHello({ token, received: this.#received }));
  }

  detach(): void {
    this.#send = this.#link = undefined;
    this.#endQuiet();
  }

  add(data: Payload, isInput: boolean, options: SendOptions = {}): void {
    checkOptions("send options", options, { urgent: "boolean?" });
    const item: Held = pack(data);
    const most = this.welcome?.maxMessageBytes ?? Infinity;
    if (item.bytes.length > most) {
      const message = `the server takes messages of up to ${most} bytes, got ${item.bytes.length}`;
      throw new HexnapError("limit-exceeded", message);
    }
    if (isInput) item.made = { tick: this.#ticks, atMs: this.#now() };
    if (!this.#outbox.add(item, CLIENT_QUEUE_BYTES)) {
      const message = `at most ${CLIENT_QUEUE_BYTES} bytes can wait for the server; this was not kept`;
      throw new HexnapError("limit-exceeded", message);
    }
    this.#isAhead ||= isInput;
    const isFilling = this.isQuiet && this.#outbox.bytes > CLIENT_QUEUE_BYTES / 4;
    if (options.urgent || isFilling) this.flush();
    else if (!isInput && !this.isQuiet) this.#tickIfStalled();
  }

  tick(player: Place & { jumped?: boolean }): void {
    checkData("player", player, { jumped: "boolean?" });
    this.#position = positionOf("player", player);
    const { jumped = false } = player;
    // As an item, so that it outlives a lost connection. If there is no room, the server refuses it.
    if (jumped) this.#outbox.add({ ...pack(""), jump: this.#position }, CLIENT_QUEUE_BYTES);
    this.#isAhead = false;
    this.#ticks++;
    this.#tickedMs = this.#now();
    this.#link?.tick({ ...this.#position, jumped }, this.#tickedMs);
  }

  setBattery(level: number): void {
    if (checkNumber("level", level) < 0 || level > 1) {
      throw invalid(`level must be from 0 to 1, got ${level}`);
    }
    this.#batteryPercent = Math.round(100 * level);
    this.#isBatteryTold = false;
  }

  /** Sends what is held now, which ends a window. */
  flush(): void {
    if (!this.#link || !this.#outbox.hasUnsent) return;
    if (this.#position) this.#link.urgent(undefined, this.#position, this.#now());
    else this.#report();
  }

  /** Takes one packet from the server. Throws if it is malformed. */
  receive(packet: Uint8Array): void {
    const nowMs = (this.aliveMs = this.#now());
    this.#stats.packetsReceived++;
    this.#stats.bytesReceived += packet.length;
    if (this.#link) this.#takeBurst(this.#link, packet, nowMs);
    else this.#takeWelcome(readWelcome(packet));
    this.#events.emit("packet", "received", packet.length);
  }

  #takeWelcome(welcome: Welcome): void {
    const resumed = !!this.welcome;
    this.#outbox.resume(welcome.received);
    this.welcome = welcome;
    this.#isBatteryTold = false;
    this.#echo = { stamp: 0, atMs: this.aliveMs };
    this.#link = new QuietLink({ send: (update) => this.#report(update), tickMs: this.tickMs });
    this.#events.emit("open", { id: welcome.id, resumed });
  }

  #takeBurst(link: QuietLink<undefined>, packet: Uint8Array, nowMs: number): void {
    const { received, stamp, move, events, state, grant } = readBurst(packet);
    const messages = events.map(unpack);
    const latest = state && unpack(state);
    this.#outbox.acknowledge(received);
    this.#echo = { stamp, atMs: nowMs };
    this.#endQuiet();
    link.receive(grant);
    if (grant && link.isQuiet) {
      this.#stats.windows++;
      this.#quietSinceMs = nowMs;
      this.aliveMs += grant.durationMs;
      this.#events.emit("quiet", grant);
    }
    if (move && move.number > this.#move.number) {
      this.#move = { number: move.number, itemsBefore: this.#outbox.count };
      this.#position = move.position;
      this.#isAhead = false;
      this.#events.emit("move", { ...move.position }, move.reason);
    }
    for (const message of messages) {
      // A listener may have closed the link.
      if (link !== this.#link) return;
      this.#received++;
      this.#events.emit("message", message);
    }
    if (state && link === this.#link) this.#events.emit("state", latest);
    if (!this.isQuiet) this.#tickIfStalled();
  }

  /** A hidden tab's timers stop, but its packets still come, so they stand in for its ticks. */
  #tickIfStalled(): void {
    const nowMs = this.#now();
    if (!this.#link || !this.#isStalled || nowMs - this.#sentMs < this.tickMs / 2) return;
    if (this.#position) this.#link.tick(this.#position, nowMs);
    else this.#report();
  }

  #report(update?: Update<undefined>): void {
    const nowMs = (this.#sentMs = this.#now());
    this.#endQuiet();
    const items = this.#outbox.takeUnsent().map(({ made, ...item }) => ({
      ...item,
      input: made && { tick: made.tick, ageMs: Math.round(nowMs - made.atMs) },
    }));
    const packet = writeReport({
      received: this.#received,
      echo: this.#echo.stamp,
      heldMs: Math.floor(nowMs - this.#echo.atMs),
      sequence: update?.sequence ?? 0,
      afterWindow: update?.afterWindow ?? 0,
      move: this.#move.number,
      itemsBeforeMove: this.#move.itemsBefore,
      position: this.#position,
      isAhead: this.#isAhead,
      batteryPercent: this.#isBatteryTold ? undefined : this.#batteryPercent,
      items,
    });
    this.#isBatteryTold = true;
    this.#put(packet);
  }

  #put(packet: Uint8Array<ArrayBuffer>): void {
    this.#stats.packetsSent++;
    this.#stats.bytesSent += packet.length;
    this.#send?.(packet);
    this.#events.emit("packet", "sent", packet.length);
  }

  #endQuiet(): void {
    this.#stats.quietMs = this.stats.quietMs;
    this.#quietSinceMs = undefined;
  }
}
