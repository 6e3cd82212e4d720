// The triangle budget beside equal shares, and the cost of passing a mesh on and of geomorphing.
// Run `npm run build`, then `node benches/budget.js`.

import { init, ProgressiveMesh, TriangleBudget } from "hexnap";

import { bare, terrain, torus, uvSphere } from "../tests/support/mesh-shapes.js";
import { seeded } from "../tests/support/random.js";
import { median, medianMs, timeMs } from "./lib/timing.js";

const FRAMES = 200;
const FIELD = 200;
/** Pixels that one unit covers from one unit away. */
const FOCAL_PX = 1000;

await init();
const shapes = [uvSphere(), torus(60, 30, 0.3, 0.05), torus(160, 80, 0.3, 0.05), terrain(70, 0.1)];
const meshes = shapes.map((shape) => ProgressiveMesh.build(bare(shape)));

/** The same count for each, raised until the budget is spent, since some cannot use theirs. */
function equalShares(room, kinds) {
  const ranges = kinds.map((mesh) => [mesh.minTriangles, mesh.maxTriangles]);
  const shares = (each) => ranges.map(([least, most]) => Math.max(least, Math.min(each, most)));
  let each = 0;
  for (let step = 2 ** 22; step >= 1; step /= 2) {
    if (shares(each + step).reduce((a, b) => a + b) <= room) each += step;
  }
  return shares(each);
}

/** Meshes strewn over a field, each under its own id, and a camera that walks across it. */
function walk(count) {
  const random = seeded(count);
  const kinds = Array.from({ length: count }, (_, id) => meshes[id % meshes.length]);
  const places = kinds.map(() => [FIELD * random(), FIELD * random()]);
  const budget = new TriangleBudget();
  kinds.forEach((mesh, id) => budget.set(id, mesh));
  const ids = Uint32Array.from(kinds.keys());
  const room = Math.round(kinds.reduce((sum, mesh) => sum + mesh.maxTriangles, 0) / 20);

  let before;
  const frames = Array.from({ length: FRAMES }, (_, frame) => {
    const [cameraX, cameraY] = [FIELD / 2 + frame / 10, FIELD / 2];
    const pixelsOf = ([x, y]) => FOCAL_PX / Math.hypot(x - cameraX, y - cameraY, 2);
    const pixelsPerUnit = Float32Array.from(places, pixelsOf);
    let shares;
    const ms = timeMs(() => (shares = budget.share(room, { ids, pixelsPerUnit })));
    const moved = (before ?? []).reduce(
      (sum, was, id) => sum + Math.abs(was - shares.triangles[id]),
      0,
    );
    before = shares.triangles;
    return { ...shares, ms, moved, pixelsPerUnit };
  });
  budget.free();

  const equalErrors = equalShares(room, kinds).map((share, id) => kinds[id].errorAt(share));
  const typical = (read, digits = 2) => median(frames.map(read)).toFixed(digits);
  return {
    budget: room,
    "worst px": typical((frame) => frame.errorPx),
    "equal shares' worst px": typical(({ pixelsPerUnit }) =>
      Math.max(...equalErrors.map((error, id) => error * pixelsPerUnit[id])),
    ),
    "most unspent %": Math.max(...frames.map(({ total }) => 100 - (100 * total) / room)).toFixed(2),
    "moved a frame %": typical((frame) => (100 * frame.moved) / room),
    ms: typical((frame) => frame.ms, 3),
  };
}

/** One frame of a geomorph over `change` triangles, `writeChanges` included. */
function blendMs(mesh, change) {
  const target = mesh.createTarget();
  const coarse = mesh.setTriangles(mesh.maxTriangles) - change;
  const steps = 20;
  const blend = () => {
    for (let step = 1; step <= steps; step++) {
      mesh.blendToward(coarse, step / steps);
      mesh.writeChanges(target);
    }
    mesh.setTriangles(mesh.maxTriangles);
  };
  return (medianMs(blend) / steps).toFixed(3);
}

function passOn(shape) {
  let mesh;
  const buildMs = timeMs(() => (mesh = ProgressiveMesh.build(shape)));
  const buffer = mesh.toTransferable();
  return {
    triangles: mesh.maxTriangles,
    "build ms": buildMs.toFixed(0),
    MB: (buffer.byteLength / 1e6).toFixed(1),
    "to ms": medianMs(() => mesh.toTransferable()).toFixed(1),
    "from ms": medianMs(() => ProgressiveMesh.fromTransferable(buffer).free()).toFixed(1),
    "one copy ms": medianMs(() => buffer.slice()).toFixed(1),
    "blend 1,000 ms": blendMs(mesh, 1000),
    "blend 10,000 ms": blendMs(mesh, 10_000),
  };
}

// The engine compiles hot wasm again in the background; let that finish.
walk(1000);
console.table(Object.fromEntries([100, 1000, 10_000].map((count) => [count, walk(count)])));
console.table([100, 450].map((rows) => passOn(bare(torus(2 * rows, rows, 0.3, 0.05)))));
