// The demo's mesh panel, as a visitor uses it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";

import { launchBrowser, pixelsOf, serveDemo } from "../support/browser.js";
import { dataPath, needsData } from "../support/data.js";
import { shareChanged, watchErrors } from "./mesh-pixels.js";

const BUNNY_TRIANGLES = 69_451;
const PATIENCE_MS = 90_000;

let server;
before(async () => (server = await serveDemo()));
after(() => server.close());

function shareOf({ data }, matches) {
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (matches(...data.subarray(at, at + 3))) count++;
  return count / (data.length / 4);
}
const isTeal = (red, green, blue) => green > red + 40 && blue > red + 40;
const isClay = (red, _, blue) => red > blue + 25;
const isGold = (red, green, blue) => red > green && green > blue + 40;

/**
 * Moves the detail slider and films the canvas, on a clock that gives each frame 25 ms however slow
 * the machine is. Returns how much the picture changed with each frame, and in all.
 */
const filmChange = (page, detail) =>
  page.evaluate(async (detail) => {
    const FILMED_FRAMES = 10;
    const [canvas, slider] = ["#mesh", "#detail"].map((id) => document.querySelector(id));
    const frames = () => Number(document.querySelector("#frame-rate").dataset.frames);
    const film = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {
      willReadFrequently: true,
    });
    const [realRequest, firstFrame, pictures] = [requestAnimationFrame, frames(), []];
    const startMs = (window.filmedUntilMs =
      Math.max(window.filmedUntilMs ?? 0, performance.now()) + 100);
    await new Promise((resolve) => {
      window.requestAnimationFrame = (callback) =>
        realRequest(() => {
          const frame = frames() - firstFrame;
          callback((window.filmedUntilMs = startMs + 25 * frame));
          if (frames() - firstFrame === frame) return;
          // A canvas can be read only in the task that drew it.
          film.drawImage(canvas, 0, 0);
          pictures.push(film.getImageData(0, 0, canvas.width, canvas.height).data);
          if (pictures.length === 1) {
            slider.value = detail;
            slider.dispatchEvent(new Event("input"));
          }
          if (pictures.length > FILMED_FRAMES) resolve();
        });
    });
    window.requestAnimationFrame = realRequest;
    const distance = (a, b) =>
      a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;
    const steps = pictures.slice(1).map((picture, at) => distance(picture, pictures[at]));
    return { steps, whole: distance(pictures[0], pictures.at(-1)) };
  }, detail);

for (const [backend, webgpu] of [
  [/with WebGPU/, true],
  [/fell back to WebGL2/, false],
]) {
  describe(webgpu ? "on WebGPU" : "without WebGPU", () => {
    let browser, page, errors;

    const numberAt = async (selector, name) =>
      Number(await page.getAttribute(selector, `data-${name}`));
    const untilBetween = (selector, name, low, high) =>
      page.waitForFunction(
        ([selector, name, low, high]) => {
          const value = Number(document.querySelector(selector)?.dataset[name]);
          return value >= low && value <= high;
        },
        [selector, name, low, high],
      );
    const untilTriangles = (low, high) => untilBetween("#triangles", "count", low, high);

    /** Two frames may be queued, so the third from now means that the first is done. */
    async function picture() {
      const clip = await page.evaluate(async () => {
        const canvas = document.querySelector("#mesh");
        canvas.scrollIntoView();
        const { dataset } = document.querySelector("#frame-rate");
        for (let last = Number(dataset.frames) + 3; Number(dataset.frames) < last;) {
          // A geomorph's end is drawn one frame after it is uploaded.
          if (dataset.morphing === "1") last = Number(dataset.frames) + 4;
          await new Promise(requestAnimationFrame);
        }
        return canvas.getBoundingClientRect().toJSON();
      });
      // Of the page, since a picture of an element first waits several frames for it to be still.
      return pixelsOf({ screenshot: () => page.screenshot({ clip }) });
    }

    async function setDetail(detail) {
      await page.selectOption("#controller", "off");
      await page.fill("#detail", String(detail));
    }

    async function drop(name, text) {
      const dataTransfer = await page.evaluateHandle(
        ([name, text]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], name));
          return transfer;
        },
        [name, text],
      );
      await page.dispatchEvent("#mesh", "drop", { dataTransfer });
    }

    before(async () => {
      browser = await launchBrowser({ webgpu });
      page = await browser.newPage({ viewport: { width: 360, height: 640 } });
      page.setDefaultTimeout(PATIENCE_MS);
      errors = watchErrors(page);
      await page.goto(server.url);
      // Few pixels leave time for triangles, even on a busy machine.
      await page.addStyleTag({ content: "#mesh { width: 150px !important }" });
      await page.locator("#mesh").evaluate((canvas) => canvas.scrollIntoView());
      await untilTriangles(1, Infinity);
    });
    after(() => browser?.close());

    test("it opens on a turning knot, and says what draws it", async () => {
      assert.match(await page.textContent("#backend"), backend);
      assert.ok((await numberAt("#triangles", "max")) >= BUNNY_TRIANGLES);
      await setDetail(0.15);
      const first = await picture();
      assert.ok(shareOf(first, isTeal) > 0.02 && shareOf(first, isGold) > 0.02);
      assert.ok(shareChanged(first, await picture()) > 0.02);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    });

    test("reduced motion stills it; the wireframe, a drag and the keys change it", async () => {
      await page.emulateMedia({ reducedMotion: "reduce" });
      await page.waitForSelector("#turn:not(:checked)");
      const still = await picture();
      await page.check("#wireframe");
      assert.ok(shareChanged(still, await picture()) > 0.03);
      await page.uncheck("#wireframe");
      assert.equal(shareChanged(still, await picture()), 0);

      const { x, y } = await page.locator("#mesh").boundingBox();
      await page.mouse.move(x + 40, y + 40);
      await page.mouse.down();
      await page.mouse.move(x + 100, y + 60);
      await page.mouse.up();
      const dragged = await picture();
      assert.ok(shareChanged(still, dragged) > 0.1);
      await page.press("#mesh", "ArrowLeft");
      assert.ok(shareChanged(dragged, await picture()) > 0.1);
    });

    test("geomorphing spreads a change of level over frames; without it, it pops", async () => {
      await page.selectOption("#target-fps", "120");
      await setDetail(0.1);
      await picture();
      for (const detail of [0, 0.1]) {
        const { steps, whole } = await filmChange(page, detail);
        assert.ok(whole > 1, `the levels differ by ${whole}`);
        assert.ok(steps.filter((step) => step > whole / 20).length >= 6, `${steps} of ${whole}`);
        assert.ok(Math.max(...steps) < whole * 0.4, `${steps} of ${whole}`);
      }
      await page.uncheck("#geomorph");
      const { steps, whole } = await filmChange(page, 0);
      assert.deepEqual(
        steps.filter((step) => step > 0),
        [whole],
      );
      await page.check("#geomorph");
    });

    test("a damaged file is refused, and the mesh stays", async () => {
      const max = await numberAt("#triangles", "max");
      await drop("broken.ply", "ply\nformat ascii 1.0\nelement vertex 3\n");
      await page
        .getByRole("alert")
        .getByText(/broken\.ply.*cut short/)
        .waitFor();
      await page.getByRole("button", { name: "Dismiss" }).click();
      assert.ok(shareOf(await picture(), isTeal) > 0.02);
      assert.equal(await numberAt("#triangles", "max"), max);
    });

    test(`an ${webgpu ? "OBJ" : "STL"} file is drawn too`, async () => {
      const corners = ["-1 -1 0", "1 -1 0", "1 1 0", "-1 1 0"];
      const rows = (word, count) =>
        corners
          .slice(0, count)
          .map((corner) => `${word} ${corner}\n`)
          .join("");
      const stl = `solid\nfacet normal 0 0 1\nouter loop\n${rows("vertex", 3)}endloop\nendfacet\nendsolid\n`;
      const [name, text, triangles] = webgpu
        ? ["square.obj", `${rows("v", 4)}f 1 2 3 4\n`, 2]
        : ["HALF.STL", stl, 1];
      await drop(name, text);
      await untilBetween("#triangles", "max", triangles, triangles);
      assert.ok(shareOf(await picture(), isClay) > 0.05);
    });

    test("a dropped bunny is drawn, and comes back whole from any level", needsData, async () => {
      await drop("bunny.ply", readFileSync(dataPath("meshes", "stanford-bunny.ply"), "utf8"));
      await untilTriangles(BUNNY_TRIANGLES, BUNNY_TRIANGLES);
      const full = await picture();
      assert.ok(shareOf(full, isTeal) < 0.001);
      assert.ok(shareOf(full, isClay) > 0.1, "the bunny is clay");

      await setDetail(0);
      await untilTriangles(1, 500);
      const changed = shareChanged(full, await picture());
      assert.ok(changed > 0.02 && changed < 0.3, `${changed} of the pixels changed`);
      await setDetail(1);
      await untilTriangles(BUNNY_TRIANGLES, BUNNY_TRIANGLES);
      assert.ok(shareChanged(full, await picture()) < 0.002);
    });

    // The controllers do not know the backend, so the paper's two are run on one only.
    for (const controller of webgpu ? ["governor"] : ["governor", "pid", "fixed-step"]) {
      test(`${controller}: detail falls when the load rises, and returns`, async () => {
        await page.selectOption("#target-fps", "10");
        await setDetail(0.2);
        await page.selectOption("#controller", controller);
        await untilTriangles(2000, Infinity);

        await page.fill("#load", "70");
        await untilBetween("#load-value", "copies", 10, Infinity);
        await untilTriangles(1, 1000);
        await page.fill("#load", "0");
        await untilTriangles(2000, Infinity);
      });
    }

    test("nothing is drawn out of view", async () => {
      const framesAfter = (refreshes) =>
        page.evaluate(async (count) => {
          while (count--) await new Promise(requestAnimationFrame);
          return document.querySelector("#frame-rate").dataset.frames;
        }, refreshes);
      await page.evaluate(() => scrollTo(0, 0));
      assert.equal(await framesAfter(4), await framesAfter(12));
    });

    test("the console shows no error", () => assert.deepEqual(errors, []));
  });
}
