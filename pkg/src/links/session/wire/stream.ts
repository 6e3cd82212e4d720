// What must arrive exactly once travels as a stream of records, each after its length. A packet
// takes any stretch of the stream, so no packet need be long, and a new connection goes on from the
// very byte that the other side lacks.

import { Writer } from "../../../runtime/bytes.js";
import { ByteQueue } from "./byte-queue.js";
import { malformed, packetReader } from "./bytes.js";

/** The sending end of a stream. It keeps every byte until the other side has it. */
export class Outbox {
  readonly #queue = new ByteQueue();
  #acknowledged = 0;
  #sent = 0;

  /** How far into the stream the current connection has been sent. */
  get sent(): number {
    return this.#sent;
  }

  /** How long the stream is so far. */
  get added(): number {
    return this.#acknowledged + this.#queue.length;
  }

  get keptBytes(): number {
    return this.#queue.length;
  }

  get unsentBytes(): number {
    return this.added - this.#sent;
  }

  add(record: Uint8Array): void {
    this.#queue.push(new Writer().varint(record.length).finish());
    this.#queue.push(record);
  }

  /** A view of the next bytes to send, which lasts until the next `add`. */
  take(mostBytes: number): Uint8Array {
    const from = this.#sent - this.#acknowledged;
    const length = Math.min(mostBytes, this.unsentBytes);
    this.#sent += length;
    return this.#queue.peek(from, from + length);
  }

  acknowledge(received: number): void {
    if (received < this.#acknowledged || received > this.#sent) {
      throw malformed("it acknowledges the wrong number of bytes");
    }
    this.#queue.drop(received - this.#acknowledged);
    this.#acknowledged = received;
  }

  /** Rewinds for a new connection, so that whatever the other side lacks is sent again. */
  resume(received: number): void {
    this.acknowledge(received);
    this.#sent = received;
  }
}

/** The receiving end of a stream. */
export class Inbox {
  /** How many bytes of the stream have come. */
  received = 0;
  readonly #queue = new ByteQueue();

  /** How much has come of a record that is not whole yet. */
  get waitingBytes(): number {
    return this.#queue.length;
  }

  /** Returns the records that these bytes complete, as views that last until the next call. */
  push(bytes: Uint8Array): Uint8Array[] {
    if (bytes.length === 0) return [];
    this.received += bytes.length;
    this.#queue.push(bytes);
    const reader = packetReader(this.#queue.peek());
    const records = [];
    while (reader.hasBlock()) records.push(reader.block());
    this.#queue.drop(this.#queue.length - reader.leftBytes);
    return records;
  }
}
