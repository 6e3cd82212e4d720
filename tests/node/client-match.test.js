// Real links and a real Scheduler, joined by delayed wires that carry JSON.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Scheduler, World, init } from "hexnap";
import { QuietLink, RoundTripMeter, grantAt } from "hexnap/client";

import { seeded } from "../support/random.js";

await init();

const [TICK_MS, TICKS, PLAYERS, SIDE, VISION, SPEED, WAKE_TICKS] = [50, 3000, 6, 70, 12, 6, 2];
const world = World.fromGrid(
  { width: SIDE, height: SIDE, blocked: new Uint8Array(SIDE * SIDE) },
  { visionRadius: VISION },
);
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

class Wire {
  #packets = [];

  put(dueTick, packet) {
    this.#packets.push({ dueTick, text: JSON.stringify(packet) });
  }

  *arrived(tick) {
    while (this.#packets[0]?.dueTick <= tick) yield JSON.parse(this.#packets.shift().text);
  }
}

/** Stands, dashes, charges at a rival, and respawns, often right beside the rival. */
function move(player, rival, random) {
  const inField = (value) => Math.min(SIDE - 0.5, Math.max(0.5, value));
  player.jumped = random() < 0.01;
  if (player.jumped) {
    const [around, spread] = random() < 0.3 ? [rival, 2 * VISION] : [{ x: 35, y: 35 }, SIDE];
    for (const axis of "xy") player[axis] = inField(around[axis] + (random() - 0.5) * spread);
    return;
  }
  if (random() < 0.04) {
    const toRival = Math.atan2(rival.y - player.y, rival.x - player.x);
    player.heading = random() < 0.4 ? toRival : random() * 2 * Math.PI;
    player.step = random() < 0.3 ? 0 : (SPEED * TICK_MS) / 1000;
  }
  player.x = inField(player.x + player.step * Math.cos(player.heading));
  player.y = inField(player.y + player.step * Math.sin(player.heading));
}

class Match {
  tick = 0;
  seen = { quiet: 0, contacts: 0, wakes: 0, refused: 0 };
  faults = { unexcusedMisses: 0, sentInWindow: 0, lateReturns: 0, wrongAnswers: 0 };

  /** `knowledge` is how the scheduler learns the round trip: "told", "measured" or "none". */
  constructor(options) {
    const { seed, roundTripMs, jitterMs = 0, knowledge = "told" } = options;
    const { wakeLatencyMs = WAKE_TICKS * TICK_MS } = options;
    this.isMeasured = knowledge === "measured";
    this.random = seeded(seed);
    this.leg = Math.ceil(roundTripMs / 2 / TICK_MS);
    this.jitterMs = jitterMs;
    this.excuseTicks = Math.min(20, wakeLatencyMs / TICK_MS) + 2 * this.leg;
    this.scheduler = new Scheduler(world, {
      maxSpeed: SPEED,
      roundTripMs: knowledge === "told" ? roundTripMs : undefined,
      wakeLatencyMs,
    });
    this.clients = Array.from({ length: PLAYERS }, (_, id) => this.#join(id));
  }

  #join(id) {
    this.scheduler.add(id);
    const client = {
      id,
      player: { x: 5 + 12 * id, y: 10 + 50 * (id % 2), heading: 0, step: 0 },
      clockMs: this.random() * 1e6,
      meter: new RoundTripMeter(this.scheduler, id),
      jumpTick: 0,
      newsTick: 0,
      up: new Wire(),
      down: new Wire(),
      made: [],
      delivered: [],
    };
    const send = (update) => {
      client.sentTick = this.tick;
      client.up.put(this.tick + this.leg, update);
    };
    client.link = new QuietLink({ send });
    return client;
  }

  play() {
    for (; this.tick < TICKS; this.tick++) {
      this.clients.forEach((client) => this.#act(client));
      this.clients.forEach((client) => this.#judge(client));
      this.#serve();
      this.clients.forEach((client) => this.#read(client));
    }
    for (const client of this.clients) {
      client.link.urgent("bye", client.player, client.clockMs + (TICKS + 1) * TICK_MS);
      for (const update of client.up.arrived(Infinity)) client.delivered.push(...update.inputs);
      assert.equal(client.delivered.pop().data, "bye");
    }
    return this;
  }

  #act(client) {
    const { link, player, window } = client;
    const nowMs = client.clockMs + this.tick * TICK_MS + (this.random() - 0.5) * 2 * this.jitterMs;
    move(player, this.clients[(client.id + 1) % PLAYERS].player, this.random);
    if (player.jumped) client.jumpTick = this.tick;
    const data = client.made.length;
    client.made.push({ timeMs: nowMs, data });
    const isUrgent = this.random() < 0.005;
    if (isUrgent || player.jumped) client.newsTick = this.tick;
    if (isUrgent) link.urgent(data, player, nowMs);
    else link.input(data, nowMs);
    link.tick(player, nowMs);
    client.tickedMs = nowMs;

    const isInWindow = this.tick < window?.backTick && !player.jumped && !isUrgent;
    const slack = isInWindow ? (window.leash ?? Infinity) - distance(player, window) : -Infinity;
    const hasSent = client.sentTick === this.tick;
    if (hasSent && slack > 1e-4) this.faults.sentInWindow++;
    if (!hasSent && slack < -1e-4) this.faults.lateReturns++;
    if (hasSent) client.window = undefined;
  }

  #judge(client) {
    const inSight = this.clients.filter(
      (other) => other !== client && distance(other.player, client.player) <= VISION,
    );
    this.seen.contacts += inSight.length;
    if (client.sentTick === this.tick) return;
    this.seen.quiet++;
    const excuses = ({ jumpTick }) =>
      jumpTick + this.leg > client.window?.grantTick && this.tick - jumpTick < this.excuseTicks;
    this.faults.unexcusedMisses += inSight.filter((other) => !excuses(other)).length;
  }

  #serve() {
    const { scheduler, tick } = this;
    for (const client of this.clients) {
      for (const update of client.up.arrived(tick)) {
        scheduler.update(client.id, update, tick * TICK_MS);
        if (this.isMeasured) client.meter.measure(update, tick * TICK_MS);
        client.delivered.push(...update.inputs);
        client.lastUpdate = update;
      }
    }
    const result = scheduler.tick(tick * TICK_MS);
    for (const { id, down, lastUpdate } of this.clients) {
      const index = result.ids.indexOf(id);
      const grant = index < 0 ? undefined : grantAt(result, index, lastUpdate);
      // A dozing radio hears a wake call just in time for the tick in which it must be back.
      if (result.wake.includes(id)) {
        down.put(tick + this.leg + WAKE_TICKS - 1, { isCall: true, tick });
      } else if (!scheduler.isQuiet(id)) down.put(tick + this.leg, { grant, tick });
    }
  }

  #read(client) {
    for (const { grant, tick, isCall } of client.down.arrived(this.tick)) {
      if (isCall) this.seen.wakes++;
      else if (this.tick < client.window?.backTick) this.faults.sentInWindow++;
      client.link.receive(grant, tick * TICK_MS, client.tickedMs);
      client.window = undefined;
      if (!grant) continue;
      const serverHadHeard = client.newsTick + this.leg <= tick;
      if (client.link.isQuiet !== serverHadHeard) this.faults.wrongAnswers++;
      if (!client.link.isQuiet) {
        this.seen.refused++;
        continue;
      }
      const [x, y] = grant.from;
      const backTick = this.tick + grant.durationMs / TICK_MS + 1;
      client.window = { x, y, leash: grant.leash, grantTick: tick, backTick };
    }
  }
}

for (const options of [
  { roundTripMs: 0 },
  { roundTripMs: 0, jitterMs: 12 },
  { roundTripMs: 100 },
  { roundTripMs: 300, jitterMs: 12 },
  { roundTripMs: 0, wakeLatencyMs: Infinity },
  { roundTripMs: 200, wakeLatencyMs: Infinity },
  { roundTripMs: 400, knowledge: "none" },
  { roundTripMs: 100, knowledge: "measured" },
  { roundTripMs: 300, knowledge: "measured", jitterMs: 12 },
]) {
  const name = Object.entries(options).map((entry) => entry.join(" "));
  test(`no unexcused miss, stray packet or lost input: ${name.join(", ")}`, () => {
    for (const seed of [1, 2, 3]) {
      const { faults, seen, clients, scheduler } = new Match({ seed, ...options }).play();
      assert.deepEqual(faults, {
        unexcusedMisses: 0,
        sentInWindow: 0,
        lateReturns: 0,
        wrongAnswers: 0,
      });
      for (const { made, delivered } of clients) assert.deepEqual(delivered, made);
      assert.equal(scheduler.stats.speedBreaches, 0);

      // The match must have tried each rule.
      assert.ok(seen.quiet > 0.1 * TICKS * PLAYERS && seen.contacts > 1000, JSON.stringify(seen));
      assert.equal(seen.wakes > 0, options.wakeLatencyMs === undefined);
      assert.equal(seen.refused > 0, options.roundTripMs > 0);
      scheduler.free();
    }
  });
}

test("measuring finds each round trip through the windows, and wins back quiet", () => {
  const play = (knowledge) => new Match({ seed: 1, roundTripMs: 100, knowledge }).play();
  const [told, measured, unknown] = ["told", "measured", "none"].map(play);
  for (const { meter } of measured.clients) assert.ok(Math.abs(meter.roundTripMs - 100) < 1);
  assert.ok(measured.seen.quiet > 0.97 * told.seen.quiet);
  assert.ok(measured.seen.quiet > 1.1 * unknown.seen.quiet);
});

test("a client that is too slow, or sends no usable echo, gets no window", () => {
  assert.equal(
    new Match({ seed: 1, roundTripMs: 700, knowledge: "measured" }).play().seen.quiet,
    0,
  );

  const scheduler = new Scheduler(world, { maxSpeed: SPEED });
  scheduler.add(1);
  const meter = new RoundTripMeter(scheduler, 1);
  for (const [tick, echoMs] of [undefined, null, "1", NaN, {}, Infinity].entries()) {
    scheduler.update(1, { x: 5, y: 5 }, tick * TICK_MS);
    meter.measure({ echoMs }, tick * TICK_MS);
    assert.deepEqual([scheduler.tick(tick * TICK_MS).ids.length, meter.roundTripMs], [0, 500]);
  }
});
