import type { Position } from "../types.js";

/** Spreads each predicted step over time, so that frames between two inputs show an even pace. */
export class Glide {
  /** How far the picture was from the player at `#startMs`. It is nothing at `#endMs`. */
  #offset = { x: 0, y: 0, z: 0 };
  #startMs = -Infinity;
  #endMs = -Infinity;

  /** A step takes as long as the wait before it, up to `longestMs`, so frequent inputs lag less. */
  add(from: Position, to: Position, nowMs: number, longestMs: number): void {
    const { x, y, z } = this.at(from, nowMs);
    this.#offset = { x: x - to.x, y: y - to.y, z: z - to.z };
    this.#endMs = Math.max(this.#endMs, nowMs + Math.min(nowMs - this.#startMs, longestMs));
    this.#startMs = nowMs;
  }

  stop(): void {
    this.#offset = { x: 0, y: 0, z: 0 };
  }

  /** Where to draw a player whose latest position is `position`. */
  at(position: Position, nowMs: number): Position {
    if (nowMs >= this.#endMs) return { ...position };
    // A frame's time can be a little before an input that was made during that frame.
    const left = Math.min(1, (this.#endMs - nowMs) / (this.#endMs - this.#startMs));
    const { x, y, z } = this.#offset;
    return {
      ...position,
      x: position.x + left * x,
      y: position.y + left * y,
      z: position.z + left * z,
    };
  }
}
