import { callbackFailed } from "../../../runtime/callbacks.js";
import { checkNumber, invalid } from "../../../runtime/check.js";
import { HexnapError } from "../../../runtime/errors.js";
import type { Scheduler } from "../../scheduler/scheduler.js";
import { positionOf } from "../place.js";
import { type SessionSettings, checkSendOptions } from "../settings.js";
import { countedWire, noStats } from "../stats.js";
import type {
  CloseReason,
  MoveReason,
  Payload,
  Peer,
  PeerInput,
  Place,
  Position,
  SendOptions,
} from "../types.js";
import { malformed } from "../wire/bytes.js";
import { type Item, readItem } from "../wire/items.js";
import { type Report, writeWelcome } from "../wire/packets.js";
import { isSamePacked, pack, plain, sizeOf, unpack, type Packed } from "../wire/payload.js";
import { ReportCodec } from "../wire/report-codec.js";
import { Inbox } from "../wire/stream.js";
import { type BurstContents, BurstSender, type Wire } from "./burst-sender.js";
import { InboundLimits } from "./inbound-limits.js";
import { Liveness } from "./liveness.js";
import { PlayerMovement, type MovementHooks } from "./movement.js";
import { SessionPeer } from "./peer.js";
import type { PositionTracker } from "./position-tracker.js";
import { Sightings } from "./sightings.js";
import type { TickOutcome } from "./tick-outcome.js";

/** What a session tells its server. None of these may throw. */
export interface SessionHost<Input> {
  message(peer: Peer, data: unknown): void;
  input(peer: Peer, input: PeerInput<Input>): void;
  corrected(peer: Peer, reason: MoveReason): void;
  failed(error: HexnapError): void;
  /** The host must close the connection, and take the id out of the scheduler. */
  ended(session: Session<Input>, reason: CloseReason): void;
}

/** The server's side of one player's link, over any number of connections. It knows no socket. */
export class Session<Input> {
  readonly id: number;
  readonly hasAdapter: boolean;
  readonly stats = noStats();
  readonly peer: Peer = new SessionPeer(this);
  allowQuiet = true;
  readonly #scheduler: Scheduler;
  readonly #settings: SessionSettings<Input>;
  readonly #host: SessionHost<Input>;
  readonly #movement: PlayerMovement<Input>;
  readonly #tracker: PositionTracker;
  readonly #sightings: Sightings<Input>;
  readonly #sender: BurstSender;
  readonly #inbox = new Inbox();
  readonly #limits: InboundLimits;
  readonly #liveness: Liveness;
  readonly #startMs: number;
  #wire: Wire | undefined;
  #hasEnded = false;
  #isQuiet = false;
  #isUrgent = false;
  #isBackedUp = false;
  #lastInput = { tick: 0, timeMs: -Infinity };
  #mustEndWindow = false;
  #codec: ReportCodec;
  /** Whether the replicator must start this client's stream again before it writes. */
  #isReplicaLost = false;
  /** The state that this connection was last sent, kept only beside a replicator. */
  #sentState: Packed | undefined;

  constructor(
    id: number,
    hasAdapter: boolean,
    scheduler: Scheduler,
    settings: SessionSettings<Input>,
    host: SessionHost<Input>,
  ) {
    this.id = id;
    this.hasAdapter = hasAdapter;
    this.#scheduler = scheduler;
    this.#settings = settings;
    this.#host = host;
    this.#movement = new PlayerMovement(settings, this.#movementHooks());
    this.#tracker = this.#movement.tracker;
    this.#sender = new BurstSender(settings);
    this.#sightings = new Sightings(id, scheduler, settings, this.#movement);
    this.#codec = new ReportCodec(settings.precision);
    this.#startMs = settings.now();
    this.#limits = new InboundLimits(settings, hasAdapter, this.#startMs);
    this.#liveness = new Liveness(this.#startMs);
  }

  get position(): Position {
    return this.#tracker.position;
  }

  get isPlaced(): boolean {
    return this.#tracker.isPlaced;
  }

  get isConnected(): boolean {
    return !!this.#wire;
  }

  get isQuiet(): boolean {
    return this.#isQuiet;
  }

  get roundTripMs(): number {
    if (!this.hasAdapter) return 0;
    const { maxRoundTripMs } = this.#settings;
    const { isKnown, boundMs } = this.#sender.roundTrip;
    return isKnown ? Math.min(boundMs, maxRoundTripMs) : maxRoundTripMs;
  }

  /** How long the client has been disconnected, or silent outside a window, while the server ran. */
  get absentMs(): number {
    return this.#liveness.absentMs(this.#settings.now());
  }

  send(event: Payload, options: SendOptions = {}): void {
    checkSendOptions(options);
    const { maxQueuedBytes } = this.#settings;
    if (this.#hasEnded) return;
    if (!this.hasAdapter) {
      const data = plain(event);
      if ((this.#wire?.backlogBytes ?? 0) > maxQueuedBytes) this.end("slow");
      else this.#wire?.send(data);
      return;
    }
    const value = this.#packed(event);
    if (this.#sender.keptBytes + value.bytes.length > maxQueuedBytes) return this.end("slow");
    this.#sender.add("message", value);
    // A window must not be what makes the queue overflow.
    this.#isUrgent ||= options.urgent || this.#sender.keptBytes > maxQueuedBytes / 4;
  }

  moveTo(place: Place): void {
    this.#move(positionOf("moveTo", place));
  }

  moveBy(offset: Place): void {
    const [from, by] = [this.position, positionOf("moveBy", offset)];
    if (!this.isPlaced) throw invalid("moveBy needs a player that is placed; use moveTo first");
    const heading = by.heading === undefined ? from.heading : (from.heading ?? 0) + by.heading;
    const to = { x: from.x + by.x, y: from.y + by.y, z: from.z + by.z, heading };
    this.#move(positionOf("moveBy", to), true);
  }

  walkTo(place: Place): boolean {
    if (this.hasAdapter) throw invalid("walkTo is for a client with no adapter; use moveTo");
    return this.#movement.claim(positionOf("walkTo", place), this.#settings.now());
  }

  wake(holdMs = 0): void {
    if (!this.#hasEnded) this.#scheduler.wake(this.id, checkNumber("holdMs", holdMs));
  }

  close(): void {
    if (this.#sender.hasUnsent) this.#burst({}, true);
    this.end("closed");
  }

  end(reason: CloseReason): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.detach();
    this.#host.ended(this, reason);
  }

  /** Takes a new connection. Throws `bad-data`, changing nothing, if `received` cannot be true. */
  attach(wire: Wire, received = 0): void {
    this.#sender.resume(received, this.#inbox.received, this.#settings.now());
    this.detach();
    this.#wire = countedWire(wire, this.stats);
    this.#codec = new ReportCodec(this.#settings.precision);
    this.#isReplicaLost = true;
    this.#sentState = undefined;
    this.#movement.resume();
  }

  /** Answers the hello of the connection just attached. False if that ended the session. */
  welcome(helloBytes: number): boolean {
    if (!this.#admit(helloBytes)) return false;
    const { received } = this.#inbox;
    const hasStep = !!this.#settings.step;
    this.#wire?.send(writeWelcome({ ...this.#settings, id: this.id, received, hasStep }));
    return true;
  }

  detach(): void {
    this.#wire = undefined;
    this.#sightings.clear();
    this.#isQuiet = false;
    this.#mustEndWindow = true;
    this.#liveness.countFrom(this.#settings.now());
    this.#tracker.releaseLeash();
  }

  /** Notes a sign of life. */
  touch(): void {
    this.#liveness.touch(this.#settings.now());
  }

  /** Takes one packet from the client. Whatever it holds, this does not throw. */
  receive(data: string | Uint8Array): void {
    if (!this.#wire || !this.#admit(sizeOf(data))) return;
    if (!this.hasAdapter) return this.#host.message(this.peer, data);
    const nowMs = this.#settings.now();
    let report: Report, items: Item[], values: unknown[], sentMs: number;
    try {
      if (typeof data === "string") throw malformed("it is text");
      report = this.#codec.read(data);
      items = this.#inbox.push(report.stream).map(readItem);
      const fault = this.#limits.checkItems(items, this.#inbox.waitingBytes, nowMs);
      if (fault) return this.end(fault);
      values = items.map((item) => "value" in item && unpack(item.value));
      sentMs = this.#sender.answer(report, nowMs);
    } catch {
      return this.end("malformed");
    }
    this.#movement.beginReport(report, items, sentMs, nowMs);
    this.#replay(items, values, nowMs - report.inputAgeMs, nowMs);
    if (this.#hasEnded) return;
    this.#movement.endReport(report, sentMs, nowMs);
    this.#sightings.add(report, sentMs + this.#sender.leastWayMs, this.roundTripMs);
  }

  /** Tells the scheduler about this player. `sinceMs` is the time of the tick before. */
  beforeTick(tickAtMs: number, sinceMs: number, allowQuiet: boolean): void {
    this.#liveness.tick(this.#settings.now());
    const isPinned =
      !this.hasAdapter || !this.#wire || this.#movement.isBeingMoved || this.#mustEndWindow;
    this.#sightings.tell(tickAtMs, sinceMs, this.roundTripMs, isPinned);
    this.#mustEndWindow = false;

    this.#isBackedUp = !!this.#wire && BurstSender.isBackedUp(this.#wire);
    const { isTimely, isLagging } = this.#sender;
    const isBusy = isPinned || this.#isBackedUp || isLagging || this.#isUrgent;
    const mayRest = allowQuiet && this.allowQuiet && isTimely && !isBusy;
    if (!mayRest) this.#scheduler.wake(this.id);
  }

  /** Sends what the tick calls for, as one packet. `stateOf` is asked only if its answer can go. */
  afterTick(outcome: TickOutcome, stateOf?: (peer: Peer) => unknown): void {
    if (!this.#wire) return;
    const nowMs = this.#settings.now();
    const staysQuiet = this.#scheduler.isQuiet(this.id);
    this.#isQuiet = staysQuiet;
    if (staysQuiet) {
      this.stats.quietMs += this.#settings.tickMs;
      if (outcome.isWoken(this.id)) this.#burst();
      return;
    }
    if (this.#isBackedUp) return;

    const sender = this.#sender;
    const state = this.#guard("stateOf", () => {
      const value = sender.isLagging ? undefined : stateOf?.(this.peer);
      if (value === undefined) return undefined;
      return this.hasAdapter
        ? this.#ifNews(this.#packed(value))
        : void this.#wire?.send(plain(value));
    });
    if (!this.hasAdapter) return;
    const replica = this.#wire && !sender.isLagging ? this.#writeReplica() : undefined;
    let grant = outcome.grantFor(this.id, this.#sightings.heard);
    // The game may have moved the player, or sent it a great deal, since the scheduler decided.
    if (grant && (this.#movement.isBeingMoved || sender.isFilling || !this.#wire)) {
      grant = undefined;
      this.#mustEndWindow = true;
    }
    this.#isQuiet = !!grant;
    if (grant) {
      this.stats.windows++;
      this.#tracker.setLeash(grant);
      this.#sightings.granted(grant.window);
      this.#liveness.countFrom(nowMs + grant.durationMs);
    }
    const hasNews = grant || state || replica || sender.hasUnsent || this.#movement.hasUnsentMove;
    const needsSample = !sender.roundTrip.isKnown && !sender.isLagging;
    const isDue = needsSample || nowMs - sender.latestSentMs >= this.#settings.heartbeatMs;
    if (hasNews || isDue || this.#isUrgent) this.#burst({ state, grant, replica });
  }

  #move(to: Position, isShove?: boolean): void {
    const nowMs = this.#settings.now();
    if (this.hasAdapter) this.#movement.moveTo(to, nowMs, isShove);
    else this.#movement.put(to, nowMs);
  }

  /** A game with no replicator may count on a state in every tick, so only one with it is spared. */
  #ifNews(state: Packed): Packed | undefined {
    if (!this.#settings.replicator) return state;
    return isSamePacked(state, this.#sentState) ? undefined : (this.#sentState = state);
  }

  #writeReplica(): Uint8Array | undefined {
    const { replicator } = this.#settings;
    if (this.#isReplicaLost) replicator?.reset(this.id);
    this.#isReplicaLost = false;
    return replicator?.write(this.id);
  }

  /** Counts a packet from the client. False if it was one too many, and ended the session. */
  #admit(bytes: number): boolean {
    const nowMs = this.#settings.now();
    this.stats.packetsReceived++;
    this.stats.bytesReceived += bytes;
    this.touch();
    const fault = this.#limits.checkPacket(bytes, nowMs);
    if (fault) this.end(fault);
    return !this.#hasEnded;
  }

  /** A value that no queue could hold is the game's mistake, and must not cost a player its seat. */
  #packed(data: unknown): Packed {
    const value = pack(data);
    const { maxQueuedBytes } = this.#settings;
    if (value.bytes.length <= maxQueuedBytes) return value;
    const message = `${value.bytes.length} bytes were not sent: maxQueuedBytes is ${maxQueuedBytes}`;
    throw new HexnapError("limit-exceeded", message);
  }

  #burst(contents: Omit<BurstContents, "received"> = {}, sendsAll?: boolean): void {
    if (!this.#wire) return;
    this.#isUrgent = false;
    const move = this.#movement.takeUnsentMove();
    const news = { ...contents, received: this.#inbox.received, move };
    this.#sender.send(this.#wire, news, this.#settings.now(), sendsAll);
  }

  /** Hands a report's items to the game in order, each after the move that it makes. */
  #replay(items: Item[], values: unknown[], lastInputMs: number, nowMs: number): void {
    let madeMs = lastInputMs;
    for (const item of items) if (item.kind === "input") madeMs -= item.ms;
    for (const [index, item] of items.entries()) {
      if (this.#hasEnded) return;
      if (item.kind === "input") {
        this.#lastInput = {
          tick: Math.min(this.#lastInput.tick + item.ticks, Number.MAX_SAFE_INTEGER),
          timeMs: Math.max(
            Math.min((madeMs += item.ms), nowMs),
            this.#lastInput.timeMs,
            this.#startMs,
          ),
        };
        const input = { data: values[index] as Input, ...this.#lastInput };
        this.#movement.replayInput(input, nowMs);
        if (!this.#hasEnded) this.#host.input(this.peer, input);
      } else if (item.kind === "message") {
        this.#host.message(this.peer, values[index]);
      } else if (item.kind === "resync") {
        this.#isReplicaLost = true;
      } else {
        this.#movement.replayItem(item);
      }
    }
  }

  #movementHooks(): MovementHooks<Input> {
    const { peer } = this;
    const { step, allowJump } = this.#settings;
    return {
      step:
        step &&
        ((from, input) => this.#guard("step", () => positionOf("step", step(from, input, peer)))),
      allowJump: (to) => this.#guard("allowJump", () => allowJump?.(peer, to)) === true,
      corrected: (reason) => this.#hasEnded || this.#host.corrected(peer, reason),
    };
  }

  /** The game's callbacks run on a client's data, which must not be able to stop the server. */
  #guard<T>(what: string, call: () => T): T | undefined {
    try {
      return call();
    } catch (cause) {
      this.#host.failed(callbackFailed(what, cause));
      return undefined;
    }
  }
}
