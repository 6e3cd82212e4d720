import { HexnapError } from "./errors.js";

/** Holds a wasm object, and turns use after `free()` into a clear error. */
export class Owned<T extends { free(): void }> {
  readonly #name: string;
  #raw: T | undefined;

  constructor(name: string, raw: T) {
    this.#name = name;
    this.#raw = raw;
  }

  get(): T {
    if (this.#raw) return this.#raw;
    throw new HexnapError("freed", `this ${this.#name} was freed; make a new one`);
  }

  free(): void {
    const raw = this.#raw;
    this.#raw = undefined;
    raw?.free();
  }
}
