// The game on `hexnap/ws`. See play.js for what a stack is.

import { once } from "node:events";

import { QuietServer, QuietSocket } from "hexnap/ws";
import { WebSocket, WebSocketServer } from "ws";

import { EARSHOT } from "./game.js";
import { MOVEMENT, REPLICATE, linkedPlayer } from "./link.js";

export async function wsWithReplicator({ scheduler, now, onInput }) {
  const server = new QuietServer(scheduler, { ...MOVEMENT, replicate: REPLICATE, now });
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket, request) => server.accept(socket, request));
  await once(sockets, "listening");
  const ids = [];
  server.on("input", ({ id }, { data }) => onInput(ids.indexOf(id), data));
  return {
    port: sockets.address().port,
    set: (player, fields) => server.replicator.set(ids[player], fields),
    positionOf: (player) => server.peers.get(ids[player]).position,
    shoot: (shot, at) => server.sendNear(at, shot, { radius: EARSHOT }),
    tick: (nowMs) => server.tick(nowMs),
    quietMs: () => server.stats.quietMs,
    async join(player, pose, proxyPort, onShot) {
      const url = `ws://127.0.0.1:${proxyPort}`;
      const makeLink = (options) => new QuietSocket(url, { ...options, WebSocket });
      const client = linkedPlayer(makeLink, now, onShot, ids);
      const { id } = await new Promise((resolve) => client.link.on("open", resolve));
      ids[player] = id;
      server.peers.get(id).moveTo(pose);
      return client;
    },
    close() {
      server.close();
      sockets.close();
    },
  };
}
