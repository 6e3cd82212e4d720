import type { Asset } from "../asset.js";

/**
 * What a timer delays: one asset that backs off, or every asset while the link is quiet or the host
 * is down.
 */
type Delayed = Asset | "link" | "host";

/** The timers that requests wait for. */
export class Timers {
  readonly #timers = new Map<Delayed, ReturnType<typeof setTimeout>>();
  readonly #onEnd: () => void;

  constructor(onEnd: () => void) {
    this.#onEnd = onEnd;
  }

  has(delayed: Delayed): boolean {
    return this.#timers.has(delayed);
  }

  start(delayed: Delayed, ms: number): void {
    clearTimeout(this.#timers.get(delayed));
    const end = (): void => {
      this.#timers.delete(delayed);
      this.#onEnd();
    };
    this.#timers.set(delayed, setTimeout(end, ms));
  }

  clear(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }
}
