// The server of `runLoad`. Each tick, each player is told of its neighbours, and now and then an event.

import { once } from "node:events";

import { Scheduler } from "hexnap";
import { QuietServer } from "hexnap/ws";
import { WebSocketServer } from "ws";

import { median, timeMs } from "./timing.js";
import { seeded } from "./random.js";
import { Tally, answer, total } from "./socket-load.js";
import { MAX_SPEED, TICK_MS, VISION, openField } from "./socket-match.js";

const EVENT_SHARE = 0.1;
const URGENT_SHARE = 0.02;

const random = seeded(1);
const players = [];
const seen = { joins: 0, resumes: 0, leaves: 0, corrections: 0 };
const openSockets = new Set();
const closedBytes = { bytesRead: 0, bytesWritten: 0 };
let isPlaying = true;
let span;

function playerOf(request) {
  const index = Number(new URL(request.url, "ws://host").searchParams.get("player"));
  seen.joins++;
  return (players[index] ??= { id: index, sent: 0, tally: new Tally() });
}

const entry = ({ id, position }) => [
  id,
  Math.round(position.x * 100),
  Math.round(position.y * 100),
];

function withHexnap(listener, side, allowQuiet) {
  const scheduler = new Scheduler(openField(side), { maxSpeed: MAX_SPEED });
  const server = new QuietServer(scheduler, { allowJump: () => true, allowQuiet });
  const byPeer = new Map();
  listener.on("connection", (socket, request) => server.accept(socket, request));
  server.on("join", (peer, request) => {
    const send = (number, urgent) => peer.send(number, { urgent });
    byPeer.set(peer, Object.assign(playerOf(request), { send }));
  });
  server.on("input", (peer, { data }) => byPeer.get(peer).tally.take(data));
  server.on("message", (peer, data) => byPeer.get(peer).tally.take(data));
  server.on("resume", () => seen.resumes++);
  server.on("leave", () => seen.leaves++);
  server.on("correct", () => seen.corrections++);
  const stateOf = ({ id }) =>
    Array.from(scheduler.relevant(id), (other) => entry(server.peers.get(other)));
  return () => server.tick(performance.now(), stateOf);
}

/** The same game, as it would be written without hexnap: one JSON message each way, each tick. */
function withPlainWs(listener, side) {
  listener.on("connection", (socket, request) => {
    const player = Object.assign(playerOf(request), { socket, events: [] });
    player.send = (number) => player.events.push(number);
    socket.on("error", () => {});
    socket.on("message", (text) => {
      const { x, y, numbers } = JSON.parse(text);
      player.position = { x, y };
      for (const number of numbers) player.tally.take(number);
    });
  });
  const cellOf = ({ x, y }) => Math.floor(y / VISION) * side + Math.floor(x / VISION);
  const around = [-side, 0, side].flatMap((row) => [row - 1, row, row + 1]);
  return () => {
    const placed = players.filter(({ position }) => position);
    const cells = new Map();
    for (const player of placed) {
      const cell = cellOf(player.position);
      if (!cells.get(cell)?.push(player)) cells.set(cell, [player]);
    }
    for (const player of placed) {
      const [{ x, y }, cell, state] = [player.position, cellOf(player.position), []];
      for (const offset of around) {
        for (const other of cells.get(cell + offset) ?? []) {
          const isNear = Math.hypot(other.position.x - x, other.position.y - y) <= VISION;
          if (isNear && other !== player) state.push(entry(other));
        }
      }
      player.socket.send(JSON.stringify({ state, events: player.events.splice(0) }), () => {});
    }
  };
}

const bytes = (key) => closedBytes[key] + total([...openSockets], (socket) => socket[key]);

function totals() {
  const { user, system } = process.cpuUsage();
  return {
    elapsedMs: performance.now(),
    cpuMs: (user + system) / 1000,
    bytesUp: bytes("bytesRead"),
    bytesDown: bytes("bytesWritten"),
  };
}

answer({
  async listen({ mode, side }) {
    const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    listener.on("connection", (_, { socket }) => {
      openSockets.add(socket);
      socket.once("close", () => {
        openSockets.delete(socket);
        for (const key in closedBytes) closedBytes[key] += socket[key];
      });
    });
    const tick =
      mode === "off" ? withPlainWs(listener, side) : withHexnap(listener, side, mode === "on");
    const playTick = () => {
      players.forEach((player) => {
        if (isPlaying && random() < EVENT_SHARE) {
          player.send(player.sent++, random() < URGENT_SHARE);
        }
      });
      tick();
    };
    setInterval(() => {
      const tickMs = timeMs(playTick);
      span?.ticksMs.push(tickMs);
    }, TICK_MS);
    await once(listener, "listening");
    return listener.address();
  },

  /** After a full collection, whose cost is not the game's. `external` holds the wasm and buffers. */
  memory() {
    const beforeMs = totals().cpuMs;
    globalThis.gc();
    const { heapUsed, external, rss } = process.memoryUsage();
    if (span) span.start.cpuMs += totals().cpuMs - beforeMs;
    return { liveBytes: heapUsed + external, residentBytes: rss };
  },

  measure() {
    span = { start: totals(), ticksMs: [] };
  },

  finish() {
    isPlaying = false;
    const used = Object.entries(totals()).map(([key, value]) => [key, value - span.start[key]]);
    const sorted = span.ticksMs.toSorted((a, b) => a - b);
    return {
      ...Object.fromEntries(used),
      ticks: sorted.length,
      medianTickMs: median(sorted),
      slowTickMs: sorted[Math.floor(0.99 * sorted.length)],
    };
  },

  count: () => ({
    seen,
    sent: total(players, ({ sent }) => sent),
    taken: total(players, ({ tally }) => tally.taken),
    repeated: total(players, ({ tally }) => tally.repeated),
  }),
});
