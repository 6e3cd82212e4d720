import { grantAt } from "../../client/grant.js";
import type { Grant } from "../../client/types.js";
import type { TickResult } from "../../scheduler/types.js";

/** Looks up a tick's grants and wake calls by client. */
export class TickOutcome {
  readonly #result: TickResult;
  readonly #indexOfGrant: Map<number, number>;
  readonly #woken: Set<number>;

  constructor(result: TickResult) {
    this.#result = result;
    this.#indexOfGrant = new Map(Array.from(result.ids, (id, index) => [id, index]));
    this.#woken = new Set(result.wake);
  }

  /** `sequence` is that of the client's last report that the scheduler was given. */
  grantFor(id: number, sequence: number): Grant | undefined {
    const index = this.#indexOfGrant.get(id);
    return index === undefined ? undefined : grantAt(this.#result, index, { sequence });
  }

  isWoken(id: number): boolean {
    return this.#woken.has(id);
  }
}
