// The built demo as a school would serve it: plain files in a sub-folder, over plain http.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { root } from "../../scripts/lib/shell.js";
import { launchBrowser, pixelsOf } from "../support/browser.js";
import { RENDERER_WASM, countColor, openTab, until } from "../support/demo.js";
import { opened, revealAnswer } from "../support/lessons.js";

/** A name that is not localhost makes the page an insecure context. The browser maps it to loopback. */
const HOST = "classroom.test";
const FOLDER = "/year%209/games/";
const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1440, height: 900 };
/** Like many a school's server, this one does not know wasm's type. */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

let server, browser, base;

before(async () => {
  server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, base);
    const path = join(root, "www", "dist", pathname.slice(FOLDER.length) || "index.html");
    const body = pathname.startsWith(FOLDER) && (await readFile(path).catch(() => false));
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  base = `http://${HOST}:${server.address().port}${FOLDER}`;
  const flags = [`--host-resolver-rules=MAP ${HOST} 127.0.0.1`, "--no-proxy-server"];
  browser = await launchBrowser({ webgpu: false, flags });
});

after(async () => {
  await browser?.close();
  server?.close().closeAllConnections();
});

/** The test fails if the page logs an error or asks for anything outside its folder. */
async function newPage(t) {
  const page = await browser.newPage({ viewport: DESKTOP, reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(base) && !/^(blob|data):/.test(url)) faults.push(`asked for ${url}`);
  });
  await page.addInitScript(axe.source);
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

async function seriousFaults(page) {
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Checks a desktop in the light theme, and a phone in the dark one. */
async function audit(page) {
  for (const [viewport, colorScheme] of [
    [DESKTOP, "light"],
    [PHONE, "dark"],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme="${colorScheme}"]`).waitFor();
    await until(`${page.url()} fits ${viewport.width} px`, () =>
      page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    );
    assert.deepEqual(await seriousFaults(page), [], `${page.url()}, ${colorScheme}`);
  }
}

test("the playground and the mesh run with no secure context, in both themes", async (t) => {
  const page = await newPage(t);
  await page.goto(base);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await page.locator("canvas#map[data-map]").waitFor();
  await audit(page);
  await openTab(page, "Downloads");
  await audit(page);
  await openTab(page, "Frames");
  await page.getByText("WebGL2").first().waitFor();
  await audit(page);

  const walls = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme="${colorScheme}"]`).waitFor();
    await until(`the walls are ${colorScheme}`, async () => {
      const picture = await pixelsOf(page.locator("canvas#map"));
      return (await countColor(page, picture, "--wall")) > 5000;
    });
    walls.push(
      await page.evaluate(() => getComputedStyle(document.body).getPropertyValue("--wall")),
    );
  }
  assert.notEqual(walls[0], walls[1]);
});

test("every lesson is fit for a class", async (t) => {
  const page = await newPage(t);
  await page.goto(`${base}lessons.html`);
  await opened(page, "pvs");
  const links = await page
    .locator("#course a[title]")
    .evaluateAll((all) => all.map(({ href }) => href));
  assert.ok(links.length >= 8);
  for (const link of links) {
    await page.goto(link);
    await opened(page, new URL(link).hash.slice(1));
    await revealAnswer(page);
    await audit(page);
  }
  await page.getByRole("link", { name: "Next: Summary" }).click();
  await page.locator(".summary").waitFor();
  await audit(page);
});

test("the experiments are fit for a class", async (t) => {
  const page = await newPage(t);
  await page.goto(`${base}experiments.html`);
  await page.getByRole("button", { name: /^Run/ }).first().waitFor();
  await audit(page);
});

test("the audit does find a serious fault", async (t) => {
  const page = await newPage(t);
  await page.goto(`${base}lessons.html`);
  await page.evaluate(() => document.body.append(document.createElement("select")));
  assert.deepEqual(await seriousFaults(page), ["select-name: <select></select>"]);
});

test("the map runs when the renderer cannot load", async (t) => {
  const page = await newPage(t);
  await page.route(RENDERER_WASM, (route) => route.fulfill({ body: "not wasm" }));
  await page.goto(base);
  await openTab(page, "Frames");
  await page
    .getByText(/could not load the wasm/)
    .first()
    .waitFor();
  await page.locator("canvas#map[data-map]").waitFor();
});
