// A process of players that run one side's own client with no picture: bots.js CLIENT URL COUNT.

import { pathToFileURL } from "node:url";

import { WebSocket } from "ws";

import { RecordedPlayer } from "./player.js";

const FRAME_MS = 1000 / 60;

globalThis.WebSocket ??= WebSocket;
const [client, url, count] = process.argv.slice(2);
const { join } = await import(pathToFileURL(client));

const players = [];
while (players.length < Number(count)) {
  const player = new RecordedPlayer();
  const viewAt = await join(url, player);
  setInterval(() => player.see(viewAt(performance.now())), FRAME_MS);
  players.push(player);
}

process.on("disconnect", () => process.exit());
// A message has moves to make, or else asks for the notes.
process.on("message", async ({ moves, startMs }) => {
  if (!moves) return process.send(players.map(({ notes }) => notes));
  await Promise.all(players.map((player, seat) => player.play(moves[seat], startMs)));
  process.send("played");
});
process.send("joined");
