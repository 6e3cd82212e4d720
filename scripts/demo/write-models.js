// Writes the demo's models as progressive mesh streams: `node write-models.js FOLDER`.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { ProgressiveMesh, init } from "hexnap";

import { Clay } from "../lib/models/clay.js";
import { MODELS, plinth } from "../lib/models/models.js";

const VARIANTS = 8;

/**
 * @param {string} path
 * @param {import("../lib/models/models.js").Model} model
 * @param {number} variant
 */
function write(path, model, variant) {
  // Variants differ in size too, which gives the knapsack something to weigh.
  const clay = new Clay(0.9 + 0.2 * (variant % 4));
  model(clay, variant, (0.618 * variant) % 1);
  const mesh = ProgressiveMesh.build(clay.toMesh());
  const file = join(process.argv[2], `${path}.hxm`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, mesh.toBytes({ attributeBits: 8 }));
  mesh.free();
}

await init();
write("shared/plinth", plinth, 0);
for (const [kind, model] of Object.entries(MODELS)) {
  for (let variant = 0; variant < VARIANTS; variant++) {
    write(`${kind}/${variant + 1}`, model, variant);
  }
}
