// The demo's mesh panel, as a visitor uses it. What does not depend on the backend runs on one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";

import { ProgressiveMesh, init } from "hexnap";
import { generateShape, init as initSim } from "hexnap/sim";
import { PNG } from "pngjs";

import { ModelMaker } from "../support/bake.js";
import { launchBrowser, serveDemo } from "../support/browser.js";
import { dataPath, needsData } from "../support/data.js";
import { openTab } from "../support/demo.js";
import { picture as solidPicture, texturedSquare } from "../support/textures.js";
import { installFilm } from "./frames-page.js";
import { installGpuTools, shareChanged, unpack, watchErrors } from "./mesh-pixels.js";

const BUNNY_TRIANGLES = 69_451;
const PATIENCE_MS = 90_000;
const CORNERS = ["-1 -1 0", "1 -1 0", "1 1 0", "-1 1 0"];
const rows = (word, corners) => corners.map((corner) => `${word} ${corner}\n`).join("");
const SQUARE_OBJ = `${rows("v", CORNERS)}f 1 2 3 4\n`;
const HALF_STL = `solid\nfacet normal 0 0 1\nouter loop\n${rows("vertex", CORNERS.slice(0, 3))}endloop\nendfacet\nendsolid\n`;

let server, browser, page, errors, requested;
before(async () => {
  server = await serveDemo();
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.close()]));

function shareOf({ data }, matches) {
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (matches(...data.subarray(at, at + 3))) count++;
  return count / (data.length / 4);
}
const isTeal = (red, green, blue) => green > red + 40 && blue > red + 40;
const isClay = (red, _, blue) => red > blue + 25;
const isGold = (red, green, blue) => red > green && green > blue + 40;

/** With reduced motion the whole page starts paused, and draws only what a test asks for. */
async function openPanel({ hidesWebGpu }) {
  page = await browser.newPage({ viewport: { width: 360, height: 640 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  errors = watchErrors(page);
  requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.addInitScript(installGpuTools, hidesWebGpu);
  await page.addInitScript(installFilm);
  await page.goto(server.url);
  await page.addStyleTag({ content: "#mesh { width: 120px !important }" });
  await page.locator("#mesh").waitFor({ state: "attached" });
}

const frames = () => page.evaluate(() => window.film.frames());
const rest = () => page.evaluate(() => window.film.rest());
async function lookAtMesh() {
  await openTab(page, "Frames");
  await page.locator("#mesh").evaluate((mesh) => mesh.scrollIntoView({ block: "end" }));
}
const numberAt = async (selector, name) =>
  Number(await page.getAttribute(selector, `data-${name}`));
const untilBetween = (selector, name, low, high) =>
  page.evaluate(
    ([selector, name, low, high]) => {
      const { dataset } = document.querySelector(selector);
      return window.gpu.until(() => dataset[name] >= low && dataset[name] <= high);
    },
    [selector, name, low, high],
  );
const untilTriangles = (low, high) => untilBetween("#triangles", "count", low, high);
const picture = async () => unpack(await page.evaluate(() => window.film.picture()));
const pictureAfter = async (count) =>
  unpack(await page.evaluate((count) => window.film.pictureAfter(count), count));
/** Clicks without waiting several frames for the element to be still. */
const click = (selector) => page.dispatchEvent(selector, "click");

/** The picture after an action, which must itself ask for a frame. */
async function pictureFrom(action) {
  const count = await frames();
  await action();
  await pictureAfter(count);
  return picture();
}

async function setDetail(detail) {
  await page.selectOption("#controller", "off");
  await page.fill("#detail", String(detail));
}

async function whilePlaying(action) {
  await click("#mesh-pause");
  try {
    await action();
  } finally {
    await click("#mesh-pause");
  }
}

function drop(name, content) {
  return page.evaluate(
    async ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      const bytes = await (await fetch(`data:;base64,${base64}`)).blob();
      dataTransfer.items.add(new File([bytes], name));
      const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      document.querySelector("#mesh").dispatchEvent(event);
    },
    [name, Buffer.from(content).toString("base64")],
  );
}

async function saved(button) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(button)]);
  return readFileSync(await download.path());
}

const lose = (options) =>
  page.evaluate((options) => window.gpu.lose(document.querySelector("#mesh"), options), options);

function testsOfEveryBackend(backend) {
  test("it starts when it is seen, on a knot, and says what draws it", async () => {
    await rest();
    assert.deepEqual(
      requested.filter((url) => /webg\w+_bg|build\.worker/.test(url)),
      [],
    );
    await lookAtMesh();
    await untilTriangles(BUNNY_TRIANGLES, Infinity);
    assert.match(await page.textContent("#backend"), backend);
    assert.equal(await page.textContent("#frame-rate"), "paused");
    await pictureFrom(() => setDetail(0.1));
    await lookAtMesh();
    const clip = await page.locator("#mesh").boundingBox();
    const shown = PNG.sync.read(await page.screenshot({ clip }));
    assert.ok(shareOf(shown, isTeal) > 0.02 && shareOf(shown, isGold) > 0.02);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  test("geomorphing spreads a change of level over frames; without it, it pops", async () => {
    const change = (detail) => page.evaluate((to) => window.film.changeDetail(to), detail);
    await page.selectOption("#target-fps", "120");
    await whilePlaying(async () => {
      for (const detail of [0, 0.1]) {
        const { steps, whole } = await change(detail);
        assert.ok(whole > 1, `the levels differ by ${whole}`);
        assert.ok(steps.filter((step) => step > whole / 20).length >= 6, `${steps} of ${whole}`);
        assert.ok(Math.max(...steps) < whole * 0.4, `${steps} of ${whole}`);
      }
      await click("#geomorph");
      const { steps, whole } = await change(0);
      assert.deepEqual(
        steps.filter((step) => step > 0),
        [whole],
      );
      await click("#geomorph");
    });
  });

  test("a device lost while paused is replaced, and shows the same level", async () => {
    const original = await pictureFrom(() => setDetail(0.1));
    await rest();
    const count = await frames();
    await lose();
    assert.equal(shareChanged(original, await pictureAfter(count), 0), 0);
    assert.match(await page.textContent("#backend"), backend);
  });
}

describe("on WebGPU", () => {
  before(() => openPanel({ hidesWebGpu: false }));
  after(() => page.close());
  testsOfEveryBackend(/with WebGPU/);

  test("the wireframe, a drag and the keys change the picture", async () => {
    const still = await picture();
    assert.ok(shareChanged(still, await pictureFrom(() => click("#wireframe"))) > 0.03);
    assert.equal(shareChanged(still, await pictureFrom(() => click("#wireframe"))), 0);

    await lookAtMesh();
    const { x, y } = await page.locator("#mesh").boundingBox();
    const dragged = await pictureFrom(async () => {
      await page.mouse.move(x + 30, y + 30);
      await page.mouse.down();
      await page.mouse.move(x + 90, y + 50);
      await page.mouse.up();
    });
    assert.ok(shareChanged(still, dragged) > 0.1);
    const turned = await pictureFrom(() => page.press("#mesh", "ArrowLeft"));
    assert.ok(shareChanged(dragged, turned) > 0.1);
  });

  test("it follows the page's pause, turns only if asked, and rests out of view", async () => {
    const pausePage = (detail) =>
      page.evaluate((detail) => {
        document.dispatchEvent(new CustomEvent("hexnap-pause", { detail }));
      }, detail);
    const laterPicture = async () => pictureAfter((await frames()) + 6);
    const still = await picture();
    await pausePage(false);
    assert.equal(shareChanged(still, await laterPicture()), 0);
    await click("#turn");
    assert.ok(shareChanged(still, await laterPicture()) > 0.02);

    await openTab(page, "Sleep");
    await rest();
    await lookAtMesh();
    await laterPicture();
    await pausePage(true);
    await rest();
    assert.equal(await page.textContent("#mesh-pause"), "Play mesh");
  });

  test("the frames played are saved as a table, and the plots as a picture", async () => {
    const [heading, ...lines] = String(await saved("#save-frame-log"))
      .trim()
      .split("\r\n");
    assert.equal(heading, "time_ms,work_ms,triangles,copies,target_fps,controller");
    const table = lines.map((line) => line.split(","));
    assert.deepEqual(
      table.slice(0, 3).map(([timeMs]) => timeMs),
      ["0", "25", "50"],
    );
    const [, workMs, ...others] = table.at(-1);
    assert.ok(workMs > 0);
    assert.deepEqual(others, [String(await numberAt("#triangles", "count")), "0", "120", "off"]);

    const plots = PNG.sync.read(await saved("#save-frame-plots"));
    const isLimit = (red, _, blue) => red > blue + 60;
    const isCurve = (...rgb) => Math.max(...rgb) < 60;
    assert.ok(plots.width > 1000 && shareOf(plots, isLimit) > 0 && shareOf(plots, isCurve) > 0);
  });

  test("a damaged file is refused, a build can be cancelled, and the mesh stays", async () => {
    const original = await picture();
    await drop("broken.ply", "ply\nformat ascii 1.0\nelement vertex 3\n");
    await page
      .getByRole("alert")
      .getByText(/broken\.ply.*cut short/)
      .waitFor();

    // The builder is kept waiting for the readers, with the file in its memory.
    const builder = page.waitForEvent("worker", (worker) => /build\.worker/.test(worker.url()));
    requested.length = 0;
    await page.route(/import_bg.*wasm$/, (route) => {
      if (!requested.some((url) => /build\.worker/.test(url))) return route.continue();
    });
    await drop("square.obj", SQUARE_OBJ);
    const ended = (await builder).waitForEvent("close");
    await page.locator('progress[value="0.1"]').waitFor();
    await page.getByRole("button", { name: /^Cancel.*square\.obj/ }).dispatchEvent("click");
    await ended;
    await page.unrouteAll();
    assert.equal(shareChanged(original, await picture(), 0), 0);
  });

  test("OBJ and STL files are drawn, and as much of a stream as there is", async () => {
    for (const [name, text, triangles] of [
      ["square.obj", SQUARE_OBJ, 2],
      ["HALF.STL", HALF_STL, 1],
    ]) {
      await drop(name, text);
      await untilBetween("#triangles", "max", triangles, triangles);
      assert.ok(shareOf(await picture(), isClay) > 0.05);
    }

    await Promise.all([init(), initSim()]);
    const mesh = ProgressiveMesh.build(generateShape({ triangles: 3000 }));
    const bytes = mesh.toBytes();
    await drop("knot.hxpm", bytes.subarray(0, bytes.length / 2));
    await untilBetween("#triangles", "max", 500, mesh.maxTriangles - 500);
    assert.match(await page.textContent("#mesh-name"), /knot\.hxpm, which is cut short/);
    assert.ok(shareOf(await picture(), isTeal) > 0.02);
  });

  test("its button opens a glTF with its own files, and names any that is missing", async () => {
    const image = await solidPicture(4, () => [0, 160, 160])
      .png()
      .toBuffer();
    const json = JSON.parse(texturedSquare([image]));
    const data = Buffer.from(json.buffers[0].uri.split(",")[1], "base64");
    json.buffers[0].uri = "Square%20data.bin";
    json.images[0].uri = "textures/teal.png";
    const gltf = ["square.gltf", JSON.stringify(json)];
    const open = async (...files) => {
      const [chooser] = await Promise.all([
        page.waitForEvent("filechooser"),
        page.getByRole("button", { name: "Open a model…" }).click(),
      ]);
      const given = ([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) });
      await chooser.setFiles(files.map(given));
    };

    await open(gltf);
    await page.getByRole("alert").getByText("it needs Square data.bin").waitFor();
    await open(gltf, ["square data.bin", data]);
    await page.getByText("shown without textures/teal.png").waitFor();
    await open(gltf, ["square data.bin", data], ["teal.png", image]);
    await page.getByText("shown without").waitFor({ state: "hidden" });
    assert.ok(shareOf(await picture(), isTeal) > 0.05);
  });

  test("a GLB dropped on the mesh is a model, and a cut one is refused", async () => {
    const maker = new ModelMaker();
    maker.node("knot", maker.primitive(generateShape({ triangles: 3000 })));
    const glb = await maker.glb();
    await drop("cut.glb", glb.subarray(0, glb.length - 500));
    await page.getByRole("alert").getByText("cut short").waitFor();
    await drop("knot.glb", glb);
    await page.getByText("Showing knot.glb").waitFor();
    assert.ok(shareOf(await picture(), isTeal) > 0.02);
  });

  test("a dropped bunny is drawn, and comes back whole from any level", needsData, async () => {
    await drop("bunny.ply", readFileSync(dataPath("meshes", "stanford-bunny.ply")));
    await untilTriangles(BUNNY_TRIANGLES, BUNNY_TRIANGLES);
    const full = await pictureAfter(0);
    assert.ok(shareOf(full, isTeal) < 0.001);
    assert.ok(shareOf(full, isClay) > 0.1, "the bunny is clay");

    await setDetail(0);
    await untilTriangles(1, 500);
    const changed = shareChanged(full, await pictureAfter(0));
    assert.ok(changed > 0.02 && changed < 0.3, `${changed} of the pixels changed`);
    await setDetail(1);
    await untilTriangles(BUNNY_TRIANGLES, BUNNY_TRIANGLES);
    assert.ok(shareChanged(full, await pictureAfter(0)) < 0.002);
  });

  test("the console shows no error", () => assert.deepEqual(errors, []));
});

describe("without WebGPU", () => {
  before(() => openPanel({ hidesWebGpu: true }));
  after(() => page.close());
  testsOfEveryBackend(/fell back to WebGL2/);

  test("a context that stays lost is given up; with no other, it says so and can try again", async () => {
    // Only a device that has finished a frame is restarted, and two frames may be queued.
    await picture();
    await picture();
    const original = await picture();
    await page.evaluate(() => {
      const { prototype } = HTMLCanvasElement;
      const { getContext } = prototype;
      window.gpu.lose(document.querySelector("#mesh"), { restores: false });
      const lost = document.querySelector("#mesh");
      prototype.getContext = function (kind, options) {
        const isRefused = kind === "webgl2" && this !== lost && !window.isMended;
        return isRefused ? null : getContext.call(this, kind, options);
      };
    });
    await page.getByText("This browser cannot draw the mesh").waitFor();
    await page.evaluate(() => (window.isMended = true));
    const count = await frames();
    await page.getByRole("button", { name: "Try again" }).dispatchEvent("click");
    assert.equal(shareChanged(original, await pictureAfter(count), 0), 0);
  });

  test("each controller fits the detail to the device, as the load rises and falls", async (t) => {
    // A frame at 10 fps then has time for 10,000 triangles.
    await page.evaluate(() => window.film.simulateDevice(0.01));
    await page.selectOption("#target-fps", "10");
    for (const controller of ["governor", "pid", "fixed-step"]) {
      await t.test(controller, () =>
        whilePlaying(async () => {
          await page.selectOption("#controller", controller);
          await untilTriangles(2500, 10_000);
          await page.fill("#load", "70");
          await untilBetween("#load-value", "copies", 10, Infinity);
          await untilTriangles(1, 1000);
          await page.fill("#load", "0");
          await untilTriangles(2500, 10_000);
        }),
      );
    }
  });

  test("one falsely short frame does not lift the limit on copies", async () => {
    await page.selectOption("#controller", "governor");
    await page.fill("#load", "100");
    await whilePlaying(async () => {
      await untilBetween("#load-value", "copies", 10, Infinity);
      const longestMs = await page.evaluate(() => window.film.longestAfterFalseReading(30));
      assert.ok(longestMs > 100 && longestMs <= 250, `${longestMs} ms`);
    });
  });

  test("the console shows no error", () => assert.deepEqual(errors, []));
});
