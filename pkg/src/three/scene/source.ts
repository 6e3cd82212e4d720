// Makes one kind of stream of every kind of source.

import { checkAttached, describe, invalid } from "../../check.js";
import { HexnapError } from "../../errors.js";
import type { SceneSource } from "./types.js";

/** Checking this much does not hold up a frame. */
const PIECE_BYTES = 2 ** 18;

export interface Feed {
  /** Ending it early cancels the download. */
  pieces: AsyncGenerator<Uint8Array, void>;
  /** Whether it may end before the file does. */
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
      if (!ArrayBuffer.isView(value))
        throw invalid(`${what} must give bytes, got ${describe(value)}`);
      yield* piecesOf(value);
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

export async function openFeed(source: SceneSource, signal?: AbortSignal): Promise<Feed> {
  signal?.throwIfAborted();
  if (typeof source === "string" || source instanceof URL) {
    const url = String(source);
    source = await fetch(url, { signal }).catch((cause: unknown) => {
      throw failure(url, cause, signal);
    });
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
  const { ok, status, url, body, bodyUsed } = source as Response;
  const what = url || "the response";
  if (bodyUsed || body?.locked) throw invalid("the response's body has been read already");
  if (!ok) {
    body?.cancel().catch(() => {});
    throw failure(what, `HTTP ${status}`, signal);
  }
  return { pieces: read(what, body ?? new Uint8Array(0), signal), isPartial: status === 206 };
}
