import { VERSION } from "../net/frames.js";
import type { CloseReason } from "../net/types.js";
import type { SocketLike } from "./types.js";

/** In the query of a client that uses the adapter: the server must know before it sends a byte. */
export const MARK = `hexnap=${VERSION}`;
export const MARKED = /[?&]hexnap=\d+(&|$)/;

/** The close codes of a page that has left on purpose. */
export const GONE_CODES = [1000, 1001];
/** The close code of a connection that is given up while its player stays. */
const RETRY_CODE = 4699;

const FIRST_CODE = 4600;
const REASONS: CloseReason[] = [
  "closed",
  "timeout",
  "expired",
  "full",
  "slow",
  "flood",
  "too-large",
  "malformed",
];

export function codeOf(reason: CloseReason): number {
  return reason === "closed" ? 1000 : FIRST_CODE + REASONS.indexOf(reason);
}

/** Undefined for a close that is worth a new connection. */
export function reasonOf(code: number): CloseReason | undefined {
  return code === 1000 ? "closed" : REASONS[code - FIRST_CODE];
}

/** Only a friendly close waits for the other side's answer. */
export function hangUp(socket: SocketLike, reason?: CloseReason): void {
  try {
    socket.close(reason ? codeOf(reason) : RETRY_CODE, reason);
    if (reason !== "closed") socket.terminate?.();
  } catch {
    // It is closed already.
  }
}

export function trySend(socket: SocketLike, data: string | Uint8Array<ArrayBuffer>): void {
  try {
    socket.send(data);
  } catch {
    // Its close event, or its silence, will tell.
  }
}
