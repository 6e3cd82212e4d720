import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { build } from "vite";

import { entryPoints } from "../../../scripts/lib/entry-points.js";
import { printedBy } from "../../support/snippets.js";
import { checkManualExample, manualSnippet, run, runNode } from "../user.js";
import { game } from "./installed.js";

const hexnap = (...args) => run(game, join(game, "node_modules/.bin/hexnap"), args);

test("the manual's example runs with no Rust in reach", () =>
  checkManualExample(game, { PATH: "" }));

test("the manual's require runs, with no warning", async () => {
  const code = manualSnippet("Node");
  assert.match(code, /require\(/);
  assert.equal(await runNode(game, "manual.cjs", code), printedBy(code));
});

test("a server with no window gets the same objects from import and require", async () => {
  const code = `
    import assert from "node:assert/strict";
    import { createRequire } from "node:module";
    const require = createRequire(import.meta.url);
    assert.equal(globalThis.window ?? globalThis.document ?? globalThis.self, undefined);
    await import("three");
    const globals = Reflect.ownKeys(globalThis);
    for (const name of ${JSON.stringify(entryPoints().map(({ name }) => name))}) {
      const [required, imported] = [require(name), await import(name)];
      assert.ok(Object.keys(imported).length > 0, name);
      for (const key in imported) assert.equal(required[key], imported[key], key);
    }
    assert.deepEqual(Reflect.ownKeys(globalThis), globals);
    console.log("same");`;
  assert.equal(await runNode(game, "server.mjs", code), "same");
});

test("a server that Vite has bundled finds the wasm that the bundle left behind", async () => {
  const code = `
    import { init, knapsack } from "hexnap";
    import { generateDungeon, init as initSim } from "hexnap/sim";
    await Promise.all([init(), initSim()]);
    console.log(knapsack({ values: [3, 4], sizes: [2, 2], capacity: 2 }).value);
    console.log(generateDungeon({ width: 16, height: 16, seed: 1 }).blocked.length);`;
  writeFileSync(join(game, "bundled.js"), code);
  const output = { ssr: "bundled.js", outDir: "server" };
  await build({ root: game, logLevel: "silent", ssr: { noExternal: true }, build: output });
  const { stdout } = await run(tmpdir(), process.execPath, [join(game, "server/bundled.mjs")]);
  assert.equal(stdout, "4\n256\n");
});

test("a supplied module is used by the package's thread, where the file is missing", async () => {
  const code = `
    import { cpSync, readFileSync, rmSync } from "node:fs";
    cpSync("node_modules/hexnap", "moved", { recursive: true, filter: (path) => !path.endsWith(".wasm") });
    const { init } = await import("./moved/pkg/dist/index.js");
    const { WorkerGovernor } = await import("./moved/pkg/dist/frames/worker/index.js");
    const compiled = (name) => new WebAssembly.Module(readFileSync(new URL(import.meta.resolve(name))));
    for (const wasm of ["moved/pkg/dist/wasm/core_bg.wasm", compiled("hexnap/sim.wasm"), null]) {
      await init({ wasm }).catch((error) => console.log(error.code));
    }
    void init({ wasm: compiled("hexnap/core.wasm") });
    const governor = await WorkerGovernor.start({ targetFps: 60, timeoutMs: 120000 });
    console.log(governor.isAlive);
    rmSync("moved", { recursive: true });`;
  const printed = await runNode(game, "supplied.mjs", code);
  assert.deepEqual(printed.split("\n"), ["load-failed", "load-failed", "invalid-argument", "true"]);
});

test("the command bakes without the optional decoders, and names one that it needs", async () => {
  writeFileSync(join(game, "plain.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  assert.match((await hexnap("bake", "plain.obj")).stdout, /plain\.hexnap/);

  const view = { buffer: 0, byteLength: 3 };
  const gltf = (more) => ({
    asset: { version: "2.0" },
    buffers: [{ byteLength: 3, uri: "data:application/octet-stream;base64,AAAA" }],
    bufferViews: [view],
    ...more,
  });
  const draco = { KHR_draco_mesh_compression: { bufferView: 0, attributes: {} } };
  const models = {
    meshoptimizer: gltf({
      bufferViews: [{ ...view, extensions: { EXT_meshopt_compression: view } }],
    }),
    draco3dgltf: gltf({ meshes: [{ primitives: [{ attributes: {}, extensions: draco }] }] }),
  };
  for (const [decoder, model] of Object.entries(models)) {
    writeFileSync(join(game, "packed.gltf"), JSON.stringify(model));
    await assert.rejects(hexnap("bake", "packed.gltf"), new RegExp(`"npm install ${decoder}"`));
  }
});
