import { describe, invalid } from "../check.js";
import type { AssetLoaderEvents } from "./types.js";

type Name = keyof AssetLoaderEvents;
export type Listener<Type extends Name> = (event: AssetLoaderEvents[Type]) => unknown;

export class Events {
  readonly #listeners: { [Type in Name]: Set<Listener<Type>> } = {
    level: new Set(),
    progress: new Set(),
    error: new Set(),
  };

  on<Type extends Name>(type: Type, listener: Listener<Type>): () => void {
    if (!Object.hasOwn(this.#listeners, type)) {
      throw invalid(`unknown event ${describe(type)}; the events are level, progress, error`);
    }
    if (typeof listener !== "function") {
      throw invalid(`a listener must be a function, got ${describe(listener)}`);
    }
    const listeners = this.#listeners[type];
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  isHeard(type: Name): boolean {
    return this.#listeners[type].size > 0;
  }

  emit<Type extends Name>(type: Type, event: AssetLoaderEvents[Type]): void {
    const listeners = this.#listeners[type];
    for (const listener of [...listeners]) {
      if (!listeners.has(listener)) continue;
      // The promise catches both a throw and a rejection.
      new Promise((resolve) => resolve(listener(event))).catch((error: unknown) => {
        console.error(`hexnap: a "${type}" listener threw`, error);
      });
    }
  }

  clear(): void {
    for (const listeners of Object.values(this.#listeners)) listeners.clear();
  }
}
