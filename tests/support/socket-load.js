// A load run: a server in one process and a crowd of real clients in another, with disconnects.

import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** As crowded as the scripted match. */
const CELLS_FOR_EACH_PLAYER = 1000;

/** Checks a stream that is numbered from 0. */
export class Tally {
  next = 0;
  taken = 0;
  repeated = 0;

  /** A number that comes late counts as repeated, and leaves one lost. */
  take(number) {
    if (number < this.next) return void this.repeated++;
    this.next = number + 1;
    this.taken++;
  }
}

export const total = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);

/** For a child: answers each of the parent's calls, and ends when the parent does. */
export function answer(calls) {
  process.on("message", async ({ name, value }) => process.send((await calls[name](value)) ?? {}));
  process.on("disconnect", () => process.exit());
}

function start(file) {
  const child = fork(new URL(file, import.meta.url), { execArgv: ["--expose-gc"] });
  let waiting;
  child.on("message", (reply) => waiting.resolve(reply));
  child.on("exit", (code) => waiting?.reject(new Error(`${file} ended with ${code}`)));
  const ask = (name, value) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      child.send({ name, value }, (error) => error && reject(error));
    });
  return { ask, stop: () => child.kill() };
}

/**
 * `mode` is "on", "awake" (the adapter with `allowQuiet: false`) or "off" (plain `ws`, and a grid to find
 * neighbours). Each client loses its connection about once in `cutEveryTicks`.
 */
export async function runLoad(options) {
  const { mode, clients, durationMs, cutEveryTicks, warmUpMs = 0, samples = 1 } = options;
  const side = Math.ceil(Math.sqrt(clients * CELLS_FOR_EACH_PLAYER));
  const [server, crowd] = [start("./socket-load-server.js"), start("./socket-load-crowd.js")];
  const askBoth = (name) => Promise.all([server.ask(name), crowd.ask(name)]);
  try {
    const { port } = await server.ask("listen", { mode, side });
    const idle = await server.ask("memory");
    await crowd.ask("join", { mode, side, port, clients, cutEveryTicks });
    await sleep(warmUpMs);
    const memory = [await server.ask("memory")];
    await askBoth("measure");
    while (memory.length <= samples) {
      await sleep(durationMs / samples);
      memory.push(await server.ask("memory"));
    }
    const [cost, traffic] = await askBoth("finish");

    // What is held or on its way gets time to arrive. Plain `ws` sends nothing again.
    const limitMs = performance.now() + (mode === "off" ? 1000 : 30_000);
    const stream = (from, { taken, repeated }) => ({
      sent: from.sent,
      lost: from.sent - taken,
      repeated,
    });
    for (;;) {
      await sleep(200);
      const [host, players] = await askBoth("count");
      const [up, down] = [stream(players, host), stream(host, players)];
      if (up.lost + down.lost > 0 && performance.now() < limitMs) continue;
      return { ...cost, ...traffic, ...host.seen, up, down, idle, memory };
    }
  } finally {
    server.stop();
    crowd.stop();
  }
}
