// What a Replicator sends beside Colyseus's schema, how well it is drawn, and what writing costs.

import { Encoder, schema, t } from "@colyseus/schema";
import { Replicator, Scheduler, World, init } from "hexnap";
import { init as initImport } from "hexnap/import";
import { Replica } from "hexnap/replica";

import { needsData } from "../tests/support/data.js";
import { seeded } from "../tests/support/random.js";
import { readRecording, recordingNames } from "../tests/support/recordings.js";
import { median, timeMs } from "../tests/support/timing.js";
import { readMap } from "./lib/maps.js";
import {
  atMost,
  duration,
  excerpt,
  isQuick,
  percent,
  region,
  rounded,
  skipWithout,
  targets,
  whole,
} from "./lib/report.js";
import { runners, SPEED, TICK_MS, VISION } from "./lib/runners.js";
import { mean, sum } from "./lib/stats.js";

skipWithout(needsData);
await Promise.all([init(), initImport()]);

const framesOf = (name) => readRecording(name).frames.slice(0, isQuick ? 100 : Infinity);
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

/** Each tick's packet for player 0, who has everybody in view. */
function packetsOf(frames, options) {
  const areas = [{ min: [-1e5, -1e5, -1e5], max: [1e5, 1e5, 1e5] }];
  const world = World.fromAreas({ areas, visible: Uint8Array.of(1) });
  const scheduler = new Scheduler(world, { maxSpeed: 3000 });
  const replicator = new Replicator(scheduler, { precision: 1, ...options });
  frames[0].forEach((_, id) => scheduler.add(id, { client: id === 0 }));
  const packets = frames.map((frame, tick) => {
    for (const [id, { x, y, z, heading, jumped }] of frame.entries()) {
      scheduler.update(id, { x, y, z, heading, jumped }, tick * TICK_MS);
    }
    scheduler.tick(tick * TICK_MS);
    return replicator.write(0);
  });
  for (const owner of [replicator, scheduler, world]) owner.free();
  return packets;
}

const Player = schema({ x: t.int16(), y: t.int16(), z: t.int16(), heading: t.uint8() }, "Player");
const State = schema({ players: t.map(Player) }, "State");

/** The bytes of the patches that hold the same players, without the room's own byte before each. */
function schemaBytes(frames) {
  const state = new State();
  const encoder = new Encoder(state);
  const lengths = frames.map((frame) => {
    for (const [id, { x, y, z, heading }] of frame.slice(1).entries()) {
      if (!state.players.has(`${id}`)) state.players.set(`${id}`, new Player());
      const player = state.players.get(`${id}`);
      [player.x, player.y, player.z] = [x, y, z].map((value) => Math.round(value) | 0);
      player.heading = Math.round((heading / Math.PI) * 128) & 255;
    }
    const { length } = encoder.encode();
    encoder.discardChanges();
    return length;
  });
  return sum(lengths);
}

function reportBytes() {
  const matches = recordingNames().map((name) => {
    const frames = framesOf(name);
    const playerTicks = frames.length * (frames[0].length - 1);
    const bytes = sum(packetsOf(frames).map((packet) => packet?.length ?? 0));
    const [ours, theirs] = [bytes / playerTicks, schemaBytes(frames) / playerTicks];
    return { name, players: frames[0].length, ours, theirs };
  });
  const full = matches.filter(({ players }) => players === 16);
  const worstShare = Math.max(...full.map(({ ours, theirs }) => ours / theirs));
  region(
    "replication/bytes",
    excerpt(
      matches.map(({ name, ours, theirs }) => ({
        Match: `\`${name}\``,
        "Bytes a player a tick": ours.toFixed(2),
        "Colyseus's schema": theirs.toFixed(2),
        Share: percent(ours / theirs, 0),
      })),
      { rows: /oa_dm1.bots(02|08|16)|humans/, without: ["Share"] },
    ),
    targets([
      atMost("With 16 players, the largest share of Colyseus's bytes", worstShare, 0.25),
      atMost("Their mean bytes a player a tick", mean(full.map(({ ours }) => ours)), 1.3),
    ]),
  );
}

/** Many stretches of one match, played at once. */
function crowdOf(frames, count, ticks) {
  const players = frames[0].length;
  const gap = Math.floor((frames.length - ticks) / Math.ceil(count / players));
  const sample = (id, tick) => frames[Math.floor(id / players) * gap + tick][id % players];
  return Array.from({ length: ticks }, (_, tick) =>
    Array.from({ length: count }, (_, id) => sample(id, tick)),
  );
}

function reportBudget() {
  const [count, bytesPerSecond, overheadBytes, settlingTicks] = [200, 4000, 4, 40];
  const frames = crowdOf(readRecording("oa_dm1.bots16").frames, count, isQuick ? 100 : 1000);
  const packets = packetsOf(frames, { bytesPerSecond, overheadBytes });
  const bands = [128, 256, 512, 1024, Infinity].map((under) => ({ under, errors: [] }));
  const replica = new Replica();
  for (const [tick, frame] of frames.entries()) {
    if (packets[tick]) replica.read(packets[tick], tick * TICK_MS);
    for (let id = 1; id < count && tick >= settlingTicks; id++) {
      const { errors } = bands.find(({ under }) => distance(frame[0], frame[id]) < under);
      errors.push(distance(replica.latest().get(id), frame[id]));
    }
  }
  const lengths = packets.map((packet) => (packet ? packet.length + overheadBytes : 0));
  const seconds = lengths.map((_, tick) => sum(lengths.slice(tick, tick + 1 + 1000 / TICK_MS)));
  const exactBytes = sum(packetsOf(frames).map((packet) => packet.length + overheadBytes));
  const rate = (bytes) => whole((1000 * bytes) / TICK_MS / frames.length);
  region(
    "replication/budget",
    excerpt(
      bands.map(({ under, errors }, band) => ({
        Distance:
          under < Infinity ? `Under ${whole(under)}` : `Over ${whole(bands[band - 1].under)}`,
        "Mean error": rounded(mean(errors), 2),
        "99th percentile": rounded(quantile(errors, 0.99) ?? NaN, 2),
      })),
      { rows: /128|Over/ },
    ),
    `It sends ${rate(sum(lengths))} bytes a second, and would send ${rate(exactBytes)} with no budget.`,
    targets([atMost("The most bytes in any second", Math.max(...seconds), bytesPerSecond)]),
  );
}

/** What is drawn at 60 frames a second, after 100 to 140 ms on an ordered link. */
function draw(frames) {
  const random = seeded(1);
  let atMs = 0;
  const flying = packetsOf(frames).map((bytes, tick) => {
    atMs = Math.max(atMs, tick * TICK_MS + 100 + 40 * random());
    return { bytes, atMs };
  });
  const [replica, pictures] = [new Replica(), []];
  for (let nowMs = 0, next = 0; next < flying.length; nowMs += 1000 / 60) {
    for (; flying[next]?.atMs <= nowMs; next++) {
      if (flying[next].bytes) replica.read(flying[next].bytes, flying[next].atMs);
    }
    if (replica.latest().size > 0) pictures.push({ nowMs, states: replica.at(nowMs) });
  }
  return pictures;
}

function reportDrawing() {
  // One more entity runs along x at a unit a millisecond, and so shows which moment is drawn.
  const clockAt = (tick) => ({ x: tick * TICK_MS, y: 0, z: 0, heading: 0 });
  const recorded = framesOf("qw_dm2.humans08").slice(0, 1900);
  const frames = recorded.map((frame, tick) => [...frame, clockAt(tick)]);
  const clock = recorded[0].length;
  const pictures = draw(frames);
  const shown = pictures.map(({ states }) => states.get(clock).x);
  const steps = shown.slice(1).map((shownMs, at) => shownMs - shown[at]);
  const errors = pictures.flatMap(({ states }, at) => {
    const [tick, share] = [Math.floor(shown[at] / TICK_MS), (shown[at] / TICK_MS) % 1];
    return recorded[tick].slice(1).map((from, index) => {
      const next = recorded[tick + 1]?.[index + 1];
      const to = next && !next.jumped ? next : from;
      const [x, y, z] = ["x", "y", "z"].map((axis) => from[axis] + share * (to[axis] - from[axis]));
      return distance(states.get(index + 1), { x, y, z });
    });
  });
  const lags = pictures.map(({ nowMs }, at) => nowMs - shown[at]);
  const row = (Figure, values, show) => ({
    Figure,
    Mean: show(mean(values)),
    "99th percentile": show(quantile(values, 0.99)),
  });
  region(
    "replication/drawing",
    excerpt(
      [
        row("Lag behind the server, the link's included", lags, duration),
        row("Distance from the true path at that lag", errors, (error) => rounded(error, 2)),
        row(
          "Error in a frame's step of time",
          steps.map((ms) => Math.abs(ms - 1000 / 60)),
          duration,
        ),
      ],
      { rows: /Lag|Distance/ },
    ),
    targets([atMost("Backward steps", steps.filter((ms) => ms < 0).length, 0)]),
  );
}

function reportSpeed() {
  const [count, warmTicks, ticks] = isQuick ? [1000, 1, 3] : [10_000, 40, 41];
  const grid = readMap("Berlin_0_1024");
  const world = World.fromGrid(grid, { visionRadius: VISION, tileRadius: 2 });
  const scheduler = new Scheduler(world, { maxSpeed: SPEED, roundTripMs: 0 });
  const replicator = new Replicator(scheduler, { precision: 0.05 });
  const { xy, advance } = runners(grid, count);
  const ids = Uint32Array.from({ length: count }, (_, id) => id);
  ids.forEach((id) => scheduler.add(id));
  const times = Array.from({ length: warmTicks + ticks }, (_, tick) => {
    advance();
    const tickMs = timeMs(() => {
      scheduler.updateMany(ids, xy, tick * TICK_MS);
      scheduler.tick(tick * TICK_MS);
    });
    const writeMs = timeMs(() => {
      for (let id = 0; id < count; id++) replicator.write(id);
    });
    return [tickMs, writeMs];
  }).slice(warmTicks);
  const [tickMs, writeMs] = [0, 1].map((job) => median(times.map((pair) => pair[job])));
  const members = mean(Array.from(ids, (id) => scheduler.relevant(id).length));
  region(
    "replication/speed",
    `With ${rounded(members, 2)} entities in a set, the median tick takes ${duration(tickMs)}, and
    writing every packet ${duration(writeMs)}.`,
    targets([atMost(`Writing for ${whole(count)} clients, to their tick`, writeMs / tickMs, 2)]),
  );
}

reportSpeed();
reportBytes();
reportBudget();
reportDrawing();
