// A forest and a crowd beside the usual stack: pictures at equal triangles, and an update's time.

import { join } from "node:path";

import { PLOT_FOLDER } from "../scripts/lib/bench/catalogue.js";
import { root } from "../scripts/lib/shell.js";
import { needsData } from "../tests/support/data.js";
import { openThreePage } from "../tests/support/three-page.js";
import { median } from "../tests/support/timing.js";
import {
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  rounded,
  skipWithout,
  table,
  targets,
  whole,
} from "./lib/report.js";

skipWithout(needsData);

const BUDGETS = isQuick ? [300_000] : [300_000, 150_000, 600_000];
const TIMING = { instances: 50_000, frames: isQuick ? 20 : 200, runs: isQuick ? 1 : 7 };

const { page, problems, close } = await openThreePage({
  folders: { benches: join(root, "benches"), modules: join(root, "node_modules") },
  imports: {
    "@three.ez/instanced-mesh": "/modules/@three.ez/instanced-mesh/build/index.js",
    "bvh.js": "/modules/bvh.js/build/index.js",
    "meshoptimizer/simplifier": "/modules/meshoptimizer/meshopt_simplifier.js",
  },
});
const run = async ([name, input]) => (await import("/benches/lib/forest-page.js"))[name](input);

const { rows, callsWithShadows } = await page.evaluate(run, ["comparePictures", BUDGETS]);
await page.addStyleTag({ content: "body { display: inline-grid; grid: auto / auto auto auto }" });
await page.locator("body").screenshot({ path: join(root, PLOT_FOLDER, "forest.png") });
const times = Object.entries(await page.evaluate(run, ["timeUpdates", TIMING]));
await close();
if (problems.length > 0) throw new Error(problems.join("\n"));

const ratioOf = (turns) => median(turns.map(([ours, theirs]) => ours / theirs));
region(
  "forest",
  excerpt(
    rows
      .toSorted((a, b) => a.view.localeCompare(b.view) || a.budget - b.budget)
      .map(({ view, hexnap, peer, calls }) => ({
        View: view,
        Triangles: whole(hexnap.triangles),
        "Pixel error": rounded(hexnap.error),
        "Usual stack's triangles": whole(peer.triangles),
        "The usual stack's": rounded(peer.error),
        "Draw calls for trees": calls,
      })),
    { without: ["Usual stack's triangles", "Draw calls for trees"] },
  ),
  table(
    times.map(([camera, turns]) => ({
      "Camera, among 50,000 trees": camera,
      "`lod.update`": duration(median(turns.map(([ours]) => ours))),
      "The library's cull": duration(median(turns.map(([, theirs]) => theirs))),
    })),
  ),
  targets([
    atMost(
      "Pixel error over the usual stack's, at worst",
      Math.max(...rows.map(({ hexnap, peer }) => hexnap.error / peer.error)),
      1,
    ),
    atMost(
      "Draw calls for the trees, with a sun's shadows",
      Math.max(callsWithShadows, ...rows.map(({ calls }) => calls)),
      12,
    ),
    ...times.map(([camera, turns]) =>
      atMost(`${camera} camera, time over the library's`, ratioOf(turns), 1),
    ),
  ]),
);
