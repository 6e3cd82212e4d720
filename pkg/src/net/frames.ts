// The wire format. A connection opens with a hello and a welcome, and then carries reports up and
// bursts down. Items have no numbers: each side says how many it has had, and the other goes on
// from there.

import type { Grant } from "../client/types.js";
import { Reader, Writer, malformed } from "./bytes.js";
import { JSON_TEXT } from "./payload.js";
import type { Packed } from "./payload.js";
import { isInRange } from "./place.js";
import type { MoveReason, Position } from "./types.js";

export const VERSION = 1;
export const TOKEN_BYTES = 16;
/** What an item counts for beside its own bytes, so that empty ones are bounded too. */
export const ITEM_BYTES = 64;
/** The most that a client holds unacknowledged, and so about the most that one report has. */
export const CLIENT_QUEUE_BYTES = 262_144;

const MAX_WINDOW = 2 ** 32 - 1;
const MOVE_REASONS: MoveReason[] = ["moved", "speed", "leash", "step"];

export interface Hello {
  /** Empty for a new player. */
  token: Uint8Array;
  received: number;
}

export interface Welcome extends Hello {
  id: number;
  tickMs: number;
  resumeMs: number;
  maxMessageBytes: number;
}

/** A message, an input, or a jump, which has no bytes. */
export interface Item extends Packed {
  input?: { tick: number; ageMs: number };
  jump?: Position;
}

export interface Report {
  received: number;
  /** The latest burst's stamp or 0, and how long ago it came. */
  echo: number;
  heldMs: number;
  sequence: number;
  afterWindow: number;
  /** The latest move that the client has made its own, and how many items it had made by then. */
  move: number;
  itemsBeforeMove: number;
  position?: Position;
  /** Whether there is input that the position does not show yet. */
  isAhead: boolean;
  batteryPercent?: number;
  items: Item[];
}

export interface Move {
  number: number;
  reason: MoveReason;
  position: Position;
}

export interface Burst {
  received: number;
  stamp: number;
  move?: Move;
  events: Packed[];
  state?: Packed;
  grant?: Grant;
}

function flags(...values: unknown[]): number {
  return values.reduce<number>((bits, value, bit) => bits | (value ? 1 << bit : 0), 0);
}

function readFlags(reader: Reader, count: number): boolean[] {
  const bits = reader.count(2 ** count - 1);
  const values = [];
  for (let bit = 0; bit < count; bit++) values.push(!!(bits & (1 << bit)));
  return values;
}

function readList<T>(reader: Reader, most: number, read: (reader: Reader) => T): T[] {
  const list = [];
  for (let left = reader.count(most); left > 0; left--) list.push(read(reader));
  return list;
}

function readAll<T>(bytes: Uint8Array, read: (reader: Reader) => T): T {
  const reader = new Reader(bytes);
  const frame = read(reader);
  reader.finish();
  return frame;
}

function writePosition(writer: Writer, { x, y, z, heading }: Position): void {
  writer.count(flags(z, heading !== undefined));
  writer.double(x).double(y);
  if (z) writer.double(z);
  if (heading !== undefined) writer.single(heading);
}

function readPosition(reader: Reader): Position {
  const [hasZ, hasHeading] = readFlags(reader, 2);
  const position: Position = { x: reader.double(), y: reader.double(), z: 0 };
  if (hasZ) position.z = reader.double();
  if (hasHeading) position.heading = reader.single();
  if (!isInRange(position)) throw malformed("a position is out of range");
  return position;
}

function writePacked(writer: Writer, { form, bytes }: Packed): void {
  writer.count(form).block(bytes);
}

function readPacked(reader: Reader): Packed {
  return { form: reader.count(JSON_TEXT), bytes: reader.block() };
}

function writeGreeting({ token, received }: Hello): Writer {
  return new Writer().count(VERSION).block(token).count(received);
}

function readGreeting(reader: Reader): Hello {
  if (reader.count() !== VERSION) throw malformed(`its version is not ${VERSION}`);
  const token = reader.block().slice(0, TOKEN_BYTES + 1);
  if (token.length % TOKEN_BYTES) throw malformed("its token has the wrong length");
  return { token, received: reader.count() };
}

export function writeHello(hello: Hello): Uint8Array<ArrayBuffer> {
  return writeGreeting(hello).finish();
}

export function readHello(bytes: Uint8Array): Hello {
  return readAll(bytes, readGreeting);
}

export function writeWelcome(welcome: Welcome): Uint8Array<ArrayBuffer> {
  const writer = writeGreeting(welcome).count(welcome.id).double(welcome.tickMs);
  return writer.double(welcome.resumeMs).double(welcome.maxMessageBytes).finish();
}

export function readWelcome(bytes: Uint8Array): Welcome {
  return readAll(bytes, (reader) => ({
    ...readGreeting(reader),
    id: reader.count(),
    tickMs: reader.double(),
    resumeMs: reader.double(),
    maxMessageBytes: reader.double(),
  }));
}

export function writeReport(report: Report): Uint8Array<ArrayBuffer> {
  const { position, batteryPercent, items } = report;
  const writer = new Writer();
  writer.count(flags(position, batteryPercent !== undefined, report.isAhead));
  writer.count(report.received).count(report.echo).count(report.heldMs);
  writer.count(report.sequence).count(report.afterWindow);
  writer.count(report.move).count(report.itemsBeforeMove);
  if (position) writePosition(writer, position);
  if (batteryPercent !== undefined) writer.count(batteryPercent);
  writer.count(items.length);
  for (const item of items) {
    writePacked(writer, item);
    writer.count(flags(item.input, item.jump));
    if (item.input) writer.count(item.input.tick).count(item.input.ageMs);
    if (item.jump) writePosition(writer, item.jump);
  }
  return writer.finish();
}

function readItem(reader: Reader): Item {
  const item: Item = readPacked(reader);
  const [isInput, isJump] = readFlags(reader, 2);
  if (isInput) item.input = { tick: reader.count(), ageMs: reader.count() };
  if (isJump) item.jump = readPosition(reader);
  return item;
}

export function readReport(bytes: Uint8Array): Report {
  return readAll(bytes, (reader) => {
    const [hasPosition, hasBattery, isAhead] = readFlags(reader, 3);
    return {
      isAhead,
      received: reader.count(),
      echo: reader.count(),
      heldMs: reader.count(),
      sequence: reader.count(),
      afterWindow: reader.count(MAX_WINDOW),
      move: reader.count(),
      itemsBeforeMove: reader.count(),
      position: hasPosition ? readPosition(reader) : undefined,
      batteryPercent: hasBattery ? reader.count(100) : undefined,
      items: readList(reader, CLIENT_QUEUE_BYTES / ITEM_BYTES, readItem),
    };
  });
}

export function writeBurst(burst: Burst): Uint8Array<ArrayBuffer> {
  const { move, events, state, grant } = burst;
  const writer = new Writer();
  writer.count(flags(move, state, grant));
  writer.count(burst.received).count(burst.stamp);
  if (move) {
    writer.count(move.number).count(MOVE_REASONS.indexOf(move.reason));
    writePosition(writer, move.position);
  }
  writer.count(events.length);
  for (const event of events) writePacked(writer, event);
  if (state) writePacked(writer, state);
  if (grant) {
    writer.count(grant.window).count(grant.heard);
    for (const value of [grant.durationMs, grant.leash ?? Infinity, ...grant.from]) {
      writer.single(value);
    }
  }
  return writer.finish();
}

function readMove(reader: Reader): Move {
  return {
    number: reader.count(),
    reason: MOVE_REASONS[reader.count(MOVE_REASONS.length - 1)],
    position: readPosition(reader),
  };
}

function readGrant(reader: Reader): Grant {
  return {
    window: reader.count(MAX_WINDOW),
    heard: reader.count(),
    durationMs: reader.single(),
    leash: reader.single(),
    from: [reader.single(), reader.single(), reader.single()],
  };
}

export function readBurst(bytes: Uint8Array): Burst {
  return readAll(bytes, (reader) => {
    const [hasMove, hasState, hasGrant] = readFlags(reader, 3);
    return {
      received: reader.count(),
      stamp: reader.count(),
      move: hasMove ? readMove(reader) : undefined,
      events: readList(reader, bytes.length, readPacked),
      state: hasState ? readPacked(reader) : undefined,
      grant: hasGrant ? readGrant(reader) : undefined,
    };
  });
}
