// The example as a user has it: copied out of the checkout, and built against the release's tarball.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { Scheduler, World, init } from "hexnap";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { runnerImport } from "vite";

import { writeTarball } from "../../scripts/lib/release.js";
import { root } from "../../scripts/lib/shell.js";
import { newProject, run } from "../package/user.js";
import { launchBrowser, pixelsOf } from "../support/browser.js";
import { seeded } from "../support/random.js";
import { until } from "../support/waiting.js";

const PATIENCE_MS = 90_000;
const copy = newProject();
const read = (path) => readFileSync(join(copy, path));
const source = async (path) => (await runnerImport(join(copy, "src", path))).module;

let server, url, browser, page, errors;

before(async () => {
  const flags = ["--offline", "--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
  await run(copy, "npm", ["install", ...flags, writeTarball(copy)]);
  const filter = (path) => !["dist", "node_modules"].includes(basename(path));
  cpSync(join(root, "examples/arena"), copy, { recursive: true, filter });
  // There is no network, so the other packages that the example names come from the checkout.
  const { dependencies, devDependencies } = JSON.parse(read("package.json"));
  for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
    const link = join(copy, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    if (name !== "hexnap") symlinkSync(join(root, "node_modules", name), link, "junction");
  }
  await run(copy, "npm", ["run", "build"]);

  server = spawn(process.execPath, [join(copy, "dist/main.js"), "--port", "0", "--bots", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  [url] = /http:\S+/.exec((await once(server.stdout, "data"))[0]);
  browser = await launchBrowser({ webgpu: false });
});

afterEach(() => page?.close());

after(async () => {
  await browser?.close();
  server?.kill();
});

/** Opens the game. A frame holds up the page for `window.frameMs`, as on a very slow device. */
async function visit(prepare) {
  page = await browser.newPage({ viewport: { width: 200, height: 150 } });
  page.setDefaultTimeout(PATIENCE_MS);
  errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.addInitScript(() => {
    const request = requestAnimationFrame;
    const slowly = (draw) => (nowMs) => {
      for (const endMs = performance.now() + (window.frameMs ?? 0); performance.now() < endMs;);
      draw(nowMs);
    };
    // At full rate the software renderer would take every core.
    window.requestAnimationFrame = (draw) =>
      setTimeout(() => request(slowly(draw)), window.frameMs ? 0 : 200);
  });
  await prepare?.();
  await page.goto(url);
  await page.addStyleTag({ content: ".card, #stomp { opacity: 0 }" });
}

const eventually = (ask) => until(ask, PATIENCE_MS);
const notice = () => page.locator("#notice").textContent();
const hasLoaded = () => eventually(async () => (await notice()) === "");
const flipSwitch = () => page.locator("#switch").evaluate((input) => input.click());

/** The castle is mostly sandstone, and the empty sky has none. */
async function showsCastle() {
  const { data } = await pixelsOf(page);
  let warm = 0;
  for (let at = 0; at < data.length; at += 4) warm += data[at] > data[at + 2] + 20;
  return warm > data.length / 40;
}

/** A column of the panel, once it is filled. */
async function figures(column) {
  const cells = page.locator(`#figures td:nth-of-type(${column})`);
  await eventually(async () => !(await cells.allTextContents()).includes("–"));
  const values = (await cells.allTextContents()).map((text) => +text.replaceAll(",", ""));
  const [packets, bytes, models, triangles, frames, energy] = values;
  return { packets, bytes, models, triangles, frames, energy };
}

test("a 503 at the start is tried again, with a message that stays until it works", async () => {
  const refusals = new Map([
    ["level.world", 1],
    [".wasm", 1],
    ["manifest.json", 3],
    ["level.hexnap", 2],
  ]);
  await visit(async () => {
    await page.route("**/*", (route) => {
      const [name, left] = [...refusals].find(([end]) => route.request().url().endsWith(end)) ?? [];
      if (!left) return route.continue();
      refusals.set(name, left - 1);
      return route.fulfill({ status: 503 });
    });
  });
  await eventually(async () => /Trying again/.test(await notice()));
  await hasLoaded();
  assert.deepEqual([...refusals.values()], [0, 0, 0, 0]);
  await eventually(showsCastle);
  assert.deepEqual(errors, []);
});

test("a flip during a cut keeps the picture moving, and is done when the link is back", async () => {
  await visit();
  await hasLoaded();
  await eventually(showsCastle);
  await page.context().setOffline(true);
  await flipSwitch();
  await eventually(async () => /Trying again/.test(await notice()));

  const still = (await pixelsOf(page)).data;
  await page.keyboard.down("ArrowLeft");
  await eventually(async () => {
    const { data } = await pixelsOf(page);
    return data.filter((value, at) => Math.abs(value - still[at]) > 30).length > data.length / 20;
  });
  await page.keyboard.up("ArrowLeft");
  assert.ok(await showsCastle());
  assert.match(await notice(), /Trying again/);

  await page.context().setOffline(false);
  await hasLoaded();
  assert.ok((await figures(2)).triangles > 0);
  assert.ok(await showsCastle());
  assert.deepEqual(errors, []);
});

test("at two frames a second, the panel has Off's true packet rate, and On costs less", async () => {
  await visit();
  await hasLoaded();
  await page.evaluate(() => (window.frameMs = 500));
  await page.waitForTimeout(4000);
  const on = await figures(1);
  await flipSwitch();
  await figures(2);
  await page.waitForTimeout(4000);
  const off = await figures(2);

  // A radio that never dozes takes 141 mW, and a little for its packets.
  assert.ok(off.energy > 125 && off.energy < 146, `${off.energy} mW`);
  assert.ok(off.frames < 3, `${off.frames} frames a second`);
  // The server sends a snapshot in each of its 20 ticks a second.
  assert.ok(off.packets > 16 && off.packets < 23, `${off.packets} packets a second`);
  for (const row of ["packets", "bytes", "models", "triangles", "energy"]) {
    assert.ok(on[row] > 0 && on[row] < off[row], `${row}: ${on[row]} on, ${off[row]} off`);
  }
  assert.deepEqual(errors, []);
});

test("with no WebGL the page says so, and joins no game", async () => {
  let sockets = 0;
  await visit(async () => {
    page.on("websocket", () => sockets++);
    await page.addInitScript(() => {
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (kind, options) {
        return kind.startsWith("webgl") ? null : getContext.call(this, kind, options);
      };
    });
  });
  assert.match(await notice(), /needs WebGL/);
  assert.equal(await page.locator("#link").textContent(), "Not connected");
  assert.equal(sockets, 0);
});

test("no screen shape shows a rival who is not in the player's set", async () => {
  await init();
  const { fitCamera, placeCamera } = await source("page/stage.ts");
  const { BODY, EYE_HEIGHT, RUN_SPEED } = await source("shared/rules.ts");
  const { cells, doors, floorsAt } = await source("shared/level.ts");
  const { inputFor, step } = await source("shared/movement.ts");
  const world = World.fromBytes(read("dist/public/level.world"));
  const random = seeded(20);
  for (const { name } of doors) world.setDoor(name, random() < 0.5);
  // A few strides in one direction leave many imps pressed against a wall.
  const floors = cells.filter(
    (cell) => cell.sign !== "D" && floorsAt(cell.x, cell.z).includes(cell),
  );
  const imps = Array.from({ length: 80 }, () => {
    const data = inputFor(2 * Math.PI * random(), 1);
    let place = floors[Math.floor(random() * floors.length)];
    for (let stride = 0; stride < 4; stride++) place = step(place, { data });
    return { x: place.x, y: place.y, z: place.z };
  });
  const scheduler = new Scheduler(world, {
    maxSpeed: RUN_SPEED,
    eyeHeight: EYE_HEIGHT,
    body: BODY,
  });
  for (const [id, place] of imps.entries()) {
    scheduler.add(id);
    scheduler.update(id, place, 0);
  }
  scheduler.tick(0);

  const camera = new THREE.PerspectiveCamera();
  let [shown, unsent] = [0, 0];
  for (const [id, me] of imps.entries()) {
    const set = new Set(scheduler.relevant(id));
    for (const [other, { x, y, z }] of imps.entries()) {
      if (other === id) continue;
      unsent += !set.has(other);
      for (const aspect of [1 / 4, 390 / 844, 1.6, 32 / 9, 20]) {
        fitCamera(camera, aspect);
        placeCamera(camera, { ...me, heading: Math.atan2(z - me.z, x - me.x) + 2 * random() - 1 });
        const [angle, height] = [2 * Math.PI * random(), BODY.top * random()];
        const part = new THREE.Vector3(
          BODY.radius * Math.cos(angle),
          height,
          BODY.radius * Math.sin(angle),
        );
        const spot = part.add({ x, y, z }).clone().project(camera);
        if (spot.toArray().some((share) => Math.abs(share) > 1)) continue;
        // A pixel's ray starts on the near plane, which must not have passed through a wall.
        const start = spot.setZ(-1).unproject(camera);
        assert.ok(world.lineIsClear(...camera.position, ...start));
        if (!world.lineIsClear(...start, ...part)) continue;
        shown++;
        assert.ok(set.has(other), `${id} sees ${other} at an aspect of ${aspect}`);
      }
    }
  }
  assert.ok(shown > 500 && unsent > 3000, `${shown} shown, ${unsent} pairs not sent`);
  scheduler.free();
  world.free();
});

test("an imp stays inside the body that the server allows for, in every clip", async () => {
  const { BODY } = await source("shared/rules.ts");
  const glb = new Uint8Array(read("dist/art/imp.glb")).buffer;
  const { scene, animations } = await new GLTFLoader().parseAsync(glb, "");
  assert.deepEqual(
    animations.map(({ name }) => name),
    ["Idle", "Run", "Stomp"],
  );
  const point = new THREE.Vector3();
  for (const clip of animations) {
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(clip).play();
    for (let share = 0; share < 1; share += 1 / 12) {
      mixer.setTime(share * clip.duration);
      scene.updateMatrixWorld();
      for (const mesh of scene.getObjectsByProperty("isSkinnedMesh", true)) {
        for (let index = 0; index < mesh.geometry.attributes.position.count; index++) {
          const { x, y, z } = mesh.getVertexPosition(index, point);
          if (Math.hypot(x, z) > BODY.radius || y > BODY.top)
            assert.fail(`${clip.name}: ${[x, y, z]}`);
        }
      }
    }
    mixer.stopAllAction();
  }
});
