// The triangle budget beside equal shares, and what a whole update costs.

import { init, ProgressiveMesh, TriangleBudget } from "hexnap";
import { wrapScene } from "hexnap/three";
import * as THREE from "three";

import { bare, terrain, torus, uvSphere } from "../tests/support/mesh-shapes.js";
import { seeded } from "../tests/support/random.js";
import { median, timeMs } from "../tests/support/timing.js";
import {
  atMost,
  duration,
  excerpt,
  isQuick,
  percent,
  region,
  rounded,
  targets,
  whole,
} from "./lib/report.js";
import { mean } from "./lib/stats.js";

const FRAMES = isQuick ? 5 : 200;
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

  const frames = Array.from({ length: FRAMES }, (_, frame) => {
    const [cameraX, cameraY] = [FIELD / 2 + frame / 10, FIELD / 2];
    const pixelsOf = ([x, y]) => FOCAL_PX / Math.hypot(x - cameraX, y - cameraY, 2);
    const pixelsPerUnit = Float32Array.from(places, pixelsOf);
    let shares;
    const ms = timeMs(() => (shares = budget.share(room, { ids, pixelsPerUnit })));
    return { ...shares, ms, pixelsPerUnit };
  });
  budget.free();

  const equalErrors = equalShares(room, kinds).map((share, id) => kinds[id].errorAt(share));
  const typical = (read) => median(frames.map(read));
  const equalErrorPx = ({ pixelsPerUnit }) =>
    Math.max(...equalErrors.map((error, id) => error * pixelsPerUnit[id]));
  return {
    Meshes: whole(count),
    "Worst error": `${typical((frame) => frame.errorPx).toFixed(2)} px`,
    "With equal shares": `${typical(equalErrorPx).toFixed(2)} px`,
    Unspent: percent(Math.max(...frames.map(({ total }) => 1 - total / room)), 2),
    "`share`": duration(typical((frame) => frame.ms)),
  };
}

// The engine compiles hot wasm again in the background; let that finish.
walk(1000);
region(
  "budget",
  excerpt([100, 1000, 10_000].map(walk), { rows: /^100 |^10,000/, without: ["Unspent"] }),
);

const MESHES = isQuick ? 400 : 4000;

/** Small meshes on a grid, each with its own geometry, and room for 50 triangles of each. */
async function updates() {
  const scene = new THREE.Scene();
  const side = Math.round(Math.sqrt(MESHES));
  for (let id = 0; id < MESHES; id++) {
    const mesh = new THREE.Mesh(new THREE.SphereGeometry(1, 12, 8));
    mesh.position.set(3 * ((id % side) - side / 2), -3, -3 * Math.floor(id / side));
    scene.add(mesh);
  }
  const camera = new THREE.PerspectiveCamera(60, 1, 0.1, 1e4);
  const lod = await wrapScene(scene, { triangles: 50 * MESHES });
  const moves = {
    "The camera walks": () => (camera.position.z -= 0.025),
    "The camera runs": () => (camera.position.z -= 0.1),
    "Every mesh moves": () => (scene.position.z += 0.025),
    "Nothing moves": () => {},
  };
  // Changes of level take as many frames as they would at 60 a second.
  const clock = performance.now.bind(performance);
  let nowMs = 0;
  performance.now = () => nowMs;
  const time = (work) => {
    const start = clock();
    work();
    return clock() - start;
  };
  const rows = Object.entries(moves).map(([name, move]) => {
    const frames = Array.from({ length: 2 * FRAMES }, () => {
      nowMs += 1000 / 60;
      move();
      const update = time(() => lod.update(camera, { height: 1080 }));
      return { update, matrices: time(() => scene.updateMatrixWorld()) };
    }).slice(FRAMES);
    const updateMs = frames.map(({ update }) => update);
    return { name, updateMs, matricesMs: median(frames.map(({ matrices }) => matrices)) };
  });
  delete performance.now;
  lod.free();
  return rows;
}

const rows = await updates();
const ratioOf = ({ updateMs, matricesMs }) => median(updateMs) / matricesMs;
region(
  "budget/update",
  excerpt(
    rows.map((row) => ({
      [`${whole(MESHES)} meshes`]: row.name,
      "`lod.update`": duration(median(row.updateMs)),
      "Its mean": duration(mean(row.updateMs)),
      "`updateMatrixWorld`": duration(row.matricesMs),
      Ratio: rounded(ratioOf(row), 2),
    })),
    { rows: /runs|Nothing/, without: ["Its mean"] },
  ),
  targets([atMost("The largest ratio", Math.max(...rows.map(ratioOf)), 3)]),
);
