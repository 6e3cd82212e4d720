// The records of each side's stream. The first number of one holds its kind and its value's form.

import { type Reader, Writer } from "../../../runtime/bytes.js";
import { readPosition, writePosition } from "../place.js";
import type { Position } from "../types.js";
import { malformed, readAll } from "./bytes.js";
import { JSON_TEXT, type Packed } from "./payload.js";

/** An item's header and length add at most this many bytes to the game's own. */
export const ITEM_HEAD_BYTES = 32;

export type Item =
  | { kind: "message"; value: Packed }
  /** A state that is too long for one packet, or must wait behind events. */
  | { kind: "state"; value: Packed }
  /** A packet of the replicator, likewise. */
  | { kind: "replica"; value: Packed }
  /** The client's replica refused a packet, and needs its stream started again. */
  | { kind: "resync" }
  /** The ticks and the milliseconds count from the input before. */
  | { kind: "input"; value: Packed; ticks: number; ms: number }
  | { kind: "jump"; to: Position }
  /** The client confirms this move of the server's. Later items start from it. */
  | { kind: "moved"; number: number };

const KINDS = ["message", "state", "input", "jump", "moved", "replica", "resync"] as const;
const FORMS = JSON_TEXT + 1;

export function writeItem(item: Item): Uint8Array {
  const form = "value" in item ? item.value.form : 0;
  const writer = new Writer().varint(KINDS.indexOf(item.kind) * FORMS + form);
  if (item.kind === "jump") return writePosition(writer, item.to).finish();
  if (item.kind === "moved") return writer.varint(item.number).finish();
  if (item.kind === "resync") return writer.finish();
  if (item.kind === "input") writer.varint(item.ticks).varint(item.ms);
  return writer.append(item.value.bytes).finish();
}

export function readItem(record: Uint8Array): Item {
  return readAll(record, (reader: Reader): Item => {
    const head = reader.varint();
    const kind = KINDS.at(Math.floor(head / FORMS));
    const value = (): Packed => ({ form: head % FORMS, bytes: reader.rest() });
    if (!kind) throw malformed("an item is of no known kind");
    if (kind === "jump") return { kind, to: readPosition(reader) };
    if (kind === "moved") return { kind, number: reader.varint() };
    if (kind === "resync") return { kind };
    if (kind !== "input") return { kind, value: value() };
    return { kind, ticks: reader.varint(), ms: reader.varint(), value: value() };
  });
}
