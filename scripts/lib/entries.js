/**
 * @typedef {object} Entry
 * @property {string} features
 * @property {string[]} codegen Options of `rustc -C` for this crate, over those of the wasm profile.
 * @property {boolean} optimise Whether wasm-opt runs. It gains a few percent, and is slow.
 */

const LEAN_LLVM = [
  "-inline-threshold=50",
  "-inlinehint-threshold=325",
  "-unroll-threshold=40",
  "-unroll-runtime=false",
  "-unroll-allow-partial=false",
  "-unroll-allow-peeling=false",
  "-disable-lsr",
];
/** Level 2 without its copying of code is both smaller and faster than level "s". */
const LEAN = ["opt-level=2", "no-vectorize-loops", `llvm-args=${LEAN_LLVM.join(" ")}`];

/**
 * One build of the crate for each entry point.
 * @type {Record<string, Entry>}
 */
export const ENTRIES = {
  core: { features: "wasm-core", codegen: LEAN, optimise: true },
  sim: { features: "wasm,sim", codegen: ["opt-level=3"], optimise: false },
  import: { features: "wasm,import", codegen: ["opt-level=3"], optimise: false },
  webgpu: { features: "wasm,render", codegen: [], optimise: false },
  webgl: { features: "wasm,webgl", codegen: [], optimise: false },
};
