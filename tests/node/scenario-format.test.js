import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init } from "hexnap/sim";

import { importFromDemo } from "../support/demo-modules.js";
import { seeded } from "../support/random.js";
import {
  areasScenario,
  fieldsOf,
  fileOf,
  gridScenario,
  HEADER_BYTES,
  levelScenario,
  lowWallScenario,
  randomScenario,
} from "../support/scenarios.js";

await init();
const { isScenario, readScenario, writeScenario } = await importFromDemo(
  "playground/scenario/format.ts",
);
const { fragmentOf, scenarioIn } = await importFromDemo("playground/scenario/link.ts");

const fixture = (name) => readFileSync(new URL(`../fixtures/scenario-${name}`, import.meta.url));
const file = fixture("grid-v1.hexnap-scenario");
const link = String(fixture("link-v1.txt")).trim();

test("what version 1 stored still opens", async () => {
  assert.deepEqual(await readScenario(file), gridScenario());
  assert.deepEqual(await readScenario(fixture("areas-v1.hexnap-scenario")), areasScenario());
  assert.deepEqual(await scenarioIn(link), gridScenario());
});

test("what version 2 stored still opens", async () => {
  assert.deepEqual(await readScenario(fixture("grid-v2.hexnap-scenario")), lowWallScenario());
  assert.deepEqual(await readScenario(fixture("level-v2.hexnap-scenario")), levelScenario());
  assert.deepEqual(await scenarioIn(String(fixture("link-v2.txt")).trim()), lowWallScenario());
});

test("a version 1 file that is spelled out byte by byte opens", async () => {
  const text = (word) => [word.length, ...Buffer.from(word)];
  const fields = [
    ...text("A"),
    ...[0, 2, 2, 0, 4, 1, 0, 1, 1], // a grid: two rows, the second XOR the first
    ...[0, 0, 4 * 9, 0xc9, 0x01, 2, 0, 0, 0, 0x3e], // no scale or origin; 9; 50 hundredths; a float
    ...[0, 0], // no zones or objects
    ...[1, ...text("run"), 0],
    ...[0, 2, ...text("still"), 5, 0],
    ...[1, ...text("guaranteed")],
    ...[4, 1, ...text("run"), 0, 40, ...text("paper")],
  ];
  assert.deepEqual(await readScenario(fileOf(Buffer.from(fields))), {
    name: "A",
    map: { grid: { width: 2, height: 2, blocked: Uint8Array.of(1, 0, 0, 1) } },
    ...{ visionRadius: 9, tileRadius: 0.5, maxSpeed: 0.125, zones: [], objects: [] },
    importance: { run: {} },
    players: { bots: { count: 2, movement: "still", seed: 5, starts: [] } },
    ...{ policies: ["guaranteed"], battery: 1, selected: 1, activity: "run" },
    ...{ budgetShare: 0, linkBytesPerSecond: 10, planner: "paper" },
  });
});

test("any scenario comes back exactly, from a file and from a link", async () => {
  for (let seed = 1; seed <= 60; seed++) {
    const scenario = randomScenario(seed);
    const [bytes, fragment] = [await writeScenario(scenario), await fragmentOf(scenario)];
    assert.deepEqual(scenario, randomScenario(seed), "saving changed it");
    assert.ok(isScenario(bytes));
    assert.deepEqual(await readScenario(bytes), scenario, `seed ${seed}`);
    assert.equal(new URL(fragment, "http://example.test").hash, fragment);
    delete scenario.mapFiles;
    assert.deepEqual(await scenarioIn(fragment), scenario, `seed ${seed}`);
  }
});

test("a large map comes back through many pieces of the stream", async () => {
  const random = seeded(1);
  const blocked = new Uint8Array(600 * 500).map(() => random() < 0.3);
  const scenario = { ...gridScenario(), map: { grid: { width: 600, height: 500, blocked } } };
  assert.deepEqual(await scenarioIn(await fragmentOf(scenario)), scenario);
});

test("a changed bit never gives another scenario", async () => {
  for (let at = 0; at < file.length; at++) {
    const damaged = Buffer.from(file);
    damaged[at] ^= 1 << (at % 8);
    await readScenario(damaged).then(
      // gzip's header has a date and other bytes that mean nothing.
      (scenario) => assert.deepEqual(scenario, gridScenario()),
      ({ message }) => assert.match(message, /^(the scenario|it is not a hexnap scenario)/),
    );
  }
});

test("a file or a link that is cut anywhere says so", async () => {
  for (let length = 1; length < file.length; length++) {
    await assert.rejects(readScenario(file.subarray(0, length)), /cut short/);
  }
  for (let length = "#scenario=AB".length; length < link.length; length++) {
    await assert.rejects(scenarioIn(link.slice(0, length)), /cut short/);
  }
});

test("a refusal names its cause", async () => {
  const changed = (at, ...bytes) =>
    Buffer.from(file).fill(Buffer.from(bytes), at, at + bytes.length);
  const fields = fieldsOf(file);
  const renamed = (from, to) =>
    fileOf(Buffer.from(fields.toString("latin1").replace(from, to), "latin1"));
  for (const [bytes, cause] of [
    [Buffer.alloc(0), /is empty/],
    [Buffer.from("type octile\n"), /not a hexnap scenario/],
    [changed(4, 3), /version 3, from a newer hexnap/],
    [changed(HEADER_BYTES + 40, 0, 0, 0), /checksum/],
    [Buffer.concat([file, Buffer.from("\n")]), /is damaged: it has \d+ bytes/],
    [changed(file.length - 4, 0, 0, 0, 0x20), /too large: 512 MiB unpacked, and the most is 256/],
    [fileOf(Buffer.concat([fields, Buffer.of(0)])), /goes on after its last field/],
    [fileOf(fields.subarray(0, -2)), /ends in the middle of planner/],
    [fileOf(Buffer.of(0xff, 0xff, 0xff, 0x7f)), /name has 268435455 entries; the most is 65536/],
    [renamed("still", "swims"), /movement must be one of walkers, erratic, still, got "swims"/],
  ]) {
    await assert.rejects(readScenario(bytes), cause);
  }
  await assert.rejects(scenarioIn(link.replace("=", "=%")), /link is damaged: "%"/);
  await assert.rejects(scenarioIn("#ready=chess"), /no ready scenario called "chess".*shooter/);
  assert.equal(await scenarioIn("#frames"), undefined);
});

test("unpacking stops at the size that the file states", async () => {
  const swollen = fileOf(Buffer.alloc(20_000_000));
  swollen.writeUInt32LE(100, swollen.length - 4);
  await assert.rejects(readScenario(swollen), /unpacks to more than its stated size/);
});

test("fields damaged under a good checksum are refused in words, or can be saved again", async () => {
  const random = seeded(2);
  let refused = 0;
  for (let round = 0; round < 300; round++) {
    const fields = fieldsOf(round % 2 ? file : fixture("areas-v1.hexnap-scenario"));
    fields[Math.floor(random() * fields.length)] = 256 * random();
    await readScenario(fileOf(fields)).then(writeScenario, ({ message }) => {
      assert.match(message, /^the scenario /);
      refused++;
    });
  }
  assert.ok(refused > 50, `${refused} refused`);
});

test("nothing is saved that would not open", async () => {
  const { objects, map } = gridScenario();
  const { trace } = areasScenario().players;
  for (const [change, cause] of [
    [{ battery: 1.5 }, /battery must be from 0 to 1, got 1.5/],
    [{ maxSpeed: NaN }, /maxSpeed must be finite/],
    [{ objects: [objects[0], objects[0]] }, /objects has an id twice/],
    [{ objects: [{ ...objects[0], x: Infinity }] }, /objects\[0\]\.x must be finite/],
    [{ map: { grid: { ...map.grid, width: 9 } } }, /needs 45 entries in blocked, got 40/],
    [{ players: { trace: { ...trace, jumped: Uint8Array.of(1) } } }, /needs 4 entries in jumped/],
    [
      { doors: [{ cells: { x: 0, y: 0, width: 33, height: 32 }, isOpen: true }] },
      /over 1024 cells/,
    ],
    [{ policies: [] }, /policies is empty/],
    [{ activity: "toString" }, /no importance for its activity "toString"/],
  ]) {
    await assert.rejects(writeScenario({ ...gridScenario(), ...change }), cause);
  }
});

test("a link survives a mail's line breaks and full stop", async () => {
  const mailed = `${link.slice(0, 70)}%0D%0A${link.slice(70, 140)}%20${link.slice(140)}).`;
  assert.deepEqual(await scenarioIn(mailed), gridScenario());
});

// Links in course pages name these. If a generator changes, store the old scenario instead.
const READY_DIGESTS = {
  shooter: "13311774e8a2",
  "open-world": "9a7e1625de51",
  crowd: "5dcbb2030f65",
  doors: "fc9cf807e9c6",
  "two-storeys": "a8b2efe6ad5d",
  arivu: "15c4dff5742e",
  streaming: "b108c0d93cd9",
};

test("a ready scenario never changes, and has a short link until it is edited", async () => {
  const digests = {};
  for (const id of Object.keys(READY_DIGESTS)) {
    const scenario = await scenarioIn(`#ready=${id}`);
    const stored = JSON.stringify(await readScenario(await writeScenario(scenario)));
    digests[id] = createHash("sha256").update(stored).digest("hex").slice(0, 12);
    assert.equal(await fragmentOf(scenario), `#ready=${id}`);
    const edited = { ...scenario, battery: 0.5 };
    assert.deepEqual(await scenarioIn(await fragmentOf(edited)), edited);
  }
  assert.deepEqual(digests, READY_DIGESTS);
});
