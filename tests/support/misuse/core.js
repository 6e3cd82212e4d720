// The sweep's subjects from "hexnap", but for the governor's.

import * as hexnap from "hexnap";

import {
  anyOf,
  AREAS,
  BALL,
  FREE_IN_PLANNING,
  GRID,
  NO_LIMIT_IN_SCHEDULING,
  PLANNING,
  RADIO,
  SCHEDULING,
  times,
  world,
  worldBytes,
} from "./samples.js";
import { row } from "./sweep.js";

const { ProgressiveMesh } = hexnap;
const ANYWHERE = /^[xyz][01]?: -?Infinity/;
const tiling = () => ({
  visionRadius: 4,
  tileRadius: 2,
  zones: [{ x: 3, y: 3, radius: 2, visionRadius: 6 }],
  onProgress: () => {},
});
const SEES_ALL = /visionRadius: Infinity/;

const GATED = {
  width: 9,
  height: 9,
  segments: Float32Array.of(4, 0, 4, 3),
  doors: [{ name: "gate", segments: Float32Array.of(4, 3, 4, 9) }],
};

const World = {
  open: (_, key) =>
    key === "setDoor"
      ? hexnap.World.fromSegments(GATED, tiling())
      : hexnap.World.fromBytes(worldBytes),
  end: "free",
  play: ({ it }) => [it.areaCount, it.bounds, it.visibleFrom(it.areaAt(1, 1)), it.toBytes()],
  calls: {
    "static fromTriangles": row(
      () => ({
        level: {
          positions: Float32Array.of(0, 0, 0, 0, 4, 0, 0, 0, 4),
          indices: Uint16Array.of(0, 1, 2),
        },
        options: { smallestGap: 1, up: "z", visionRadius: 9, onProgress: () => {} },
      }),
      anyOf(SEES_ALL, /^level: misspelt/),
    ),
    "static fromGrid": row(
      () => ({ grid: GRID, options: tiling() }),
      anyOf(SEES_ALL, /^grid: misspelt/),
    ),
    "static fromSegments": row(
      () => ({
        walls: { width: 9, height: 9, segments: Float32Array.of(1, 1, 5, 5) },
        options: { ...tiling(), zones: [{ min: [0, 0], max: [3, 3], visionRadius: 2 }] },
      }),
      anyOf(SEES_ALL, /^walls: misspelt/),
    ),
    "static fromAreas": row(
      () => ({ map: AREAS, options: { visionRadius: 9, eyeHeight: [0, 1] } }),
      anyOf(SEES_ALL, /^map.*: misspelt/),
    ),
    "static fromBytes": row(() => ({ bytes: worldBytes })),
    toBytes: row(),
    clone: row(),
    setDoor: row(() => ({ name: "gate", isOpen: false })),
    setBlocked: row(() => ({ column: 1, row: 1, isBlocked: false, options: { opaque: false } })),
    areaCenters: row(),
    areaAt: row(() => ({ x: 1, y: 1, z: 0 }), ANYWHERE),
    visionRadiusAt: row(() => ({ x: 1, y: 1, z: 0 }), ANYWHERE),
    lineIsClear: row(() => ({ x0: 1, y0: 1, x1: 3, y1: 3 })),
    canSee: row(() => ({ id: 1, other: 2 })),
    distance: row(() => ({ id: 1, other: 2 })),
    walkingDistances: row(() => ({ from: [1, 1, 0], points: Float32Array.of(3, 3, 0), radius: 9 })),
    visibleFrom: row(() => ({ id: 1 })),
  },
};

function playTicks(kit) {
  return times(4, () => {
    const nowMs = (kit.nowMs += 50);
    kit.it.update(2, { x: 20, y: 4 }, nowMs);
    return [kit.it.tick(nowMs), kit.it.relevant(2), kit.it.explain(2), kit.it.stats];
  });
}

const gated = () => {
  const doors = [{ name: "gate", segments: Float32Array.of(9, 0, 9, 8) }];
  const walls = { width: 24, height: 8, segments: new Float32Array(0), doors };
  return hexnap.World.fromSegments(walls, { visionRadius: 4 });
};

const Scheduler = {
  kit: (key) => ({ nowMs: 20_000, world: key === "announceDoor" ? gated() : world }),
  open: "new",
  end: "free",
  prepare(kit) {
    for (const id of [1, 2]) kit.it.add(id);
    kit.it.update(1, { x: 2, y: 4 }, kit.nowMs);
    playTicks(kit);
  },
  play: playTicks,
  calls: {
    new: row(({ world }) => ({ world, options: SCHEDULING }), anyOf(NO_LIMIT_IN_SCHEDULING)),
    add: row(
      () => ({
        newId: 3,
        options: { client: false, team: 1, alwaysRelevant: false, range: 5, still: false },
      }),
      /range: Infinity/,
    ),
    update: row(
      ({ nowMs }) => ({
        id: 1,
        state: { x: 2, y: 4, z: 0, heading: 1, area: -1, jumped: false, afterWindow: 0 },
        nowMs,
      }),
      /state: misspelt/,
    ),
    updateMany: row(({ nowMs }) => ({
      ids: Uint32Array.of(1, 2),
      xy: Float32Array.of(2, 4, 20, 4),
      nowMs,
      more: {
        z: new Float32Array(2),
        heading: new Float32Array(2),
        area: Int32Array.of(-1, -1),
        jumped: new Uint8Array(2),
        afterWindow: new Uint32Array(2),
      },
    })),
    tick: row(({ nowMs }) => ({ nowMs })),
    ...Object.fromEntries(
      ["remove", "relevant", "changes", "isQuiet", "explain"].map((name) => [
        name,
        row(() => ({ id: 1 })),
      ]),
    ),
    changedClients: row(),
    clientsNear: row(
      () => ({ place: { x: 2, y: 4, z: 0 }, radius: 5, options: { throughWalls: false } }),
      /place: misspelt|radius: Infinity/,
    ),
    wake: row(() => ({ id: 1, holdMs: 100 }), /holdMs: Infinity/),
    setBattery: row(() => ({ id: 1, level: 0.2 })),
    setRoundTrip: row(() => ({ id: 1, roundTripMs: 80 })),
    setView: row(() => ({ id: 1, view: { width: 8, height: 6, overWalls: true } })),
    announceDoor: row(() => ({ name: "gate", forMs: 100 })),
    announceCell: row(() => ({ column: 1, row: 1, forMs: 100 })),
  },
};

const VIEW = { x: 0, y: 0, activity: "play" };
const levels = [{ bytes: 100, quality: 0.5 }];
const StreamPlanner = {
  open: "new",
  end: "free",
  // Only the loader calls these, and the published types leave them out.
  prepare: ({ it }) => [it.plan(VIEW), it.charge(10)],
  play: ({ it }) => [it.plan({ ...VIEW, x: 30 }), it.spentBytes, it.limitBytes, it.statuses()],
  calls: {
    new: row(
      () => ({
        options: {
          objects: [
            {
              ...{ id: 1, kind: "thing", bytes: 900, x: 1, y: 1 },
              ...{ needs: [9], required: true, cachedBytes: 0, levels },
            },
            { id: 2, kind: "thing", bytes: 900, x: 30, y: 1 },
          ],
          shared: [{ id: 9, bytes: 300, cachedBytes: 0, levels }],
          ...PLANNING,
        },
      }),
      anyOf(FREE_IN_PLANNING, /0: misspelt|objects.0.(id|kind): unknown/),
    ),
    plan: row(() => ({ view: VIEW }), /view: misspelt/),
    add: row(
      () => ({ object: { id: 3, kind: "thing", bytes: 90, x: 30, y: 1, z: 0, radius: 1 } }),
      /object: misspelt|object.(id|kind): unknown/,
    ),
    addShared: row(() => ({ file: { id: 8, bytes: 300 } }), /file: misspelt|file.id: unknown/),
    move: row(() => ({ id: 2, position: { x: 1, y: 2, z: 3 } }), /position: misspelt/),
    cap: row(() => ({ id: 2, bytes: 100 }), /bytes: Infinity/),
    cancel: row(() => ({ id: 1, receivedBytes: 50 })),
    charge: row(() => ({ bytes: 10 })),
    refund: row(() => ({ bytes: 10 })),
    ...Object.fromEntries(
      ["remove", "forget", "exclude", "status", "whySkipped"].map((name) => [
        name,
        row(() => ({ id: 1 })),
      ]),
    ),
    statuses: row(),
    setTotalBytes: row(() => ({ bytes: 1500 }), /bytes: Infinity/),
    setBattery: row(() => ({ battery: PLANNING.battery }), /joules: Infinity/),
  },
};

const ball = ProgressiveMesh.build(BALL);
const stream = ball.toBytes();
const baseBytes = ProgressiveMesh.bytesNeeded(stream);
const A_PREFIX = /(bytes|prefix): short/;
const AS_MANY_AS_THERE_ARE = /(triangles|error): Infinity/;

const progressiveMesh = {
  open: () => ProgressiveMesh.fromBytes(stream.subarray(0, baseBytes + 5)),
  end: "free",
  play({ it }) {
    const target = it.createTarget();
    return [it.toMesh(), it.setTriangles(30), it.writeChanges(target), target, it.error];
  },
  calls: {
    "static build": row(
      () => ({
        mesh: {
          ...BALL,
          attributes: { uv: { ...BALL.attributes.uv, normalized: false, discrete: false } },
          groups: [{ start: 0, count: BALL.indices.length, materialIndex: 0 }],
        },
        options: {
          lockBorder: false,
          lockVertices: Uint32Array.of(0),
          changeTopology: false,
          attributeWeights: { uv: 1 },
        },
      }),
      /^mesh(.attributes.uv|.groups.0)?: misspelt|count: Infinity|lockVertices: short/,
    ),
    "static fromBytes": row(() => ({ bytes: stream }), A_PREFIX),
    "static fromTransferable": row(() => ({ buffer: ball.toTransferable() })),
    "static bytesNeeded": row(() => ({ prefix: stream }), A_PREFIX),
    "static readTable": row(() => ({ prefix: stream }), A_PREFIX),
    toBytes: row(() => ({ options: { positionBits: 12, attributeBits: 10 } })),
    append: row(() => ({ bytes: stream.subarray(baseBytes + 5) }), A_PREFIX),
    errorAt: row(() => ({ triangles: 40 }), AS_MANY_AS_THERE_ARE),
    trianglesForError: row(() => ({ error: 0.1 }), AS_MANY_AS_THERE_ARE),
    setTriangles: row(() => ({ triangles: 40 }), AS_MANY_AS_THERE_ARE),
    blendToward: row(() => ({ triangles: 10, amount: 0.5 }), AS_MANY_AS_THERE_ARE),
    writeChanges: row(
      () => ({ target: ball.createTarget(), options: { mergeGap: 2 } }),
      // What a target holds is written over, and it need hold only the levels that have come.
      /^target.*: (holding|short)|^target(.attributes.\w+)?: misspelt/,
    ),
    ...{ toTransferable: row(), discardPartial: row(), createTarget: row(), toMesh: row() },
  },
};

const inView = () => ({
  ids: Uint32Array.of(1),
  pixelsPerUnit: Float32Array.of(300),
  copies: Uint32Array.of(2),
});
const TriangleBudget = {
  open: "new",
  end: "free",
  prepare: ({ it }) => [1, 2].forEach((id) => it.set(id, ball)),
  play: ({ it }) => it.share(100, inView()),
  calls: {
    new: row(),
    set: row(() => ({ newId: 1, mesh: ball })),
    remove: row(() => ({ id: 2 })),
    share: row(
      () => ({ triangles: 90, view: inView(), options: { minErrorPx: 0.1, maxErrorPx: 9 } }),
      /(triangles|m..ErrorPx|pixelsPerUnit):.* Infinity|view: misspelt/,
    ),
  },
};

export const called = (args, allows) => ({ calls: { call: row(args, allows) } });

/** Once it has loaded, the source is not looked at. */
export const init = called(() => ({ options: { wasm: new Uint8Array(8) } }), /options.wasm/);

export const core = {
  init,
  World,
  Scheduler,
  StreamPlanner,
  ProgressiveMesh: progressiveMesh,
  TriangleBudget,
  knapsack: called(
    () => ({
      problem: { values: [3, 4, 5], sizes: Float32Array.of(2, 3, 4), capacity: 6 },
      options: { workLimit: 100 },
    }),
    /problem: misspelt|(capacity|workLimit): Infinity/,
  ),
  modelledEnergyMj: called(
    () => ({
      model: RADIO,
      packets: { sentMs: [0, 90], receivedMs: Float32Array.of(5, 300), durationMs: 900 },
    }),
    /receivedMs: short/,
  ),
  shortestUsefulSleepMs: called(() => ({ model: "wifi", tickMs: 50 })),
  radioFigures: called(() => ({ name: "lte" })),
};
