import { malformed } from "./bytes.js";
import { ITEM_BYTES } from "./frames.js";
import type { Packed } from "./payload.js";

/** Keeps items until the other side has them, so that a new connection can go on from there. */
export class Outbox<Item extends Packed> {
  readonly #items: Item[] = [];
  #acknowledged = 0;
  /** How many have been put on the current connection, counted from the very first. */
  #sent = 0;
  #bytes = 0;

  /** How many were ever added. */
  get count(): number {
    return this.#acknowledged + this.#items.length;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get hasUnsent(): boolean {
    return this.#sent < this.count;
  }

  /** False, and the item is not kept, if it would take the total past `maxBytes`. */
  add(item: Item, maxBytes: number): boolean {
    const bytes = this.#bytes + item.bytes.length + ITEM_BYTES;
    if (bytes > maxBytes) return false;
    this.#bytes = bytes;
    this.#items.push(item);
    return true;
  }

  takeUnsent(): Item[] {
    const unsent = this.#items.slice(this.#sent - this.#acknowledged);
    this.#sent = this.count;
    return unsent;
  }

  acknowledge(received: number): void {
    if (received < this.#acknowledged || received > this.#sent) {
      throw malformed("it acknowledges the wrong number of messages");
    }
    for (const item of this.#items.splice(0, received - this.#acknowledged)) {
      this.#bytes -= item.bytes.length + ITEM_BYTES;
    }
    this.#acknowledged = received;
  }

  /** For a new connection: whatever the other side lacks is to be sent again. */
  resume(received: number): void {
    this.acknowledge(received);
    this.#sent = received;
  }
}
