import type { Settings } from "../settings.js";
import type { AssetRequestInit } from "../types.js";
import { Failure } from "./failure.js";

type BodyReader = ReadableStreamBYOBReader | ReadableStreamDefaultReader<Uint8Array>;

/** The most that one read asks for. */
const READ_BYTES = 65_536;

/**
 * One HTTP request and its reply. Every wait ends at a stall or at `close`, even if a game's own
 * `fetch` never settles.
 */
export class HttpRequest {
  readonly #settings: Settings;
  readonly #controller = new AbortController();
  #body: ReadableStream<Uint8Array> | null = null;
  #reader: BodyReader | undefined;
  #scratch: ArrayBuffer | undefined;
  #interrupt: ((failure: Failure) => void) | undefined;
  #hasEnded = false;
  #isClosed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  send(url: string, init: Omit<AssetRequestInit, "signal">): Promise<Response> {
    const signal = this.#controller.signal;
    return this.#watch(async () => {
      const reply = await this.#settings.fetch(url, { ...init, signal });
      this.#body = reply.body;
      // A game's own `fetch` may have dropped the signal.
      if (this.#isClosed) reply.body?.cancel().catch(() => {});
      return reply;
    });
  }

  /**
   * Returns the next bytes, which are valid until the next read, or nothing at the end. There are
   * at most `mostBytes` of them, unless the platform has no BYOB reads.
   */
  async read(mostBytes = READ_BYTES): Promise<Uint8Array | undefined> {
    if (!this.#body) return undefined;
    const reader = (this.#reader ??= this.#openReader(this.#body));
    const scratch = this.#scratch;
    const { done, value } = await this.#watch<ReadableStreamReadResult<Uint8Array>>(() =>
      scratch
        ? reader.read(new Uint8Array(scratch, 0, Math.min(mostBytes, READ_BYTES)))
        : (reader as ReadableStreamDefaultReader<Uint8Array>).read(),
    );
    if (scratch && value) this.#scratch = value.buffer as ArrayBuffer;
    this.#hasEnded = done;
    return done ? undefined : value;
  }

  /** Hangs up, unless the reply was read to its end: then the connection can be used again. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#interrupt?.(new Failure("outage", "it was cancelled"));
    if (this.#hasEnded) return;
    (this.#reader ?? this.#body)?.cancel().catch(() => {});
    this.#controller.abort();
  }

  #openReader(body: ReadableStream<Uint8Array>): BodyReader {
    try {
      const reader = body.getReader({ mode: "byob" });
      this.#scratch = new ArrayBuffer(READ_BYTES);
      return reader;
    } catch {
      return body.getReader();
    }
  }

  #watch<Value>(start: () => Promise<Value>): Promise<Value> {
    if (this.#isClosed) return Promise.reject(new Failure("outage", "it was cancelled"));
    const { stallMs } = this.#settings;
    let timer: ReturnType<typeof setTimeout>;
    return new Promise<Value>((resolve, reject) => {
      this.#interrupt = reject;
      const stall = (): void => reject(new Failure("outage", `nothing came for ${stallMs} ms`));
      timer = setTimeout(stall, stallMs);
      Promise.resolve(start()).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }
}
