import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { test } from "node:test";

import { HexnapError, QuietLink, grantAt } from "hexnap/client";
import { build } from "vite";

import { refuses } from "../support/refuses.js";

const HOME = { x: 0, y: 0 };
const GRANT = { window: 7, durationMs: 200, leash: 5, from: [0, 0, 0], heard: 1 };

/** A link that sent one update at time 0, and then got `grant`. */
function granted(grant = {}, options = {}) {
  const sent = [];
  const link = new QuietLink({ send: (update) => sent.push(update), ...options });
  link.tick(HOME, 0);
  link.receive(grant && JSON.parse(JSON.stringify({ ...GRANT, ...grant })));
  sent.length = 0;
  return { link, sent };
}

function firstSendAt(times, grant) {
  const { link, sent } = granted(grant);
  times.forEach((nowMs) => link.tick(HOME, nowMs));
  return sent[0]?.timeMs;
}

const dataIn = (updates) => updates.map(({ inputs }) => inputs.map(({ data }) => data));

test("the client is under 3 kB minified, and needs no wasm", async (t) => {
  const input = fileURLToPath(import.meta.resolve("hexnap/client"));
  const { output } = await build({
    configFile: false,
    logLevel: "silent",
    build: { write: false, rolldownOptions: { input, preserveEntrySignatures: "strict" } },
  });
  const [{ code, exports, imports }, ...others] = output;
  assert.deepEqual([others, imports], [[], []]);
  assert.deepEqual(exports.toSorted(), ["HexnapError", "QuietLink", "grantAt"]);
  assert.doesNotMatch(code, /wasm|WebAssembly|Date|performance|setTimeout/);
  t.diagnostic(`${Buffer.byteLength(code)} bytes`);
  assert.ok(Buffer.byteLength(code) < 3000, `${Buffer.byteLength(code)} bytes`);
});

test("input is held for the window, and comes in order with its times", () => {
  const { link, sent } = granted();
  for (const nowMs of [50, 100, 150, 200, 250]) {
    assert.ok(link.isQuiet);
    link.input(`at ${nowMs - 5}`, nowMs - 5);
    link.tick({ x: 1, y: 2, heading: 3, area: -1, name: "not sent" }, nowMs);
  }
  assert.ok(!link.isQuiet);
  const inputs = [45, 95, 145, 195, 245].map((timeMs) => ({ timeMs, data: `at ${timeMs}` }));
  assert.deepEqual(JSON.parse(JSON.stringify(sent)), [
    { x: 1, y: 2, z: 0, heading: 3, area: -1, timeMs: 250, afterWindow: 7, sequence: 2, inputs },
  ]);
});

test("the leash is in 3D, from the grant's origin, and breaks only when passed", () => {
  const { link, sent } = granted({ from: [10, 0, 1] });
  link.tick({ x: 13, y: 0, z: 5 }, 50);
  assert.equal(sent.length, 0);
  link.tick({ x: 13, y: 0, z: 5.001 }, 100);
  assert.equal(sent[0].timeMs, 100);
});

test("an infinite leash survives JSON, and rounding does not break a leash of 0", () => {
  for (const [grant, x] of [
    [{ leash: Infinity }, 1e12],
    [{ leash: 0, from: [Math.fround(0.1), 0, 0] }, 0.1],
  ]) {
    const { link } = granted(grant);
    link.tick({ x, y: 0 }, 50);
    assert.ok(link.isQuiet);
  }
});

test("a wake call brings the client back in its next tick", () => {
  const { link, sent } = granted();
  link.tick(HOME, 50);
  link.receive();
  link.tick(HOME, 100);
  assert.deepEqual([sent.length, sent[0].afterWindow], [1, 7]);
});

test("a jump or an urgent action goes at once, and a grant that crossed it is refused", () => {
  for (const [act, jumped, data] of [
    [(link) => link.tick({ ...HOME, jumped: true }, 50), true, ["step"]],
    [(link) => link.urgent("fire", HOME, 50), undefined, ["step", "fire"]],
  ]) {
    const { link, sent } = granted();
    link.input("step", 20);
    act(link);
    assert.deepEqual([sent[0].jumped, dataIn(sent)], [jumped, [data]]);

    link.receive({ ...GRANT, window: 8, heard: 1 });
    link.tick(HOME, 100);
    assert.deepEqual([sent[1].afterWindow, sent[1].jumped], [8, undefined]);
    link.receive({ ...GRANT, window: 9, heard: 2 });
    assert.ok(link.isQuiet);
  }
});

test("a repeated, overtaken or foreign grant opens no window", () => {
  const { link, sent } = granted();
  link.tick(HOME, 250);
  link.receive({ ...GRANT, window: 9, heard: 2 });
  for (const [window, heard, afterWindow] of [
    [9, 2, 9],
    [7, 1, 9],
    [30, 500, 30],
  ]) {
    link.receive({ ...GRANT, window, heard });
    assert.ok(!link.isQuiet);
    link.tick(HOME, 300);
    assert.equal(sent.at(-1).afterWindow, afterWindow);
  }
  link.receive({ ...GRANT, window: 31, heard: sent.at(-1).sequence });
  assert.ok(link.isQuiet);
});

test("jitter neither shortens nor stretches a window", () => {
  assert.equal(firstSendAt([70, 85, 130, 222, 229, 300]), 229);
  assert.equal(firstSendAt([30, 120, 170, 178, 271, 300]), 271);
});

test("a slow timer comes back early, never late", () => {
  assert.equal(firstSendAt([1000, 2000], { durationMs: 1000 }), 1000);
  assert.equal(firstSendAt([300, 600, 900, 1200], { durationMs: 1000 }), 900);
  assert.equal(firstSendAt([60_000]), 60_000);
});

test("a full hold ends the window and loses nothing, even with no ticks", () => {
  const { link, sent } = granted({}, { maxHeld: 3 });
  [0, 1, 2].forEach((data) => link.input(data, 10));
  link.tick(HOME, 50);
  [3, 4, 5, 6, 7, 8, 9].forEach((data) => link.input(data, 60));
  link.tick(HOME, 100);
  assert.deepEqual(dataIn(sent), [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9]]);
});

test("a send that throws loses neither input nor a jump", () => {
  const sent = [];
  let isDown = true;
  const link = new QuietLink({ send: (update) => (isDown ? assert.fail() : sent.push(update)) });
  link.input("a", 0);
  refuses(() => link.tick({ ...HOME, jumped: true }, 0), "callback-failed", /still held/);
  isDown = false;
  link.urgent("b", HOME, 10);
  assert.deepEqual([sent[0].jumped, dataIn(sent)], [true, [["a", "b"]]]);
});

test("a server in the same process may answer inside send", () => {
  const link = new QuietLink({ send: () => link.receive(GRANT) });
  link.tick(HOME, 0);
  assert.ok(link.isQuiet);
});

test("grantAt makes plain data, whatever sequence a client claims", () => {
  const result = {
    ids: Uint32Array.of(4, 5),
    window: Uint32Array.of(6, 7),
    durationMs: Float32Array.of(100, 200),
    leash: Float32Array.of(1, 5),
    from: Float32Array.of(9, 9, 9, 1, 2, 3),
  };
  assert.deepEqual(grantAt(result, 1, { sequence: 1 }), { ...GRANT, from: [1, 2, 3] });
  assert.equal(grantAt(result, 1, { sequence: { valueOf: null } }).heard, 0);
  for (const args of [[result, 2, {}], [result, "0", {}], [result, 0], []]) {
    refuses(() => grantAt(...args), "invalid-argument", /grantAt needs/);
  }
});

test("bad input is refused and changes nothing", () => {
  const send = () => {};
  const { link, sent } = granted();
  const players = [undefined, { x: NaN, y: 0 }, { x: "1", y: 0 }, { ...HOME, jumped: 1 }];
  const grants = [5, {}, ...[-1, "5", NaN, undefined].map((leash) => ({ ...GRANT, leash }))];
  for (const [call, message] of [
    [() => new QuietLink(), /send/],
    [() => new QuietLink({ send, tickMS: 50 }), /tickMS/],
    [() => new QuietLink({ send, tickMs: 0 }), /tickMs/],
    [() => new QuietLink({ send, maxHeld: 0 }), /maxHeld/],
    [() => link.input("lost"), /nowMs/],
    [() => link.tick({ ...HOME, jumped: true }, Infinity), /nowMs/],
    [() => link.urgent("lost", { ...HOME, area: 0.5 }, 900), /player/],
    [() => link.receive({ ...GRANT, from: [0, 0] }), /grant/],
    ...players.map((player) => [() => link.tick(player, 900), /player/]),
    ...grants.map((grant) => [() => link.receive(grant), /grant/]),
  ]) {
    refuses(call, "invalid-argument", message);
  }
  refuses(() => link.input("lost", -1), "time-went-backwards", /clock/);
  assert.throws(() => link.tick(), HexnapError);
  assert.ok(link.isQuiet);
  link.tick(HOME, 250);
  assert.deepEqual(dataIn(sent), [[]]);

  const unplaced = new QuietLink({ send, maxHeld: 1 });
  unplaced.input("a", 0);
  refuses(() => unplaced.input("b", 0), "limit-exceeded", /tick/);
});
