import { HexnapError } from "../../runtime/errors.js";

/** Refuses a count past a limit of the wasm before memory is spent on copying it there. */
export function checkCount(what: string, count: number, most: number): void {
  if (count > most) {
    throw new HexnapError("limit-exceeded", `at most ${most} ${what}, got ${count}`);
  }
}
