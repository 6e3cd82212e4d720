// Scenarios for tests of their format.

import { gunzipSync, gzipSync } from "node:zlib";

import { seeded } from "./random.js";

export const HEADER_BYTES = 9;

/** The unpacked fields of a scenario's file. */
export const fieldsOf = (file) => gunzipSync(file.subarray(HEADER_BYTES));

/** A version 1 file around any fields, made as docs/formats.md#scenario-and-link says. */
export function fileOf(fields) {
  const packed = gzipSync(fields);
  const header = Buffer.from("HXSN\x01\0\0\0\0");
  header.writeUInt32LE(packed.length, 5);
  return Buffer.concat([header, packed]);
}

const ROOM = ["########", "#..#...#", "#..#...#", "#......#", "########"];

/** What `scenario-grid-v1.hexnap-scenario` and `scenario-link-v1.txt` hold. */
export const gridScenario = () => ({
  name: "=1+1 <img src=x onerror=alert(1)> ü",
  map: {
    grid: { width: 8, height: 5, blocked: Uint8Array.from(ROOM.join(""), (it) => it === "#") },
  },
  cellsPerUnit: 0.5,
  origin: { x: -16, y: 32 },
  visionRadius: 11,
  tileRadius: 0.75,
  maxSpeed: Math.PI,
  zones: [{ kind: "safe", x: 1.5, y: 2.5, radius: 1, visionRadius: 2 }],
  objects: [
    { id: 0, x: 5.5, y: 1.5, kind: "enemy" },
    { id: 70_000, x: Math.fround(1.1), y: 3.25, kind: "=1+1", bytes: 1234, required: true },
  ],
  importance: { fighting: { enemy: 1, "=1+1": 0.25 }, exploring: { enemy: 0.1 } },
  players: {
    bots: { count: 3, movement: "still", seed: 7, starts: [{ player: 1, x: 5, y: 3.5 }] },
  },
  policies: ["paper-fps", "guaranteed"],
  battery: 0.35,
  selected: 1,
  activity: "exploring",
  budgetShare: 0.5,
  linkBytesPerSecond: 16_000,
  planner: "paper",
});

const boxAt = (x) => ({ min: [x, -8, 0], max: [x + 100, 8, 64] });

/** What `scenario-areas-v1.hexnap-scenario` holds. */
export const areasScenario = () => ({
  name: "Two halls",
  map: {
    areas: {
      areas: [boxAt(0), boxAt(100)],
      visible: Uint8Array.of(1, 2),
      spawns: [[10, 0, 24]],
      teleports: [{ from: boxAt(0), to: [150, 0, 24] }],
    },
  },
  visionRadius: Infinity,
  tileRadius: 1,
  maxSpeed: 320,
  zones: [],
  objects: [],
  importance: { fighting: {} },
  players: {
    trace: {
      tickMs: 50,
      names: ["=1+1", "<img src=x onerror=alert(1)>"],
      positions: Float32Array.of(10, 0, 24, 150, 0, 24, 12, 1, 24, 151, -1, 24),
      heading: Float32Array.of(0, 3, 0.5, 3),
      area: Int32Array.of(0, 1, 0, -1),
      jumped: Uint8Array.of(0, 0, 0, 1),
    },
  },
  policies: ["balanced"],
  battery: 1,
  selected: 0,
  activity: "fighting",
  budgetShare: 0.15,
  linkBytesPerSecond: 16_000,
  planner: "optimal",
});

const TEXTS = ["", "tree", "__proto__", "=1+1", 'a,"b"\r\n', "\0", "\ufeffé", "🎲", "\ud83c"];
const AMOUNTS = [0, -0, 0.07, 0.1 + 0.2, 2 ** 32 - 1, 2 ** 32, 42_949_672.96, 5e-324, 1e308];

/** Any mix of the optional parts, with awkward numbers and names. */
export function randomScenario(seed) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (values) => values[below(values.length)];
  const some = (length, make) => Array.from({ length }, (_, index) => make(index));
  const maybe = (key, value) => (random() < 0.5 ? { [key]: value } : {});
  const amount = () =>
    pick([pick(AMOUNTS), below(500), below(5000) / 100, Math.fround(random()), 99 * random()]);
  const signed = () => pick([1, 1, -1]) * amount();
  const point = () => ({ x: signed(), y: signed() });
  const box = () => ({ min: some(3, signed), max: some(3, signed) });
  const bytes = (length) => Uint8Array.from(some(length, () => pick([0, 0, 1, 255])));
  const floats = (length) => Float32Array.from(some(length, () => 200 * random() - 100));
  const table = (make) => Object.fromEntries(some(1 + below(4), () => [pick(TEXTS), make()]));

  const [width, height, areaCount, players, ticks] = [40, 40, 20, 5, 9].map((it) => 1 + below(it));
  const grid = {
    width,
    height,
    blocked: bytes(width * height),
    ...maybe("cellSize", 1),
    ...maybe("opaque", bytes(width * height)),
  };
  const areas = {
    areas: some(areaCount, box),
    visible: bytes(areaCount * Math.ceil(areaCount / 8)),
    ...maybe(
      "spawns",
      some(below(3), () => some(3, signed)),
    ),
    ...maybe(
      "teleports",
      some(below(3), () => ({ from: box(), to: some(3, signed) })),
    ),
  };
  const level = {
    positions: floats(9 * below(4)),
    doors: some(below(3), () => ({ name: pick(TEXTS), positions: floats(9) })),
    ...{ smallestGap: 1 + amount(), eyeHeight: 1 + amount() },
  };
  const bots = {
    count: players,
    movement: pick(["walkers", "erratic", "still"]),
    seed: pick([0, 2 ** 32 - 1, below(2 ** 31)]),
    starts: some(below(players), (player) => ({ player, ...point(), ...maybe("z", signed()) })),
  };
  const samples = players * ticks;
  const trace = {
    tickMs: 1 + amount(),
    names: some(players, () => pick(TEXTS)),
    // A view into a longer buffer, as a reader may give.
    positions: floats(3 * samples + 2).subarray(2),
    ...maybe("heading", floats(samples)),
    ...maybe("area", Int32Array.from(some(samples, () => below(areaCount + 1) - 1))),
    ...maybe("jumped", bytes(samples)),
  };
  const cells = () => ({ x: below(width), y: below(height), width: 1, height: 1 });
  const door = () => ({
    ...pick([{ cells: cells() }, { name: pick(TEXTS) }]),
    isOpen: random() < 0.5,
  });
  const importance = table(() => table(amount));
  return {
    name: pick(TEXTS) + pick(TEXTS),
    map: pick([{ grid }, { areas }, { level }]),
    ...maybe("cellsPerUnit", 1 + amount()),
    ...maybe("origin", point()),
    visionRadius: pick([amount(), Infinity]),
    tileRadius: amount(),
    maxSpeed: amount(),
    zones: some(below(4), () => ({
      ...point(),
      ...{ kind: pick(["safe", "hostile"]), radius: amount(), visionRadius: amount() },
    })),
    objects: some(below(20), (index) => ({
      ...{ id: 1000 * index + below(1000), kind: pick(TEXTS), ...point() },
      ...maybe("z", signed()),
      ...maybe("bytes", amount()),
      ...maybe("required", random() < 0.5),
    })),
    importance,
    players: pick([{ bots }, { trace }]),
    policies: some(1 + below(2), () => pick(["rings-pvs", "paper-mmorpg", "guaranteed"])),
    battery: random(),
    selected: below(players),
    activity: pick(Object.keys(importance)),
    budgetShare: below(101) / 100,
    linkBytesPerSecond: 1 + amount(),
    planner: pick(["optimal", "paper", "threshold", "distance"]),
    ...maybe("doors", some(below(4), door)),
    ...maybe("view", { overWalls: random() < 0.5 }),
    ...maybe("roundTripMs", amount()),
    ...maybe("mapFiles", {
      files: some(1 + below(3), () => ({ path: pick(TEXTS), bytes: bytes(below(9)) })),
      ...maybe(
        "walls",
        some(below(3), () => pick(TEXTS)),
      ),
      ...maybe("invert", random() < 0.5),
      ...maybe("opensMargin", random() < 0.5),
      ...maybe("tilePixels", { x: 1 + below(64), y: 1 + below(64) }),
    }),
  };
}

/** What `scenario-grid-v2.hexnap-scenario` holds. The room's inner wall hides nobody. */
export function lowWallScenario() {
  const scenario = gridScenario();
  const { grid } = scenario.map;
  grid.opaque = grid.blocked.map((wall, cell) => (cell === 11 || cell === 19 ? 0 : wall));
  return {
    ...scenario,
    doors: [{ cells: { x: 3, y: 3, width: 2, height: 1 }, isOpen: false }],
    view: { overWalls: true },
    roundTripMs: 100,
    mapFiles: {
      files: [{ path: "maps/room.tmx", bytes: Uint8Array.of(31, 139, 8) }],
      ...{ walls: ["Walls"], invert: false, opensMargin: true, tilePixels: { x: 16, y: 8 } },
    },
  };
}

/** What `scenario-level-v2.hexnap-scenario` holds. */
export const levelScenario = () => ({
  ...gridScenario(),
  map: {
    level: {
      positions: Float32Array.of(0, 0, 0, 9, 0, 0, 0, 9, 0),
      doors: [{ name: "Gate", positions: Float32Array.of(2, 0, 0, 2, 4, 0, 2, 0, 3) }],
      smallestGap: 0.25,
      eyeHeight: 1.6,
    },
  },
  zones: [],
  objects: [{ id: 0, x: 5.5, y: 1.5, z: 1.6, kind: "enemy" }],
  players: {
    bots: { count: 2, movement: "walkers", seed: 7, starts: [{ player: 1, x: 1, y: 2, z: 1.6 }] },
  },
  doors: [{ name: "Gate", isOpen: true }],
});
