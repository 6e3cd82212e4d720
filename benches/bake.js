// Models baked with the defaults, beside the usual stack: their bytes, and their pictures.
// It writes the pictures to `out/bake`.

import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

import { root } from "../scripts/lib/shell.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { openThreePage } from "../tests/support/three-page.js";
import { bakeInto, packInto, stemOf } from "./lib/baking.js";
import { eyesIn } from "./lib/levels.js";
import {
  atMost,
  excerpt,
  isQuick,
  region,
  rounded,
  size,
  skipWithout,
  targets,
} from "./lib/report.js";
import { mean, sum } from "./lib/stats.js";
import { usualBytes } from "./lib/usual-model.js";

skipWithout(needsData);

const OUT = join(root, "out", "bake");
const VIEWS = 6;
const KIT = "assets/kenney-platformer";
const kitFiles = readdirSync(dataPath(KIT)).filter((name) => name.endsWith(".glb"));
const level = (name, match) => ({ name, files: [`levels/${name}.glb`], match, isLarge: true });
const ASSETS = [
  level("oa_dm1", "oa_dm1.bots04"),
  { name: "Knight", files: ["assets/kaykit/Knight.glb"], isLarge: true },
  { name: "kenney-platformer", files: kitFiles.map((name) => `${KIT}/${name}`) },
  { name: "CesiumMilkTruck", files: ["meshes/CesiumMilkTruck.glb"] },
  { name: "CesiumMan", files: ["meshes/CesiumMan.glb"] },
  { name: "LittlestTokyo", files: ["assets/LittlestTokyo.glb"], isLarge: true },
  level("czest3ctf", "czest3ctf.bots04"),
  level("wrackdm17", "wrackdm17.bots04"),
  level("islandctf"),
].slice(0, isQuick ? 2 : undefined);

function bytesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return sum(files.map(({ parentPath, name }) => statSync(join(parentPath, name)).size));
}

async function measure(page, { name, files, match, isLarge }) {
  const inputs = files.map((file) => dataPath(file));
  const [bakedFolder, usualFolder] = ["baked", "usual"].map((side) => join(OUT, side, name));
  const reports = bakeInto(inputs, bakedFolder);
  const { modelBytes, imageBytes } = usualBytes(await packInto(inputs, usualFolder));
  const errors = [];
  for (const [place, file] of files.entries()) {
    const { output, levels } = reports[place];
    const model = {
      original: `/data/${file}`,
      usual: `/out/usual/${name}/${stemOf(file)}.glb`,
      baked: `/out/${relative(OUT, output)}`,
      baseBytes: levels[0].bytes,
      eyes: match && eyesIn(match, VIEWS),
    };
    const result = await page.evaluate(
      async (model) => (await import("/benches/lib/bake-page.js")).compareShipped(model),
      model,
    );
    writeFileSync(join(OUT, `${stemOf(file)}.png`), result.sheet);
    errors.push(result.errors);
  }
  const usual = modelBytes + imageBytes;
  const [usualError, error, firstError] = [0, 1, 2].map((at) => mean(errors.map((it) => it[at])));
  const whole = bytesIn(bakedFolder) / usual;
  const first = sum(reports.map(({ levels }) => levels[0].bytes)) / usual;
  return { name, isLarge, usual, whole, first, usualError, error, firstError };
}

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });
const { page, close } = await openThreePage({
  folders: { out: OUT, benches: join(root, "benches") },
});
const rows = [];
for (const asset of ASSETS) rows.push(await measure(page, asset));
await close();

const worst = (measure) => Math.max(...rows.map(measure));
region(
  "bake",
  excerpt(
    rows.map((row) => ({
      Asset: `\`${row.name}\``,
      "The usual stack": size(row.usual),
      "Baked, to that": rounded(row.whole, 2),
      "First prefix, to that": rounded(row.first, 2),
      "Pixel error: usual": rounded(row.usualError, 2),
      Baked: rounded(row.error, 2),
      "First prefix": rounded(row.firstError, 2),
    })),
    { rows: /oa_dm1|Knight|kenney|Tokyo|czest3ctf/ },
  ),
  targets([
    atMost(
      "All that is written, and so all that is fetched",
      worst(({ whole }) => whole),
      1.2,
    ),
    atMost(
      "First prefix of a level, `Knight` or `LittlestTokyo`",
      worst(({ isLarge, first }) => (isLarge ? first : 0)),
      0.3,
    ),
    atMost(
      "Pixel error, to the usual stack's",
      worst(({ error, usualError }) => error / usualError),
      1.1,
    ),
  ]),
);
