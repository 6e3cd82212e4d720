// "hexnap/render" on its own, in a page that holds only a canvas.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { preview } from "vite";

import { root } from "../../scripts/lib/shell.js";
import { launchBrowser, pixelsOf } from "../support/browser.js";
import { shareChanged, watchErrors } from "./mesh-pixels.js";

const PAGE = '<link rel="icon" href="data:,"><canvas width="200" height="160"></canvas>';
const BACKGROUND = [51, 102, 153];

/** Runs in the page. */
async function setUp(options) {
  const [{ Renderer }, sim] = await Promise.all([
    import("/render/index.js"),
    import("/sim/index.js"),
  ]);
  await sim.init();
  const canvas = document.querySelector("canvas");
  const renderer = await Renderer.create(canvas, options);
  const view = { yaw: 0.4, pitch: 0.3, background: [0.2, 0.4, 0.6] };
  const until = async (condition) => {
    while (!condition()) await new Promise(requestAnimationFrame);
  };
  const show = async (more) => {
    const previous = renderer.lastFrame;
    await until(() => renderer.draw({ ...view, ...more }));
    await until(() => renderer.lastFrame !== previous);
    return renderer.lastFrame;
  };
  const knot = (seed) => sim.generateShape({ triangles: 12_000, seed });
  Object.assign(window, { rig: { Renderer, canvas, renderer, view, until, show, knot } });
  renderer.setMesh(knot(1));
}

/** Runs in the page: notes each WebGPU device, so that a test can lose it. */
function keepDevices() {
  const { requestDevice } = window.GPUAdapter?.prototype ?? {};
  if (!requestDevice) return;
  window.GPUAdapter.prototype.requestDevice = async function (descriptor) {
    return (window.device = await requestDevice.call(this, descriptor));
  };
}

let browser, server;
before(async () => {
  browser = await launchBrowser();
  server = await preview({
    configFile: false,
    root: join(root, "pkg"),
    logLevel: "silent",
    preview: { host: "127.0.0.1", port: 0 },
  });
});
after(() => Promise.all([browser?.close(), server?.close()]));

async function openPage(options, prepare = keepDevices) {
  const page = await browser.newPage({ viewport: { width: 240, height: 200 } });
  const errors = watchErrors(page);
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const url = server.resolvedUrls.local[0];
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: PAGE }));
  await page.addInitScript(prepare);
  await page.goto(url);
  await page.evaluate(setUp, options);
  const picture = async (view) => {
    await page.evaluate((more) => window.rig.show(more), view);
    return pixelsOf(page.locator("canvas"));
  };
  return { page, errors, requested, picture };
}

for (const backend of ["webgpu", "webgl2"]) {
  describe(backend, { timeout: 120_000 }, () => {
    let page, errors, picture;
    before(async () => ({ page, errors, picture } = await openPage({ backend })));
    after(() => page.close());

    test("ranged uploads draw what a whole upload does", async () => {
      const view = { wireframe: true };
      const original = await picture(view);
      await page.evaluate(() => {
        const { renderer, knot } = window.rig;
        const mesh = (window.rig.mesh = knot(1));
        // Spoil every few hundredth vertex and index, and send only their repair.
        const spoil = (array, size, step) => {
          const starts = [];
          for (let at = 100; at < array.length / size - 2; at += step) starts.unshift(at);
          const good = array.slice();
          for (const at of starts) array.fill(0, at * size, (at + 2) * size);
          const repair = () => array.set(good);
          return { ranges: Uint32Array.from(starts.flatMap((at) => [at, 2])), repair };
        };
        const [colors, indices] = [
          spoil(mesh.attributes.color.array, 3, 301),
          spoil(mesh.indices, 1, 409),
        ];
        renderer.setMesh(mesh);
        window.rig.repair = () => {
          [colors, indices].forEach(({ repair }) => repair());
          const changes = { vertexRanges: colors.ranges, indexRanges: indices.ranges };
          renderer.update(changes, mesh.indices.length / 3);
        };
      });
      assert.ok(shareChanged(original, await picture(view)) > 0.01);
      await page.evaluate(() => window.rig.repair());
      assert.equal(shareChanged(original, await picture(view), 0), 0);
    });

    test("a frame's measured cost follows its triangles", async () => {
      const [alone, loaded] = await page.evaluate(async () => {
        const cheapest = async (copies) => {
          const costs = [];
          for (let run = 0; run < 3; run++) costs.push(await window.rig.show({ copies }));
          return costs.sort((a, b) => a.gpuMs - b.gpuMs)[0];
        };
        return [await cheapest(0), await cheapest(39)];
      });
      assert.equal(loaded.triangles, alone.triangles * 40);
      assert.ok(loaded.gpuMs > 2 * alone.gpuMs, `${alone.gpuMs} and ${loaded.gpuMs} ms`);
    });

    test("no more than two frames are queued, and the pixel ratio sets the size", async () => {
      const outcome = await page.evaluate(async () => {
        const { renderer, canvas, until, show } = window.rig;
        const drawn = [1, 2, 3, 4].map(() => renderer.draw({ pixelRatio: 2 }));
        await until(() => renderer.draw({ pixelRatio: 2 }));
        const sizes = [canvas.width, canvas.height, canvas.clientWidth];
        await show();
        return { drawn, sizes };
      });
      assert.deepEqual(outcome, { drawn: [true, true, false, false], sizes: [400, 320, 200] });
    });

    test("bad input is refused and changes nothing", async () => {
      const original = await picture();
      const refusals = await page.evaluate(() => {
        const { renderer, knot } = window.rig;
        const [positions, none] = [new Float32Array(9), new Uint32Array()];
        const normal = { array: new Float32Array(3), itemSize: 3 };
        return [
          () => renderer.setMesh({ positions, indices: Uint16Array.of(0, 1, 3) }),
          () => renderer.setMesh({ positions: positions.with(4, NaN) }),
          () => renderer.setMesh({ ...knot(2), attributes: { normal } }),
          () => renderer.update({ vertexRanges: Uint32Array.of(5, 1e9), indexRanges: none }, 1),
          () => renderer.update({ vertexRanges: none, indexRanges: none }, 1e9),
          () => renderer.draw({ yaw: NaN }),
          () => renderer.draw({ pixelRatio: 0 }),
          () => renderer.draw({ wirefram: true }),
        ].map((call) => {
          try {
            return call() ?? "accepted";
          } catch (error) {
            return error.code;
          }
        });
      });
      assert.deepEqual(refusals, Array(8).fill("invalid-argument"));
      assert.equal(shareChanged(original, await picture(), 0), 0);
    });

    test("a lost device is replaced, and draws the same", async () => {
      const original = await picture({ yaw: 2 });
      await picture();
      await page.evaluate(async () => {
        const { renderer, canvas, until } = window.rig;
        const loss = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
        const restore = () => setTimeout(() => loss.restoreContext());
        canvas.addEventListener("webglcontextlost", restore);
        renderer.draw();
        if (loss) loss.loseContext();
        else window.device.destroy();
        await until(() => renderer.state === "recovering");
        await until(() => renderer.state === "ready");
      });
      assert.equal(shareChanged(original, await picture({ yaw: 2 }), 0), 0);
    });

    test("it can be freed twice with a frame unfinished, and the canvas used again", async () => {
      const code = await page.evaluate(() => {
        const { renderer } = window.rig;
        renderer.draw();
        renderer.free();
        renderer.free();
        try {
          renderer.draw();
        } catch (error) {
          return error.code;
        }
      });
      assert.equal(code, "freed");
      await page.evaluate(setUp, { backend });
      assert.deepEqual([...(await picture()).data.subarray(0, 3)], BACKGROUND);
      assert.deepEqual(errors, []);
    });
  });
}

test("each browser loads one build, and both draw the same", { timeout: 120_000 }, async () => {
  const options = { antialias: true, timestamps: false };
  const withoutWebGpu = () => delete Navigator.prototype.gpu;
  const pictures = [];
  for (const [build, prepare] of [
    ["webgpu", keepDevices],
    ["webgl", withoutWebGpu],
  ]) {
    const { page, errors, requested, picture } = await openPage(options, prepare);
    pictures.push(await picture({ copies: 5 }));
    const builds = requested.flatMap((url) => /(web\w+)_bg\.wasm/.exec(url)?.[1] ?? []);
    assert.deepEqual(builds, [build]);
    const [timing, cost] = await page.evaluate(async () => {
      return [window.rig.renderer.timing, await window.rig.show({ copies: 20 })];
    });
    assert.equal(timing, "completion");
    assert.ok(cost.gpuMs > 0);
    assert.deepEqual(errors, []);
    await page.close();
  }
  const blank = { data: pictures[0].data.map((_, at) => BACKGROUND[at % 4] ?? 255) };
  assert.ok(shareChanged(pictures[0], blank) > 0.2);
  assert.ok(shareChanged(pictures[0], pictures[1], 24) < 0.03);
});
