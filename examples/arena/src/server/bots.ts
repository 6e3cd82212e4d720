// Each bot walks to a crown of its own random choice, so bots that meet part again.

import { type Cell, routeBetween } from "../shared/level.js";
import { inputFor, step } from "../shared/movement.js";
import { distance } from "../shared/rules.js";
import { crowns, enter, randomFloor, stomp, victimsOf, walk } from "./game.js";
import { scheduler, spawn } from "./hexnap.js";

const NAMES = ["Bramble", "Fidget", "Nettle", "Pip", "Thistle", "Wick", "Burr", "Sloe"];
const PACE = 0.6;

/** Returns the bot's tick. */
export function addBot(index: number): (nowMs: number) => void {
  let route: Cell[] = [randomFloor()];
  const [name, { x, y, z }] = [`${NAMES[index % NAMES.length]} (bot)`, route[0]];
  const bot = enter(spawn({ kind: "imp" }), { name, crowns: 0, pose: { x, y, z, heading: 0 } });

  return (nowMs) => {
    if (distance(bot.pose, route[0]) < 0.5) {
      const goal = [...crowns.values()][Math.floor(Math.random() * crowns.size)];
      route = route.length > 1 ? route.slice(1) : routeBetween(route[0], goal ?? randomFloor());
    }
    const heading = Math.atan2(route[0].z - bot.pose.z, route[0].x - bot.pose.x);
    walk(bot, { ...step(bot.pose, { data: inputFor(heading, PACE) }), heading });
    scheduler.update(bot.id, bot.pose, nowMs);
    if (Math.random() < 0.04 && victimsOf(bot).length > 0) stomp(bot, nowMs);
  };
}
