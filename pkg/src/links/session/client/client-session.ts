import { checkData, checkFinite, checkRange } from "../../../runtime/check.js";
import type { Emitter } from "../../../runtime/emitter.js";
import { HexnapError } from "../../../runtime/errors.js";
import { QuietLink } from "../../client/quiet-link.js";
import type { Update } from "../../client/types.js";
import type { Replica } from "../../replica/replica.js";
import { isSamePlace, positionOf } from "../place.js";
import { checkSendOptions } from "../settings.js";
import { noStats } from "../stats.js";
import type {
  ClientStep,
  LinkEvents,
  LinkStats,
  Payload,
  Place,
  Position,
  SendOptions,
} from "../types.js";
import { malformed } from "../wire/bytes.js";
import { readItem } from "../wire/items.js";
import {
  IDLE_TICKS,
  type Move,
  readBurst,
  readWelcome,
  TOKEN_BYTES,
  type Welcome,
  writeHello,
} from "../wire/packets.js";
import { pack, unpack } from "../wire/payload.js";
import { Inbox } from "../wire/stream.js";
import { Glide } from "./glide.js";
import { Prediction } from "./prediction.js";
import { ReplicaReader } from "./replica-reader.js";
import { ReportSender } from "./report-sender.js";

/** A game that has not ticked for this many ticks has stopped, as in a hidden tab. */
const STALLED_TICKS = 4;

/** The client's side of a `Session`, over any number of connections. It knows no socket. */
export class ClientSession {
  /** The server's settings, once it has sent them. */
  welcome: Welcome | undefined;
  /** When the connection was last heard, or is due back from a window. */
  aliveMs = 0;
  readonly #events: Emitter<LinkEvents>;
  readonly #now: () => number;
  readonly #ownTickMs: number | undefined;
  readonly #startMs: number;
  readonly #token = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
  readonly #prediction: Prediction | undefined;
  readonly #glide = new Glide();
  readonly #replicaReader = new ReplicaReader();
  #sender = new ReportSender();
  #inbox = new Inbox();
  readonly #stats = noStats();
  #send: ((packet: Uint8Array<ArrayBuffer>) => void) | undefined;
  /** The link exists while there is a connection that the server has welcomed. */
  #link: QuietLink<undefined> | undefined;
  /** The connection's latest update. */
  #update: Update<undefined> | undefined;
  #position: Position | undefined;
  /** Where the player has been in every tick since this time. */
  #stand: { position?: Position; sinceMs: number } = { sinceMs: 0 };
  #isAhead = false;
  #ticks = 0;
  #tickedMs = -Infinity;
  /** The time of the last tick that a report has told of, or that a window has excused. */
  #toldMs: number;
  #sentMs = -Infinity;
  #quietSinceMs: number | undefined;
  #echo = { bursts: 0, atMs: 0 };
  #owesAnswer = false;
  #moves = 0;
  #isClosed = false;
  #batteryPercent: number | undefined;
  #isBatteryTold = false;

  constructor(events: Emitter<LinkEvents>, now: () => number, tickMs?: number, step?: ClientStep) {
    this.#events = events;
    this.#prediction = step && new Prediction(step, (error) => events.report(error));
    this.#now = now;
    this.#ownTickMs = tickMs;
    this.#startMs = this.#toldMs = now();
  }

  get replica(): Replica {
    return this.#replicaReader.replica;
  }

  /** A copy of where the player is, once that is known. */
  get position(): Position | undefined {
    return this.#position && { ...this.#position };
  }

  get isOpen(): boolean {
    return !!this.#link;
  }

  get isQuiet(): boolean {
    return !!this.#link?.isQuiet;
  }

  /** How often an awake link reports. The server has no use for more than one update a tick. */
  get tickMs(): number {
    return Math.max(this.#ownTickMs ?? 0, this.welcome?.tickMs ?? 50);
  }

  get stats(): LinkStats {
    const openMs = this.#quietSinceMs === undefined ? 0 : this.#now() - this.#quietSinceMs;
    return { ...this.#stats, quietMs: this.#stats.quietMs + openMs };
  }

  /** Whole milliseconds since the start, for the times of inputs. */
  get #clockMs(): number {
    return Math.round(this.#now() - this.#startMs);
  }

  /** Whether the link must report, even if the player has no news. */
  get #isDue(): boolean {
    const isBatteryNews = this.#batteryPercent !== undefined && !this.#isBatteryTold;
    const heartbeatMs = this.welcome?.heartbeatMs ?? Infinity;
    return this.#owesAnswer || isBatteryNews || this.#now() - this.#sentMs >= heartbeatMs;
  }

  get #isAtStand(): boolean {
    return isSamePlace(this.#position, this.#stand.position);
  }

  get #isStalled(): boolean {
    return this.#now() - this.#tickedMs > STALLED_TICKS * this.tickMs;
  }

  positionAt(nowMs: number): Position | undefined {
    checkFinite("nowMs", nowMs);
    return this.#position && this.#glide.at(this.#position, nowMs);
  }

  /** Greets the server on a new connection. `send` must not throw. */
  attach(send: (packet: Uint8Array<ArrayBuffer>) => void): void {
    this.#send = send;
    const { received } = this.#inbox;
    this.#put(writeHello({ token: this.#token, isNew: !this.welcome, received }));
  }

  detach(): void {
    this.#send = this.#link = this.#update = undefined;
    this.#endQuiet();
  }

  /** Starts afresh with a server that has lost the session. Unsent messages and inputs are kept. */
  restart(): void {
    this.detach();
    this.welcome = undefined;
    this.#sender = this.#sender.withUnsent();
    this.#inbox = new Inbox();
    this.#moves = 0;
  }

  /** Sends all that is held, and tells the game of nothing more. */
  close(): void {
    this.flush();
    while (this.#link && this.#sender.hasUnsent) this.#putReport();
    this.#isClosed = true;
  }

  add(data: Payload, isInput: boolean, options: SendOptions = {}): void {
    checkSendOptions(options);
    const value = pack(data);
    const most = this.welcome?.maxMessageBytes ?? Infinity;
    if (value.bytes.length > most) {
      const message = `the server takes messages of up to ${most} bytes, got ${value.bytes.length}`;
      throw new HexnapError("limit-exceeded", message);
    }
    if (isInput) this.#sender.addInput(value, this.#ticks, this.#clockMs);
    else this.#sender.add({ kind: "message", value });
    if (!this.#prediction) this.#isAhead ||= isInput;
    else if (isInput) this.#predict(this.#prediction);
    if (options.urgent || (this.isQuiet && this.#sender.isFilling)) this.flush();
    else if (!isInput && !this.isQuiet) this.#tickIfStalled();
  }

  /**
   * Takes the player's position, at any rate. An awake link still reports at most once a tick. With
   * a `step`, the position counts only as a start or a jump, and may be left out.
   */
  tick(player?: Partial<Place> & { jumped?: boolean }): void {
    const given = player === undefined && this.#prediction ? {} : player!;
    checkData("player", given, { jumped: "boolean?" });
    const { jumped = false } = given;
    this.#position = this.#placeOf(given, jumped);
    if (jumped) this.#glide.stop();
    // A jump is an item, so that it outlives a lost connection.
    if (jumped) this.#sender.add({ kind: "jump", to: this.#position! });
    this.#isAhead = false;
    this.#ticks++;
    const nowMs = (this.#tickedMs = this.#now());
    if (!this.#isAtStand) this.#stand = { position: this.#position, sinceMs: nowMs };
    if (this.#position) this.#link?.tick({ ...this.#position, jumped }, nowMs);
    else if (this.#sender.hasUnsent || this.#isDue) this.#reportOnceATick();
    // A freeze is excused bit by bit, because a game may take several frames to catch up.
    if (this.isQuiet) this.#toldMs = Math.min(nowMs, this.#toldMs + IDLE_TICKS * this.tickMs);
  }

  setBattery(level: number): void {
    checkRange("level", level, { min: 0, max: 1 });
    this.#batteryPercent = Math.round(100 * level);
    this.#isBatteryTold = false;
  }

  /** Sends what is held now, which ends a window. */
  flush(): void {
    if (!this.#link || !this.#sender.hasUnsent) return;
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

  /** Moves the player by the input that has just been added. */
  #predict(prediction: Prediction): void {
    const from = this.#position;
    if (!from) return;
    this.#position = prediction.after(from, this.#sender.unacknowledged.slice(-1));
    this.#glide.add(from, this.#position, this.#now(), this.tickMs);
  }

  #placeOf(player: Partial<Place>, jumped: boolean): Position | undefined {
    const own = this.#position;
    const isStart = !own && player.x !== undefined;
    if (!this.#prediction || jumped || isStart) return positionOf("player", player as Place);
    return own && positionOf("player", { ...own, heading: player.heading ?? own.heading });
  }

  #takeWelcome(welcome: Welcome): void {
    const resumed = !!this.welcome;
    this.#sender.resume(welcome, this.aliveMs);
    this.welcome = welcome;
    this.#isBatteryTold = false;
    this.#echo = { bursts: 0, atMs: this.aliveMs };
    this.#link = new QuietLink({ send: (update) => this.#takeUpdate(update), tickMs: this.tickMs });
    this.#events.emit("open", { id: welcome.id, resumed });
  }

  #takeBurst(link: QuietLink<undefined>, packet: Uint8Array, nowMs: number): void {
    const { acknowledged, move, stream, state, grant, replica, wantsAnswer } = readBurst(packet);
    const items = this.#inbox.push(stream).map(readItem);
    if (state) items.push({ kind: "state", value: state });
    const replicated: Uint8Array[] = [];
    const news: { kind: "message" | "state"; data: unknown }[] = [];
    for (const item of items) {
      if (item.kind === "replica") replicated.push(item.value.bytes);
      else if (item.kind === "message" || item.kind === "state") {
        news.push({ kind: item.kind, data: unpack(item.value) });
      } else throw malformed("an item is a client's");
    }
    if (replica) replicated.push(replica);
    this.#owesAnswer ||= wantsAnswer;
    this.#sender.acknowledge(acknowledged);
    this.#echo = { bursts: this.#echo.bursts + 1, atMs: nowMs };
    this.#endQuiet();
    link.receive(grant);
    // The move is applied before any listener can add an input that the server would drop.
    const movedTo = move && move.number > this.#moves && this.#follow(move);
    if (grant && link.isQuiet) {
      this.#stats.windows++;
      this.#quietSinceMs = nowMs;
      this.aliveMs += grant.durationMs;
      this.#events.emit("quiet", grant);
    }
    if (movedTo) this.#events.emit("move", { ...movedTo }, move.reason);
    // The replica comes before the events, which may speak of what has just entered it.
    if (this.#replicaReader.read(replicated, nowMs, this.#inbox.waitingBytes > 0)) {
      this.#sender.add({ kind: "resync" });
      this.flush();
    }
    // A listener may close the link.
    for (const { kind, data } of news) if (!this.#isClosed) this.#events.emit(kind, data);
    if (!this.isQuiet) this.#tickIfStalled();
  }

  #follow({ number, position, keepsInputs }: Move): Position {
    const inFlight = keepsInputs ? this.#sender.unacknowledged : [];
    this.#position = this.#prediction?.after(position, inFlight) ?? position;
    this.#glide.stop();
    this.#isAhead = false;
    this.#moves = number;
    this.#sender.add({ kind: "moved", number });
    return this.#position;
  }

  /** A hidden tab's timers stop, but its packets still come, so they stand in for its ticks. */
  #tickIfStalled(): void {
    if (this.#isStalled) this.#reportOnceATick();
  }

  #reportOnceATick(): void {
    const nowMs = this.#now();
    if (!this.#link || nowMs - this.#sentMs < this.tickMs / 2) return;
    if (this.#position) this.#link.tick(this.#position, nowMs);
    else this.#report();
  }

  /** Reports the link's update, unless it has no news. */
  #takeUpdate(update: Update<undefined>): void {
    this.#update = update;
    const { afterWindow } = update;
    if (this.#isDue || !this.#sender.isKnown({ position: this.#position, afterWindow })) {
      this.#report();
    } else if (this.#ticks > 0) this.#toldMs = this.#tickedMs;
  }

  /** Sends reports until no item is left, or the server's rate limits would be passed. */
  #report(): void {
    this.#endQuiet();
    while (this.#link && this.#sender.maySend(this.#now())) {
      this.#putReport();
      if (!this.#sender.hasUnsent) return;
    }
  }

  #putReport(): void {
    const nowMs = (this.#sentMs = this.#now());
    const idleMs = Math.ceil(nowMs - this.#toldMs);
    const status = {
      echo: this.#echo.bursts,
      heldMs: Math.floor(nowMs - this.#echo.atMs),
      sequence: this.#update?.sequence ?? 0,
      afterWindow: this.#update?.afterWindow ?? 0,
      position: this.#position,
      isStill: this.#isAtStand && this.#tickedMs - this.#stand.sinceMs >= this.tickMs,
      isAhead: this.#isAhead,
      predicts: !!this.#prediction,
      idleMs: idleMs > IDLE_TICKS * this.welcome!.tickMs ? idleMs : 0,
      batteryPercent: this.#isBatteryTold ? undefined : this.#batteryPercent,
    };
    const packet = this.#sender.write(status, this.#clockMs);
    if (!this.#sender.hasUnsent && this.#ticks > 0) this.#toldMs = this.#tickedMs;
    this.#isBatteryTold = true;
    this.#owesAnswer = false;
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
