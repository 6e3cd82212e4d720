import type { HexnapError } from "../../../runtime/errors.js";
import { Replica } from "../../replica/replica.js";

/** A replica that is still broken after this long asks again, as its new start may have been bad. */
const RETRY_MS = 2000;

/** Keeps a client's replica up, and says when the server must start its stream again. */
export class ReplicaReader {
  readonly replica = new Replica();
  /** When a new start was last asked for. It is set only while the replica is broken. */
  #askedMs: number | undefined;

  /** Takes the replicator's packets in one burst. True if a new start must be asked for. */
  read(packets: Uint8Array[], nowMs: number, isMoreComing: boolean): boolean {
    for (const packet of packets) {
      try {
        this.replica.read(packet, nowMs);
        this.#askedMs = undefined;
      } catch (error) {
        if ((error as HexnapError).code !== "bad-data") throw error;
        this.#askedMs ??= -Infinity;
      }
    }
    if (this.#askedMs === undefined || isMoreComing) return false;
    if (nowMs - this.#askedMs < RETRY_MS) return false;
    this.#askedMs = nowMs;
    return true;
  }
}
