// The adapter's Worker, from node_modules, under Vite with no configuration.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { build, createServer, preview } from "vite";

import { root } from "../../scripts/lib/shell.js";
import { launchBrowser } from "../support/browser.js";
import { problemsOf } from "../support/three-page.js";

const GAME = `
import { ProgressiveMesh } from "hexnap";
import { wrapScene } from "hexnap/three";
import { Mesh, PerspectiveCamera, SphereGeometry } from "three";

ProgressiveMesh.build = () => { throw new Error("built on the page's thread"); };
wrapScene(new Mesh(new SphereGeometry().translate(0, 0, -3)), { triangles: 200 }).then((lod) => {
  lod.update(new PerspectiveCamera(), { height: 600 });
  window.result = { drawn: lod.drawnTriangles, skipped: lod.skipped.map((each) => each.message) };
});`;

const game = realpathSync(mkdtempSync(join(tmpdir(), "hexnap-vite-")));
for (const path of ["package.json", "pkg/dist"]) {
  cpSync(join(root, path), join(game, "node_modules/hexnap", path), { recursive: true });
}
symlinkSync(join(root, "node_modules/three"), join(game, "node_modules/three"));
writeFileSync(join(game, "package.json"), "{}");
writeFileSync(join(game, "game.js"), GAME);
writeFileSync(
  join(game, "index.html"),
  `<link rel="icon" href="data:,"><script type="module" src="./game.js"></script>`,
);

const browser = await launchBrowser({ webgpu: false });
after(() => browser.close().finally(() => rmSync(game, { recursive: true, force: true })));

const loopback = { host: "127.0.0.1", port: 0 };
const config = { root: game, logLevel: "silent", server: loopback, preview: loopback };

async function play(server) {
  const page = await browser.newPage();
  try {
    const problems = problemsOf(page);
    await page.goto(server.resolvedUrls.local[0]);
    const { drawn, skipped } = await (await page.waitForFunction(() => window.result)).jsonValue();
    assert.deepEqual([...problems, ...skipped], []);
    assert.ok(drawn > 180 && drawn <= 200, `${drawn} triangles`);
  } finally {
    await page.close();
    await server.close();
  }
}

test("the Worker builds under Vite's development server", async () => {
  await play(await (await createServer(config)).listen());
});

test("the Worker builds in Vite's bundle", async () => {
  await build(config);
  await play(await preview(config));
});
