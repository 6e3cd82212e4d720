// A game that uses every part of the core, on virtual time, and keeps no record of its own.

import {
  Governor,
  Manager,
  ProgressiveMesh,
  Scheduler,
  StreamPlanner,
  TriangleBudget,
  World,
} from "hexnap";
import { QuietServer, QuietSocket } from "hexnap/ws";

import { uvSphere } from "./mesh-shapes.js";
import { seeded } from "./random.js";

const TICK_MS = 200;
const SIDE = 60;
const PLAYERS = 3;
const LEVEL_MS = 30_000;
const OBJECTS = Array.from({ length: 100 }, (_, id) => {
  return { id, kind: "tree", bytes: 100 + id, x: (id * 7) % SIDE, y: (id * 13) % SIDE };
});

/** One end of a connection with no delay. */
class End {
  bufferedAmount = 0;
  listeners = {};
  addEventListener = (type, listener) => (this.listeners[type] = listener);
  send = (data) => this.post("message", { data });
  close = (code) => this.post("close", { code });

  constructor(flying) {
    this.post = (type, event) => flying.push(() => this.other.listeners[type]?.(event));
  }
}

export class LongGame {
  counts = { joins: 0, windows: 0, fetches: 0, levelChanges: 0, knobTurns: 0, effects: 0 };
  #nowMs = 0;
  #frameMs = 0;
  #random = seeded(1);
  #flying = [];
  #players = [];
  #stream = ProgressiveMesh.build(uvSphere(16, 8)).toBytes();
  #budget = new TriangleBudget();
  #governor = new Governor({ targetFps: 60 });
  #manager = new Manager({ intervalMs: 1000 });
  #triangles = 0;

  constructor() {
    const grid = { width: SIDE, height: SIDE, blocked: new Uint8Array(SIDE * SIDE) };
    const world = World.fromGrid(grid, { visionRadius: 8, tileRadius: 2 });
    this.scheduler = new Scheduler(world, { maxSpeed: 6, tickMs: TICK_MS, minSleepMs: 200 });
    this.hub = new QuietServer(this.scheduler, {
      now: () => this.#nowMs,
      allowJump: (peer) => !peer.isPlaced,
    });
    this.hub.on("interest", (peer, { entered }) => peer.send([...entered]));
    this.#governor.addKnob("triangles", {
      range: [20, 220],
      write: (triangles) => ([this.#triangles] = [triangles, this.counts.knobTurns++]),
    });
    this.#manager.addSensor("detail", { read: () => this.#triangles, desired: [100, 150] });
    this.#manager.addEffector("fog", { range: [0, 1], write: () => this.counts.effects++ });
    this.#manager.addStrategy("drift", { type: "custom", plan: () => ({ fog: this.#random() }) });
  }

  play(durationMs) {
    for (const endMs = this.#nowMs + durationMs; this.#nowMs < endMs; this.#nowMs += TICK_MS) {
      if (this.#nowMs % LEVEL_MS === 0) this.#loadLevel();
      if (this.#nowMs % 2000 === 0) this.#join();
      this.#tick();
      this.#draw();
      if (this.#nowMs % 1000 === 0) this.#streamAssets();
    }
    this.counts.windows = this.hub.stats.windows;
  }

  #loadLevel() {
    this.planner?.free();
    this.mesh?.free();
    const importance = { walk: { tree: 1 } };
    this.planner = new StreamPlanner({
      objects: OBJECTS,
      importance,
      totalBytes: 9000,
      visionRadius: 8,
    });
    this.mesh = ProgressiveMesh.fromBytes(this.#stream);
    this.target = this.mesh.createTarget();
    this.#budget.set(0, this.mesh);
  }

  #join() {
    if (this.#players.length === PLAYERS) this.#players.shift().link.close();
    const [near, far] = [new End(this.#flying), new End(this.#flying)];
    [near.other, far.other] = [far, near];
    const WebSocket = function () {
      return near;
    };
    const link = new QuietSocket("/", { WebSocket, now: () => this.#nowMs });
    this.hub.accept(far, { url: "/?hexnap=1", socket: { remoteAddress: `guest.${this.#nowMs}` } });
    far.post("open");
    this.#players.push({ link, x: 50 * this.#random(), y: SIDE * this.#random() });
    this.counts.joins++;
  }

  #tick() {
    for (const player of this.#players) {
      player.x += 0.1;
      player.link.tick(player);
    }
    this.#deliver();
    this.hub.tick(this.#nowMs, (peer) => this.scheduler.relevant(peer.id));
    this.#deliver();
  }

  #deliver() {
    while (this.#flying.length > 0) this.#flying.shift()();
  }

  /** The load swings, so the governor never rests. */
  #draw() {
    const load = 1.5 + Math.sin(this.#nowMs / 5000);
    while (this.#frameMs < this.#nowMs) {
      const workMs = 2 + (load * this.#triangles) / 15;
      this.#frameMs += Math.max(workMs, 1000 / 60);
      this.#governor.frame(this.#frameMs, { workMs });
    }
    this.#manager.tick(this.#nowMs);
  }

  #streamAssets() {
    const { x, y } = this.#players[0];
    const plan = this.planner.plan({ x, y, activity: "walk" });
    if (plan.length > 0) this.planner.cancel(plan[0].id, 10);
    this.counts.fetches += plan.length;

    const view = { ids: Uint32Array.of(0), pixelsPerUnit: Float32Array.of(500) };
    this.mesh.setTriangles(this.#budget.share(this.#triangles, view).triangles[0]);
    if (this.mesh.writeChanges(this.target).indexRanges.length > 0) this.counts.levelChanges++;
  }
}
