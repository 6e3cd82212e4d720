import { checkAttached, describe, invalid } from "../../../runtime/check.js";
import { HexnapError } from "../../../runtime/errors.js";
import { bytesOf, malformed } from "./bytes.js";

export const BINARY = 0;
const TEXT = 1;
export const JSON_TEXT = 2;

/** A game's value as it travels. */
export interface Packed {
  form: number;
  bytes: Uint8Array;
}

const LOST_IN_JSON = ["Promise", "Map", "Set", "NaN", "Infinity", "-Infinity"];

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Encodes a value as a socket message. Bytes are copied, so that the game may reuse its array. */
export function plain(value: unknown): string | Uint8Array<ArrayBuffer> {
  if (typeof value === "string") return value;
  const bytes = bytesOf(value && checkAttached("a message", value));
  if (bytes) return bytes.slice();
  // JSON would quietly make these `{}` or `null`.
  const kind = describe(value);
  if (LOST_IN_JSON.includes(kind)) throw invalid(`a message must survive JSON, got ${kind}`);
  let text: string | undefined;
  try {
    text = JSON.stringify(value);
  } catch (cause) {
    throw new HexnapError("invalid-argument", "a message must survive JSON", { cause });
  }
  if (text !== undefined) return text;
  throw invalid(`a message must be text, bytes or a JSON value, got ${describe(value)}`);
}

export function pack(value: unknown): Packed {
  const data = plain(value);
  if (typeof data !== "string") return { form: BINARY, bytes: data };
  return { form: typeof value === "string" ? TEXT : JSON_TEXT, bytes: encoder.encode(data) };
}

export function unpack({ form, bytes }: Packed): unknown {
  if (form === BINARY) return bytes.slice();
  const text = decoder.decode(bytes);
  try {
    return form === TEXT ? text : JSON.parse(text);
  } catch {
    throw malformed("a value is not JSON");
  }
}

export function sizeOf(data: string | Uint8Array): number {
  return (typeof data === "string" ? encoder.encode(data) : data).length;
}

export function isSamePacked(a: Packed, b: Packed | undefined): boolean {
  const isAlike = a.form === b?.form && a.bytes.length === b.bytes.length;
  return isAlike && a.bytes.every((byte, index) => byte === b.bytes[index]);
}
