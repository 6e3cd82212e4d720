// The progressive mesh's speed beside meshoptimizer's: building, a change of level, and reading.

import { ProgressiveMesh } from "hexnap";
import { MeshoptSimplifier } from "meshoptimizer";

import { chainOfHalvings } from "./lib/chain.js";
import { memory, MESHES } from "./lib/meshes.js";
import {
  aside,
  atLeast,
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  rounded,
  targets,
  whole,
} from "./lib/report.js";
import { median, timeMs } from "../tests/support/timing.js";

const RUNS = isQuick ? 1 : 9;
/** A mesh with more triangles takes long enough to be timed once. */
const MOST_REPEATED = 500_000;
const STEPS = 100;

const simplify = (positions, indices, triangles) =>
  MeshoptSimplifier.simplify(indices, positions, 3, Math.floor(triangles) * 3, 1)[0];

/** Quicker, since no vertex moves, and with more error. */
function chainWithoutUpdate({ positions, indices }) {
  for (let level = 0; level < 8; level++) {
    indices = simplify(positions, indices, indices.length / 6);
  }
}

function measure([name, load]) {
  const mesh = load();
  const triangles = mesh.indices.length / 3;
  let peakBytes;
  // The tasks take turns, so that other load hits all alike.
  const runs = Array.from({ length: triangles > MOST_REPEATED ? 1 : RUNS }, () => {
    let ours;
    const buildMs = timeMs(() => (ours = ProgressiveMesh.build(mesh)));
    // Wasm memory never shrinks, so this is the peak so far.
    peakBytes ??= memory.buffer.byteLength;
    const chainMs = timeMs(() => chainOfHalvings(mesh));
    const plainMs = timeMs(() => chainWithoutUpdate(mesh));
    const [target, bytes] = [ours.createTarget(), ours.toBytes()];
    const step = (index) => {
      ours.setTriangles(ours.maxTriangles * (index % 2 ? 0.5 : 0.49));
      ours.writeChanges(target);
    };
    // The first step comes from full detail, and fills the target.
    step(1);
    const stepsMs = timeMs(() => {
      for (let index = 0; index < STEPS; index++) step(index);
    });
    ours.free();
    const againMs = timeMs(() => simplify(mesh.positions, mesh.indices, triangles * 0.49));
    const readMs = timeMs(() => ProgressiveMesh.fromBytes(bytes).free());
    return { buildMs, chainMs, plainMs, stepMs: stepsMs / STEPS, againMs, readMs };
  });
  const medians = Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]);
  return { name, triangles, peakBytes, ...Object.fromEntries(medians) };
}

// The engine compiles hot wasm again in the background; let that finish.
measure(["", MESHES["Dragon, 48k"]]);
const rows = Object.entries(MESHES).map(measure);
const [middling, largest] = rows.slice(-2);
const shown = [...rows.filter(({ name }) => /^(Bunny|Terrain)/.test(name)), middling, largest];
const perNLogN = ({ buildMs, triangles }) => buildMs / (triangles * Math.log(triangles));

aside(
  `The largest build takes ${rounded(perNLogN(largest) / perNLogN(middling), 2)} times what n log n predicts from the one before.`,
);
region(
  "mesh-speed",
  excerpt(
    shown.map((row) => ({
      Mesh: row.name,
      Build: duration(row.buildMs),
      "To the chain": (row.buildMs / row.chainMs).toFixed(2),
      "To the plain chain": (row.buildMs / row.plainMs).toFixed(2),
      "1% step, times faster": whole(row.againMs / row.stepMs),
      "Reading its stream, to building": (row.readMs / row.buildMs).toFixed(2),
    })),
    { rows: /Bunny|871k/, without: ["Reading its stream, to building"] },
  ),
  targets([
    atMost(
      "Building, to the chain, on any mesh",
      Math.max(...rows.map((row) => row.buildMs / row.chainMs)),
      1.5,
    ),
    atLeast("A step of the 203k dragon, times faster", middling.againMs / middling.stepMs, 300),
    atMost("Wasm memory to build the 871k dragon, MB", largest.peakBytes / 1e6, 300),
  ]),
);
