import { checkArray, checkFinite } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import { blend, POSE, type State } from "./fields.js";
import { checksumOf } from "./packet.js";
import { Playback } from "./playback.js";
import { ensure } from "./range-decoder.js";
import { type Entity, Stream, type Times } from "./stream.js";
import type { Field, Fields, FieldValues, Pose, ReplicaEvents, ReplicaState } from "./types.js";

const MAGIC = "HXR";
const VERSION = 1;
/** After a longer silence, such as a quiet window, an entity is not shown sliding for all of it. */
const LONGEST_MOVE_TICKS = 4;
/** States are kept this long for a game that has stopped drawing. */
const HISTORY_MS = 2000;

/** An entity goes from the state before to this one, between these times of the server. */
interface Move {
  startMs: number;
  endMs: number;
  state: State;
}

/** A client's copy of what it may know, kept up by the bytes of a `Replicator`. */
export class Replica<F extends Fields = Record<never, Field>> {
  readonly #events = new Emitter<ReplicaEvents<F>>(["enter", "leave", "change", "error"], "error");
  readonly #latest = new Map<number, ReplicaState<F>>();
  #moves = new Map<Entity, Move[]>();
  #playback = new Playback();
  #stream: Stream | undefined;
  #checksum = 0;
  #own: State | undefined;

  /** Calls `listener` for each such event, and returns a function that stops that. */
  on<Type extends keyof ReplicaEvents<F>>(
    type: Type,
    listener: (...values: ReplicaEvents<F>[Type]) => unknown,
  ): () => void {
    return this.#events.on(type, listener);
  }

  /** The client's own fields, and with `ownPosition` its position. It is not in `latest` or `at`. */
  get own(): Readonly<FieldValues<F> & Partial<Pose>> | undefined {
    return this.#own as (FieldValues<F> & Partial<Pose>) | undefined;
  }

  /**
   * Takes the next packet, which came at `nowMs`. One that is damaged or out of order throws
   * `bad-data`, and changes nothing that is shown. The server's `reset` then starts a new stream.
   */
  read(bytes: Uint8Array, nowMs: number): void {
    checkArray("bytes", bytes, Uint8Array);
    checkFinite("nowMs", nowMs);
    const hasMagic = String.fromCharCode(...bytes.subarray(0, 3)) === MAGIC;
    const firstChecksum = hasMagic ? checksumOf(bytes, 0) : undefined;
    const isFirst = firstChecksum !== undefined;
    if (isFirst && bytes[3] !== VERSION) {
      const message = `the server's Replicator writes version ${bytes[3]}, and this Replica reads version ${VERSION}; use one hexnap on both sides`;
      throw new HexnapError("unsupported", message);
    }
    const stream = isFirst ? new Stream() : this.#stream;
    const checksum = firstChecksum ?? checksumOf(bytes, this.#checksum);
    ensure(stream, "it needs the first packet of a stream");
    ensure(checksum !== undefined, "it is damaged, or one was lost or repeated");
    // If the contents prove wrong, the stream has read half of them and is of no more use.
    if (!isFirst) this.#stream = undefined;
    const times = stream.read(bytes.subarray(isFirst ? 4 : 0, -2));
    this.#stream = stream;
    this.#checksum = checksum;
    if (isFirst) this.#playback = new Playback();
    this.#publish(stream, times, nowMs, isFirst);
  }

  /** The newest state of each entity that the client knows. The map is kept up to date. */
  latest(): ReadonlyMap<number, ReplicaState<F>> {
    return this.#latest;
  }

  /** The same, moving smoothly, for drawing. It runs behind by what the link's jitter needs. */
  at(nowMs: number): ReadonlyMap<number, ReplicaState<F>> {
    const shownMs = this.#playback.advance(checkFinite("nowMs", nowMs));
    const formats = [...POSE, ...(this.#stream?.formats ?? [])];
    const states = new Map<number, ReplicaState<F>>();
    for (const [{ id }, moves] of this.#moves) {
      while (moves[1]?.endMs <= shownMs) moves.shift();
      const [{ state }, next] = moves;
      const share = next ? (shownMs - next.startMs) / (next.endMs - next.startMs) : 0;
      states.set(
        id,
        (share > 0 ? blend(state, next.state, share, formats) : state) as ReplicaState<F>,
      );
    }
    return states;
  }

  #publish(
    { entities, tickMs }: Stream,
    { spanMs, idleMs }: Times,
    nowMs: number,
    isFirst: boolean,
  ): void {
    const playback = this.#playback;
    const moveMs = spanMs > LONGEST_MOVE_TICKS * tickMs ? tickMs : spanMs;
    playback.arrive(nowMs, idleMs + spanMs - moveMs, moveMs);
    const endMs = playback.newestMs;
    const [latest, before, oldMoves] = [this.#latest, new Map(this.#latest), this.#moves];
    const newcomers = new Set<number>();
    this.#moves = new Map();
    this.#own = entities.find(({ isOwn }) => isOwn)?.state;
    latest.clear();
    for (const entity of entities.filter(({ isOwn }) => !isOwn)) {
      const { id, state, jumped } = entity;
      const moves = oldMoves.get(entity) ?? [];
      // An entity that is in a new stream too has not left.
      if (moves.length === 0 && !(isFirst && before.has(id))) newcomers.add(id);
      if (state !== moves.at(-1)?.state) {
        moves.push({ startMs: jumped ? endMs : endMs - moveMs, endMs, state });
      }
      while (moves[1]?.endMs < endMs - HISTORY_MS) moves.shift();
      this.#moves.set(entity, moves);
      latest.set(id, state as ReplicaState<F>);
    }

    for (const [id, state] of before) {
      if (!latest.has(id) || newcomers.has(id)) this.#events.emit("leave", id, state);
    }
    for (const [id, state] of [...latest]) {
      if (newcomers.has(id)) this.#events.emit("enter", id, state);
      else if (state !== before.get(id)) this.#events.emit("change", id, state, before.get(id)!);
    }
  }
}
