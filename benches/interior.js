// What three.js draws inside a level once `SceneLod` has its world, in Chromium.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { generateBuilding, init } from "hexnap/sim";

import { root } from "../scripts/lib/shell.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { saveGltf } from "../tests/support/levels.js";
import { openThreePage } from "../tests/support/three-page.js";
import { bakeInto, hexnap } from "./lib/baking.js";
import { eyesIn, readMatch } from "./lib/levels.js";
import {
  duration,
  excerpt,
  isQuick,
  percent,
  region,
  size,
  skipWithout,
  target,
  targets,
} from "./lib/report.js";
import { mean } from "./lib/stats.js";

skipWithout(needsData);
await init();

const INDOORS = ["oa_dm1", "czest3ctf"];
const VIEWS = isQuick ? 3 : 40;
const WALK_TICKS = isQuick ? 10 : 200;
const folder = join(root, "out", "interior");

function jobsFor(name, path, eyes) {
  hexnap("world", path, "-o", join(folder, `${name}.world`));
  bakeInto([path], folder);
  const common = { name, worldUrl: `/out/${name}.world`, ...eyes };
  return [
    { loader: "GLTFLoader", url: `/out/${basename(path)}`, ...common },
    { loader: "loadScene", url: `/out/${name}.hexnap`, ...common },
  ];
}

function recorded(name) {
  const path = join(folder, `${name}.glb`);
  writeFileSync(path, readFileSync(dataPath("levels", `${name}.glb`)));
  const match = `${name}.bots08`;
  const walk = readMatch(match)
    .frames.slice(-WALK_TICKS)
    .map(([eye]) => eye);
  return jobsFor(name, path, { views: eyesIn(match, VIEWS), walk, near: 4 });
}

/** Its doors are open. The walk is a turn on the spot. */
function generated() {
  const { positions, spawns } = generateBuilding({ seed: 1 });
  const path = join(folder, "building.gltf");
  const materials = [{ pbrMetallicRoughness: { metallicFactor: 0 } }];
  saveGltf(path, [{ points: positions, primitive: { material: 0 } }], {
    materials,
    scenes: [{ nodes: [0] }],
  });
  const eyeIn = ([x, y, z], heading) => ({ x, y, z, heading });
  const walk = Array.from({ length: WALK_TICKS }, (_, tick) => eyeIn(spawns[0], tick / 20));
  return jobsFor("building", path, { views: spawns.slice(0, VIEWS).map(eyeIn), walk, near: 0.1 });
}

async function run({ page }, job) {
  const inPage = async (job) => (await import("/benches/lib/interior-page.js")).measure(job);
  const { rows, picture, timesMs, uploadBytes } = await page.evaluate(inPage, job);
  writeFileSync(join(folder, `${job.name}-${job.loader}.png`), picture.split(",")[1], "base64");
  const means = (key) => [0, 1].map((side) => mean(rows.map((row) => row[key][side])));
  const [plain, culled] = means("triangles");
  return {
    ...job,
    share: culled / plain,
    calls: means("calls"),
    viewsWithMoreCalls: rows.filter(({ calls }) => calls[1] > calls[0]).length,
    changed: mean(rows.map((row) => row.changed)),
    mostChanged: Math.max(...rows.map((row) => row.changed)),
    updateMs: mean(timesMs),
    uploadBytes,
  };
}

mkdirSync(folder, { recursive: true });
const jobs = [...[...INDOORS, "wrackdm17"].flatMap(recorded), ...generated()];
const session = await openThreePage({ folders: { out: folder, benches: join(root, "benches") } });
const results = [];
try {
  for (const job of jobs) results.push(await run(session, job));
} finally {
  await session.close();
}

const worst = (key) =>
  Math.max(...results.filter(({ name }) => INDOORS.includes(name)).map((it) => it[key]));
region(
  "interior",
  excerpt(
    results.map((it) => ({
      Level: `\`${it.name}\``,
      From: `\`${it.loader}\``,
      Triangles: percent(it.share),
      "Draw calls": it.calls.map((calls) => calls.toFixed(1)).join(" to "),
      "Pixels changed": percent(it.changed, 4),
      "In the worst view": percent(it.mostChanged, 4),
      Update: duration(it.updateMs),
      Upload: size(it.uploadBytes),
    })),
    { rows: /(dm1|ctf|dm17)` `GLTFLoader/, without: ["From", "In the worst view", "Upload"] },
  ),
  targets([
    target("Triangles indoors: at most 35%", percent(worst("share")), worst("share") <= 0.35),
    target(
      "Views with more draw calls: none",
      worst("viewsWithMoreCalls"),
      worst("viewsWithMoreCalls") === 0,
    ),
    target("Pixels changed: at most 0.01%", percent(worst("changed"), 4), worst("changed") <= 1e-4),
  ]),
);
