// What an awake link costs: silence without news, and few bytes with it. In virtual time.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "hexnap";

import { ReportCodec } from "../../pkg/dist/links/session/wire/report-codec.js";
import { seeded } from "../support/random.js";
import { Match, STRIDE, TICK_MS } from "../support/virtual-sockets.js";

/** The header and the mask of a client's short WebSocket frame. */
const FRAME_BYTES = 6;
const replicate = { precision: 0.01, fields: { health: "integer" } };

test("16 players that stand in sight are silent but awake, and speak in the tick of any news", () => {
  const match = new Match({ replicate });
  const random = seeded(1);
  const players = Array.from({ length: 16 }, (_, index) =>
    match.join({ x: 50.1 + index, y: 50 }, { delayMs: () => (index < 2 ? 0 : 30 + 20 * random()) }),
  );
  match.stateOf = () => ({ round: 1 });
  match.run(60);
  const [startMs, { windows, quietMs }] = [match.nowMs, match.hub.stats];
  match.run(400);
  for (const { end } of players) {
    for (const { sent } of [end, end.other]) {
      const times = sent.map(({ atMs }) => atMs).filter((atMs) => atMs > startMs);
      assert.ok(times.length >= 18 && times.slice(2).every((atMs, at) => atMs - times[at] > 1000));
    }
  }
  assert.deepEqual([match.hub.stats.windows, match.hub.stats.quietMs], [windows, quietMs]);
  assert.ok(players.slice(2).every(({ peer }) => peer.roundTripMs >= 90 && peer.roundTripMs < 150));

  const [mover, watcher] = players;
  mover.position = { x: 50.1, y: 50.25 };
  match.hub.replicator.set(mover.link.id, { health: 7 });
  match.run();
  const { y, health } = watcher.link.replica.latest().get(mover.link.id);
  assert.deepEqual([y, health, watcher.states], [50.25, 7, [{ round: 1 }]]);
});

test("players that stop and go on a jittery link are never quiet in contact, nor taken to jump", () => {
  const match = new Match({ replicate });
  const random = seeded(5);
  match.stateOf = undefined;
  const players = [0, 1, 2, 3].map((index) => {
    const player = match.join({ x: 40 + 30 * index, y: 50 }, { delayMs: () => 30 + 60 * random() });
    let direction = 0;
    player.act = ({ position: { x } }) => {
      if (random() < 0.03) direction = Math.floor(3 * random()) - 1;
      direction = x < 30 ? 1 : x > 140 ? -1 : direction;
      player.position = { x: x + direction * STRIDE, y: 50 };
    };
    return player;
  });
  let contacts = 0;
  match.run(6000, () => {
    for (const a of players) {
      if (!players.some((b) => b !== a && Math.abs(a.position.x - b.position.x) <= 20)) continue;
      contacts++;
      assert.ok(!a.link.isQuiet, `quiet in contact at ${match.nowMs}`);
    }
  });
  assert.ok(contacts > 2000 && match.hub.stats.quietMs > 0.15 * 4 * match.nowMs);
  assert.deepEqual([match.logged("correct"), match.scheduler.stats.speedBreaches], [[], 0]);
});

test("a report with a 6-byte input is at most 20 bytes in its frame, with a step or without", () => {
  const step = ({ x, y }, { data }) => {
    const heading = (data[0] / 128 - 1) * Math.PI;
    return { x: x + STRIDE * Math.cos(heading), y: y + STRIDE * Math.sin(heading), heading };
  };
  for (const options of [{}, { step }]) {
    const match = new Match({ ...options, replicate, allowQuiet: false });
    const random = seeded(2);
    const player = match.join(
      { x: 100, y: 100, heading: 0 },
      { delayMs: () => 30 + 20 * random() },
    );
    const data = Uint8Array.of(128, 1, 2, 3, 4, 5);
    player.act = ({ link, position }) => {
      data[0] += Math.round((random() < 0.1 ? 200 : 20) * (random() - 0.5));
      link.input(data);
      player.position = step(position, { data });
    };
    match.run(20);
    const before = player.end.sent.length;
    match.run(2000);
    const sizes = player.end.sent.slice(before).map(({ data }) => data.length + FRAME_BYTES);
    assert.deepEqual([sizes.length, player.moves], [2000, []]);
    assert.ok(Math.max(...sizes) <= 20, `${Math.max(...sizes)} bytes`);
  }
});

test("rounding gets no runner corrected, however often it reports, and a stop is exact", () => {
  const match = new Match({ allowQuiet: false });
  const player = match.join({ x: 130, y: 100 });
  let angle = 0;
  player.ticksPerTick = 5;
  player.act = ({ link }) => {
    link.send(0, { urgent: true });
    angle += STRIDE / 5 / 30;
    player.position = { x: 100 + 30 * Math.cos(angle), y: 100 + 30 * Math.sin(angle), z: 0 };
  };
  match.run(4000);
  player.act = undefined;
  match.run(2);
  assert.deepEqual([player.moves, player.peer.position], [[], player.position]);
});

test("any reports are read as they were written, each position within half a step", () => {
  const random = seeded(3);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  for (const precision of [0, 1 / 128, 4]) {
    const [writer, reader] = [new ReportCodec(precision), new ReportCodec(precision)];
    let [echo, position] = [0];
    for (let count = 0; count < 3000; count++) {
      const near = () => pick(1, 1, 1e3, 1e15) * (random() - 0.5);
      position = pick(position, undefined, { x: near(), y: near(), z: pick(0, near()) });
      const report = {
        ...{
          echo: (echo += pick(0, 1, 900)),
          heldMs: pick(0, 63, 64, 1e9),
          sequence: pick(count, 0),
        },
        ...{ afterWindow: pick(0, 0, 2 ** 32 - 1), idleMs: pick(0, 0, 80), inputAgeMs: pick(0, 9) },
        ...{
          isAhead: pick(true, false),
          isResting: pick(true, false),
          predicts: pick(true, false),
        },
        batteryPercent: pick(undefined, 0, 100),
        // A lone input, one with a needless byte in a number, and other bytes.
        stream: Uint8Array.from(pick([4, 6, 1, 50, 9], [5, 6, 129, 0, 50, 9], [200, 7])),
      };
      const read = reader.read(writer.write({ ...report, position, isRounded: pick(true, false) }));
      for (const key in report) assert.deepEqual(read[key], report[key], key);
      assert.equal(!read.position, !position);
      for (const axis in position) {
        const error = Math.abs(read.position[axis] - position[axis]);
        assert.ok(error <= (read.isRounded ? precision / 2 : 0));
      }
    }
  }
});

test("a runner whose reports come with jitter moves evenly for those that watch", () => {
  const match = new Match({ replicate });
  const random = seeded(4);
  const runner = match.join({ x: 110, y: 100 }, { delayMs: () => 30 + 40 * random() });
  const watcher = match.join({ x: 100, y: 100 });
  let angle = 0;
  runner.act = () => {
    angle += STRIDE / 10;
    runner.position = { x: 100 + 10 * Math.cos(angle), y: 100 + 10 * Math.sin(angle) };
  };
  match.run(60);
  const seen = () => watcher.link.replica.latest().get(runner.link.id);
  let [last, uneven] = [seen(), 0];
  match.run(1000, () => {
    const now = seen();
    uneven += Math.abs(Math.hypot(now.x - last.x, now.y - last.y) - STRIDE) > 0.1 * STRIDE;
    last = now;
    assert.ok(Math.hypot(now.x - runner.position.x, now.y - runner.position.y) < 3.1 * STRIDE);
  });
  assert.equal(uneven, 0);
});

test("an event with a place ends the windows of those in earshot, and of no other", () => {
  const match = new Match();
  const players = [10, 50, 90, 190].map((x) => match.join({ x, y: 50 }));
  match.untilGrant(players[0]);
  match.run();
  assert.ok(players.every(({ link }) => link.isQuiet));
  const told = match.hub.sendNear({ x: 50, y: 50 }, "bang", { radius: 45, except: 2 });
  const sentMs = match.nowMs;
  match.run();
  assert.deepEqual([told.map(({ id }) => id), match.nowMs - sentMs], [[1, 3], TICK_MS]);
  assert.deepEqual(
    players.map(({ messages }) => messages),
    [["bang"], [], ["bang"], []],
  );
  assert.deepEqual(
    players.map(({ link }) => link.isQuiet),
    [false, true, false, true],
  );
});

test("a wall keeps an event from a player only if it does not go through walls", () => {
  const blocked = Uint8Array.from({ length: 100 * 100 }, (_, cell) => +(cell % 100 === 50));
  const ownWorld = World.fromGrid({ width: 100, height: 100, blocked }, { visionRadius: 20 });
  const match = new Match({ ownWorld, allowQuiet: false });
  const players = [40, 55].map((x) => match.join({ x, y: 50 }));
  match.run(5);
  match.hub.sendNear({ x: 45, y: 50 }, "bang", { radius: 15 });
  match.hub.sendNear({ x: 45, y: 50 }, "flash", { radius: 15, throughWalls: false });
  match.run();
  assert.deepEqual(
    players.map(({ messages }) => messages),
    [["bang", "flash"], ["bang"]],
  );
});

test("sides of different versions are refused by name, on both sides", (t) => {
  const withVersion = (end, index, version) => {
    const send = end.send.bind(end);
    end.send = (data) => send(end.sent.length === index ? data.with(0, version) : data);
  };
  const warn = t.mock.method(console, "warn", () => {});
  const changes = [
    (far) => withVersion(far.other, 0, 2),
    (far) => withVersion(far, 1, 4),
    // A server of the first release answers the hello so.
    (far) =>
      (far.send = ((send) => (data) =>
        far.sent.length ? far.close(4607, "malformed") : send(data))(far.send.bind(far))),
  ];
  for (const prepare of changes) {
    const match = new Match();
    assert.equal(match.join({ x: 5, y: 5 }, { prepare }).closed, "version");
    assert.deepEqual(
      match.errors.map(({ code }) => code),
      ["unsupported"],
    );
    assert.match(match.errors[0].message, /version 3.*one hexnap/);
  }
  assert.deepEqual(
    warn.mock.calls.map((call) => /another version/.test(call.arguments[0])),
    [true],
  );
});
