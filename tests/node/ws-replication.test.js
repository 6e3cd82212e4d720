// Replicas and prediction through the adapter, in virtual time.

import assert from "node:assert/strict";
import { test } from "node:test";

import { readBurst, writeBurst } from "../../pkg/dist/links/session/wire/packets.js";
import { seeded } from "../support/random.js";
import { Match, STRIDE, TICK_MS } from "../support/virtual-sockets.js";

const precision = 0.01;
const fields = { health: "integer", name: "text", ammo: { type: "integer", audience: "owner" } };
const replicate = { precision, fields };
const within = (value) => Math.min(Math.max(value, 60), 140);
const step = ({ x, y }, { data: heading }) => ({
  x: within(x + STRIDE * Math.cos(heading)),
  y: within(y + STRIDE * Math.sin(heading)),
  heading,
});

/** A player that is kept awake, among monsters that `shuffle` moves. */
function crowd(count, options, wiring) {
  const match = new Match({ replicate: { ...replicate, ...options }, allowQuiet: false });
  const random = seeded(count);
  const player = match.join({ x: 100, y: 100 }, wiring);
  const monsters = new Map();
  for (let id = 100; id < 100 + count; id++) {
    match.scheduler.add(id, { client: false });
    monsters.set(id, { x: 95 + 10 * random(), y: 95 + 10 * random() });
  }
  const shuffle = () => {
    for (const [id, place] of monsters) {
      place.x += 0.4 * (random() - 0.5);
      match.scheduler.update(id, place, match.nowMs);
    }
  };
  const isCurrent = () =>
    [...monsters].every(
      ([id, { x }]) => Math.abs(player.link.replica.latest().get(id)?.x - x) <= 0.51 * precision,
    );
  match.stateOf = undefined;
  shuffle();
  return { match, player, shuffle, isCurrent };
}

test("a replica that refuses a packet asks for a new start, even if that is damaged too", () => {
  for (const damagedCount of [1, 6]) {
    const { match, player, shuffle, isCurrent } = crowd(3, {}, { delayMs: () => 40 });
    match.run(20, shuffle);
    const far = player.end.other;
    const send = far.send.bind(far);
    let left = damagedCount;
    far.send = (data) => {
      const burst = readBurst(data);
      if (burst.replica && left-- > 0) burst.replica[burst.replica.length - 1] ^= 1;
      send(writeBurst(burst));
    };
    match.run(10, shuffle);
    match.run(2);
    assert.equal(isCurrent(), damagedCount === 1);
    match.run(80);
    assert.deepEqual([isCurrent(), match.errors, match.logged("drop")], [true, [], []]);
  }
});

test("a slow reader's replica is current as soon as it reads again, and is spared the rest", () => {
  const { match, player, shuffle, isCurrent } = crowd(20);
  match.run(20, shuffle);
  const far = player.end.other;
  far.isStalled = true;
  match.run(160, shuffle);
  assert.ok(far.flying.length < 50, `${far.flying.length} packets`);
  far.isStalled = false;
  match.run();
  assert.ok(isCurrent());
});

test("a first packet of many parts crosses a thin link, and a cut in its middle", () => {
  const { match, player, isCurrent } = crowd(2500, {}, { downKbps: 100 });
  match.run(10);
  assert.ok(player.link.stats.bytesReceived > 3800 && !isCurrent());
  player.end.cut();
  match.run(80);
  assert.deepEqual([isCurrent(), match.errors], [true, []]);
});

test("a budget holds in every second, with the socket's framing", () => {
  const { match, player, shuffle } = crowd(200, { bytesPerSecond: 1000 });
  player.act = ({ link }) => link.input(new Uint8Array(200));
  match.run(400, shuffle);
  const sent = player.end.other.sent.slice(2);
  const framed = ({ data }) => data.length + (data.length < 126 ? 2 : 4);
  const seconds = sent.map(({ atMs: fromMs }) =>
    sent
      .filter(({ atMs }) => atMs >= fromMs && atMs < fromMs + 1000)
      .reduce((sum, packet) => sum + framed(packet), 0),
  );
  const most = Math.max(...seconds);
  assert.ok(most <= 1000 && most > 800, `${most} bytes`);
  assert.equal(player.link.replica.latest().size, 200);
});

/** A predicting player that runs along x, on a round trip of 200 ms. */
function runner(options) {
  const match = new Match({ step, isPlacedByGame: true, ...options });
  match.hub.on("join", (peer) => peer.moveTo({ x: 60, y: 100 }));
  const player = match.join(undefined, { step, delayMs: () => 100 });
  match.run(20);
  player.moves.length = 0;
  player.act = ({ link }) => link.input(0);
  return { match, player, link: player.link, peer: player.peer };
}

for (const allowQuiet of [false, true]) {
  test(`a shove keeps the inputs in flight, ${allowQuiet ? "and those that a window held" : "on an awake link"}`, () => {
    for (const shove of [
      (peer) => peer.moveBy({ x: 0, y: 9 }),
      (peer) => peer.moveTo({ ...peer.position, y: 102 }),
    ]) {
      const { match, player, link, peer } = runner({ allowQuiet });
      match.run(100, (tick) => {
        if (tick === 30) shove(peer);
        assert.ok(Math.abs(link.position.x - 60 - (tick + 1) * STRIDE) < 1e-9, `at ${tick}`);
      });
      player.act = undefined;
      match.run(30);
      assert.ok(link.position.y > 101);
      assert.deepEqual([player.moves, link.position], [["moved"], peer.position]);
    }
  });
}

test("a correction keeps the inputs in flight, and a respawn drops them", () => {
  let current = 0;
  const drifting = (position, input) => step({ ...position, y: position.y + current }, input);
  const { match, player, link, peer } = runner({ step: drifting, allowQuiet: false });
  match.run(40, (tick) => {
    current = tick === 10 ? 0.2 : 0;
    assert.ok(Math.abs(link.position.x - 60 - (tick + 1) * STRIDE) < 1e-9);
  });
  assert.deepEqual([player.moves, link.position.y], [["step"], 100.2]);
  peer.moveTo({ x: 120, y: 70 });
  peer.moveBy({ x: 1, y: 0 });
  const landed = [];
  link.on("move", (to) => landed.push(to));
  match.run(10);
  player.act = undefined;
  match.run(10);
  assert.deepEqual([landed, link.position], [[{ x: 121, y: 70, z: 0 }], peer.position]);
});

test("a predicting player is drawn at an even pace between inputs, and a respawn does not slide", () => {
  const { match, player, link, peer } = runner({ allowQuiet: false });
  const assertDrawnAt = (afterMs, x) =>
    assert.ok(Math.abs(link.positionAt(match.nowMs + afterMs).x - x) < 1e-9, `${afterMs} ms on`);
  let inputs = 0;
  player.act = () => {
    link.input(0);
    for (const share of [0, 0.3, 1]) assertDrawnAt(share * TICK_MS, 60 + (inputs + share) * STRIDE);
    assertDrawnAt(-5, 60 + inputs * STRIDE);
    assertDrawnAt(5 * TICK_MS, 60 + ++inputs * STRIDE);
  };
  match.run(20);
  assert.equal(inputs, 20);

  player.act = () => link.input(0);
  const landed = [];
  link.on("move", () => landed.push(link.positionAt(match.nowMs - TICK_MS)));
  peer.moveTo({ x: 120, y: 70 });
  match.run(10);
  assert.deepEqual(landed, [{ x: 120, y: 70, z: 0 }]);
  link.input(0);
  link.tick({ x: 70, y: 130, jumped: true });
  assertDrawnAt(0, 70);
});

test("a predicting speed cheat gains nothing, and ends where the server has it", () => {
  const { match, player, link, peer } = runner();
  const startMs = match.nowMs;
  player.act = () => [0, 0, 0].forEach((heading) => link.input(heading));
  match.run(100);
  player.act = undefined;
  match.run(30);
  assert.ok(peer.position.x - 60 < (STRIDE * (match.nowMs - startMs)) / TICK_MS);
  assert.deepEqual([player.moves.includes("speed"), link.position], [true, peer.position]);
});

for (let seed = 1; seed <= (+process.env.HEXNAP_SEEDS || 12); seed++) {
  test(`every replica and prediction ends equal to the server, in rough match ${seed}`, () => {
    const random = seeded(seed);
    const pick = (...choices) => choices[Math.floor(random() * choices.length)];
    const anywhere = () => ({ x: 60 + 80 * random(), y: 60 + 80 * random() });
    const bytesPerSecond = pick(undefined, undefined, 600);
    const match = new Match({
      step,
      isPlacedByGame: true,
      replicate: { ...replicate, bytesPerSecond },
    });
    const { hub, scheduler } = match;
    const [values, monsters, undo] = [new Map(), new Map(), new Map()];
    const set = (id) => {
      const health = Math.floor(100 * random());
      values.set(id, { health, name: `n${health}`, ammo: health + 1 });
      hub.replicator.set(id, values.get(id));
    };
    match.stateOf = undefined;
    hub.on("join", (peer) => (peer.moveTo(anywhere()), set(peer.id)));
    const join = () => {
      const [leastMs, jitterMs] = [pick(5, 40, 100), pick(0, 30, 80)];
      const player = match.join(undefined, { step, delayMs: () => leastMs + jitterMs * random() });
      const known = (player.known = new Set());
      player.link.replica.on("enter", (id) => (assert.ok(!known.has(id)), known.add(id)));
      player.link.replica.on("leave", (id) => assert.ok(known.delete(id)));
      player.link.replica.on("error", (error) => match.errors.push(error));
      let heading;
      player.act = ({ link }) => {
        if (random() < 0.05) heading = pick(undefined, 6 * random(), 6 * random());
        if (heading !== undefined) link.input(heading, { urgent: random() < 0.01 });
      };
    };
    const hold = (owner, key) => {
      if (undo.has(owner)) return;
      owner[key] = true;
      undo.set(owner, { key, dueMs: match.nowMs + 3000 * random() });
    };
    const release = () => {
      for (const [owner, { key, dueMs }] of undo) {
        if (dueMs > match.nowMs) continue;
        owner[key] = owner.isCut ?? false;
        undo.delete(owner);
      }
    };
    const cut = ({ end }, silently) => {
      end.isCut = end.other.isCut = true;
      end.cut({ silently });
    };
    const reuseId = () => {
      const id = pick(1000, 1001, 1002, 1003, 1004, 1005);
      if (monsters.delete(id)) scheduler.remove(id);
      if (random() < 0.3) return;
      scheduler.add(id, { client: false });
      monsters.set(id, anywhere());
      set(id);
    };
    const mishaps = [
      ({ end }) => hold(pick(end, end.other), "isStalled"),
      (player) => hold(player, pick("isFrozen", "isHidden")),
      (player) => player.end.isCut || cut(player, random() < 0.2),
      ({ peer }) => peer.moveBy({ x: random() - 0.5, y: random() - 0.5 }),
      ({ peer }) => peer.moveTo(anywhere()),
      ({ peer }) => set(peer.id),
      (player) => random() < 0.3 && (player.peer.close(), join()),
      reuseId,
      reuseId,
    ];
    const present = () => match.players.filter(({ peer }) => peer && hub.peers.has(peer.id));
    for (let count = 0; count < 8; count++) join();
    match.run(20);
    match.run(800, () => {
      release();
      if (random() < 0.3) pick(...mishaps)(pick(...present()));
      for (const [id, place] of monsters) {
        monsters.set(id, step(place, { data: id + match.nowMs / 3000 }));
        scheduler.update(id, monsters.get(id), match.nowMs);
      }
    });
    for (const player of match.players) player.act = undefined;
    match.run(400, release);
    hub.allowQuiet = false;
    match.run(60);

    assert.deepEqual([match.errors, present().length], [[], 8]);
    assert.ok(hub.stats.windows > 20 && match.logged("resume").length > 5);
    const sorted = (ids) => [...ids].sort();
    for (const { link, peer, known } of present()) {
      assert.deepEqual(link.position, peer.position);
      assert.deepEqual({ ...link.replica.own }, values.get(peer.id));
      const expected = sorted(scheduler.relevant(peer.id));
      assert.deepEqual([sorted(link.replica.latest().keys()), sorted(known)], [expected, expected]);
      for (const [id, { x, y, health, name, ammo }] of link.replica.latest()) {
        const truth = monsters.get(id) ?? hub.peers.get(id).position;
        assert.ok(Math.max(Math.abs(x - truth.x), Math.abs(y - truth.y)) <= 0.51 * precision);
        assert.deepEqual({ health, name, ammo }, { ...values.get(id), ammo: undefined });
      }
    }
  });
}
