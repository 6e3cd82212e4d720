// What a page fetches for each use of the package.

import { cpSync } from "node:fs";
import { join } from "node:path";

import { root } from "../scripts/lib/shell.js";
import { launchBrowser } from "../tests/support/browser.js";
import { fetchedSize } from "./lib/bundle.js";
import { atMost, excerpt, region, size, targets } from "./lib/report.js";
import { scratchFolder } from "../tests/support/scratch.js";

const allOf = (entry) => `import * as all from "${entry}"; globalThis.kept = all;`;
const started = (entry) => `${allOf(entry)} await all.init();`;

const PAGES = [
  {
    title: "`QuietSocket`",
    code: `import { QuietSocket } from "hexnap/ws"; globalThis.kept = QuietSocket;`,
  },
  {
    title: "`QuietClient`",
    code: `import { QuietClient } from "hexnap/colyseus"; globalThis.kept = QuietClient;`,
  },
  { title: "All of `hexnap/replica`", code: allOf("hexnap/replica"), mostKb: 6 },
  { title: "All of `hexnap/governor`", code: started("hexnap/governor"), mostKb: 45 },
  { title: "All of `hexnap/world`", code: started("hexnap/world") },
  {
    title: "`WorkerGovernor`",
    code: `import { WorkerGovernor } from "hexnap/worker";
      await WorkerGovernor.start({ targetFps: 60 });`,
  },
  {
    title: "`AssetLoader`",
    code: `import { AssetLoader } from "hexnap/loader";
      await AssetLoader.open("manifest.json", { importance: { exploring: { trees: 1 } }, visionRadius: 9, totalBytes: 1e6 });`,
  },
  {
    title: "`loadScene`",
    code: `import { loadScene } from "hexnap/three"; await (await loadScene("scene.hexnap")).done;`,
    mostKb: 80,
  },
  {
    title: "`SceneLod.add`, which builds levels in the page",
    code: `import { Mesh, SphereGeometry } from "three"; import { SceneLod } from "hexnap/three";
      await new SceneLod().add(new Mesh(new SphereGeometry()));`,
  },
  { title: "All of `hexnap/overlay`", code: allOf("hexnap/overlay") },
  { title: "All of `hexnap`", code: started("hexnap") },
  { title: "All of `hexnap/sim`", code: started("hexnap/sim") },
  { title: "All of `hexnap/import`", code: started("hexnap/import") },
];

const files = scratchFolder();
cpSync(join(root, "tests/fixtures/scene-everything-v1.hexnap"), join(files, "scene.hexnap"));
cpSync(join(root, "tests/fixtures/manifest-v1.json"), join(files, "manifest.json"));
const browser = await launchBrowser({ webgpu: false });
const sizes = [];
try {
  for (const page of PAGES) {
    sizes.push({ ...page, ...(await fetchedSize(browser, page.code, files)) });
  }
} finally {
  await browser.close();
}

const rows = sizes.map(({ title, scriptBytes, wasm, totalBytes }) => ({
  "A page that uses": title,
  JavaScript: size(scriptBytes),
  Wasm: wasm.map((file) => `${size(file.bytes)} (${file.name})`).join(", "),
  "In all": size(totalBytes),
}));
const limits = sizes
  .filter(({ mostKb }) => mostKb)
  .map(({ title, totalBytes, mostKb }) => atMost(`${title}, in kB`, totalBytes / 1000, mostKb));
region("size", excerpt(rows, { without: ["JavaScript", "Wasm"] }), targets(limits));
