// How to run each of the manual's blocks that is not a whole Node program or a list of commands.
// Keys are the ids that `manual.js` gives.
//
// before, after  Code around the block: what it assumes, and what must then hold
// follows        The block whose program comes first
// replace        A text in the block, and what to run in its place
// inPage         It needs a DOM, a GPU or the page's address, so it runs in a browser
// savedAs        It is a file that another block loads
// reader         A Node program that reads the sample, which it has as `sample`
// excerptOf      The source file that it quotes
// runBy          The test that runs it from an installed tarball

import { BLOCKS } from "./manual.js";
import { freePort } from "./waiting.js";

const GAME = `
  import { until } from "../../tests/support/snippet-game.js";
  import * as fake from "../../tests/support/snippet-game.js";`;
const THREE_GAME = `
  import { until } from "/tests/support/snippet-game.js";
  import { camera, drawn, player, renderer, scene } from "/tests/browser/snippet-stage.js";
  import * as stage from "/tests/browser/snippet-stage.js";`;
const PAGE = `import { until } from "/tests/support/snippet-game.js";`;

const GOVERNED_SCENE = {
  inPage: true,
  before: `${THREE_GAME} stage.addKnot();`,
  after: `
    const hasKnob = (name) => steering.governor.knobs.some((knob) => knob.name === name);
    await until(() => drawn() > 0 && lod.drawnTriangles > 0);
    await until(() => hasKnob("triangles") && hasKnob("pixelRatio"));
    await until(() => document.querySelector("body > :not(canvas)"));`,
};
const SLOW_DISPLAY = `${GAME} const { requestAnimationFrame } = fake.display(25);`;
const SERVED_KNIGHT = `
  import { bakery } from "../../tests/support/bake.js";
  import { tailRig } from "../../tests/support/rigs.js";
  const [oven, rig] = [bakery(), tailRig({ bones: 24 })];
  rig.json.animations[1].name = "Idle";
  const [{ file }] = oven.bake(oven.save("knight.gltf", rig.gltf()));
  globalThis.fetch = async (url, { headers }) => {
    const [, first, last] = /(\\d+)-(\\d*)/.exec(headers?.Range) ?? [];
    return new Response(file.slice(first, last ? +last + 1 : Infinity), { status: first ? 206 : 200 });
  };`;

/** The README names a port, so that it can be pasted. Its test takes a free one. */
const README_PORT = ["8080", String(await freePort())];

export const PLANS = {
  "README.md#start-from-a-gltf-level js 1": {
    replace: README_PORT,
    before: GAME,
    after: `await until(() => sockets.address());`,
  },
  "README.md#start-from-a-gltf-level js 2": {
    replace: README_PORT,
    follows: "README.md#start-from-a-gltf-level js 1",
    before: `
      import { PerspectiveCamera, Scene } from "three";
      globalThis.WebSocket = (await import("ws")).WebSocket;
      globalThis.fetch = async (url) => new Response(readFileSync("public" + url));
      const [scene, camera] = [new Scene(), new PerspectiveCamera()];
      const renderer = { setAnimationLoop: (frame) => setInterval(() => frame(performance.now()), 16) };
      let others = new Map();
      const draw = (seen) => (others = seen);`,
    after: `
      await until(() => camera.position.y > 1.5 && scene.getObjectByProperty("isMesh", true));
      camera.position.x += 0.25;
      const rival = new QuietSocket("ws://127.0.0.1:" + sockets.address().port);
      setInterval(() => rival.position && rival.tick(rival.position), 50);
      await until(() => others.get(2)?.z === 2 && hub.peers.get(1).position.x === 2.25);`,
  },
  "docs/guides.md#fewer-packets js 1": { savedAs: "step.js" },
  "docs/guides.md#fewer-packets js 2": {
    before: `${GAME} let port = 0;`,
    after: `port = (await until(() => sockets.address())).port;`,
  },
  "docs/guides.md#fewer-packets js 3": {
    follows: "docs/guides.md#fewer-packets js 2",
    before: `
      globalThis.WebSocket = (await import("ws")).WebSocket;
      const requestAnimationFrame = (frame) => setTimeout(() => frame(performance.now()), 16);
      const stick = { x: 1, y: 0 };
      let drawn = {};
      const draw = (own, others) => (drawn = { own, other: others.get(2) });`,
    after: `
      await until(() => drawn.own?.x > 11 && link.isQuiet);
      stick.x = 0;
      const rival = new QuietSocket("ws://127.0.0.1:" + port, { step });
      setInterval(() => (rival.input([0, 1]), rival.tick()), 50);
      await until(() => drawn.other?.y > 51 && hub.peers.get(1).position.x === drawn.own.x);`,
  },
  "docs/guides.md#fewer-bytes js 1": {
    inPage: true,
    before: THREE_GAME,
    after: `await oak.done; renderer.render(scene, camera); await until(() => drawn() > 1000);`,
  },
  "docs/guides.md#fewer-bytes js 2": {
    inPage: true,
    before: THREE_GAME,
    after: `await town.idle(); await until(() => town.get(1));`,
  },
  "docs/stream-scene.md#streaming-a-scene js 1": {
    inPage: true,
    before: THREE_GAME,
    after: `await until(() => town.get(1) && drawn() > 0);`,
  },
  "docs/guides.md#steady-frames js 1": GOVERNED_SCENE,

  "docs/install.md#node js 1": { runBy: "tests/package/tarball/node.js" },
  "docs/install.md#a-module-script html 1": { runBy: "tests/package/tarball/browser.js" },
  "docs/install.md#a-classic-script html 1": { runBy: "tests/package/tarball/browser.js" },

  "docs/ws.md#replication js 1": {
    before: `${GAME}
      import { QuietServer } from "hexnap/ws";
      const scheduler = await fake.openField();`,
    after: `
      const { link } = await fake.joinOnLoopback(hub, { x: 10, y: 50 });
      await until(() => link.replica.own?.health === 100);
      const heard = new Promise((resolve) => link.on("message", resolve));
      scheduler.add(9, { client: false });
      scheduler.update(9, { x: 12, y: 50 }, performance.now());
      const rival = { id: 9, position: { x: 12, y: 50 } };
      shoot(rival);
      if (!(await heard).shotBy) throw new Error("no shot was heard");`,
  },
  "docs/ws.md#movement js 1": {
    before: `${GAME}
      import { QuietServer } from "hexnap/ws";
      const scheduler = await fake.openField();
      const slideAlongWalls = ({ x, y }, { dx }) => ({ x: Math.min(x + dx, 10.1), y });`,
    after: `
      const { link, peer } = await fake.joinOnLoopback(hub, { x: 10, y: 50 });
      link.input({ dx: 0.25 });
      await until(() => Math.abs(peer.position.x - 10.1) < 1e-4);`,
  },
  "docs/simulate.md#radio json 1": {
    reader: `
      import { init, shortestUsefulSleepMs } from "hexnap";
      await init();
      assert.equal(shortestUsefulSleepMs(JSON.parse(sample)), 200);`,
  },
  "docs/maps.md#engine-areas json 1": {
    reader: `
      import { init, readAreas } from "hexnap/import";
      await init();
      assert.deepEqual([...readAreas(sample).visible], [1, 2]);`,
  },
  "docs/files.md#recorded-matches csv 1": {
    reader: `
      import { init, readTrace } from "hexnap/import";
      await init();
      const { names, tickMs, jumped } = readTrace(sample);
      assert.deepEqual([names, tickMs, [...jumped]], [["blue", "red"], 50, [0, 0, 1, 0]]);`,
  },
  "docs/formats.md#manifest json 1": {
    reader: `
      import { readManifest } from "hexnap/loader";
      const whole = sample.replaceAll("…", "0".repeat(60));
      assert.deepEqual(readManifest(whole), JSON.parse(whole));`,
  },

  "docs/loader.md#the-loader js 1": {
    inPage: true,
    before: PAGE,
    after: `await loader.idle(); await until(() => loader.status(1) === "complete");`,
  },
  "docs/bake.md#baking-a-model js 1": {
    inPage: true,
    before: THREE_GAME,
    after: `await truck.done; await until(() => drawn() > 0 && truck.lod.drawnTriangles > 0);`,
  },
  "docs/bake.md#loading js 1": {
    inPage: true,
    before: `${PAGE} import { loadScene } from "hexnap/three";`,
    after: `await until(() => tree.receivedBytes > 20_000 && tree.progress.bytes === tree.progress.totalBytes);`,
  },
  "docs/animations.md#animations js 1": {
    before: SERVED_KNIGHT,
    after: `
      mixer.update(0.5);
      if (knight.scene.getObjectByName("panel").position.length() === 0) throw new Error("at rest");`,
  },
  "docs/engines.md#baked-models-in-other-engines js 1": {
    before: `${SERVED_KNIGHT}
      import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
      import { Logger } from "@babylonjs/core/Misc/logger.js";
      import { Scene } from "@babylonjs/core/scene.js";
      Logger.LogLevels = Logger.ErrorLogLevel;
      const scene = new Scene(new NullEngine());`,
    after: `
      const isWhole = file.length > 50_000 && bytes.length === file.length;
      if (!isWhole || scene.animationGroups.length !== 6) throw new Error("it is not all there");`,
  },
  "docs/mesh.md#streaming js 1": { follows: "docs/mesh.md#progressive-mesh js 1" },
  "docs/mesh.md#building-in-a-worker js 1": { follows: "docs/mesh.md#progressive-mesh js 1" },
  "docs/three.md#react-three-fiber js 1": { runBy: "tests/node/three-react.test.js" },
  "docs/three.md#drawing-only-what-the-walls-let-through js 1": {
    inPage: true,
    before: `${THREE_GAME} stage.addKnot();
      const fetch = () => globalThis.fetch("/tests/fixtures/world-triangles-v2.bin");`,
    after: `await until(() => (lod.update(camera, renderer), lod.world.smallestGap > 0));`,
  },
  "docs/three.md#holding-the-frame-rate js 1": GOVERNED_SCENE,

  "docs/frames.md#holding-the-frame-rate js 1": {
    before: `${SLOW_DISPLAY} let lowest = 1; const draw = (quality) => (lowest = Math.min(lowest, quality));`,
    after: `await until(() => lowest < 1);`,
  },
  "docs/frames.md#several-knobs js 1": {
    before: `${GAME}
      const governor = await fake.governor();
      const written = {};
      const setTriangles = (value) => (written.triangles = value);
      const setPixelRatio = (value) => (written.pixelRatio = value);`,
    after: `
      fake.display(25).loop((nowMs) => governor.frame(nowMs));
      await until(() => written.triangles < 70_000 && written.pixelRatio < 2);`,
  },
  "docs/frames.md#saver-mode js 1": {
    before: `${GAME} const governor = await fake.governor(); fake.drainBattery(0.1);`,
    after: `
      await until(() => governor.saverFps === 30);
      stop();
      await until(() => governor.saverFps === undefined);`,
  },
  "docs/frames.md#the-overlay js 1": {
    inPage: true,
    before: `${PAGE}
      import { Governor, init } from "hexnap";
      await init();
      const governor = new Governor({ targetFps: 60 });`,
    after: `await until(() => overlay.element.getBoundingClientRect().left > innerWidth / 2);`,
  },
  "docs/frames.md#in-a-worker js 1": {
    before: `${SLOW_DISPLAY}
      let lowest = 2;
      const setPixelRatio = (ratio) => (lowest = Math.min(lowest, ratio));
      const draw = () => {};`,
    after: `await until(() => lowest < 2);`,
  },
  "docs/frames.md#a-manager-in-a-worker js 1": {
    before: `${SLOW_DISPLAY}
      import { Worker } from "node:worker_threads";
      const game = { fps: 130, lod: 20 };`,
    after: `await until(() => game.lod < 20);`,
  },
  "docs/frames.md#a-manager-in-a-worker js 2": {
    savedAs: "manager.worker.js",
    before: `import { parentPort as self } from "node:worker_threads";`,
  },
  "docs/renderer.md#the-renderer js 1": {
    inPage: true,
    before: `${PAGE} document.body.append(document.createElement("canvas"));`,
    after: `await until(() => renderer.lastFrame?.triangles > 0);`,
  },
  "docs/demo.md#in-a-course-page html 1": {
    inPage: true,
    after: `
      const find = (selector) => document.querySelector("iframe").contentDocument.querySelector(selector);
      await until(() => find('#ajme[data-state="done"]') && find("[name=high]").value === "0.5");
      await until(() => !find("#arivu").checkVisibility());`,
    before: PAGE,
  },

  "examples/arena/README.md#1-bake-the-level-and-the-models ts 1": {
    excerptOf: "examples/arena/build.js",
  },
  "examples/arena/README.md#2-tell-each-player-only-what-it-could-see ts 1": {
    excerptOf: "examples/arena/src/server/hexnap.ts",
  },
  "examples/arena/README.md#3-move-at-once-and-let-the-server-check ts 1": {
    excerptOf: "examples/arena/src/page/main.ts",
  },
  "examples/arena/README.md#4-make-scores-and-crowns-entities ts 1": {
    excerptOf: "examples/arena/src/server/game.ts",
  },
  "examples/arena/README.md#5-open-doors-and-make-sounds ts 1": {
    excerptOf: "examples/arena/src/server/doors.ts",
  },
  "examples/arena/README.md#6-stream-the-castle-and-draw-what-shows ts 1": {
    excerptOf: "examples/arena/src/page/models.ts",
  },
};

/** A `js` block with all that its plan puts around it. */
export function programOf(id) {
  const { follows, replace, before, after } = PLANS[id] ?? {};
  const written = BLOCKS.find((block) => block.id === id).code;
  const code = replace ? written.replaceAll(...replace) : written;
  const first = follows ? programOf(follows) : "";
  // A server and its page may import the same name, which one module can do only once.
  const rest = code.replace(/^import .*\n/gm, (line) => (first.includes(line) ? "" : line));
  return [first, before, rest, after].filter(Boolean).join("\n");
}
