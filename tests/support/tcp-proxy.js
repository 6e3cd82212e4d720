// A loopback TCP proxy that logs, delays, throttles, stalls and cuts. It knows nothing of what it
// carries.

import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";

import { seeded } from "./random.js";

const HOST = "127.0.0.1";
const SOCKET_CHANNELS = ["net.client.socket", "net.server.socket"];
const SEGMENT_BYTES = 1400;
const SETTLE_LIMIT_MS = 60_000;

/** One direction of a connection. A chunk never overtakes an earlier one, and nor does the end. */
class Lane {
  queue = [];
  isStalled = false;
  #timer;
  #busyUntilMs = 0;

  constructor(proxy, log, direction, from, to, random) {
    Object.assign(this, { proxy, from, to });
    const put = (bytes) => {
      const inMs = proxy.now();
      const entry = { direction, size: bytes?.length, inMs, outMs: undefined };
      if (bytes) log.push(proxy.keepsBytes ? Object.assign(entry, { bytes }) : entry);
      // What is written at one virtual instant travels together, however the kernel splits it.
      const last = this.queue.at(-1);
      const ownDueMs = () => inMs + proxy.delayMs + random() * proxy.jitterMs;
      const dueMs = last?.entry.inMs === inMs ? last.dueMs : Math.max(last?.dueMs ?? 0, ownDueMs());
      if (bytes && proxy.bytesPerMs) this.#throttle(bytes, entry, dueMs);
      else this.queue.push({ bytes, entry, dueMs });
      this.flush();
    };
    from.on("data", put).once("end", () => put(undefined));
  }

  #throttle(chunk, entry, dueMs) {
    for (let at = 0; at < chunk.length; at += SEGMENT_BYTES) {
      const bytes = chunk.subarray(at, at + SEGMENT_BYTES);
      this.#busyUntilMs = Math.max(this.#busyUntilMs + bytes.length / this.proxy.bytesPerMs, dueMs);
      this.queue.push({ bytes, entry, dueMs: this.#busyUntilMs });
    }
  }

  get dueMs() {
    return this.isStalled ? Infinity : (this.queue[0]?.dueMs ?? Infinity);
  }

  flush() {
    const nowMs = this.proxy.now();
    while (this.dueMs <= nowMs) {
      const { bytes, entry } = this.queue.shift();
      entry.outMs = nowMs;
      if (!bytes) this.to.end();
      else if (this.to.writable) this.to.write(bytes);
    }
    clearTimeout(this.#timer);
    if (this.proxy.isVirtual || this.dueMs === Infinity) return;
    this.#timer = setTimeout(() => this.flush(), this.dueMs - nowMs);
  }

  stall(isStalled) {
    this.isStalled = isStalled;
    if (isStalled) this.from.pause();
    else this.from.resume();
    this.flush();
  }
}

class Connection {
  /** `{ direction: "up" | "down", size, inMs, outMs }`: when each chunk came, and was passed on. */
  log = [];

  constructor(proxy, client, server, seed) {
    Object.assign(this, { client, server });
    this.lanes = {
      up: new Lane(proxy, this.log, "up", client, server, seeded(2 * seed)),
      down: new Lane(proxy, this.log, "down", server, client, seeded(2 * seed + 1)),
    };
    for (const socket of [client, server]) socket.on("error", () => this.cut());
  }

  /** Stops reading, so that the sender's buffers fill. Both ways, unless "up" or "down" is given. */
  stall(direction) {
    for (const lane of this.#chosen(direction)) lane.stall(true);
  }

  resume(direction) {
    for (const lane of this.#chosen(direction)) lane.stall(false);
  }

  /** Loses whatever is on its way, and closes both ends. */
  cut() {
    for (const lane of this.#chosen()) {
      lane.queue.length = 0;
      lane.from.destroy();
    }
  }

  #chosen(direction) {
    return direction ? [this.lanes[direction]] : Object.values(this.lanes);
  }
}

export class TcpProxy {
  /** The connections, in the order in which they came. */
  connections = [];
  /** Set it to limit each direction of each connection. */
  bytesPerMs = undefined;
  #server;
  #virtualMs = 0;
  /** Every socket of this process, so that `settle` can ask both ends what they wrote and read. */
  #sockets = new Set();
  #note = ({ socket }) =>
    this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));

  /**
   * Listens on `port`, in front of `targetPort`. Each way takes `delayMs` plus up to `jitterMs`; both
   * may be changed later. With `isVirtual`, time starts at 0 and moves only in `advanceTo`.
   */
  static async open(targetPort, options = {}) {
    const { delayMs = 0, jitterMs = 0, seed = 1, isVirtual = false, keepsBytes = false } = options;
    const proxy = Object.assign(new TcpProxy(), { delayMs, jitterMs, isVirtual, keepsBytes });
    const raw = { noDelay: true, allowHalfOpen: true };
    proxy.#server = createServer(raw, (client) => {
      const server = connect({ ...raw, host: HOST, port: targetPort });
      const { connections } = proxy;
      connections.push(new Connection(proxy, client, server, 1000 * seed + connections.length));
    });
    if (isVirtual) for (const name of SOCKET_CHANNELS) subscribe(name, proxy.#note);
    await once(proxy.#server.listen(0, HOST), "listening");
    proxy.port = proxy.#server.address().port;
    return proxy;
  }

  /** The log's clock: virtual, or `performance.now()`. */
  now = () => (this.isVirtual ? this.#virtualMs : performance.now());

  /** Moves virtual time on. Each chunk is passed at its own time, and read before time moves. */
  async advanceTo(timeMs) {
    for (;;) {
      await this.settle();
      const lanes = this.connections.flatMap(({ lanes }) => [lanes.up, lanes.down]);
      const dueMs = Math.min(...lanes.map((lane) => lane.dueMs));
      this.#virtualMs = Math.max(this.#virtualMs, Math.min(dueMs, timeMs));
      if (dueMs > timeMs) return;
      for (const lane of lanes) lane.flush();
    }
  }

  /**
   * Waits until every byte written to the proxy or by it has been read. Both ends must be in this
   * process.
   */
  async settle() {
    const limitMs = performance.now() + SETTLE_LIMIT_MS;
    // This waits for two turns with no traffic, because a reader may answer in the next one.
    for (let calm = 0; calm < 2; calm = this.#isCalm() ? calm + 1 : 0) {
      if (performance.now() > limitMs) throw new Error("bytes were written that nobody reads");
      await nextTurn();
    }
  }

  #isCalm() {
    const byPorts = new Map();
    for (const socket of this.#sockets) {
      if (socket.connecting) return false;
      if (!socket.destroyed) byPorts.set(`${socket.localPort} ${socket.remotePort}`, socket);
    }
    const stalled = new Set();
    const own = new Set();
    for (const { lanes } of this.connections) {
      for (const { from, isStalled } of Object.values(lanes)) {
        own.add(from);
        if (isStalled) stalled.add(from);
      }
    }
    const peerOf = (socket) => byPorts.get(`${socket.remotePort} ${socket.localPort}`);
    const hasRead = (reader, writer) =>
      stalled.has(reader) ||
      (reader.bytesRead === writer.bytesWritten && reader.readableLength === 0);
    return [...byPorts.values()].every((socket) => {
      const peer = peerOf(socket);
      if (!own.has(socket)) return socket.remotePort !== this.port || peer !== undefined;
      if (!peer) return socket.readableEnded || stalled.has(socket);
      return hasRead(socket, peer) && hasRead(peer, socket);
    });
  }

  async close() {
    for (const name of SOCKET_CHANNELS) unsubscribe(name, this.#note);
    for (const connection of this.connections) connection.cut();
    await once(this.#server.close(), "close");
  }
}
