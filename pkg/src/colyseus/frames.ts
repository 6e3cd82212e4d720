// The little that the adapter must know of Colyseus's frames. The first byte is a code and flags.

const CODE_MASK = 0b11111;
const TIMED_FLAG = 128;
const TIMED_PREFIX_BYTES = 8;
const PATCH = 15;
/** `send` and `sendBytes`. */
const MESSAGES = [13, 17];
/** Leaving, `ping`, `request` and its response. */
const AWAITED = [12, 18, 21, 22];

/** The message type of hexnap's own packets. The SDK keeps quiet about one that starts with `__`. */
export const PACKET = "__hx";
/** Of the leading parts of a long packet: the transport refuses over 4 kB by default. */
export const PART = "__hx+";
export const PART_BYTES = 4000;

export const CloseCode = { consented: 4000, withError: 4002 } as const;

const codeOf = (frame: Uint8Array): number => frame[0] & CODE_MASK;

export const isMessage = (frame: Uint8Array): boolean => MESSAGES.includes(codeOf(frame));

/** Whether somebody is waiting on this frame, which therefore cannot wait itself. */
export const isAwaited = (frame: Uint8Array): boolean => AWAITED.includes(codeOf(frame));

/**
 * A copy that can wait, since frames alias a buffer that Colyseus reuses. A patch loses its time
 * stamp, which would set the SDK's clock back, and one with no changes (a heartbeat) is not kept.
 */
export function copyToHold(frame: Uint8Array): Uint8Array | undefined {
  if (codeOf(frame) !== PATCH) return new Uint8Array(frame);
  const start = frame[0] & TIMED_FLAG ? TIMED_PREFIX_BYTES : 0;
  if (frame.length - start <= 1) return undefined;
  const copy = new Uint8Array(frame.subarray(start));
  copy[0] = frame[0] & ~TIMED_FLAG;
  return copy;
}
