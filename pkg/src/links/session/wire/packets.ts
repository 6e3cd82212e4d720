// The wire format. A connection opens with a hello and a welcome, and then carries reports up and
// bursts down. Each of those holds the next stretch of its side's stream. `report-codec.ts` has
// the form of a report.

import { type Reader, Writer } from "../../../runtime/bytes.js";
import { HexnapError } from "../../../runtime/errors.js";
import type { Grant } from "../../client/types.js";
import { readPosition, writePosition } from "../place.js";
import type { MoveReason, Position } from "../types.js";
import { malformed, readAll } from "./bytes.js";
import { JSON_TEXT, type Packed } from "./payload.js";

const VERSION = 3;
export const TOKEN_BYTES = 16;
/** Limits count each item as this many bytes more, so that empty items are bounded too. */
export const ITEM_BYTES = 64;
/** A client holds at most this many unacknowledged bytes. */
export const CLIENT_QUEUE_BYTES = 262_144;
/**
 * A packet carries at most this much of a stream: a second at 30 kbit/s. A socket reports only
 * whole packets, so a longer one on a thin link would look like a dead connection.
 */
export const PART_BYTES = 3800;
/** A report with a whole part fits in this, and so in the 4 kB that Colyseus allows by default. */
export const MAX_REPORT_BYTES = 4000;
/** A report tells of a gap between the game's ticks only if it was longer than this many. */
export const IDLE_TICKS = 1.5;

export const MAX_WINDOW = 2 ** 32 - 1;
const MOVE_REASONS: MoveReason[] = ["moved", "speed", "leash", "step"];
export const NO_BYTES: Uint8Array = new Uint8Array(0);

export interface Hello {
  /** The client makes the token, so that it does not join twice if its first welcome is lost. */
  token: Uint8Array;
  /** Whether the client has never been welcomed. */
  isNew: boolean;
  /** How many bytes of the other side's stream have come. */
  received: number;
}

export interface Welcome {
  received: number;
  id: number;
  tickMs: number;
  resumeMs: number;
  maxMessageBytes: number;
  maxPacketsPerSecond: number;
  maxBytesPerSecond: number;
  /** An awake link with no news still carries a packet each way this often. */
  heartbeatMs: number;
  /** The step to which a moving client rounds its position. */
  precision: number;
  /** Whether the server finds positions from inputs, and only checks the client's. */
  hasStep: boolean;
}

export interface Report {
  /** How many bursts have come on this connection, and how long ago the latest packet did. */
  echo: number;
  heldMs: number;
  sequence: number;
  afterWindow: number;
  /** The position follows from all items made so far, so it is left out while some are unsent. */
  position?: Position;
  /** To a writer: whether the position may be rounded. From a reader: whether it was. */
  isRounded: boolean;
  /** The player has stopped, and the client is silent until it has news. */
  isResting: boolean;
  /** Whether the client has the game's `step`, and so can replay its inputs after a move. */
  predicts: boolean;
  /** Whether there is input that the position does not show yet. */
  isAhead: boolean;
  /** How long the game went without a tick before this report, or 0 if it kept its pace. */
  idleMs: number;
  batteryPercent?: number;
  /** How long ago the last input of `stream` was made. */
  inputAgeMs: number;
  stream: Uint8Array;
}

export interface Move {
  number: number;
  reason: MoveReason;
  position: Position;
  /** The position follows from the inputs acknowledged so far, and the later ones go on from it. */
  keepsInputs: boolean;
}

export interface Burst {
  /** How many more bytes of the client's stream are acknowledged. */
  acknowledged: number;
  move?: Move;
  stream: Uint8Array;
  state?: Packed;
  grant?: Grant;
  /** A packet of the replicator. */
  replica?: Uint8Array;
  /** Whether even a resting client must report. */
  wantsAnswer: boolean;
}

/** The error for sides of two releases. `theirs` is the other side's version of the protocol. */
export function versionMismatch(theirs: number | string): HexnapError {
  const versions = `this side's protocol is version ${VERSION}, and the other's is ${theirs}`;
  return new HexnapError("unsupported", `${versions}; use one hexnap on the server and its pages`);
}

function readVersion(reader: Reader): void {
  const version = reader.varint();
  if (version !== VERSION) throw versionMismatch(version);
}

export function writeHello({ token, isNew, received }: Hello): Uint8Array<ArrayBuffer> {
  return new Writer().varint(VERSION).block(token).flags(isNew).varint(received).finish();
}

export function readHello(bytes: Uint8Array): Hello {
  return readAll(bytes, (reader) => {
    readVersion(reader);
    const token = reader.block();
    if (token.length !== TOKEN_BYTES) throw malformed("its token has the wrong length");
    return { token: token.slice(), isNew: reader.flags(1)[0], received: reader.varint() };
  });
}

export function writeWelcome(welcome: Welcome): Uint8Array<ArrayBuffer> {
  const writer = new Writer().varint(VERSION).varint(welcome.received).varint(welcome.id);
  writer.float64(welcome.tickMs).float64(welcome.resumeMs).float64(welcome.maxMessageBytes);
  writer.float32(welcome.maxPacketsPerSecond).float32(welcome.maxBytesPerSecond);
  return writer
    .float32(welcome.heartbeatMs)
    .float64(welcome.precision)
    .flags(welcome.hasStep)
    .finish();
}

export function readWelcome(bytes: Uint8Array): Welcome {
  return readAll(bytes, (reader) => {
    readVersion(reader);
    return {
      received: reader.varint(),
      id: reader.varint(),
      tickMs: reader.float64(),
      resumeMs: reader.float64(),
      maxMessageBytes: reader.float64(),
      maxPacketsPerSecond: reader.float32(),
      maxBytesPerSecond: reader.float32(),
      heartbeatMs: reader.float32(),
      precision: reader.float64(),
      hasStep: reader.flags(1)[0],
    };
  });
}

export function writeBurst(burst: Burst): Uint8Array<ArrayBuffer> {
  const { acknowledged, move, stream, state, grant, replica, wantsAnswer } = burst;
  const writer = new Writer().flags(
    acknowledged,
    move,
    stream.length,
    state,
    grant,
    replica,
    wantsAnswer,
  );
  if (acknowledged) writer.varint(acknowledged);
  if (move) {
    writer.varint(move.number).varint(MOVE_REASONS.indexOf(move.reason));
    writePosition(writer, move.position).flags(move.keepsInputs);
  }
  if (stream.length > 0) writer.block(stream);
  if (state) writer.varint(state.form).block(state.bytes);
  if (grant) {
    writer.varint(grant.window).varint(grant.heard);
    for (const value of [grant.durationMs, grant.leash ?? Infinity, ...grant.from]) {
      writer.float32(value);
    }
  }
  return writer.append(replica ?? NO_BYTES).finish();
}

function readMove(reader: Reader): Move {
  return {
    number: reader.varint(),
    reason: MOVE_REASONS[reader.varint(MOVE_REASONS.length - 1)],
    position: readPosition(reader),
    keepsInputs: reader.flags(1)[0],
  };
}

function readGrant(reader: Reader): Grant {
  return {
    window: reader.varint(MAX_WINDOW),
    heard: reader.varint(),
    durationMs: reader.float32(),
    leash: reader.float32(),
    from: [reader.float32(), reader.float32(), reader.float32()],
  };
}

export function readBurst(bytes: Uint8Array): Burst {
  return readAll(bytes, (reader) => {
    const [acknowledges, hasMove, hasStream, hasState, hasGrant, hasReplica, wantsAnswer] =
      reader.flags(7);
    return {
      wantsAnswer,
      acknowledged: acknowledges ? reader.varint() : 0,
      move: hasMove ? readMove(reader) : undefined,
      stream: hasStream ? reader.block() : NO_BYTES,
      state: hasState ? { form: reader.varint(JSON_TEXT), bytes: reader.block() } : undefined,
      grant: hasGrant ? readGrant(reader) : undefined,
      replica: hasReplica ? reader.rest() : undefined,
    };
  });
}
