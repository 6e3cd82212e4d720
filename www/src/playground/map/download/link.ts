import type { AssetRequestInit } from "hexnap/loader";

/** A server that is silent for this long has failed. It is the loader's own default. */
const SILENCE_MS = 15_000;

/** Waits for the server, but not for ever. */
export function inTime<T>(answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const silence = new Error(`the server did not answer in ${SILENCE_MS / 1000} s`);
    const timer = setTimeout(reject, SILENCE_MS, silence);
    void answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Hands on real responses at a set speed, by the match's clock, so a pause stops them too. */
export class PacedLink {
  /** How far into each file the bytes handed on reach, by the path of its URL. */
  readonly reachedBytes = new Map<string, number>();
  #waiting: ((allowedBytes: number) => void)[] = [];
  #creditBytes = 0;

  /** Shares `bytes` among the responses that wait. An idle link saves nothing up. */
  carry(bytes: number): void {
    this.#creditBytes = this.#waiting.length ? this.#creditBytes + bytes : 0;
    const each = Math.floor(this.#creditBytes / this.#waiting.length);
    if (!(each > 0)) return;
    this.#creditBytes %= this.#waiting.length;
    for (const allow of this.#waiting.splice(0)) allow(each);
  }

  readonly fetch = async (url: string, init: AssetRequestInit): Promise<Response> => {
    await this.#turn(init.signal);
    const response = await inTime(fetch(url, init));
    if (!response.ok || !response.body) return response;
    const reader = response.body.getReader();
    const [first = 0, last = Infinity] = init.headers.Range?.match(/\d+/g)?.map(Number) ?? [];
    const { pathname } = new URL(url);
    let offset = response.status === 206 ? first : 0;
    let held = new Uint8Array(0);
    const body = new ReadableStream<Uint8Array>(
      {
        pull: async (controller) => {
          while (held.length === 0) {
            const { done, value } = await inTime(reader.read());
            if (done) return controller.close();
            held = value;
          }
          const allowedBytes = await this.#turn(init.signal);
          // A server that ignores Range sends more. The loader hangs up where its range ends.
          const wantedBytes = offset > last ? Infinity : last + 1 - offset;
          const piece = held.slice(0, Math.min(allowedBytes, wantedBytes));
          held = held.subarray(piece.length);
          offset += piece.length;
          this.reachedBytes.set(pathname, Math.max(offset, this.reachedBytes.get(pathname) ?? 0));
          controller.enqueue(piece);
        },
        cancel: (reason) => reader.cancel(reason),
      },
      { highWaterMark: 0 },
    );
    return new Response(body, response);
  };

  #turn(signal: AbortSignal): Promise<number> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        this.#waiting = this.#waiting.filter((each) => each !== allow);
        reject(signal.reason as Error);
      };
      const allow = (bytes: number): void => {
        signal.removeEventListener("abort", abort);
        resolve(bytes);
      };
      signal.addEventListener("abort", abort);
      this.#waiting.push(allow);
    });
  }
}
