// The client has 3 kB, too little for check.ts, so it checks with this alone.

import { HexnapError } from "../errors.js";

export function need(holds: unknown, message: string, code = "invalid-argument"): asserts holds {
  if (!holds) throw new HexnapError(code, message);
}

export function areFinite(...values: unknown[]): boolean {
  return values.every(Number.isFinite);
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}
