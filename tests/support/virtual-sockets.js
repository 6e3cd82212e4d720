// A QuietServer and its clients on stand-in sockets, in virtual time.

import { Scheduler, World, init } from "hexnap";
import { QuietServer, QuietSocket } from "hexnap/ws";

export const TICK_MS = 50;
export const MAX_SPEED = 6;
/** A tick's travel at top speed. */
export const STRIDE = (MAX_SPEED * TICK_MS) / 1000;

await init();
const field = { width: 200, height: 200, blocked: new Uint8Array(200 * 200) };
const world = World.fromGrid(field, { visionRadius: 20 });

/** One end of an ordered connection. What it sends waits in `flying` until it is due. */
class End {
  bufferedAmount = 0;
  /** While true, nothing that it has sent arrives. */
  isStalled = false;
  flying = [];
  sent = [];
  heard = [];
  closeCode;
  #listeners = [];

  constructor(match, delayMs) {
    this.match = match;
    this.delayMs = delayMs;
    match.ends.push(this);
  }

  addEventListener(type, listener) {
    this.#listeners.push([type, listener]);
  }

  fire(type, event) {
    if (type === "message") this.heard.push(event.data);
    if (type === "close") this.closeCode ??= event.code;
    for (const [wanted, listener] of this.#listeners) if (wanted === type) listener(event);
  }

  post(type, event) {
    this.flying.push({ type, event, dueMs: this.match.nowMs + this.delayMs() });
  }

  send(data) {
    if (this.closeCode) return;
    this.sent.push({ atMs: this.match.nowMs, data });
    this.post("message", { data });
  }

  close(code = 1005) {
    if (!this.closeCode) this.post("close", { code });
    this.closeCode ??= code;
  }

  /** Loses whatever is on the way. With `silently`, neither end is told. */
  cut({ silently = false } = {}) {
    for (const end of [this, this.other]) {
      end.isStalled = true;
      if (!silently) end.fire("close", { code: 1006 });
    }
  }

  deliver() {
    if (this.isStalled || !(this.flying[0]?.dueMs <= this.match.nowMs)) return false;
    const { type, event } = this.flying.shift();
    this.other.fire(type, event);
    return true;
  }
}

export class Match {
  nowMs = 0;
  ends = [];
  players = [];
  errors = [];
  /** The server's events other than `message` and `input`, as `[type, id, reason]`. */
  log = [];
  stateOf = () => `state ${this.nowMs}`;

  constructor(options = {}, schedulerOptions = {}) {
    this.scheduler = new Scheduler(world, { maxSpeed: MAX_SPEED, ...schedulerOptions });
    this.hub = new QuietServer(this.scheduler, { now: this.now, ...options });
    this.hub.on("error", (error) => this.errors.push(error));
    this.hub.on("join", (peer) => this.log.push(["join", peer.id]));
    for (const type of ["correct", "drop", "resume", "leave"]) {
      this.hub.on(type, (peer, ...reason) => this.log.push([type, peer.id, ...reason]));
    }
  }

  now = () => this.nowMs;

  logged(type) {
    return this.log.filter((entry) => entry[0] === type).map((entry) => entry.slice(1));
  }

  /** A bare connection. Returns the client's end; the server's is its `other`. */
  connect(url = "/", { address, delayMs = () => 0, isRefused = false, prepare } = {}) {
    const [near, far] = [new End(this, delayMs), new End(this, delayMs)];
    [near.other, far.other] = [far, near];
    prepare?.(far);
    far.post(isRefused ? "close" : "open", { code: 1006 });
    if (!isRefused) this.hub.accept(far, { url, socket: { remoteAddress: address } });
    return near;
  }

  /** A client that uses the adapter. `player.act` is called before each of its ticks. */
  join(position, wiring = {}) {
    const player = { position, wiring, states: [], messages: [], moves: [], isHidden: false };
    const connect = (url) => (player.end = this.connect(url, wiring));
    const WebSocket = function (url) {
      return connect(url);
    };
    const link = (player.link = new QuietSocket("/play", { WebSocket, now: this.now }));
    link.on("open", ({ id }) => (player.peer = this.hub.peers.get(id)));
    link.on("state", (state) => player.states.push(state));
    link.on("message", (message) => player.messages.push(message));
    link.on("close", (reason) => (player.closed = reason));
    link.on("error", (error) => this.errors.push(error));
    link.on("move", (to, reason) => {
      player.position = to;
      player.moves.push(reason);
    });
    this.players.push(player);
    this.deliver();
    return player;
  }

  deliver() {
    while (this.ends.filter((end) => end.deliver()).length > 0);
    this.ends = this.ends.filter((end) => !end.closeCode || (end.flying.length && !end.isStalled));
  }

  run(ticks = 1, afterEach) {
    for (let tick = 0; tick < ticks; tick++) {
      for (let part = 0; part < 10; part++) {
        this.nowMs += TICK_MS / 10;
        this.deliver();
      }
      for (const player of this.players) {
        if (player.isHidden) continue;
        player.act?.(player);
        player.link.tick(player.position);
      }
      this.deliver();
      this.hub.tick(this.nowMs, this.stateOf);
      this.deliver();
      afterEach?.(tick);
    }
  }

  /** Runs until this player has just been granted a window. */
  untilGrant({ link }) {
    const { windows } = link.stats;
    for (let tick = 0; link.stats.windows === windows; tick++) {
      if (tick > 200) throw new Error("no window was granted");
      this.run();
    }
  }
}
