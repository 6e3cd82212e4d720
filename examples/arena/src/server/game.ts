// The rules: crowns, stomps, scores and rounds.

import { type Cell, cells } from "../shared/level.js";
import { EARSHOT, EYE_HEIGHT, GRAB_RADIUS, STOMP_COOLDOWN_MS } from "../shared/rules.js";
import { type Place, type Pose, STOMP_RADIUS, distance } from "../shared/rules.js";
import { hub, scheduler, spawn, world } from "./hexnap.js";

const CROWNS = 16;

export interface Imp {
  id: number;
  name: string;
  crowns: number;
  pose: Pose;
  stompedMs: number;
  /** The entity that carries its score to everybody, even while the imp is out of sight. */
  scoreId: number;
}

export const imps = new Map<number, Imp>();
export const crowns = new Map<number, Cell>();
/** Players who have left, by their pages' secrets. */
export const absent = new Map<string, Imp>();
const clockId = spawn({ kind: "clock" }, { alwaysRelevant: true });
let roundEndMs: number | undefined;

export function randomFloor(): Cell {
  const floors = cells.filter(({ sign }) => sign === ".");
  return floors[Math.floor(Math.random() * floors.length)];
}

export function enter(id: number, from: Pick<Imp, "name" | "crowns" | "pose">): Imp {
  const values = { kind: "score", impId: id, isBot: !hub.peers.has(id) } as const;
  const imp = { stompedMs: 0, ...from, id, scoreId: spawn(values, { alwaysRelevant: true }) };
  imps.set(id, imp);
  return imp;
}

export function walk(imp: Imp, to: Place & Partial<Pose>): void {
  imp.pose = { ...imp.pose, ...to };
  for (const [id, { x, y, z }] of crowns) {
    if (distance(to, { x, y, z }) > GRAB_RADIUS) continue;
    imp.crowns++;
    crowns.delete(id);
    scheduler.remove(id);
    hub.sendNear(to, { type: "grab", at: { x, y, z } }, { radius: EARSHOT.grab });
  }
}

export function victimsOf(imp: Imp): Imp[] {
  const eyeOf = ({ pose }: Imp) => [pose.x, pose.y + EYE_HEIGHT, pose.z] as const;
  return [...imps.values()]
    .filter((rival) => rival !== imp && rival.crowns > 0)
    .filter((rival) => distance(imp.pose, rival.pose) <= STOMP_RADIUS)
    .filter((rival) => world.lineIsClear(...eyeOf(imp), ...eyeOf(rival)));
}

/** Takes a crown from every rival in reach. */
export function stomp(imp: Imp, nowMs: number): void {
  // Two stomps that were sent a cooldown apart can arrive closer together.
  if (nowMs - imp.stompedMs < 0.8 * STOMP_COOLDOWN_MS) return;
  imp.stompedMs = nowMs;
  const { id, name, pose } = imp;
  hub.sendNear(pose, { type: "stomp", id, at: pose }, { radius: EARSHOT.stomp, except: id });
  for (const victim of victimsOf(imp)) {
    victim.crowns--;
    imp.crowns++;
    hub.peers.get(victim.id)?.send(`${name} stole a crown from you`);
    hub.peers.get(id)?.send(`You stole a crown from ${victim.name}`);
  }
}

function endRound(): void {
  const most = Math.max(...[...imps.values()].map(({ crowns }) => crowns));
  const winners = [...imps.values()].filter(({ crowns }) => crowns === most);
  const result = winners.length === 1 && most > 0 ? `${winners[0].name} wins` : "A draw";
  hub.broadcast(`${result}! A new round begins`);
  for (const imp of [...imps.values(), ...absent.values()]) imp.crowns = 0;
}

export function tickGame(nowMs: number, roundMs: number): void {
  if (nowMs >= (roundEndMs ??= nowMs + roundMs)) {
    endRound();
    roundEndMs = nowMs + roundMs;
  }
  while (crowns.size < CROWNS) {
    // Crowns are on everybody's map. Being still, one in sight keeps no link awake.
    const id = spawn({ kind: "crown" }, { alwaysRelevant: true, still: true });
    crowns.set(id, randomFloor());
    scheduler.update(id, crowns.get(id)!, nowMs);
  }
  // The replicator sends only what has changed.
  hub.replicator.set(clockId, { count: Math.ceil((roundEndMs - nowMs) / 1000) });
  for (const imp of imps.values()) {
    hub.replicator.set(imp.scoreId, { name: imp.name, count: imp.crowns });
  }
}
