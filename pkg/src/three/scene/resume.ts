// Goes on with a scene's download after its connection is lost.

import type { HexnapError } from "../../runtime/errors.js";
import { sleep } from "../../runtime/sleep.js";

/** The waits before tries in a row that bring nothing. Together they outlast a short tunnel. */
const WAITS_MS = [250, 1000, 2000, 4000, 4000, 4000];

export type Pieces = AsyncGenerator<Uint8Array, void>;

/** `askAgain` gives the pieces that follow those that were taken. */
export async function* resuming(
  first: Pieces,
  askAgain: (isRanged: boolean) => Pieces,
  signal: AbortSignal | undefined,
): Pieces {
  let pieces = first;
  for (let failures = 0; ; failures++) {
    try {
      for await (const piece of pieces) {
        failures = 0;
        yield piece;
      }
      return;
    } catch (error) {
      const isLost = !signal?.aborted && (error as HexnapError).code === "load-failed";
      if (!isLost || failures === WAITS_MS.length) throw error;
    }
    await sleep(WAITS_MS[failures], signal);
    signal?.throwIfAborted();
    // Chromium refuses every range of a file that is stored compressed.
    const isRanged = failures < WAITS_MS.length - 1;
    pieces = askAgain(isRanged);
  }
}
