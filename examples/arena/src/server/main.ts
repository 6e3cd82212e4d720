// The command line, the HTTP server and the tick.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { WebSocketServer } from "ws";

import { TICK_MS } from "../shared/rules.js";
import { addBot } from "./bots.js";
import { tickDoors } from "./doors.js";
import { serveFiles } from "./files.js";
import { tickGame } from "./game.js";
import { hub } from "./hexnap.js";
import { snapshotFor } from "./players.js";

const USAGE = "options: [--host 127.0.0.1] [--port 8137] [--bots 4] [--round 120]";

function fail(error: unknown): never {
  console.error(`arena: ${(error as Error).message}\n${USAGE}`);
  process.exit(1);
}

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && +text >= least && +text <= most) return +text;
  throw new Error(`--${flag} must be a whole number from ${least} to ${most}, got "${text}"`);
}

function start(): void {
  const { values } = parseArgs({
    options: {
      host: { type: "string", default: "127.0.0.1" },
      port: { type: "string", default: "8137" },
      bots: { type: "string", default: "4" },
      round: { type: "string", default: "120" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  // Node takes an empty host to mean every interface.
  if (values.host === "") throw new Error("--host is empty");
  const port = wholeNumber("port", values.port, 0, 65535);
  const roundMs = 1000 * wholeNumber("round", values.round, 1, 86_400);
  const bots = Array.from({ length: wholeNumber("bots", values.bots, 0, 100) }, (_, index) =>
    addBot(index),
  );

  const server = createServer(serveFiles(fileURLToPath(new URL("public", import.meta.url))));
  const sockets = new WebSocketServer({
    server,
    maxPayload: 65_536,
    // Any site that the player has open could otherwise join in.
    verifyClient: ({ origin, req }: { origin?: string; req: { headers: { host?: string } } }) =>
      !origin || origin.replace(/^https?:\/\//, "") === req.headers.host,
  });
  sockets.on("error", fail);
  sockets.on("connection", (socket, request) => hub.accept(socket, request));

  setInterval(() => {
    const nowMs = performance.now();
    for (const tickBot of bots) tickBot(nowMs);
    tickDoors(nowMs);
    tickGame(nowMs, roundMs);
    hub.tick(nowMs, snapshotFor);
  }, TICK_MS);

  server.listen(port, values.host, () => {
    const { address, family, port } = server.address() as AddressInfo;
    console.log(`Play at http://${family === "IPv6" ? `[${address}]` : address}:${port}/`);
    console.log("Open it in a second tab to join as another player. Ctrl+C stops the server.");
  });
}

try {
  start();
} catch (error) {
  fail(error);
}
