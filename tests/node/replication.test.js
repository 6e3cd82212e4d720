// A replicator and its replicas, against a plain record of what each client may know.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Replicator, Scheduler, World, init } from "hexnap";
import { Replica } from "hexnap/replica";

import { seeded } from "../support/random.js";
import { refuses } from "../support/refuses.js";

await init();

const TICK_MS = 50;
const SEEDS = Number(process.env.HEXNAP_SEEDS ?? 6);
const FIELDS = {
  health: "integer",
  aim: "angle",
  tilt: "rotation",
  crouched: "flag",
  name: { type: "text", maxBytes: 12 },
  pose: { type: "enum", values: ["idle", "run", "dead"] },
  mana: { type: "fixed", step: 0.1, audience: "team" },
  ammo: { type: "integer", audience: "owner" },
};
const UNSET = {
  health: 0,
  aim: 0,
  tilt: { x: 0, y: 0, z: 0, w: 1 },
  crouched: false,
  name: "",
  pose: "idle",
  mana: 0,
  ammo: 0,
};

function field(visionRadius, options) {
  const grid = { width: 200, height: 200, blocked: new Uint8Array(200 * 200) };
  const world = World.fromGrid(grid, { visionRadius, tileRadius: 20 });
  return new Scheduler(world, { maxSpeed: 20, roundTripMs: 0, ...options });
}

const turnBetween = (a, b) => Math.abs(Math.atan2(Math.sin(a - b), Math.cos(a - b)));

function assertPose(state, truth, precision) {
  for (const axis of ["x", "y", "z"]) {
    assert.ok(Math.abs(state[axis] - Math.fround(truth[axis])) <= precision / 2 + 1e-9, axis);
  }
  assert.ok(turnBetween(state.heading, Math.fround(truth.heading)) <= Math.PI / 256 + 1e-9);
}

function assertFields(state, { values, team, id, owner }, viewer) {
  const isOwner = id === viewer.id || owner === viewer;
  for (const name of ["health", "crouched", "name", "pose"]) {
    assert.equal(state[name], values[name]);
  }
  assert.ok(turnBetween(state.aim, values.aim) <= Math.PI / 256 + 1e-9);
  const dot = ["x", "y", "z", "w"].reduce(
    (sum, part) => sum + state.tilt[part] * values.tilt[part],
    0,
  );
  assert.ok(2 * Math.acos(Math.min(1, Math.abs(dot))) <= Math.PI / 720);
  assert.equal(state.ammo, isOwner ? values.ammo : undefined);
  if (isOwner || (team !== undefined && team === viewer.team)) {
    assert.ok(Math.abs(state.mana - values.mana) <= 0.0501);
  } else assert.equal(state.mana, undefined);
}

function randomValue(random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const parts = [0, 0, 0, 0].map(() => random() - 0.5);
  const [x, y, z, w] = parts.map((part) => part / Math.hypot(...parts));
  return pick([
    { health: Math.round((random() - 0.5) * pick([10, 1e4, 2 ** 50])) + 0 || 0 },
    { aim: (random() - 0.5) * 30 },
    { tilt: { x, y, z, w } },
    { crouched: random() < 0.5, pose: pick(FIELDS.pose.values) },
    { name: pick(["", "Åsa", "\ufeffa", "<b>猫</b>"]) },
    { mana: random() * 100, ammo: Math.floor(random() * 50) },
  ]);
}

/** A game with joins, leaves, id reuse, teleports, windows, slow readers and reconnects. */
function churn(seed, options, afterTick) {
  const random = seeded(seed);
  const scheduler = field(45);
  const replicator = new Replicator(scheduler, { precision: 0.01, fields: FIELDS, ...options });
  const entities = new Map();
  const place = () => ({
    x: random() * 120,
    y: random() * 120,
    z: random(),
    heading: random() * 9,
  });

  function join(id) {
    const kind = ["client", "client", "driven", "still"][Math.floor(random() * 4)];
    const team = random() < 0.3 ? Math.floor(random() * 2) : undefined;
    scheduler.add(id, kind === "still" ? { still: true } : { client: kind === "client", team });
    const entity = { id, kind, at: place(), values: { ...UNSET }, speed: 0, isNew: true };
    if (kind !== "still") entity.team = team;
    if (kind === "client") {
      Object.assign(entity, {
        replica: new Replica(),
        shown: new Set(),
        sent: [],
        stills: new Map(),
      });
      entity.replica.on("enter", (other) =>
        assert.ok(!entity.shown.has(other) && entity.shown.add(other)),
      );
      entity.replica.on("leave", (other) => assert.ok(entity.shown.delete(other)));
      entity.replica.on("error", (error) => (entity.failure = error));
    }
    entities.set(id, entity);
  }

  function play(entity, nowMs, isBusy) {
    const { id, at, kind } = entity;
    const jumped = isBusy && random() < 0.01;
    if (jumped) Object.assign(at, place());
    if (!isBusy || random() < 0.1) entity.speed = isBusy && random() < 0.7 ? random() : 0;
    if (kind !== "still" && entity.speed) {
      at.heading += random() - 0.5;
      at.x += entity.speed * Math.cos(at.heading);
      at.y += entity.speed * Math.sin(at.heading);
    }
    const isSilent =
      kind === "still" || (kind === "client" && !entity.speed && scheduler.isQuiet(id));
    if (entity.isNew || jumped || !isSilent) scheduler.update(id, { ...at, jumped }, nowMs);
    entity.isNew = false;
    if (isBusy && random() < 0.1) {
      const values = randomValue(random);
      replicator.set(id, values);
      Object.assign(entity.values, values);
      entity.edits = (entity.edits ?? 0) + 1;
    }
    const other = entities.get(Math.floor(random() * 24));
    if (isBusy && kind === "driven" && other?.replica && random() < 0.03) {
      replicator.setOwner(id, other.id);
      entity.owner = other;
    }
  }

  for (let tick = 0; tick < 500; tick++) {
    const [nowMs, isBusy] = [1e6 + tick * TICK_MS + random() * 4, tick < 300];
    for (let id = 0; id < 24 && isBusy; id++) {
      if (entities.has(id) && random() < 0.01) {
        scheduler.remove(id);
        entities.delete(id);
      }
      if (!entities.has(id) && random() < 0.4) join(id);
    }
    for (const entity of entities.values()) play(entity, nowMs, isBusy);
    scheduler.tick(nowMs);
    for (const client of [...entities.values()].filter(({ replica }) => replica)) {
      // What the scheduler says of still entities is the independent record of them.
      const { entered, left, removed } = scheduler.changes(client.id);
      for (const id of [...left, ...removed]) client.stills.delete(id);
      for (const id of entered) {
        const other = entities.get(id);
        if (other.kind === "still") {
          client.stills.set(id, { other, edits: other.edits, at: { ...other.at } });
        }
      }
      if (isBusy && random() < 0.01) replicator.reset(client.id);
      if (isBusy && random() < 0.02) client.stalledUntil = tick + random() * 12;
      if (tick < client.stalledUntil) continue;
      const bytes = replicator.write(client.id);
      if (bytes) {
        client.replica.read(bytes, nowMs);
        client.sent.push({ nowMs, length: bytes.length });
      }
      assert.ifError(client.failure);
      assert.deepEqual(client.shown, new Set(client.replica.latest().keys()));
      if (scheduler.isQuiet(client.id)) assert.equal(bytes, undefined);
      else
        afterTick({ client, tick, bytes, check: () => assertEqual(scheduler, entities, client) });
    }
  }
  return [...entities.values()].filter(({ replica }) => replica);
}

function assertEqual(scheduler, entities, client) {
  const movers = [...scheduler.relevant(client.id)].filter(
    (id) => entities.get(id).kind !== "still",
  );
  const latest = client.replica.latest();
  // A still entity that has changed out of sight cannot be sent anew.
  const stills = [...client.stills].filter(
    ([id, { other, edits }]) => latest.has(id) || other.edits === edits,
  );
  assert.deepEqual(new Set(latest.keys()), new Set([...movers, ...stills.map(([id]) => id)]));
  for (const id of movers) {
    assertPose(latest.get(id), entities.get(id).at, 0.01);
    assertFields(latest.get(id), entities.get(id), client);
  }
  for (const [id, { at }] of stills) assertPose(latest.get(id), at, 0.01);
  assertFields(client.replica.own, client, client);
}

test("without a budget, every replica equals the server in every tick, and rest is silent", () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    let checks = 0;
    churn(seed, {}, ({ tick, bytes, check }) => {
      check();
      checks++;
      if (tick > 340) assert.equal(bytes, undefined);
    });
    assert.ok(checks > 2000);
  }
});

test("a budget holds in every second, and every replica ends equal to the server", () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const bytesPerSecond = [260, 400, 900][seed % 3];
    const clients = churn(
      seed,
      { bytesPerSecond, overheadBytes: 2 },
      ({ tick, check }) => tick > 470 && check(),
    );
    for (const { sent } of clients) {
      for (const first of sent) {
        const second = sent.filter(
          ({ nowMs }) => nowMs >= first.nowMs && nowMs <= first.nowMs + 1000,
        );
        assert.ok(second.reduce((sum, { length }) => sum + length + 2, 0) <= bytesPerSecond);
      }
    }
  }
});

/** Client 0 watches the others, whom `placeOf(id, tick)` moves. Yields each tick's packet. */
function* watch(count, placeOf, options, prepare) {
  const scheduler = field(300, { maxSpeed: 100 });
  const replicator = new Replicator(scheduler, { precision: 0.01, ...options });
  for (let id = 0; id < count; id++) scheduler.add(id, { client: id === 0 });
  prepare?.(replicator);
  for (let tick = 0; ; tick++) {
    for (let id = 0; id < count; id++) scheduler.update(id, placeOf(id, tick), tick * TICK_MS);
    scheduler.tick(tick * TICK_MS);
    yield { tick, bytes: replicator.write(0), replicator, scheduler };
  }
}

test("under a budget, what is near or important is more exact, and nothing starves", () => {
  const placeOf = (id, tick) => {
    const angle = id + Math.sin(tick / 9 + id) + tick / 15;
    return id
      ? { x: 10 + (id % 3 ? 150 : 8) + 3 * Math.cos(angle), y: 100 + 3 * Math.sin(angle) }
      : { x: 10, y: 100 };
  };
  const options = { bytesPerSecond: 1000, importance: { resting: {}, fighting: { boss: 20 } } };
  const [replica, errors] = [new Replica(), [0, 0, 0]];
  const prepare = (replicator) => {
    for (let id = 1; id < 90; id += 3) replicator.setKind(id, "boss");
    replicator.setActivity(0, "fighting");
  };
  for (const { tick, bytes } of watch(91, placeOf, options, prepare)) {
    if (bytes) replica.read(bytes, tick * TICK_MS);
    if (tick === 300) break;
    for (let id = 1; id < 91 && tick >= 100; id++) {
      const [state, truth] = [replica.latest().get(id), placeOf(id, tick)];
      const error = Math.hypot(state.x - truth.x, state.y - truth.y);
      assert.ok(error < 6, `${id} is ${error} out`);
      errors[id % 3] += error;
    }
  }
  const [near, important, far] = errors;
  assert.ok(4 * near < far && 4 * important < far, String(errors));
});

test("under delay and jitter a runner is drawn steadily forward, and its teleport does not slide", () => {
  const random = seeded(1);
  const placeOf = (id, tick) => ({
    x: id * (tick < 200 ? tick / 4 : 120 + tick / 4),
    y: 5,
    jumped: tick === 200,
  });
  const packets = [];
  for (const { tick, bytes } of watch(2, placeOf)) {
    packets.push({
      bytes,
      atMs: Math.max(packets.at(-1)?.atMs ?? 0, 7000 + tick * TICK_MS + 100 + 40 * random()),
    });
    if (tick === 260) break;
  }
  const replica = new Replica();
  const drawn = [];
  for (let nowMs = 7000; packets.length > 0; nowMs += 16) {
    while (packets[0]?.atMs <= nowMs) replica.read(packets[0].bytes, packets.shift().atMs);
    drawn.push(replica.at(nowMs).get(1)?.x ?? 0);
  }
  const steps = drawn.slice(1).map((x, frame) => x - drawn[frame]);
  assert.ok(steps.every((step) => step >= 0));
  assert.equal(steps.filter((step) => step > 0.2).length, 1);
  // Five units a second are 0.08 a frame.
  assert.ok(steps.slice(150, 600).every((step) => Math.abs(step - 0.08) < 0.02));
});

test("after a rest with no packets, movement starts where and when it did on the server", () => {
  const placeOf = (id, tick) => ({ x: id * (1 + Math.max(0, tick - 100)), y: 5 });
  const [replica, drawn] = [new Replica(), []];
  for (const { tick, bytes } of watch(2, placeOf)) {
    assert.equal(!!bytes, tick === 0 || tick > 100);
    if (bytes) replica.read(bytes, tick * TICK_MS);
    drawn.push(...[0, 25].map((ms) => replica.at(tick * TICK_MS + ms).get(1).x));
    if (tick === 102) break;
  }
  assert.deepEqual(drawn.slice(-6), [1, 1, 1, 1.5, 2, 2.5]);
});

test("damaged, repeated and skipped packets are refused, and change nothing", () => {
  const random = seeded(2);
  const replica = new Replica();
  const placeOf = (id) => ({ x: id + random(), y: random() });
  let previous;
  for (const { tick, bytes, replicator } of watch(5, placeOf, { fields: FIELDS })) {
    const before = structuredClone(replica.latest());
    const wrong = [...bytes].flatMap((byte, at) => [
      bytes.with(at, byte ^ (1 + 254 * random())),
      bytes.subarray(0, at),
    ]);
    for (const packet of previous ? [...wrong, previous] : wrong) {
      refuses(() => replica.read(packet, 0), "bad-data", /refused a packet/);
    }
    assert.deepEqual(replica.latest(), before);
    if (tick === 20) continue;
    if (tick === 21) {
      refuses(() => replica.read(bytes, 0), "bad-data", /lost/);
      replicator.reset(0);
    } else {
      replica.read(bytes, tick * TICK_MS);
      previous = tick > 0 && tick !== 22 ? bytes : undefined;
    }
    if (tick === 25) break;
  }
  assert.equal(replica.latest().size, 4);
});

/** Gives bytes the checksum that they would have as a stream's first packet. */
function signed(bytes) {
  let sum = 0xffff;
  for (const byte of bytes.subarray(0, -2)) {
    sum ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) sum = ((sum << 1) ^ (sum & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return bytes.with(-2, ~sum >> 8).with(-1, ~sum);
}

test("a stream of another version is refused by name", () => {
  const [{ bytes }] = watch(2, (id) => ({ x: id, y: 0 }));
  const later = signed(bytes.with(3, 2));
  refuses(() => new Replica().read(later, 0), "unsupported", /version 2.*version 1/);
});

test("wrong bytes with a right checksum are refused, or give values of the declared types", () => {
  const random = seeded(3);
  const fields = { pose: FIELDS.pose, tilt: "rotation", mana: { type: "fixed", step: 0.1 } };
  const [{ bytes }] = watch(3, (id) => ({ x: id, y: 0 }), { fields });
  let taken = 0;
  for (let round = 0; round < 5000; round++) {
    const replica = new Replica();
    // Damage near the end leaves the most to be read.
    const wrong = bytes.with(bytes.length - 3 - random() ** 4 * (bytes.length - 7), 256 * random());
    try {
      replica.read(signed(wrong), 0);
    } catch (error) {
      assert.equal(error.code, "bad-data");
      continue;
    }
    for (const [id, state] of replica.at(0)) {
      taken++;
      const values = Object.values(state).flatMap((it) =>
        it?.w === undefined ? it : Object.values(it),
      );
      assert.ok(values.every((it) => Number.isFinite(it) || /string|boolean/.test(typeof it)));
      assert.equal(id, id >>> 0);
    }
  }
  assert.ok(taken > 100);
});

/** Client 1, and a still entity 2 at x = 10. `seenFrom` moves the client, and gives its copy. */
function chest() {
  const scheduler = field(20, { maxSleepMs: 100 });
  const replicator = new Replicator(scheduler, { precision: 1, fields: { open: "flag" } });
  const [replica, events] = [new Replica(), []];
  for (const type of ["enter", "leave", "change"]) replica.on(type, () => events.push(type));
  scheduler.add(2, { still: true });
  scheduler.add(1);
  scheduler.update(2, { x: 10, y: 10 }, 0);
  let nowMs = 0;
  const seenFrom = (x, isReading = true) => {
    for (let tick = 0; tick < 4; tick++) {
      scheduler.update(1, { x, y: 10, jumped: true }, (nowMs += TICK_MS));
      scheduler.tick(nowMs);
      const bytes = isReading && replicator.write(1);
      if (bytes) replica.read(bytes, nowMs);
    }
    return replica.latest().get(2)?.open;
  };
  const move = (x) => scheduler.update(2, { x, y: 10 }, nowMs);
  return { replicator, events, seenFrom, move };
}

test("a still entity's change is an event, and is not told to a client out of sight of it", () => {
  const { replicator, events, seenFrom } = chest();
  assert.deepEqual([seenFrom(15), seenFrom(150)], [false, false]);
  replicator.set(2, { open: true });
  assert.deepEqual([seenFrom(150), seenFrom(15)], [false, true]);
  replicator.set(2, { open: false });
  assert.deepEqual([seenFrom(15), seenFrom(150)], [false, false]);
  assert.deepEqual(events, ["enter", "change", "change"]);
  replicator.set(2, { open: true });
  replicator.reset(1);
  assert.deepEqual([seenFrom(150), seenFrom(15)], [undefined, true]);
});

test("a still entity keeps its fields if it moves while nothing is written", () => {
  const { replicator, seenFrom, move } = chest();
  replicator.set(2, { open: true });
  seenFrom(15);
  move(12);
  seenFrom(15, false);
  assert.equal(seenFrom(15), true);
});

test("a budget that is lowered to the least holds from then on, and starves nobody", () => {
  const placeOf = (id, tick) => ({ x: id + Math.sin(id * Math.min(tick, 100)), y: id });
  const [replica, lengths] = [new Replica(), []];
  for (const { tick, bytes, replicator } of watch(40, placeOf, { bytesPerSecond: 5000 })) {
    if (bytes) replica.read(bytes, tick * TICK_MS);
    lengths.push(bytes?.length ?? 0);
    if (tick === 40) {
      refuses(() => replicator.setBudget(0, 95), "invalid-argument", /96 or more/);
      replicator.setBudget(0, 96);
    }
    if (tick > 60) assert.ok(lengths.slice(-21).reduce((sum, length) => sum + length) <= 96);
    if (tick === 900) break;
  }
  for (let id = 1; id < 40; id++) {
    assertPose(replica.latest().get(id), { ...placeOf(id, 900), z: 0, heading: 0 }, 0.01);
  }
});

test("on a y-up world, with ticks at odd times, states are exact and in the game's axes", () => {
  const random = seeded(4);
  const positions = Float32Array.of(900, 0, 900, 990, 0, 900, 900, 0, 990);
  const world = World.fromTriangles({ positions }, { smallestGap: 2 });
  const scheduler = new Scheduler(world, { maxSpeed: 1e4, tickMs: 1000 / 60 });
  const replicator = new Replicator(scheduler, { precision: 0.01 });
  const replica = new Replica();
  scheduler.add(1);
  scheduler.add(2, { client: false });
  scheduler.add(3, { client: false, alwaysRelevant: true });
  for (let [tick, nowMs] = [0, -500.3]; tick < 300; tick++) {
    nowMs += [0, 0.2, 1000 / 60, 40, 90, 1e7][Math.floor(6 * random())];
    const truth = { x: 910 + tick / 20, y: 2 + random(), z: 930, heading: tick };
    scheduler.update(1, { x: 910, y: 2, z: 910 }, nowMs);
    scheduler.update(2, truth, nowMs);
    scheduler.tick(nowMs);
    replica.read(replicator.write(1), nowMs);
    assertPose(replica.latest().get(2), truth, 0.01);
    assert.ok(Math.abs(replica.at(nowMs + 5).get(2).y - 2.5) < 0.51);
    assertPose(replica.latest().get(3), { x: 0, y: 0, z: 0, heading: 0 }, 0);
  }
});
