// Makes one kind of stream of every kind of source.

import { checkAttached, describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { MAGIC } from "../../assets/container/format.js";
import type { SceneReader } from "../../assets/container/reader.js";
import type { DownloadPriority } from "./priority.js";
import { type Pieces, resuming } from "./resume.js";
import type { SceneSource } from "./types.js";

/** Bytes are read in pieces of this size, whose checksums do not hold up a frame. */
const PIECE_BYTES = 2 ** 17;

export interface ByteSource {
  /** Ending this generator early cancels the download. */
  pieces: AsyncGenerator<Uint8Array, void>;
  /** Whether the pieces may end before the file does. */
  isPartial: boolean;
}

function* piecesOf(bytes: Uint8Array): Generator<Uint8Array, void> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
}

function failure(what: string, cause: unknown, signal: AbortSignal | undefined): unknown {
  if (signal?.aborted) return signal.reason;
  return new HexnapError("load-failed", `could not load ${what}: ${String(cause)}`, { cause });
}

async function* read(
  what: string,
  source: ReadableStream<Uint8Array> | Uint8Array,
  signal: AbortSignal | undefined,
): AsyncGenerator<Uint8Array, void> {
  if (ArrayBuffer.isView(source)) return yield* piecesOf(source);
  const reader = source.getReader();
  const cancel = (): void => void reader.cancel().catch(() => {});
  signal?.addEventListener("abort", cancel);
  try {
    for (;;) {
      signal?.throwIfAborted();
      const { done, value } = await reader.read().catch((cause: unknown) => {
        throw failure(what, cause, signal);
      });
      if (done) return signal?.throwIfAborted();
      if (!ArrayBuffer.isView(value)) {
        throw invalid(`${what} must give bytes, got ${describe(value)}`);
      }
      yield* piecesOf(value);
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

async function* skip(pieces: Pieces, bytes: number): Pieces {
  for await (const piece of pieces) {
    if (piece.length > bytes) yield piece.subarray(bytes);
    bytes = Math.max(0, bytes - piece.length);
  }
}

/** A server may answer a range with the whole file. Any other body holds the next bytes. */
async function* skipIfWhole(pieces: Pieces, reader: SceneReader): Pieces {
  const { receivedBytes, isComplete } = reader;
  try {
    const start: Uint8Array[] = [];
    const first: number[] = [];
    while (first.length < MAGIC.length) {
      const { done, value } = await pieces.next();
      if (done) break;
      start.push(new Uint8Array(value));
      first.push(...value.subarray(0, MAGIC.length));
    }
    const isWhole = MAGIC.every((byte, at) => first[at] === byte);
    if (isWhole && isComplete) return;
    const all = async function* (): Pieces {
      yield* start;
      yield* pieces;
    };
    yield* skip(all(), isWhole ? receivedBytes : 0);
  } finally {
    await pieces.return();
  }
}

/** The address that a source names, if any. */
export function urlOf(source: SceneSource): string | undefined {
  if (typeof source === "string" || source instanceof URL) return String(source);
  return (describe(source) === "Response" && (source as Response).url) || undefined;
}

/** Opens a source at the byte that `reader` wants next. */
export async function openSource(
  source: SceneSource,
  reader: SceneReader,
  priority: DownloadPriority,
  signal: AbortSignal,
): Promise<ByteSource> {
  signal.throwIfAborted();
  if (typeof source === "string" || source instanceof URL) {
    return openUrl(String(source), reader, priority, signal);
  }
  const kind = describe(source);
  if (kind === "Uint8Array" || kind === "ArrayBuffer") {
    checkAttached("the scene's array", source);
    const bytes = ArrayBuffer.isView(source) ? source : new Uint8Array(source as ArrayBuffer);
    return { pieces: read("the bytes", bytes, signal), isPartial: true };
  }
  if (kind === "ReadableStream") {
    const stream = source as ReadableStream<Uint8Array>;
    if (stream.locked) throw invalid("the stream has another reader; release its lock first");
    return { pieces: read("the stream", stream, signal), isPartial: false };
  }
  if (kind !== "Response") {
    throw invalid(`a scene's source must be a URL, Response, ReadableStream or bytes, got ${kind}`);
  }
  return openResponse(source as Response, reader, signal);
}

/** A file's size, if its server will surely give the rest of it by range. Otherwise 0. */
function resumableBytes({ status, headers }: Response): number {
  const hasRanges = headers.get("accept-ranges") === "bytes" && !headers.has("content-encoding");
  return status === 200 && hasRanges ? Number(headers.get("content-length")) : 0;
}

async function openUrl(
  url: string,
  reader: SceneReader,
  priority: DownloadPriority,
  signal: AbortSignal,
): Promise<ByteSource> {
  const ask = (headers?: HeadersInit): Promise<Response> =>
    fetch(url, { signal, headers }).catch((cause: unknown) => {
      throw failure(url, cause, signal);
    });
  async function* askAgain(isRanged: boolean): Pieces {
    const response = await ask(isRanged ? { Range: `bytes=${reader.receivedBytes}-` } : undefined);
    yield* openResponse(response, reader, signal).pieces;
  }
  const response = await ask();
  const { pieces, isPartial } = openResponse(response, reader, signal);
  const first = resuming(pieces, askAgain, signal);
  const rest = (): Pieces => resuming(askAgain(true), askAgain, signal);
  return { pieces: priority.givingWay(first, rest, resumableBytes(response), signal), isPartial };
}

function openResponse(response: Response, reader: SceneReader, signal?: AbortSignal): ByteSource {
  const { ok, status, url, headers, body, bodyUsed } = response;
  const what = url || "the response";
  if (bodyUsed || body?.locked) throw invalid("the response's body has been read already");
  const { receivedBytes, isComplete } = reader;
  // Another origin may hide Content-Range. The levels' checksums then catch a wrong start.
  const [, start = receivedBytes] = /^bytes (\d+)-/i.exec(headers.get("content-range") ?? "") ?? [];
  const overlapBytes = receivedBytes - Number(start);
  if (!ok || overlapBytes < 0) {
    body?.cancel().catch(() => {});
    // The range after a file's last byte is empty, and a server says so with a 416.
    if (status === 416 && isComplete) {
      return { pieces: read(what, new Uint8Array(0), signal), isPartial: true };
    }
    const gap = `its range starts at byte ${start}, and the scene goes on from ${receivedBytes}`;
    throw failure(what, ok ? gap : `HTTP ${status}`, signal);
  }
  const pieces = read(what, body ?? new Uint8Array(0), signal);
  if (status === 206) return { pieces: skip(pieces, overlapBytes), isPartial: true };
  return { pieces: receivedBytes > 0 ? skipIfWhole(pieces, reader) : pieces, isPartial: false };
}
