import { readFileSync } from "node:fs";

import { Scheduler, World, init } from "hexnap";
import { QuietServer } from "hexnap/ws";
import { WebSocketServer } from "ws";

import * as rules from "../rules.js";
import { decode, step } from "./protocol.js";

await init();
const world = World.fromBytes(readFileSync("public/level.world"));
const hub = new QuietServer(new Scheduler(world, { maxSpeed: rules.maxSpeed }), {
  step,
  allowJump: (_, to) => rules.spawns.some((spawn) => rules.distance(spawn, to) === 0),
  replicate: { precision: 1, fields: { seat: "integer", animation: "integer" } },
});

let seats = 0;
hub.on("join", (peer) => {
  peer.moveTo(rules.spawns[seats]);
  hub.replicator.set(peer.id, { seat: seats++ });
});
hub.on("input", ({ id, position }, { data }) => {
  const command = decode(data);
  hub.replicator.set(id, { animation: rules.animationOf(command) });
  if (command.buttons & rules.FIRE) {
    hub.sendNear(position, rules.shotFrom(position), { radius: rules.EARSHOT });
  }
});
setInterval(() => hub.tick(performance.now()), rules.TICK_MS);

const address = { host: "127.0.0.1", port: Number(process.env.PORT) };
const sockets = new WebSocketServer({ ...address, maxPayload: 300_000 });
sockets.on("connection", (socket, request) => hub.accept(socket, request));
