import { spawns, walk } from "../rules.js";

/** A message type that is a number takes one byte. */
export const SHOT = 0;

export function step(state, command) {
  Object.assign(state, spawns[command.spawn] ?? walk(state, command));
}
