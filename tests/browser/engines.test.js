// A short pass over the package and the demo in WebKit, which is the iPhone's engine, and Firefox.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init, Scheduler, World } from "hexnap";
import { QuietServer } from "hexnap/ws";
import { WebSocketServer } from "ws";

import { serveDemo } from "../support/browser.js";
import { needsEngine, openEngine } from "../support/engines.js";
import { serveThreePage } from "../support/three-page.js";
import { until } from "../support/waiting.js";

const SCENE = "fixtures/scene-everything-v1.hexnap";
const sceneBytes = readFileSync(new URL(`../${SCENE}`, import.meta.url));
/** What each page of the demo holds once it has done its work. */
const DEMO_PAGES = {
  "lessons.html#pvs": ['[data-lesson="pvs"]', '.board[aria-busy="false"]'],
  "experiments.html": ['#arivu[data-state="done"]'],
  "index.html?embed#ready=two-storeys": ['canvas#map[data-map*="storey"]'],
  "index.html": ["canvas#map[data-map]", '[data-frames]:not([data-frames="0"])'],
};

/** Starts a game server that answers each message, and resolves to its address. */
async function serveGame(t) {
  await init();
  const map = { width: 100, height: 100, blocked: new Uint8Array(100 * 100) };
  const hub = new QuietServer(
    new Scheduler(World.fromGrid(map, { visionRadius: 20 }), { maxSpeed: 6 }),
  );
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket, request) => hub.accept(socket, request));
  hub.on("join", (peer) => peer.moveTo({ x: 10, y: 50 }));
  hub.on("message", (peer, text) => peer.send(`${text} at x ${peer.position.x}`));
  const loop = setInterval(() => hub.tick(performance.now(), () => null), 50);
  t.after(() => {
    clearInterval(loop);
    hub.close();
    sockets.close();
  });
  await once(sockets, "listening");
  return `ws://127.0.0.1:${sockets.address().port}`;
}

/** The game has its scene in a module, which the packaging tests write. */
function handle({ url }, response) {
  if (!url.endsWith("/game/src/baked.js")) return false;
  response.setHeader("content-type", "text/javascript");
  return response.end(`export const BAKED = [${sceneBytes.join()}];`);
}

/** Runs in a page of the demo. Some work waits until it is in view. */
function inspect(selectors) {
  document.querySelector("#arivu")?.scrollIntoView();
  document.querySelector('[role="tab"][aria-controls="frames"]')?.click();
  const alerts = document.querySelectorAll("[role=alert], #lesson-problem");
  return {
    problems: Array.from(alerts, ({ innerText }) => innerText.trim()).filter(Boolean),
    isReady: selectors.every((selector) => document.querySelector(selector)),
  };
}

for (const name of ["WebKit", "Firefox"]) {
  test(name, { ...needsEngine(name), timeout: 300_000 }, async (t) => {
    const { goto, evaluate } = await openEngine(t, name);
    const [files, demo] = await Promise.all([serveThreePage({ handle }), serveDemo()]);
    t.after(() => Promise.all([files.close(), demo.close()]));
    const call = async (action, ...args) =>
      (await import("/tests/browser/engines-page.js"))[action](...args);
    await goto(files.url);

    // The scene comes before the core, so that it fetches its own wasm.
    await t.test("a baked scene loads whole and is drawn", async () => {
      const drawn = await evaluate(call, "drawScene", `/tests/${SCENE}`);
      assert.deepEqual(drawn, { errors: [], bytes: sceneBytes.length, isDrawn: true });
    });

    await t.test("the core schedules", async () => {
      assert.deepEqual(await evaluate(call, "useCore"), { quiet: [90], seenByFirst: [20] });
    });

    await t.test("the package's Workers build a mesh, govern and decode", async () => {
      const scene = { triangles: 4039, isDecodedInWorker: true };
      const expected = { faults: [], isSimplified: true, governor: "overload", scene };
      assert.deepEqual(await evaluate(call, "useWorkers"), expected);
    });

    await t.test("a socket goes quiet, and wakes for a message", async (t) => {
      assert.equal(await evaluate(call, "chat", await serveGame(t)), "hello at x 10");
    });

    for (const [path, selectors] of Object.entries(DEMO_PAGES)) {
      await t.test(`the demo's ${path} works`, async () => {
        await goto(demo.url + path);
        await until(async () => {
          const { problems, isReady } = await evaluate(inspect, selectors);
          assert.deepEqual(problems, []);
          return isReady;
        });
      });
    }
  });
}
