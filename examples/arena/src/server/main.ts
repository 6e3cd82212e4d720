// The command line and the HTTP server.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { WebSocketServer } from "ws";

import { serveFiles } from "./files.js";
import { hostGame } from "./hexnap.js";

const USAGE = "usage: npm run arena -- [--host 127.0.0.1] [--port 8137] [--bots 5]";

function fail(error: unknown): never {
  console.error(`arena: ${(error as Error).message}\n${USAGE}`);
  process.exit(1);
}

function wholeNumber(flag: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && +text <= most) return +text;
  throw new Error(`--${flag} must be a whole number from 0 to ${most}, got "${text}"`);
}

async function start(): Promise<void> {
  const { values } = parseArgs({
    options: {
      host: { type: "string", default: "127.0.0.1" },
      port: { type: "string", default: "8137" },
      bots: { type: "string", default: "5" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  // Node takes an empty host to mean every interface.
  if (values.host === "") throw new Error("--host is empty");
  const port = wholeNumber("port", values.port, 65535);

  const server = createServer(serveFiles(fileURLToPath(new URL("public", import.meta.url))));
  const sockets = new WebSocketServer({
    server,
    maxPayload: 65_536,
    // Any site that the player has open could otherwise join in.
    verifyClient: ({ origin, req }: { origin?: string; req: { headers: { host?: string } } }) =>
      !origin || origin.replace(/^https?:\/\//, "") === req.headers.host,
  });
  sockets.on("error", fail);
  await hostGame(sockets, wholeNumber("bots", values.bots, 100));

  server.listen(port, values.host, () => {
    const { address, family, port } = server.address() as AddressInfo;
    console.log(`Play at http://${family === "IPv6" ? `[${address}]` : address}:${port}/`);
    console.log("Open it in a second tab to join as another player. Ctrl+C stops the server.");
  });
}

start().catch(fail);
