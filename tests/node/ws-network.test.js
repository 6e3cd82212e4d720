// Honest players on a phone's network, with the default settings, in virtual time.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { seeded } from "../support/random.js";
import { MAX_SPEED, Match, TICK_MS } from "../support/virtual-sockets.js";

const ticksIn = (ms) => Math.ceil(ms / TICK_MS);
const RADIUS = 12;

/** Where a runner is after this distance round a circle. */
function onCircle({ x, y }, centre, travel) {
  const angle = Math.atan2(y - centre.y, x - centre.x) + travel / RADIUS;
  return { x: centre.x + RADIUS * Math.cos(angle), y: centre.y + RADIUS * Math.sin(angle) };
}

/** A game that moves along x by each input, and a player that runs to and fro by its clock. */
const step = ({ x, y }, { data }) => ({ x: x + data, y });
function runByClock(match, player, { speed = MAX_SPEED, withInput = false } = {}) {
  let [lastMs, direction] = [match.nowMs, 1];
  player.act = ({ position, link }) => {
    const travel = (speed * (match.nowMs - lastMs)) / 1000;
    lastMs = match.nowMs;
    if (Math.abs(position.x + direction * travel - 100) > 95) direction = -direction;
    if (withInput) link.input(direction * travel);
    player.position = step(position, { data: direction * travel });
  };
}

/** A match with one player, who has been placed by the game. */
function alone(options, wiring) {
  const match = new Match({ isPlacedByGame: true, ...options });
  match.hub.on("join", (peer) => peer.moveTo({ x: 10, y: 50 }));
  const player = match.join({ x: 0, y: 0 }, wiring);
  match.run(20);
  assert.deepEqual(player.moves.splice(0), ["moved"]);
  return { match, player };
}

function noise(length, seed) {
  const random = seeded(seed);
  return Uint8Array.from({ length }, () => 256 * random());
}

/** Stands for long bytes in a comparison, whose failure would otherwise print them all. */
const digest = (bytes) => createHash("sha1").update(bytes).digest("hex");

for (const [name, count] of [
  ["one event", 1],
  ["600 events", 600],
  ["20,000 events", 20_000],
]) {
  test(`600 kB as ${name} crosses 400 kbit/s once, at the link's pace, and before any later state`, () => {
    const { match, player } = alone({}, { downKbps: 400, delayMs: () => 50 });
    const whole = noise(600_000, count);
    const size = whole.length / count;
    for (let at = 0; at < whole.length; at += size) player.peer.send(whole.subarray(at, at + size));
    match.stateOf = () => "later";
    const startMs = match.nowMs;
    while (player.messages.length < count && match.nowMs < 60_000) {
      assert.ok(!player.states.includes("later"));
      match.run();
    }
    assert.ok(Buffer.concat(player.messages).equals(whole));
    const wireMs = (whole.length + 2 * count) / 50;
    assert.ok(match.nowMs - startMs < wireMs + 1300, `${match.nowMs - startMs} ms`);
    assert.ok(match.hub.stats.bytesSent < 1.01 * (whole.length + 2 * count));
    match.run(40);
    assert.deepEqual([match.logged("drop"), player.states.at(-1)], [[], "later"]);
  });
}

test("a large event goes on from where a cut left it, and so does a large state", () => {
  const { match, player } = alone({ allowQuiet: false }, { downKbps: 400, delayMs: () => 50 });
  const [event, state] = [noise(2_000_000, 1), noise(600_000, 2)];
  player.peer.send(event);
  match.stateOf = () => ((match.stateOf = undefined), state);
  match.run(ticksIn(70_000), (tick) => tick % 200 === 199 && player.end.cut());
  assert.deepEqual(
    [...player.messages, player.states.at(-1)].map(digest),
    [event, state].map(digest),
  );
  assert.deepEqual(match.logged("leave"), []);
  assert.ok(player.link.stats.bytesReceived < 1.01 * 2_600_000);
});

test("states that a link cannot carry are thinned, and do not pile up", () => {
  const { match, player } = alone({ allowQuiet: false }, { downKbps: 400, delayMs: () => 50 });
  match.stateOf = () => [match.nowMs, "x".repeat(20_000)];
  match.run(ticksIn(30_000));
  assert.ok(match.nowMs - player.states.at(-1)[0] < 2500);
});

test("a value that no queue could hold is refused, and its player stays", () => {
  const { match, player } = alone({ maxQueuedBytes: 1000 });
  assert.throws(() => player.peer.send(new Uint8Array(1001)), { code: "limit-exceeded" });
  assert.deepEqual(match.logged("leave"), []);
});

test("a runner's 240 kB cross an uplink of 64 kbit/s once, and cost it no ground", () => {
  for (const withInput of [false, true]) {
    const { match, player } = alone(withInput ? { step } : {}, { upKbps: 64, delayMs: () => 50 });
    const got = [];
    match.hub.on("message", (_, data) => got.push(data));
    runByClock(match, player, { withInput });
    const sent = [1, 2, 3, 4].map((seed) => noise(60_000, seed));
    for (const message of sent) player.link.send(message);
    match.run(ticksIn(45_000));
    assert.deepEqual(got.map(digest), sent.map(digest));
    assert.deepEqual([player.moves, match.logged("drop")], [[], []]);
  }
});

/** TCP sends the first lost packet again alone, and the rest a round trip later. */
function stall(match, { end }, ms, roundTripMs) {
  end.isStalled = end.other.isStalled = true;
  match.run(ticksIn(ms));
  end.isStalled = end.other.isStalled = false;
  for (const packet of end.flying.slice(1)) packet.dueMs = match.nowMs + roundTripMs;
}

const MISHAPS = {
  "a stall that ends in two lumps": (match, player, ms) => stall(match, player, ms, 300),
  "a frozen page": (match, player, ms) => {
    player.isFrozen = true;
    match.run(ticksIn(ms));
    player.isFrozen = false;
  },
  "a hidden tab": (match, player, ms) => {
    player.isHidden = true;
    match.run(ticksIn(Math.min(ms, 9000)));
    player.isHidden = false;
  },
  "a pause of the server": (match, _, ms) => {
    match.isPaused = true;
    match.run(ticksIn(ms));
    match.isPaused = false;
    // Node runs its timers before it reads its sockets.
    match.hub.tick(match.nowMs, match.stateOf);
  },
};

for (const [name, befall] of Object.entries(MISHAPS)) {
  test(`${name} gets no runner corrected, awake or on a short leash, but a cheat still is`, () => {
    for (const ms of [300, 700, 1000, 3000, 12_000]) {
      for (const variant of [0, 1, 2, 3, 4, 5, 6, 7]) {
        const [withInput, allowQuiet, isCheat] = [1, 2, 4].map((bit) => !!(variant & bit));
        const options = { allowQuiet, step: withInput ? step : undefined };
        const { match, player } = alone(options, { delayMs: () => 25 });
        // A row of monsters just out of sight keeps every leash short.
        for (let x = 0; x <= 200; x += 10) {
          match.scheduler.add(1000 + x, { client: false });
          match.scheduler.update(1000 + x, { x, y: 75 }, match.nowMs);
        }
        runByClock(match, player, { withInput, speed: (isCheat ? 1.2 : 1) * MAX_SPEED });
        if (allowQuiet && !isCheat) match.untilGrant(player);
        befall(match, player, ms);
        match.run(100);
        assert.equal(player.moves.length > 0, isCheat, `${ms} ms, variant ${variant}`);
        assert.deepEqual(match.logged("leave"), []);
      }
    }
  });
}

test("a game that catches up with a freeze over several frames is not corrected", () => {
  const { match, player } = alone({ allowQuiet: false });
  let doneMs = match.nowMs;
  player.act = ({ position }) => {
    const ms = Math.min(match.nowMs - doneMs, 4 * TICK_MS);
    doneMs += ms;
    player.position = step(position, { data: (MAX_SPEED * ms) / 1000 });
  };
  MISHAPS["a frozen page"](match, player, 3000);
  match.run(60);
  assert.deepEqual([player.moves, doneMs], [[], match.nowMs]);
});

test("time that a stall or a hidden tab saved is not kept for a later dash", () => {
  for (const name of ["a stall that ends in two lumps", "a hidden tab"]) {
    const { match, player } = alone({ allowQuiet: false }, { delayMs: () => 25 });
    MISHAPS[name](match, player, 3000);
    match.run(20);
    player.position = step(player.position, { data: MAX_SPEED / 2 });
    match.run(5);
    assert.deepEqual(player.moves, ["speed"]);
  }
});

test("a client with no adapter outlasts a stall in two lumps, and a pause of the server", () => {
  const match = new Match();
  const prepare = (socket) => Object.assign(socket, { ping() {} });
  const end = match.connect("/", { prepare });
  const peer = match.hub.peers.get(1);
  const refused = [];
  match.hub.on("message", (_, x) => peer.walkTo({ x: +x, y: 50 }) || refused.push(x));
  const ticker = { link: { tick: () => end.send(`${(MAX_SPEED * match.nowMs) / 1000}`) } };
  match.players.push(ticker);
  match.run(20);
  stall(match, { end }, 3000, 300);
  match.run(20);
  MISHAPS["a pause of the server"](match, ticker, 12_000);
  match.run(20);
  assert.deepEqual([refused, match.logged("leave")], [[], []]);
  assert.equal(peer.walkTo({ x: peer.position.x + MAX_SPEED / 2, y: 50 }), false);
});

test("a game that ticks in every frame plays, and reports once a tick", () => {
  for (const ticksPerTick of [3, 7, 12]) {
    const { match, player } = alone({ step, allowQuiet: false }, { delayMs: () => 30 });
    player.ticksPerTick = ticksPerTick;
    runByClock(match, player, { withInput: true });
    const before = player.link.stats.packetsSent;
    match.run(600);
    assert.ok(Math.abs(player.link.stats.packetsSent - before - 600) < 6);
    match.hub.allowQuiet = true;
    match.run(600);
    assert.ok(player.link.stats.quietMs > 0.8 * 600 * TICK_MS);
    assert.deepEqual([player.moves, match.logged("leave")], [[], []]);
  }
});

test("a client keeps to the server's rates by itself, however much is urgent", () => {
  const { match, player } = alone();
  let [made, got] = [0, 0];
  match.hub.on("message", (_, count) => assert.equal(count, got++));
  player.ticksPerTick = 20;
  player.act = ({ link }) => link.send(made++, { urgent: true });
  match.run(600);
  player.act = undefined;
  while (made < 40_000) player.link.send(made++);
  match.run(400);
  assert.deepEqual([got, match.logged("leave"), match.errors], [40_000, [], []]);
});

test("a player joins after a slow login, and once only if its welcome is lost", () => {
  const match = new Match();
  const player = match.join({ x: 5, y: 5 }, { loginMs: 700, delayMs: () => 40 });
  match.hub.on("join", (peer) => {
    peer.send("hello");
    player.end.cut();
  });
  match.run(60);
  assert.deepEqual([player.link.id, player.messages, match.logged("join")], [1, ["hello"], [[1]]]);
});

test("a game's refusal is final and reaches the client, before the join or after it", () => {
  for (const [code, reason] of [
    [1008, "banned"],
    [3000, ""],
    [4001, "log in again"],
    [4603, "not the adapter's own"],
    [4699, "nor this"],
  ]) {
    const match = new Match();
    const early = match.join({ x: 5, y: 5 }, { loginMs: Infinity });
    const late = match.join({ x: 5, y: 5 });
    for (const { end } of [early, late]) end.other.close(code, reason);
    late.end.other.fire("close", { code, reason });
    const ends = [early.end, late.end];
    match.run(100);
    for (const player of [early, late]) {
      assert.deepEqual([player.closed, player.frame], ["refused", { code, reason }]);
    }
    assert.deepEqual([[early.end, late.end], match.logged("leave")], [ends, [[1, "closed"]]]);
  }
});

test("a close that comes from the path, or from a restart, is outlived", () => {
  for (const code of [1001, 1005, 1006, 1011, 1012, 1013, 1014]) {
    const { match, player } = alone();
    player.peer.send("held");
    player.end.cut({ code });
    match.run(40);
    assert.deepEqual([player.messages, match.logged("resume")], [["held"], [[1]]]);
  }
});

test("a private address stands for any number of players, and each refusal is an event", () => {
  const isLimited = (address) => {
    const match = new Match();
    const refusals = [];
    match.hub.on("refuse", ({ socket }, reason) => refusals.push([socket.remoteAddress, reason]));
    for (let count = 0; count < 200; count++) match.connect("/", { address });
    assert.equal(match.hub.peers.size + refusals.length, 200);
    assert.ok(refusals.every(([from, reason]) => from === address && reason === "full"));
    return refusals.length > 0;
  };
  const proxies = ["10.1.2.3", "172.17.0.1", "172.31.9.9", "::ffff:192.168.1.1", "100.64.0.7"];
  assert.deepEqual([...proxies, "fd12:3456::1", "fe80::1", "::1"].filter(isLimited), []);
  const strangers = ["172.32.0.1", "100.128.0.1", "192.0.2.1", "110.0.0.1", "2001:db8::1", "fd::1"];
  assert.deepEqual(strangers.filter(isLimited), strangers);
});

test("a client that the game has not placed is told only of what is always relevant", () => {
  let mayChoose = false;
  const match = new Match({ isPlacedByGame: true, allowJump: () => mayChoose });
  match.scheduler.add(8, { client: false });
  match.scheduler.add(9, { client: false, alwaysRelevant: true });
  for (const id of [8, 9]) match.scheduler.update(id, { x: 5, y: 5 }, 0);
  match.stateOf = (peer) => [...match.scheduler.relevant(peer.id)].filter((id) => id > 2).sort();
  const player = match.join({ x: 6, y: 5 });
  match.connect("/");
  const plain = match.hub.peers.get(2);
  assert.equal(plain.walkTo({ x: 6, y: 5 }), false);
  match.run(20);
  assert.deepEqual([player.states.at(-1), match.stateOf(plain)], [[9], [9]]);
  assert.deepEqual([player.peer.isPlaced, plain.isPlaced], [false, false]);
  mayChoose = true;
  assert.equal(plain.walkTo({ x: 6, y: 5 }), true);
  // A client that stands still offers its place again with its heartbeat.
  match.run(21);
  assert.deepEqual(
    [player.states.at(-1), match.stateOf(plain)],
    [
      [8, 9],
      [8, 9],
    ],
  );
});

for (let seed = 1; seed <= (+process.env.HEXNAP_SEEDS || 12); seed++) {
  test(`nothing is lost or repeated, and nobody is corrected or removed, on bad network ${seed}`, () => {
    const random = seeded(seed);
    const pick = (...choices) => choices[Math.floor(random() * choices.length)];
    const withInput = seed % 2 === 0;
    const stepOf = (position, { data }) => onCircle(position, data.centre, data.travel);
    const match = new Match({ isPlacedByGame: true, step: withInput ? stepOf : undefined });
    const centreOf = (id) => ({ x: 30 * id, y: 100 });
    match.hub.on("join", (peer) => peer.moveTo({ x: centreOf(peer.id).x + RADIUS, y: 100 }));
    const players = [1, 2, 3].map(() => {
      const [leastMs, jitterMs] = [pick(5, 40, 150), pick(0, 30, 120)];
      const player = match.join(
        { x: 0, y: 0 },
        {
          delayMs: () => leastMs + jitterMs * random(),
          downKbps: pick(100, 400, 10_000),
          upKbps: withInput ? pick(400, 10_000) : pick(64, 400),
          loginMs: pick(0, 300),
          address: "10.0.0.2",
        },
      );
      const lists = { sentUp: [], gotUp: [], sentDown: [], inputs: 0, gotInputs: 0 };
      return Object.assign(player, lists, { ticksPerTick: pick(1, 1, 3, 12), calmMs: 0 });
    });
    const playerOf = ({ id }) => players.find(({ link }) => link.id === id);
    match.hub.on("message", (peer, data) => playerOf(peer).gotUp.push(data));
    match.hub.on("input", (peer, { data }) => assert.equal(data.count, playerOf(peer).gotInputs++));
    match.run(60);
    for (const player of players) {
      let lastMs = match.nowMs;
      player.act = ({ link, position }) => {
        const [centre, travel] = [centreOf(link.id), (MAX_SPEED * (match.nowMs - lastMs)) / 1000];
        lastMs = match.nowMs;
        if (withInput) {
          link.input({ centre, travel, count: player.inputs++ }, { urgent: random() < 0.001 });
        }
        player.position = onCircle(position, centre, travel);
      };
    }

    const undo = [];
    const after = (ms, action) => undo.push({ dueMs: match.nowMs + ms, action });
    const mishaps = [
      ({ end }, ms) => {
        const stalled = pick([end], [end.other], [end, end.other]);
        for (const side of stalled) side.isStalled = true;
        after(ms, () => {
          for (const side of stalled) side.isStalled = false;
          for (const packet of end.flying.slice(1)) packet.dueMs = match.nowMs + 400 * random();
        });
      },
      (player, ms) => ((player.isFrozen = true), after(ms, () => (player.isFrozen = false))),
      (_, ms) => ((match.isPaused = true), after(ms, () => (match.isPaused = false))),
      ({ end }) => end.cut({ code: pick(1001, 1006) }),
      (player) => (player.end.cut({ silently: true }), (player.calmMs += 12_000)),
    ];
    const runUndo = () => {
      for (const entry of undo.splice(0)) {
        if (entry.dueMs <= match.nowMs) entry.action();
        else undo.push(entry);
      }
    };
    const payload = () => noise(pick(...Array(60).fill(20), 3000, 9000, 40_000), 1e6 * random());
    match.run(ticksIn(60_000), () => {
      runUndo();
      for (const player of players) {
        const urgent = random() < 0.05;
        if (!match.isPaused && random() < 0.1) {
          player.peer.send(player.sentDown[player.sentDown.push(payload()) - 1], { urgent });
        }
        if (!player.isFrozen && random() < 0.05) {
          const message = payload().subarray(0, 9000);
          player.link.send(player.sentUp[player.sentUp.push(message) - 1], { urgent });
        }
        if (match.nowMs < player.calmMs || random() > 0.01) continue;
        const ms = 3000 * random();
        player.calmMs = match.nowMs + ms + TICK_MS;
        pick(...mishaps)(player, ms);
      }
    });
    match.run(ticksIn(15_000), runUndo);
    for (const player of players) player.act = undefined;
    match.run(ticksIn(10_000));

    assert.deepEqual([match.logged("correct"), match.logged("leave"), match.errors], [[], [], []]);
    assert.ok(match.hub.stats.windows > 0 && match.logged("join").length === 3);
    for (const player of players) {
      assert.deepEqual(player.gotUp.map(digest), player.sentUp.map(digest));
      assert.deepEqual(player.messages.map(digest), player.sentDown.map(digest));
      assert.equal(player.gotInputs, player.inputs);
      assert.equal(player.peer.position.x, player.position.x);
    }
  });
}
