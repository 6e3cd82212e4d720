import { QuietSocket } from "hexnap/ws";

import { TICK_MS, spawns } from "../rules.js";
import { encode, step } from "./protocol.js";

/** Resolves, once the player is placed, with a function that gives each frame's view. */
export async function join(url, player) {
  const link = new QuietSocket(url, { step });
  link.on("message", player.hear);
  setInterval(() => {
    const command = player.read();
    if (command) link.input(encode(command));
    const spawn = spawns[command?.spawn];
    link.tick({ heading: player.heading, ...spawn, jumped: !!spawn });
  }, TICK_MS);
  await new Promise((resolve) => link.on("move", resolve));
  return (nowMs) => ({
    eye: { ...link.positionAt(nowMs), heading: player.heading },
    others: [...link.replica.at(nowMs).values()],
  });
}
