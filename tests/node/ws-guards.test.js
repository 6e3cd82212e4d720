// What the server does about clients that lie, and both sides about wrong arguments.

import assert from "node:assert/strict";
import { test } from "node:test";

import { QuietServer, QuietSocket } from "hexnap/ws";

import { readHello, readWelcome, writeHello } from "../../pkg/dist/links/session/wire/packets.js";
import { ReportCodec } from "../../pkg/dist/links/session/wire/report-codec.js";
import { writeItem } from "../../pkg/dist/links/session/wire/items.js";
import { Outbox } from "../../pkg/dist/links/session/wire/stream.js";
import { seeded } from "../support/random.js";
import { MAX_SPEED, Match, STRIDE, TICK_MS } from "../support/virtual-sockets.js";

const MARKED = "/?hexnap=1";

/** Two sleepers, out of each other's sight. */
function pair(options, schedulerOptions) {
  const match = new Match(options, schedulerOptions);
  const [honest, liar] = [20, 60].map((x) => match.join({ x, y: 50 }));
  match.untilGrant(liar);
  return { match, honest, liar };
}

/** Recodes the player's reports from now on, so that they can be changed, and others put between. */
function tap({ end }) {
  if (end.tap) return end.tap;
  const { precision } = readWelcome(end.heard[1]);
  const [reader, writer] = [new ReportCodec(precision), new ReportCodec(precision)];
  const tap = (end.tap = { writer, precision, send: end.send.bind(end) });
  for (const { data } of end.sent.slice(1)) (writer.read(data), (tap.last = reader.read(data)));
  end.send = (data) => tap.send(writer.write({ ...(tap.last = reader.read(data)), ...tap.change }));
  return tap;
}

/** The player's last report, with changes. Each one that is made must be sent, by its tap. */
function forged(player, changes, writer = tap(player).writer) {
  return writer.write({ ...tap(player).last, stream: new Uint8Array(0), ...changes });
}

/** Reports that carry these items, as fast as they can. */
function carrying(player, items, changes, writer) {
  const outbox = new Outbox();
  for (const item of items) outbox.add(writeItem(item));
  const reports = [];
  while (outbox.unsentBytes) {
    reports.push(forged(player, { stream: outbox.take(3800), ...changes }, writer));
  }
  return reports;
}

/** Rewrites each report that the player sends from now on. */
function tamper(player, change) {
  tap(player).change = change;
}

function assertUndisturbed(match, honest) {
  const before = honest.link.stats.quietMs;
  match.run(210);
  assert.ok(honest.link.stats.quietMs - before >= 9900);
  assert.deepEqual([match.errors, match.scheduler.stats.speedBreaches], [[], 0]);
}

test("a speed cheat gets no farther than an honest runner and its slack", () => {
  const step = ({ x, y }, { data }) => ({ x: x + data * STRIDE, y });
  for (const options of [{}, { step }]) {
    const { match, honest, liar } = pair(options, { policy: "balanced" });
    const startMs = match.nowMs;
    liar.act = () => {
      for (let extra = 0; extra < 3; extra++) liar.link.input(1);
      liar.position = { x: liar.position.x + 3 * STRIDE, y: 50 };
    };
    match.run(200, () => {
      const fair = (MAX_SPEED * 1.001 * (match.nowMs - startMs + 3 * TICK_MS)) / 1000;
      assert.ok(liar.peer.position.x - 60 <= fair);
    });
    assert.ok(liar.moves.length > 5 && liar.moves.every((reason) => reason === "speed"));
    liar.act = undefined;
    assertUndisturbed(match, honest);
    assert.equal(liar.position.x, liar.peer.position.x);
  }
});

test("standing still saves up no time for a dash", () => {
  const { match, liar } = pair();
  match.hub.allowQuiet = false;
  match.run(200);
  liar.position = { x: 60 + 6 * STRIDE, y: 50 };
  match.run();
  assert.deepEqual([liar.moves, liar.position.x], [["speed"], 60]);
});

test("a stalled uplink, whose reports then come together, is not taken for a cheat", () => {
  const match = new Match({ allowQuiet: false });
  const player = match.join({ x: 10, y: 50 });
  player.act = () => (player.position = { x: player.position.x + STRIDE, y: 50 });
  match.run(200, (tick) => (player.end.isStalled = tick > 20 && tick < 140));
  player.act = undefined;
  match.run();
  assert.deepEqual([player.moves, player.peer.position.x], [[], player.position.x]);
});

test("with a step function, a position that the inputs do not explain is put right", () => {
  const { match, liar } = pair({ step: (position) => position });
  liar.position = { x: 60.2, y: 50 };
  match.run(25);
  assert.deepEqual([liar.moves, liar.position.x], [["step"], 60]);
});

test("a client that leaves its leash in silence is put back, even by way of two reports", () => {
  for (const path of [[55], [60, 55]]) {
    const { match, liar } = pair();
    let grant;
    liar.link.on("quiet", (granted) => (grant = granted));
    match.untilGrant(liar);
    match.run(19);
    assert.ok(grant.leash < 3, `a leash of ${grant.leash}`);
    for (const x of path) {
      tap(liar).send(forged(liar, { afterWindow: grant.window, position: { x, y: 50, z: 0 } }));
    }
    match.run();
    assert.deepEqual([liar.moves, liar.peer.position.x], [["leash"], 60]);
  }
});

test("a jump is believed only where the game allows it", () => {
  const { match, honest, liar } = pair({ allowJump: (_, to) => to.x === 150 });
  liar.act = () => (liar.position = { x: 21, y: 50, jumped: true });
  assertUndisturbed(match, honest);
  assert.equal(liar.peer.position.x, 60);
  liar.act = undefined;
  liar.position = { x: 150, y: 50, jumped: true };
  match.run();
  assert.equal(liar.peer.position.x, 150);
});

test("a false round trip is capped, and keeps only the liar awake", () => {
  const { match, honest, liar } = pair();
  tamper(liar, { heldMs: 0 });
  match.run(22);
  assert.deepEqual([liar.peer.roundTripMs, liar.link.isQuiet], [500, false]);
  assertUndisturbed(match, honest);
});

for (const [name, change] of Object.entries({
  "an endless freeze": { idleMs: 2 ** 50 },
  "an endless hold": { heldMs: 2 ** 50 },
  "a window that never was": { afterWindow: 2 ** 32 - 1 },
  "a wild sequence": { sequence: 2 ** 50 },
  "a flat battery": { batteryPercent: 0 },
  "no position": { position: undefined },
  "the world's end": { position: { x: 1e15, y: -1e15, z: 1e15, heading: 1e14 } },
})) {
  test(`a client that reports ${name} disturbs nobody`, () => {
    const { match, honest, liar } = pair();
    tamper(liar, change);
    assertUndisturbed(match, honest);
  });
}

const item = (form, length) => ({
  kind: "message",
  value: { form, bytes: new Uint8Array(length) },
});
for (const [name, reason, packetsOf] of [
  ["text", "malformed", () => ["{}"]],
  ["nothing", "malformed", () => [new Uint8Array(0)]],
  ["NaN", "malformed", (liar) => [forged(liar, { position: { x: NaN, y: 0, z: 0 } })]],
  ["a battery of 101%", "malformed", (liar) => [forged(liar, { batteryPercent: 101 })]],
  ["an echo from the future", "malformed", (liar) => [forged(liar, { echo: 2 ** 50 })]],
  ["broken JSON", "malformed", (liar) => carrying(liar, [item(2, 3)])],
  ["a large item", "too-large", (liar) => carrying(liar, [item(0, 65_537)])],
  ["an endless item", "too-large", (liar) => carrying(liar, [item(0, 200_000)]).slice(0, 20)],
  ["a large packet", "too-large", () => [new Uint8Array(300_000)]],
  ["many packets", "flood", (liar) => Array.from({ length: 1300 }, () => forged(liar, {}))],
  ["many bytes", "flood", (liar) => carrying(liar, Array(15).fill(item(0, 60_000)))],
  ["many empty items", "flood", (liar) => carrying(liar, Array(15_000).fill(item(0, 0)))],
]) {
  test(`a client that sends ${name} is removed, and told why`, () => {
    const { match, honest, liar } = pair();
    for (const packet of packetsOf(liar)) tap(liar).send(packet);
    assertUndisturbed(match, honest);
    assert.deepEqual([match.logged("leave"), liar.closed], [[[2, reason]], reason]);
  });
}

test("damaged hellos and reports never throw, in a handler or in the tick", () => {
  const { match, honest, liar } = pair({ step: (position) => position });
  const random = seeded(11);
  const below = (count) => Math.floor(random() * count);
  const damage = (packet) => {
    const bytes = packet.slice(0, random() < 0.2 ? below(packet.length) : undefined);
    for (let hits = below(3); hits >= 0; hits--) bytes[below(bytes.length)] = below(256);
    return bytes;
  };
  const input = { ...item(0, 1), kind: "input", ticks: 1, ms: 5 };
  const [report] = carrying(
    liar,
    [item(1, 2), input],
    {
      echo: 0,
      position: { x: 190, y: 190, z: 1, heading: 1 },
      batteryPercent: 50,
    },
    new ReportCodec(tap(liar).precision),
  );
  for (let round = 0; round < 1500; round++) {
    const end = match.connect(MARKED);
    const token = Uint8Array.from({ length: 16 }, () => below(256));
    const hello = writeHello({ token, isNew: true, received: 0 });
    end.send(random() < 0.2 ? damage(hello) : hello);
    for (let count = 0; count < 2; count++) end.send(damage(report));
    match.run();
    end.close(1000);
  }
  match.run();
  const reasons = match.logged("leave").map(([, reason]) => reason);
  for (const wanted of ["malformed", "closed"]) {
    assert.ok(reasons.filter((reason) => reason === wanted).length > 100);
  }
  assert.equal(match.hub.peers.size, 2);
  assertUndisturbed(match, honest);
});

test("a wrong token takes nobody's place, nor does a right one with a false count", () => {
  const { match, honest, liar } = pair();
  const [token, other] = [honest, liar].map(({ end }) => readHello(end.sent[0].data).token);
  assert.equal(token.length, 16);
  assert.ok(token.filter((byte, index) => byte === other[index]).length < 8);
  for (const hello of [
    { token: token.map((byte, index) => byte ^ (index === 15)), received: 0 },
    { token, received: 5 },
  ]) {
    const end = match.connect(MARKED);
    end.send(writeHello(hello));
    match.deliver();
    assert.ok(end.closeCode && end.heard.length === 1);
  }
  assertUndisturbed(match, honest);
  assert.equal(match.log.length, 2);
});

test("a flood of joins from one address leaves room for others", () => {
  for (const addressOf of [() => "192.0.2.1", (count) => `2001:db8::${count.toString(16)}:1`]) {
    const { match, honest } = pair({ maxPeers: 10, maxPeersPerAddress: 4 });
    for (let count = 0; count < 300; count++) match.connect("/", { address: addressOf(count) });
    assert.equal(match.hub.peers.size, 6);
    const late = match.join({ x: 150, y: 50 }, { address: "2001:db8:0:1::1" });
    assert.ok(late.link.isConnected);
    assertUndisturbed(match, honest);
  }
});

test("a full server refuses a new player, and still takes one that reconnects", () => {
  const { match, honest } = pair({ maxPeers: 2 });
  assert.equal(match.join({ x: 0, y: 0 }).closed, "full");
  const mute = Array.from({ length: 400 }, () => match.connect(MARKED));
  honest.end.cut();
  match.run(5);
  assert.deepEqual(match.logged("resume"), [[1]]);
  assert.equal(mute.filter((end) => !end.closeCode).length, 257);
  match.run(200);
  assert.ok(mute.every((end) => end.closeCode));
});

test("a game's callback that throws on a client's data stops nothing", async () => {
  const fail = (name) => () => {
    throw new Error(name);
  };
  const { match, honest, liar } = pair({ step: fail("step") });
  match.hub.on("input", fail("input"));
  match.hub.on("message", async () => fail("message")());
  match.stateOf = (peer) => (peer === liar.peer ? fail("state")() : "fine");
  liar.link.input(1);
  liar.link.send(1);
  match.run(21);
  await Promise.resolve();
  const names = match.errors.map(({ cause }) => cause.message);
  assert.deepEqual(names, ["step", "input", "state", "message"]);
  assert.deepEqual([honest.states.at(-1), match.hub.peers.size], ["fine", 2]);
});

test("a client closes on a server that does not speak its protocol", () => {
  const { match, liar } = pair();
  liar.end.other.send("hello");
  match.deliver();
  assert.equal(liar.closed, "malformed");
});

test("wrong arguments are refused by name", () => {
  const { match, honest } = pair();
  const { hub, scheduler } = match;
  const cyclic = {};
  cyclic.self = cyclic;
  for (const [call, message] of [
    [() => new QuietServer({}), /scheduler/],
    [() => new QuietServer(scheduler, { timeoutMs: NaN }), /timeoutMs must be above 0/],
    [() => new QuietServer(scheduler, { tick: 1 }), /unknown option "tick"/],
    [() => new QuietServer(scheduler, { maxRoundTripMs: 1e9 }), /maxRoundTripMs/],
    [() => new QuietSocket(80), /url/],
    [() => hub.accept(honest.end), /request/],
    [() => hub.on("connection", () => {}), /unknown event/],
    [() => hub.tick(() => {}), /nowMs/],
    [() => hub.tick(0), /steady clock/],
    [() => honest.peer.send(undefined), /text, bytes or a JSON value/],
    [() => honest.peer.send("a", { urgnet: true }), /urgnet/],
    [() => honest.peer.moveTo({ x: Infinity, y: 0 }), /finite/],
    [() => honest.peer.walkTo({ x: 0, y: 0 }), /no adapter/],
    [() => honest.link.send(cyclic), /JSON/],
    [() => honest.link.tick({ x: 1 }), /y is required/],
    [() => honest.link.setBattery(50), /from 0 to 1/],
  ]) {
    assert.throws(call, { name: "HexnapError", message });
  }
  assertUndisturbed(match, honest);
});

test("a game's clock that fails stands still, and is reported once", () => {
  const faults = { "callback-failed": assert.fail, "invalid-argument": () => NaN };
  for (const [code, fault] of Object.entries({ ...faults, "time-went-backwards": () => -1 })) {
    let isFaulty = false;
    let match = { nowMs: 0 };
    match = new Match({ now: () => (isFaulty ? fault() : match.nowMs) });
    const player = match.join({ x: 5, y: 5 });
    for (isFaulty of [false, true, false]) match.run(3);
    assert.deepEqual(
      match.errors.map((error) => error.code),
      [code],
    );
    match.untilGrant(player);
  }
});

test("a value that JSON would empty is refused, and a peer's position is a copy", () => {
  const match = new Match();
  const { peer, link } = match.join({ x: 5, y: 5 });
  match.run();
  for (const value of [Promise.resolve(1), new Map([[1, 2]]), new Set([1]), NaN]) {
    assert.throws(() => peer.send(value), /must survive JSON/);
    assert.throws(() => link.send(value), /must survive JSON/);
  }
  peer.position.x = NaN;
  assert.deepEqual(peer.position, { x: 5, y: 5, z: 0 });
});
