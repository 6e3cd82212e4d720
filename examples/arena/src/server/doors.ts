// Doors open for whoever is near. A shut one hides what is behind it.

import { doors } from "../shared/level.js";
import { DOOR_REACH, EARSHOT, distance } from "../shared/rules.js";
import { imps } from "./game.js";
import { hub, spawn, world } from "./hexnap.js";

const OPEN_MS = 1000;
/** A door must have slid shut on every screen before it hides anybody. */
const SHUT_MS = OPEN_MS + 500;

const states = doors.map(({ name, x, y, z }) => {
  const id = spawn({ kind: "door", name }, { alwaysRelevant: true });
  return { id, name, at: { x, y, z }, usedMs: -Infinity };
});

export function tickDoors(nowMs: number): void {
  for (const door of states) {
    const { id, name, at } = door;
    if ([...imps.values()].some(({ pose }) => distance(pose, at) < DOOR_REACH)) {
      const wasShut = nowMs - door.usedMs >= OPEN_MS;
      if (wasShut) hub.sendNear(at, { type: "door", at }, { radius: EARSHOT.door });
      door.usedMs = nowMs;
    }
    hub.replicator.set(id, { isOpen: nowMs - door.usedMs < OPEN_MS });
    world.setDoor(name, nowMs - door.usedMs < SHUT_MS);
  }
}
