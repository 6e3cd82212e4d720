// A whole scene under `wrapScene`'s budget, beside `gltfpack -si` at as many triangles.
// It writes the pictures to `out/reduce`.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { root } from "../scripts/lib/shell.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { openThreePage } from "../tests/support/three-page.js";
import { stemOf } from "./lib/baking.js";
import {
  atMost,
  excerpt,
  isQuick,
  percent,
  region,
  rounded,
  skipWithout,
  targets,
  whole,
} from "./lib/report.js";
import { reducedModel } from "./lib/usual-model.js";

skipWithout(needsData);

const OUT = join(root, "out", "reduce");
const FILE = isQuick ? "meshes/CesiumMan.glb" : "assets/LittlestTokyo.glb";
// Plain `-si` stops well short of a quarter. `-sp` lets it cross seams, and `-sv` move vertices.
const FLAGS = ["-si 0.5", "-si 0.25", "-si 0.5 -sp -sv", "-si 0.25 -sp -sv"];

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });
for (const [at, flags] of FLAGS.entries()) {
  writeFileSync(join(OUT, `${at}.glb`), await reducedModel(dataPath(FILE), flags.split(" ")));
}
const { page, close } = await openThreePage({
  folders: { out: OUT, benches: join(root, "benches") },
});
const { full, results, sheet } = await page.evaluate(
  async (files) => (await import("/benches/lib/reduce-page.js")).compareReduced(files),
  { original: `/data/${FILE}`, reduced: FLAGS.map((_, at) => `/out/${at}.glb`) },
);
await close();
writeFileSync(join(OUT, `${stemOf(FILE)}.png`), sheet);

region(
  "reduce",
  excerpt(
    results.map(({ peer, ours }, at) => ({
      "gltfpack's flags": `\`${FLAGS[at]}\``,
      [`Its share of ${whole(full)} triangles`]: percent(peer.triangles / full),
      "Our share": percent(ours.triangles / full),
      "Its pixel error": rounded(peer.error),
      "Our pixel error": rounded(ours.error),
    })),
    { rows: /-sv/, without: ["Our share"] },
  ),
  targets([
    atMost(
      "Pixel error, to gltfpack's",
      Math.max(...results.map(({ peer, ours }) => ours.error / peer.error)),
      1,
    ),
  ]),
);
