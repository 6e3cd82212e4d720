// The clients of `runLoad`. Each wanders, sends a numbered input each tick, and is cut off now and
// then.

import { setTimeout as sleep } from "node:timers/promises";

import { QuietSocket } from "hexnap/ws";
import { WebSocket } from "ws";

import { seeded } from "./random.js";
import { Tally, answer, total } from "./socket-load.js";
import { TICK_MS, wanderer } from "./socket-match.js";

const URGENT_SHARE = 0.002;
/** Clients tick in this many groups, so that their packets do not all come at once. */
const GROUPS = 10;
const DEAD_MS = 300;
const UNNOTICED_MS = 2000;

const random = seeded(2);
const clients = [];
let traffic = { packetsUp: 0, packetsDown: 0, cuts: 0, clientTicks: 0, quietTicks: 0 };
let isPlaying = true;

/** Fails as a phone's link does: first it loses everything, and only then it closes. */
class FailingSocket extends WebSocket {
  #isDead = false;

  constructor(url) {
    super(url);
    clients[new URL(url).searchParams.get("player")].wire = this;
  }

  send(data) {
    traffic.packetsUp++;
    if (!this.#isDead) super.send(data);
  }

  emit(type, ...values) {
    if (type === "message") traffic.packetsDown++;
    return !this.#isDead && super.emit(type, ...values);
  }

  /** Once dead, it cannot tell the server of a close. */
  close(...values) {
    if (!this.#isDead) super.close(...values);
  }

  terminate() {
    if (!this.#isDead) super.terminate();
  }

  /** Half the time, the client is back before the server has noticed. */
  async fail() {
    if (this.#isDead || this.readyState !== WebSocket.OPEN) return;
    this.#isDead = true;
    traffic.cuts++;
    await sleep(DEAD_MS);
    super.emit("close", 1006, Buffer.alloc(0));
    if (random() < 0.5) await sleep(UNNOTICED_MS);
    super.terminate();
  }
}

function withHexnap(client, url) {
  const socket = new QuietSocket(url, { WebSocket: FailingSocket });
  socket.on("open", () => (client.hasJoined = true));
  socket.on("message", (number) => client.tally.take(number));
  socket.on("move", (position) => (client.putAt = position));
  return (place) => {
    if (isPlaying) socket.input(client.sent++);
    socket.tick(place);
    if (isPlaying && random() < URGENT_SHARE) socket.send(client.sent++, { urgent: true });
    if (socket.isQuiet) traffic.quietTicks++;
  };
}

function withPlainWs(client, url) {
  const connect = () =>
    new FailingSocket(url)
      .on("open", () => (client.hasJoined = true))
      .on("message", (text) => JSON.parse(text).events.forEach((n) => client.tally.take(n)))
      .on("error", () => {})
      .on("close", () => setTimeout(connect, 100));
  connect();
  const numbers = [];
  return ({ x, y }) => {
    if (isPlaying) numbers.push(client.sent++);
    if (client.wire.readyState !== WebSocket.OPEN) return;
    client.wire.send(JSON.stringify({ x, y, numbers: numbers.splice(0) }));
  };
}

answer({
  async join({ mode, side, port, clients: count, cutEveryTicks }) {
    for (let index = 0; index < count; index++) {
      const client = (clients[index] = { sent: 0, tally: new Tally() });
      const url = `ws://127.0.0.1:${port}/?player=${index}`;
      client.move = wanderer(seeded(index + 10), side);
      client.report = (mode === "off" ? withPlainWs : withHexnap)(client, url);
      if (index % 25 === 0) await sleep(TICK_MS);
    }
    while (!clients.every(({ hasJoined }) => hasJoined)) await sleep(TICK_MS);

    const tick = (client) => {
      traffic.clientTicks++;
      const place = client.move(undefined, client.putAt);
      client.putAt = undefined;
      client.report(place);
      if (isPlaying && random() * cutEveryTicks < 1) client.wire.fail();
    };
    for (let group = 0; group < GROUPS; group++) {
      const members = clients.filter((_, index) => index % GROUPS === group);
      setInterval(() => members.forEach(tick), TICK_MS);
      await sleep(TICK_MS / GROUPS);
    }
  },

  measure() {
    traffic = Object.fromEntries(Object.keys(traffic).map((key) => [key, 0]));
  },

  finish() {
    isPlaying = false;
    return traffic;
  },

  count: () => ({
    sent: total(clients, ({ sent }) => sent),
    taken: total(clients, ({ tally }) => tally.taken),
    repeated: total(clients, ({ tally }) => tally.repeated),
  }),
});
