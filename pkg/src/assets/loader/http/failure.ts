// Why a try failed, and how long to wait before the next.

import { HexnapError } from "../../../runtime/errors.js";
import type { Settings } from "../settings.js";

/**
 * During an outage the host is tried at least this often, so that files come soon after its end.
 */
const MAX_BACK_OFF_MS = 4000;
/**
 * A longer `Retry-After` is reported as an error, so that the game is not left waiting unawares.
 */
export const MAX_RETRY_AFTER_MS = 30_000;

/**
 * - "outage": the link or the host is down.
 * - "missing": the host answers, and does not give the file.
 * - "wrong": the host's file is not the manifest's.
 * - "no-ranges": the file must be asked for whole.
 * - "no-budget": the file must be asked for whole, and that does not fit.
 */
type FailureKind = "outage" | "missing" | "wrong" | "no-ranges" | "no-budget";

export class Failure extends Error {
  readonly kind: FailureKind;
  retryAfterMs = 0;
  /** The server wants a pause in all requests. */
  pausesAll = false;
  /** The file's held bytes can no longer be trusted. */
  isCorrupt = false;

  constructor(kind: FailureKind, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.kind = kind;
  }

  static from(cause: unknown): Failure {
    return cause instanceof Failure ? cause : new Failure("outage", String(cause), { cause });
  }

  static corrupt(message: string): Failure {
    return Object.assign(new Failure("wrong", message), { isCorrupt: true });
  }

  static ofReply({ status, headers }: Response): Failure {
    if (status === 416) return new Failure("wrong", "it is shorter than the manifest says");
    const isOutage = [408, 425, 429].includes(status) || (status >= 500 && status !== 501);
    const failure = new Failure(isOutage ? "outage" : "missing", `HTTP ${status}`);
    failure.retryAfterMs = retryAfterMs(headers);
    failure.pausesAll = status === 429;
    return failure;
  }

  about(what: string): HexnapError {
    const code = this.kind === "wrong" ? "bad-data" : "load-failed";
    return new HexnapError(code, `could not load ${what}: ${this.message}`, { cause: this.cause });
  }

  /** The wait after this many failures in a row, or nothing if it is time to report them. */
  waitMs(failures: number, settings: Settings): number | undefined {
    if (this.kind === "no-budget" || failures > settings.retries) return undefined;
    if (this.retryAfterMs > MAX_RETRY_AFTER_MS) return undefined;
    return Math.max(this.retryAfterMs, backOffMs(failures, settings));
  }
}

export function backOffMs(failures: number, { retryDelayMs }: Settings): number {
  const doubledMs = retryDelayMs * 2 ** Math.min(failures - 1, 30);
  return jitter(Math.min(doubledMs, Math.max(retryDelayMs, MAX_BACK_OFF_MS)));
}

/** Jitter keeps the players of a server that has failed from coming back in step. */
export function jitter(ms: number): number {
  return ms * (1 - Math.random() / 4);
}

function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+$/.test(value)) return 1000 * Number(value);
  // A date is compared with the server's own clock, since a phone's may be wrong.
  const nowMs = Date.parse(headers.get("date") ?? "") || Date.now();
  return Math.max(0, Date.parse(value) - nowMs) || 0;
}
