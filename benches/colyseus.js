// What one client costs a Colyseus server in CPU time and memory, with and without the adapter.
// Each run has a server process of its own, and the clients run here.

import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { StateView } from "@colyseus/schema";
import { Client } from "@colyseus/sdk";
import { init } from "hexnap";

import { openWorld, startGame } from "../tests/support/colyseus-game.js";
import { Walker } from "../tests/support/colyseus-walker.js";
import { seeded } from "../tests/support/random.js";
import { isQuick, percent, region, rounded, table, whole } from "./lib/report.js";

const [ROOMS, PLAYERS, SIDE, TICK_MS] = [4, 50, 300, 50];
const [WARM_TICKS, TICKS] = isQuick ? [5, 10] : [100, 160];
const CLIENTS = ROOMS * PLAYERS;
const MODES = {
  "Colyseus alone, everybody in every view": { isPlain: true },
  "The adapter, with `allowQuiet: false`": { options: { allowQuiet: false } },
  "The adapter": {},
};

async function serve() {
  await init();
  const game = await startGame(openWorld(SIDE, SIDE));
  const answers = {
    begin() {
      for (const room of game.rooms) {
        // The tests' log of inputs would grow for ever.
        room.heard = {};
        if (room.hub) continue;
        const { players } = room.state;
        room.onMessage(
          "move",
          ({ sessionId }, move) => void Object.assign(players.get(sessionId), move),
        );
        for (const client of room.clients) {
          client.view = new StateView();
          players.forEach((player) => client.view.add(player));
        }
      }
    },
    tick: (nowMs) => game.rooms.forEach((room) => room.step(nowMs)),
    measure() {
      const { user, system } = process.cpuUsage();
      return { cpuUs: user + system };
    },
    weigh() {
      globalThis.gc();
      globalThis.gc();
      const { heapUsed, external } = process.memoryUsage();
      return { bytes: heapUsed + external };
    },
  };
  process.on("message", ([name, value]) => process.send(answers[name](value) ?? {}));
  process.on("disconnect", () => process.exit());
  process.send(game.port);
}

async function run(mode) {
  const server = fork(new URL(import.meta.url), ["serve"], { execArgv: ["--expose-gc"] });
  const [port] = await once(server, "message");
  const ask = async (...question) => (server.send(question), (await once(server, "message"))[0]);
  const door = new Client(`ws://127.0.0.1:${port}`);
  const random = seeded(1);
  const walkers = [];
  const empty = await ask("weigh");
  for (let index = 0, roomId; index < CLIENTS; index++) {
    const at = { x: 1 + random() * (SIDE - 2), y: 1 + random() * (SIDE - 2) };
    const room = await (index % PLAYERS
      ? door.joinById(roomId, at)
      : door.create("game", { ...at, ...mode, isSilent: true }));
    roomId = room.roomId;
    room.reconnection.enabled = false;
    walkers.push(new Walker(room, at, { usesAdapter: !mode.isPlain }));
  }
  await ask("begin");

  let start;
  for (let tick = 1; tick <= WARM_TICKS + TICKS; tick++) {
    for (const [index, walker] of walkers.entries()) {
      // Each runs round a circle, near top speed.
      const [dx, dy] = [Math.cos, Math.sin].map((wave) => 0.28 * wave(index + tick / 40));
      if (walker.link) walker.step({ dx, dy }, TICK_MS * tick);
      else walker.room.send("move", { x: (walker.x += dx), y: (walker.y += dy), tick });
      if (tick === WARM_TICKS) walker.quietTicks = 0;
    }
    await sleep(2);
    await ask("tick", TICK_MS * tick);
    await sleep(2);
    if (tick === WARM_TICKS) start = await ask("measure");
  }
  const [end, full] = [await ask("measure"), await ask("weigh")];
  server.disconnect();
  const quietTicks = walkers.reduce((sum, walker) => sum + walker.quietTicks, 0);
  return {
    cpuUs: (end.cpuUs - start.cpuUs) / CLIENTS / TICKS,
    bytes: (full.bytes - empty.bytes) / CLIENTS,
    quietShare: quietTicks / CLIENTS / TICKS,
  };
}

async function report() {
  const runs = [];
  for (const [name, mode] of Object.entries(MODES)) runs.push({ name, ...(await run(mode)) });
  const { cpuUs, bytes } = runs.at(-1);
  const clientsPerCore = (1000 * TICK_MS) / 2 / cpuUs;
  region(
    "colyseus",
    table(
      runs.map(({ name, cpuUs, bytes, quietShare }) => ({
        Server: name,
        "CPU for a client, each tick": `${whole(cpuUs)} µs`,
        "Memory for a client": `${whole(bytes / 1000)} kB`,
        "Quiet ticks": percent(quietShare, 0),
      })),
    ),
    `Over ${TICKS} ticks after a warm-up. At ${1000 / TICK_MS} ticks a second, the last row is about
    ${rounded(clientsPerCore, 2)} clients on a core that is kept half idle. A million would take about
    ${rounded(1e6 / clientsPerCore, 2)} cores and ${rounded(bytes / 1000, 2)} GB.`,
  );
}

await (process.argv[2] === "serve" ? serve() : report());
