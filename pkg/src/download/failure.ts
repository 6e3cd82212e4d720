// What a failed try means for the next one.

import { HexnapError } from "../errors.js";
import type { Settings } from "./settings.js";

export const MAX_BACK_OFF_MS = 30_000;

/** "mismatch": the file is not the manifest's, or not the one that the held bytes came from. */
type FailureKind = "passing" | "final" | "mismatch";

export class Failure extends Error {
  readonly kind: FailureKind;
  retryAfterMs = 0;
  /** The server wants a pause in all requests. */
  pausesAll = false;

  constructor(kind: FailureKind, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.kind = kind;
  }

  static from(cause: unknown): Failure {
    return cause instanceof Failure ? cause : new Failure("passing", String(cause), { cause });
  }

  static ofReply({ status, headers }: Response): Failure {
    if (status === 416) return new Failure("mismatch", "it is shorter than the manifest says");
    const passes = [408, 425, 429].includes(status) || (status >= 500 && status !== 501);
    const failure = new Failure(passes ? "passing" : "final", `HTTP ${status}`);
    failure.retryAfterMs = retryAfterMs(headers);
    failure.pausesAll = status === 429;
    return failure;
  }

  /** Whether the bytes in hand can no longer be trusted. */
  get spoils(): boolean {
    return this.kind === "mismatch";
  }

  about(what: string): HexnapError {
    const code = this.spoils ? "bad-data" : "load-failed";
    return new HexnapError(code, `could not load ${what}: ${this.message}`, { cause: this.cause });
  }

  /** The wait after this many failures in a row, or nothing if it is time to stop. */
  waitMs(failures: number, { retries, retryDelayMs }: Settings): number | undefined {
    if (this.kind === "final" || failures > retries) return undefined;
    if (this.retryAfterMs > MAX_BACK_OFF_MS) return undefined;
    const backOffMs = Math.min(retryDelayMs * 2 ** Math.min(failures - 1, 30), MAX_BACK_OFF_MS);
    // Jitter keeps the players of a server that has failed from coming back in step.
    return Math.max(this.retryAfterMs, backOffMs * (1 - Math.random() / 4));
  }
}

function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+$/.test(value)) return 1000 * Number(value);
  // The server's own clock, since a phone's may be wrong.
  const nowMs = Date.parse(headers.get("date") ?? "") || Date.now();
  return Math.max(0, Date.parse(value) - nowMs) || 0;
}
