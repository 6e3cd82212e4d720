import { describe, invalid } from "../check.js";

type Listener = (...values: never) => unknown;

/** A listener that throws or rejects stops nothing: its error goes to the `error` event. */
export class Emitter<Events extends Record<keyof Events, unknown[]>> {
  readonly #listeners: Map<PropertyKey, Listener[]>;

  constructor(types: (keyof Events)[]) {
    this.#listeners = new Map(types.map((type) => [type, []]));
  }

  on<Type extends keyof Events>(
    type: Type,
    listener: (...values: Events[Type]) => unknown,
  ): () => void {
    const known = this.#listeners.get(type);
    if (!known) {
      const types = [...this.#listeners.keys()].join(", ");
      throw invalid(`unknown event ${describe(type)}; the events are ${types}`);
    }
    if (typeof listener !== "function") {
      throw invalid(`a listener must be a function, got ${describe(listener)}`);
    }
    // Lists are replaced, never changed, so that a listener may add or remove another.
    this.#listeners.set(type, [...known, listener]);
    return () => {
      const others = this.#listeners.get(type)?.filter((other) => other !== listener);
      this.#listeners.set(type, others ?? []);
    };
  }

  isHeard(type: keyof Events): boolean {
    return !!this.#listeners.get(type)?.length;
  }

  emit<Type extends keyof Events>(type: Type, ...values: Events[Type]): void {
    const listeners = this.#listeners.get(type) ?? [];
    if (type === "error" && listeners.length === 0) log(values[0]);
    for (const listener of listeners) {
      const fail = type === "error" ? log : (error: unknown) => this.#fail(error);
      try {
        const result = listener(...(values as never));
        if (result instanceof Promise) result.catch(fail);
      } catch (error) {
        fail(error);
      }
    }
  }

  #fail(error: unknown): void {
    this.emit("error" as keyof Events, ...([error] as Events[keyof Events]));
  }
}

function log(error: unknown): void {
  console.error("hexnap: a callback threw", error);
}
