/**
 * @typedef {object} Benchmark `benches/NAME.js`, which prints the regions `NAME` and `NAME/PART`.
 * @property {boolean} [isTimed] It runs alone. The others are seeded, and may share the machine.
 * @property {boolean} [hasPlot] It writes `NAME.png` in `PLOT_FOLDER`, for `docs/images`.
 * @property {boolean} [needsDemo]
 */

export const PLOT_FOLDER = "out/plots";
/** The exit status of a benchmark that lacks its data. */
export const SKIPPED_STATUS = 77;

/**
 * The benchmarks, in running order. The longest untimed ones come first, so that no core idles.
 * @type {Record<string, Benchmark>}
 */
export const BENCHMARKS = {
  scheduler: { isTimed: true },
  replication: { isTimed: true },
  world: { isTimed: true },
  level: { isTimed: true },
  walks: { isTimed: true },
  rounds: { isTimed: true },
  knapsack: { isTimed: true },
  "mesh-speed": { isTimed: true },
  decode: { isTimed: true },
  budget: { isTimed: true },
  interior: { isTimed: true },
  forest: { isTimed: true },
  "map-view": { isTimed: true, needsDemo: true },
  game: { isTimed: true },
  wire: { isTimed: true },
  load: { isTimed: true },
  overhead: { isTimed: true },
  frames: { isTimed: true, hasPlot: true },
  network: { hasPlot: true },
  town: { hasPlot: true },
  stacks: {},
  govern: {},
  tours: {},
  radio: {},
  mesh: {},
  lag: {},
  screen: {},
  bake: {},
  reduce: {},
  memory: {},
  "first-prefix": {},
  size: {},
};

/**
 * @param {string[]} words Names, `timed` or `untimed`. None means all.
 * @returns {string[]}
 */
export function select(words) {
  const names = Object.keys(BENCHMARKS);
  const choices = [...names, "timed", "untimed"];
  const unknown = words.find((word) => !choices.includes(word));
  if (unknown !== undefined) {
    throw new Error(`no benchmark is called "${unknown}"; choose from ${choices.join(", ")}`);
  }
  if (words.length === 0) return names;
  return names.filter(
    (name) =>
      words.includes(name) || words.includes(BENCHMARKS[name].isTimed ? "timed" : "untimed"),
  );
}
