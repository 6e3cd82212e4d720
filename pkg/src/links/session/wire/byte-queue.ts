/** An emptied queue keeps a buffer up to this size, and lets a larger one go. */
const KEPT_BYTES = 1024;

/** Bytes that are added at the back and dropped from the front, each in constant time on average. */
export class ByteQueue {
  #buffer = new Uint8Array(0);
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  /** Returns a view of the queue, which is valid until the next `push`. */
  peek(from = 0, to = this.length): Uint8Array {
    return this.#buffer.subarray(this.#start + from, this.#start + to);
  }

  push(bytes: Uint8Array): void {
    if (this.#end + bytes.length > this.#buffer.length) {
      const larger = new Uint8Array(2 * (this.length + bytes.length));
      larger.set(this.peek());
      [this.#buffer, this.#start, this.#end] = [larger, 0, this.length];
    }
    this.#buffer.set(bytes, this.#end);
    this.#end += bytes.length;
  }

  drop(count: number): void {
    this.#start += count;
    if (this.length > 0) return;
    this.#start = this.#end = 0;
    if (this.#buffer.length > KEPT_BYTES) this.#buffer = new Uint8Array(0);
  }
}
