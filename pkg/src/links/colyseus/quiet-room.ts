import { checkData, checkNumber, checkOptions, invalid, type Shape } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import type { Field, Fields } from "../replica/types.js";
import type { ReplicatorOptions } from "../replicator/options.js";
import type { Replicator } from "../replicator/replicator.js";
import { LOOKS } from "../scheduler/options.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import type { EntityOptions } from "../scheduler/types.js";
import { sendNear } from "../session/server/earshot.js";
import { TickOutcome } from "../session/server/tick-outcome.js";
import {
  checkAllowQuiet,
  checkScheduler,
  checkSettings,
  SESSION_SHAPE,
  sessionSettings,
} from "../session/settings.js";
import type { Earshot, Payload, Peer, Place, SessionOptions } from "../session/types.js";
import { EntityIds, type TrackedEntity } from "./entity-ids.js";
import { ClientState, readGreeting, readOwn, type OwnMessage } from "./frames.js";
import { isSchema, type InnerRoom } from "./internals.js";
import { Seat, type RoomContext } from "./seat.js";
import type {
  ClientLike,
  Entity,
  QuietRoomEvents,
  QuietRoomOptions,
  RoomLike,
  ViewLike,
} from "./types.js";
import { checkServerRoom } from "./version.js";

/** Timers are coarser than this share of a tick. */
const PATCH_RATE_TOLERANCE = 0.05;
/** Colyseus counts this frame against `maxMessagesPerSecond`, and does nothing else with it. */
const BLANK_FRAME = Uint8Array.of(0);
/** A WebSocket frame's header, and the adapter's code, count toward a budget. */
const FRAME_BYTES = 5;

/** With no `patchRate`, the game sends its patches itself. */
function checkPatchRate({ patchRate }: RoomLike, { tickMs }: Scheduler): void {
  if (!patchRate || Math.abs(patchRate - tickMs) <= PATCH_RATE_TOLERANCE * tickMs) return;
  const found = `the room's patchRate is ${patchRate} and the scheduler's tickMs is ${tickMs}`;
  throw invalid(`${found}; make them equal before you make the QuietRoom`);
}

function sessionIdOf(client: Pick<ClientLike, "sessionId">): string {
  checkData("client", client, { sessionId: "string" });
  return client.sessionId;
}

/**
 * Runs a scheduler's quiet windows and interest sets in a Colyseus room. Each patch is a tick.
 *
 * A window ends early once the room holds a quarter of `maxQueuedBytes` for a client. A silent
 * client is dropped only if it also misses a ping, which a frozen page still answers. Colyseus
 * needs a global `WebSocket` to accept a reconnection, so on Node 20 this sets it to that of `ws`.
 */
export class QuietRoom<
  Input = unknown,
  Message = unknown,
  Client extends ClientLike = ClientLike,
  const F extends Fields = Record<never, Field>,
> {
  readonly #context: RoomContext<Input>;
  readonly #StateView: (new () => ViewLike) | undefined;
  readonly #bySession = new Map<string, Seat<Input>>();
  readonly #byId = new Map<number, Seat<Input>>();
  /** The entities that the server moves. */
  readonly #others = new Set<TrackedEntity>();
  /** The hellos of clients that the game has not seated yet. */
  readonly #hellos = new WeakMap<ClientLike, OwnMessage>();
  #allowQuiet: boolean;
  #tickedMs = -Infinity;
  #hasMismatched = false;

  /** Call in the room's `onCreate`. The scheduler must serve this room alone, and the game frees it. */
  constructor(
    room: RoomLike,
    scheduler: Scheduler,
    options: QuietRoomOptions<Input, Client> & { replicate?: ReplicatorOptions<F> } = {},
  ) {
    checkServerRoom(room);
    checkScheduler(scheduler);
    checkPatchRate(room, scheduler);
    const shape: Shape = { ...SESSION_SHAPE, StateView: "function?" };
    // Colyseus's `allowReconnection` says how long a seat is kept.
    delete shape.resumeMs;
    checkSettings("QuietRoom options", options, shape);
    const { step, allowJump } = options;
    const clientOf = ({ id }: Peer): Client => this.#byId.get(id)?.client as Client;
    const events = new Emitter<QuietRoomEvents<Input>>(
      ["input", "message", "correct", "error"],
      "error",
    );
    const forPeers: SessionOptions<Input> = {
      ...options,
      step: step && ((position, input, peer) => step(position, input, clientOf(peer))),
      allowJump: allowJump && ((peer, to) => allowJump(clientOf(peer), to)),
    };
    const settings = sessionSettings(
      scheduler,
      forPeers,
      (error) => events.report(error),
      FRAME_BYTES,
    );
    const deliver = (room as unknown as InnerRoom)._onMessage.bind(room);
    const entityIds = new EntityIds(scheduler, !!settings.replicator);
    const mismatched = (error: HexnapError): void => {
      // Every page that was open at a deployment is refused, and once is enough to say so.
      if (!this.#hasMismatched) events.report(error);
      this.#hasMismatched = true;
    };
    this.#context = { scheduler, settings, events, deliver, entityIds, mismatched };
    this.#StateView = options.StateView;
    this.#allowQuiet = options.allowQuiet ?? true;
    this.#hook(room);
  }

  /** Set it to false to keep every link awake. Open windows are ended by wake calls. */
  get allowQuiet(): boolean {
    return this.#allowQuiet;
  }

  set allowQuiet(value: boolean) {
    this.#allowQuiet = checkAllowQuiet(value);
  }

  /** The replicator that `replicate` made, for `set` and the like. The game frees it. */
  get replicator(): Replicator<F> {
    const { replicator } = this.#context.settings;
    if (replicator) return replicator;
    throw invalid("this QuietRoom has no replicator; give it the option replicate");
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof QuietRoomEvents>(
    type: Type,
    listener: (...values: QuietRoomEvents<Input, Message, Client>[Type]) => unknown,
  ): () => void {
    return this.#context.events.on(type, listener as never);
  }

  /** Call in `onJoin`, once `player` is in the state. Returns its id in the scheduler. */
  join(
    client: Client,
    player: Entity,
    options: Omit<EntityOptions, "client" | "still"> = {},
  ): number {
    checkData("client", client, { sessionId: "string", raw: "function" });
    checkOptions("join options", options, {
      team: "number?",
      range: "number?",
      alwaysRelevant: "boolean?",
      ...LOOKS,
    });
    if (this.#bySession.has(client.sessionId)) {
      throw new HexnapError("duplicate-id", `client ${client.sessionId} has joined already`);
    }
    const { entityIds } = this.#context;
    const tracked = this.#track(player, options);
    try {
      if (this.#StateView) client.view ??= new this.#StateView();
      if (isSchema(player)) client.view?.add(player as never);
    } catch (cause) {
      entityIds.remove(tracked);
      throw new HexnapError("invalid-argument", "put the player in the state first", { cause });
    }
    const seat = new Seat(this.#context, client, tracked);
    this.#bySession.set(client.sessionId, seat);
    this.#byId.set(tracked.id, seat);
    const hello = this.#hellos.get(client);
    this.#hellos.delete(client);
    if (hello) seat.receive(hello);
    return tracked.id;
  }

  /** Call in `onLeave`. A client that is not leaving already is disconnected. Safe to call twice. */
  leave(client: Pick<ClientLike, "sessionId">): void {
    const seat = this.#bySession.get(sessionIdOf(client));
    if (!seat) return;
    this.#bySession.delete(client.sessionId);
    this.#byId.delete(seat.tracked.id);
    seat.close();
    this.#context.entityIds.remove(seat.tracked);
  }

  /** Adds what the server moves, once it is in the state. Returns its id in the scheduler. */
  add(entity: Entity, options: Omit<EntityOptions, "client"> = {}): number {
    checkData("add options", options, {});
    const tracked = this.#track(entity, { ...options, client: false });
    this.#others.add(tracked);
    return tracked.id;
  }

  /** Takes an entity out of the scheduler, and out of every view. */
  remove(entity: Entity): void {
    const tracked = this.#context.entityIds.find(entity);
    if (!this.#others.delete(tracked)) throw invalid("a client's player goes by leave, not remove");
    this.#context.entityIds.remove(tracked);
  }

  /** Says that the game has just respawned or teleported this entity, so that it is no breach. */
  markJump(entity: Entity): void {
    this.#context.entityIds.find(entity).hasJumped = true;
  }

  /** Ends a client's window in the next tick, and grants no other for `holdMs`. */
  wake(client: Pick<ClientLike, "sessionId">, holdMs = 0): void {
    checkNumber("holdMs", holdMs);
    this.peerOf(client)?.wake(holdMs);
  }

  /**
   * Sends an event to every `QuietClient` within earshot of a place, ending its window. Returns
   * those.
   */
  sendNear(place: Place, event: Payload, earshot: Earshot): Client[] {
    const peerOf = (id: number): Peer | undefined => this.#byId.get(id)?.session?.peer;
    const peers = sendNear(this.#context.scheduler, peerOf, [place, event, earshot]);
    return peers.flatMap(({ id }) => (this.#byId.get(id)?.client as Client | undefined) ?? []);
  }

  /** Undefined for a client with no adapter, and until a `QuietClient` has greeted the room. */
  peerOf(client: Pick<ClientLike, "sessionId">): Peer | undefined {
    return this.#bySession.get(sessionIdOf(client))?.session?.peer;
  }

  #track(entity: Entity, options: EntityOptions): TrackedEntity {
    const { entityIds, settings } = this.#context;
    checkData("entity", entity, {});
    if (this.#StateView && !settings.replicator && !isSchema(entity)) {
      throw invalid(
        "a view shows only a schema in the state; for a plain object, give the option replicate",
      );
    }
    return entityIds.add(entity, options);
  }

  /** Takes each frame ahead of Colyseus, so that `maxMessagesPerSecond` counts only the game's. */
  #receive(client: ClientLike, frame: Uint8Array): void {
    if (client.state === ClientState.leaving) return;
    const { deliver } = this.#context;
    const own = readOwn(frame) ?? readGreeting(frame);
    if (own?.answer) client.raw(own.answer);
    const seat = this.#bySession.get(client.sessionId);
    if (seat?.client === client) return own ? seat.receive(own) : seat.pass(frame);
    if (own && !this.#hellos.has(client)) this.#hellos.set(client, own);
    else deliver(client, own ? BLANK_FRAME : frame);
  }

  #hook(room: RoomLike): void {
    (room as unknown as InnerRoom)._onMessage = (client, frame) => this.#receive(client, frame);
    const onReconnect = room.onReconnect?.bind(room);
    room.onReconnect = (client: ClientLike) => {
      // Colyseus reads `WebSocket.OPEN` next, and Node 20 has no such global.
      globalThis.WebSocket ??= client.ref.constructor as typeof WebSocket;
      this.#bySession.get(client.sessionId)?.reconnect(client);
      return onReconnect?.(client as never);
    };
    const broadcastPatch = room.broadcastPatch.bind(room);
    room.broadcastPatch = () => {
      // The game may move things in `onBeforePatch`, so it runs once, before the tick.
      const { onBeforePatch } = room;
      onBeforePatch?.call(room, room.state as never);
      room.onBeforePatch = undefined;
      try {
        return this.#tick(broadcastPatch);
      } finally {
        room.onBeforePatch = onBeforePatch;
      }
    };
  }

  #tick(patch: () => boolean): boolean {
    const { scheduler, settings, entityIds } = this.#context;
    const nowMs = settings.now();
    for (const seat of this.#byId.values()) seat.checkConnection(nowMs - this.#tickedMs);
    for (const tracked of this.#others) tracked.report(scheduler, nowMs);
    for (const seat of this.#byId.values()) {
      seat.beforeTick(nowMs, this.#tickedMs, this.#allowQuiet);
    }
    const outcome = new TickOutcome(scheduler.tick(nowMs));
    this.#tickedMs = nowMs;
    for (const id of scheduler.changedClients()) {
      this.#byId.get(id)?.viewChanges.note(scheduler.changes(id), entityIds);
    }
    entityIds.forgetRemoved();
    for (const [id, seat] of this.#byId) seat.beforePatch(outcome.isWoken(id));
    try {
      return patch();
    } finally {
      for (const seat of this.#byId.values()) seat.afterPatch(outcome);
    }
  }
}
