import type { TriangleBudget } from "../../frames/mesh/index.js";

export interface Limits {
  triangles: number;
  minErrorPx: number;
  maxErrorPx: number;
}

function doubled<Column extends Uint32Array | Float32Array>(column: Column): Column {
  const longer = new (column.constructor as new (length: number) => Column)(column.length * 2);
  longer.set(column);
  return longer;
}

/** What one update asks of a budget, and what it is granted. */
export class Claims {
  /** The triangles granted, with copies counted. */
  total = 0;
  /** The worst error on screen among the granted levels. */
  errorPx = 0;
  /** How many claims there are. Lowering it withdraws the last. */
  count = 0;
  #reserved = 0;
  #ids = new Uint32Array(64);
  #pixelsPerUnit = new Float32Array(64);
  #copies = new Uint32Array(64);
  #granted: Uint32Array = new Uint32Array();

  /** Asks for a level of the budget's mesh `id`, which may be claimed often. Returns a ticket. */
  add(id: number, pixelsPerUnit: number, copies: number): number {
    if (this.count === this.#ids.length) {
      this.#ids = doubled(this.#ids);
      this.#pixelsPerUnit = doubled(this.#pixelsPerUnit);
      this.#copies = doubled(this.#copies);
    }
    this.#ids[this.count] = id;
    this.#pixelsPerUnit[this.count] = pixelsPerUnit;
    this.#copies[this.count] = copies;
    return this.count++;
  }

  /** Takes triangles that have no levels to choose from. */
  reserve(triangles: number): void {
    this.#reserved += triangles;
    this.total += triangles;
  }

  /** The triangles that each copy of a claim was granted. */
  granted(ticket: number): number {
    return this.#granted[ticket];
  }

  clear(): void {
    this.count = this.#reserved = this.total = this.errorPx = 0;
  }

  share(budget: TriangleBudget | undefined, { triangles, ...errors }: Limits): void {
    const count = this.count;
    if (!budget || count === 0) return;
    const view = {
      ids: this.#ids.subarray(0, count),
      pixelsPerUnit: this.#pixelsPerUnit.subarray(0, count),
      copies: this.#copies.subarray(0, count),
    };
    const shares = budget.share(Math.max(triangles - this.#reserved, 0), view, errors);
    this.#granted = shares.triangles;
    this.total = shares.total + this.#reserved;
    this.errorPx = shares.errorPx;
  }
}
