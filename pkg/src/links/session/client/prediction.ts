import { callbackFailed } from "../../../runtime/callbacks.js";
import type { HexnapError } from "../../../runtime/errors.js";
import { positionOf } from "../place.js";
import type { ClientStep, Position } from "../types.js";
import { unpack } from "../wire/payload.js";
import type { MadeItem } from "./report-sender.js";

/** Moves a client's own player through its items, as the server will when they come. */
export class Prediction {
  readonly #step: ClientStep;
  readonly #report: (error: HexnapError) => void;

  constructor(step: ClientStep, report: (error: HexnapError) => void) {
    this.#step = step;
    this.#report = report;
  }

  after(start: Position, items: readonly MadeItem[]): Position {
    return items.reduce((position, item) => this.#follow(position, item), start);
  }

  #follow(from: Position, { item, made }: MadeItem): Position {
    if (item.kind === "jump") return item.to;
    if (item.kind !== "input" || !made) return from;
    // The step gets the value as it travels, since JSON may have changed it.
    const input = { data: unpack(item.value), tick: made.tick, timeMs: made.atMs };
    try {
      return positionOf("step", this.#step({ ...from }, input));
    } catch (cause) {
      this.#report(callbackFailed("step", cause));
      return from;
    }
  }
}
