import { checkData, checkNumber, checkOptions, invalid } from "../check.js";
import type { Shape } from "../check.js";
import { grantAt } from "../client/grant.js";
import { HexnapError } from "../errors.js";
import { Emitter } from "../emitter.js";
import { SESSION_SHAPE, checkAllowQuiet, checkScheduler } from "../net/settings.js";
import { checkSettings, sessionSettings } from "../net/settings.js";
import type { Peer, SessionOptions } from "../net/types.js";
import type { Scheduler } from "../radio/scheduler.js";
import type { EntityOptions } from "../radio/types.js";
import { Cast } from "./cast.js";
import type { Member } from "./cast.js";
import { PACKET, PART } from "./frames.js";
import { Seat } from "./seat.js";
import type { Stage } from "./seat.js";
import type { ClientLike, Entity, QuietRoomEvents, QuietRoomOptions } from "./types.js";
import type { RoomLike, ViewLike } from "./types.js";
import { checkServerRoom } from "./version.js";

/** Timers are coarser than this share of a tick. */
const PATCH_RATE_TOLERANCE = 0.05;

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

/** Runs a scheduler's quiet windows and interest sets in a Colyseus room. Each patch is a tick. */
export class QuietRoom<Input = unknown, Message = unknown, Client extends ClientLike = ClientLike> {
  readonly #stage: Stage<Input>;
  readonly #StateView: (new () => ViewLike) | undefined;
  readonly #bySession = new Map<string, Seat<Input>>();
  readonly #byId = new Map<number, Seat<Input>>();
  /** What the server moves. */
  readonly #others = new Set<Member>();
  /** The hellos of clients that the game has not seated yet. */
  readonly #hellos = new WeakMap<ClientLike, unknown>();
  #allowQuiet: boolean;
  #tickedMs = -Infinity;

  /** Make it in `onCreate`. The scheduler must be this room's alone, and stays the game's to free. */
  constructor(room: RoomLike, scheduler: Scheduler, options: QuietRoomOptions<Input, Client> = {}) {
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
    const settings = sessionSettings(scheduler, forPeers, (error) => events.report(error));
    this.#stage = { scheduler, settings, events, cast: new Cast(scheduler) };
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

  /** Returns a function that removes the listener. */
  on<Type extends keyof QuietRoomEvents>(
    type: Type,
    listener: (...values: QuietRoomEvents<Input, Message, Client>[Type]) => unknown,
  ): () => void {
    return this.#stage.events.on(type, listener as never);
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
    });
    if (this.#bySession.has(client.sessionId)) {
      throw new HexnapError("duplicate-id", `client ${client.sessionId} has joined already`);
    }
    const { cast } = this.#stage;
    const member = cast.add(player, options);
    try {
      if (this.#StateView) client.view ??= new this.#StateView();
      client.view?.add(player as never);
    } catch (cause) {
      cast.remove(member);
      throw new HexnapError("invalid-argument", "put the player in the state first", { cause });
    }
    const seat = new Seat(this.#stage, client, member);
    this.#bySession.set(client.sessionId, seat);
    this.#byId.set(member.id, seat);
    if (this.#hellos.has(client)) seat.receive(this.#hellos.get(client), false);
    this.#hellos.delete(client);
    return member.id;
  }

  /** Call in `onLeave`. A client that is still connected is disconnected. Safe to call twice. */
  leave(client: Pick<ClientLike, "sessionId">): void {
    const seat = this.#bySession.get(sessionIdOf(client));
    if (!seat) return;
    this.#bySession.delete(client.sessionId);
    this.#byId.delete(seat.member.id);
    seat.dismiss("closed");
    this.#stage.cast.remove(seat.member);
  }

  /** Adds what the server moves, once it is in the state. Returns its id in the scheduler. */
  add(entity: Entity, options: Omit<EntityOptions, "client"> = {}): number {
    checkData("add options", options, {});
    const member = this.#stage.cast.add(entity, { ...options, client: false });
    this.#others.add(member);
    return member.id;
  }

  /** Call when an entity is taken out of the state. */
  remove(entity: Entity): void {
    const member = this.#stage.cast.find(entity);
    if (!this.#others.delete(member)) throw invalid("a client's player goes by leave, not remove");
    this.#stage.cast.remove(member);
  }

  /** Says that the game has just respawned or teleported this entity, so that it is no breach. */
  markJump(entity: Entity): void {
    this.#stage.cast.find(entity).hasJumped = true;
  }

  /** Ends a client's window in the next tick, and grants no other for `holdMs`. */
  wake(client: Pick<ClientLike, "sessionId">, holdMs = 0): void {
    checkNumber("holdMs", holdMs);
    this.peerOf(client)?.wake(holdMs);
  }

  /** Undefined for a client with no adapter, and until a `QuietClient` has greeted the room. */
  peerOf(client: Pick<ClientLike, "sessionId">): Peer | undefined {
    return this.#bySession.get(sessionIdOf(client))?.session?.peer;
  }

  #hook(room: RoomLike): void {
    for (const type of [PACKET, PART]) {
      room.onMessageBytes(type, (client: ClientLike, data: unknown) => {
        const seat = this.#bySession.get(client.sessionId);
        if (seat?.client === client) seat.receive(data, type === PART);
        else if (!this.#hellos.has(client)) this.#hellos.set(client, data);
      });
    }
    const onReconnect = room.onReconnect?.bind(room);
    room.onReconnect = (client: ClientLike) => {
      this.#bySession.get(client.sessionId)?.reconnect(client);
      return onReconnect?.(client as never);
    };
    const broadcastPatch = room.broadcastPatch.bind(room);
    room.broadcastPatch = () => {
      // The game may move things there, so it runs before the tick, and not again.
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
    const { scheduler, settings } = this.#stage;
    const nowMs = settings.now();
    for (const member of this.#others) member.report(scheduler, nowMs);
    for (const seat of this.#byId.values())
      seat.beforeTick(nowMs, this.#tickedMs, this.#allowQuiet);
    const result = scheduler.tick(nowMs);
    this.#tickedMs = nowMs;
    for (const id of scheduler.changedClients()) this.#byId.get(id)?.note(scheduler.changes(id));
    const woken = new Set(result.wake);
    for (const [id, seat] of this.#byId) seat.beforePatch(woken.has(id));
    try {
      return patch();
    } finally {
      const granted = new Map(Array.from(result.ids, (id, index) => [id, index]));
      for (const [id, seat] of this.#byId) {
        const index = granted.get(id);
        const grant = index !== undefined && seat.session && grantAt(result, index, seat.session);
        seat.afterPatch(grant || undefined, woken.has(id));
      }
    }
  }
}
