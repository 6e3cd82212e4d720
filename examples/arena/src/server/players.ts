// What the players' pages say and do. A page may send anything, so each value is checked.

import { randomUUID } from "node:crypto";

import type { Peer } from "hexnap/ws";

import { startingPose } from "../shared/level.js";
import { MAX_NAME_LENGTH, type Snapshot } from "../shared/rules.js";
import { absent, enter, imps, stomp, walk } from "./game.js";
import { hub, scheduler } from "./hexnap.js";

const MOST_ABSENT = 1000;
const secrets = new Map<Peer, string>();

hub.on("join", (peer, { url }) => {
  const secret = new URLSearchParams(url?.split("?")[1]).get("secret") ?? randomUUID();
  // After a reload, the old page's connection may not have timed out yet.
  for (const [old, itsSecret] of secrets) if (itsSecret === secret) old.close();
  secrets.set(peer, secret);
  const newcomer = { name: `Player ${peer.id}`, crowns: 0, pose: startingPose(peer.id) };
  const { name, pose } = enter(peer.id, absent.get(secret) ?? newcomer);
  peer.moveTo(pose);
  peer.send(absent.delete(secret) ? `Welcome back, ${name}` : `Welcome, ${name}`);
});

hub.on("leave", (peer) => {
  const imp = imps.get(peer.id)!;
  absent.set(secrets.get(peer)!, { ...imp, pose: { ...imp.pose, ...peer.position } });
  if (absent.size > MOST_ABSENT) absent.delete(absent.keys().next().value!);
  scheduler.remove(imp.scoreId);
  imps.delete(peer.id);
  secrets.delete(peer);
});

// The hub has moved the player through `step` by now.
hub.on("input", ({ id, position }) => walk(imps.get(id)!, position));

hub.on("message", (peer, data) => {
  const imp = imps.get(peer.id)!;
  const { type, name, isOn } = Object(data) as Record<string, unknown>;
  if (type === "stomp") stomp(imp, performance.now());
  if (type === "hexnap") peer.allowQuiet = isOn === true;
  if (type === "name" && typeof name === "string") {
    const printable = name.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, "").trim();
    imp.name = [...printable].slice(0, MAX_NAME_LENGTH).join("") || imp.name;
  }
});

/** What a page gets with its switch off: everybody, in every tick. */
export function snapshotFor(peer: Peer): Snapshot | undefined {
  if (peer.allowQuiet) return undefined;
  const rows = [...imps.values()].map(({ id, pose: { x, y, z, heading } }) =>
    [id, x, y, z, heading].map((value) => Math.round(100 * value) / 100),
  );
  return { timeMs: Math.round(performance.now()), rows };
}
