// Opens the HTML reports of `hexnap simulate` from disk.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launchBrowser, pixelsOf } from "../support/browser.js";
import { scratchFolder } from "../support/scratch.js";
import { CLI } from "../support/cli.js";

const MAP_NAME = "<b>hall&amp;.map";
const PLAYER_NAME = "<i>Ann</i>";
const folder = scratchFolder();
let browser;

before(async () => {
  const cells = `${".".repeat(100)}\n`.repeat(8);
  writeFileSync(join(folder, MAP_NAME), `type octile\nheight 8\nwidth 100\nmap\n${cells}`);
  // Halfway through, the second player teleports next to the first, who is asleep.
  const rows = Array.from({ length: 210 }, (_, tick) => [
    `${tick * 50},${PLAYER_NAME},2,4,0,0,0,1,0`,
    `${tick * 50},Bob,${tick < 110 ? 98 : 4},4,0,0,0,1,${Number(tick === 110)}`,
  ]);
  const header = "t_ms,id,x,y,z,heading,area,alive,jump";
  writeFileSync(join(folder, "ambush.csv"), [header, ...rows.flat()].join("\n"));
  browser = await launchBrowser({ webgpu: false });
});
after(async () => {
  await browser?.close();
});

/** Also checks what every report owes: no request, no markup from a name, and a fit on a phone. */
async function openReport(t, flags) {
  const args = [CLI, "simulate", MAP_NAME, ...flags.split(" "), "--html", "report.html"];
  execFileSync(process.execPath, args, { cwd: folder, stdio: "pipe" });

  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  t.after(() => page.close());
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => errors.push(message.text()));
  const url = pathToFileURL(join(folder, "report.html")).href;
  await page.goto(url);
  assert.deepEqual([requests, errors], [[url], []]);

  assert.ok((await page.locator("dl").innerText()).includes(MAP_NAME));
  assert.equal(await page.locator("b, i, script").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const clipped = await page.locator(".chart text").evaluateAll((labels) =>
    labels
      .filter((label) => {
        const [inner, outer] = [label, label.closest("svg")].map((each) =>
          each.getBoundingClientRect(),
        );
        return inner.left < outer.left - 1 || inner.right > outer.right + 1;
      })
      .map((label) => label.textContent),
  );
  assert.deepEqual(clipped, []);
  return page;
}

/** Where the colour of a miss shows, in shares of the width. */
async function missesIn(locator) {
  const { width, data } = await pixelsOf(locator);
  const places = [];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] > 200 && data[at + 2] < 60) places.push(((at / 4) % width) / width);
  }
  return places;
}

test("a match's report marks a miss where it happened, in light and dark", async (t) => {
  const page = await openReport(t, "--trace ambush.csv --speed 6");
  assert.equal(await page.locator(".timeline").count(), 5);
  const lane = (policy) => page.locator(".timeline", { hasText: policy }).getByLabel(PLAYER_NAME);
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    const places = await missesIn(lane("guaranteed"));
    assert.ok(places.length > 0 && places.every((place) => Math.abs(place - 111 / 210) < 0.02));
    assert.deepEqual(await missesIn(lane("oracle")), []);
  }
  assert.equal(backgrounds.size, 2);

  await page.getByLabel("Zoom in").check();
  assert.ok((await lane("oracle").boundingBox()).width > 3000);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("the paper's report plots every policy and every estimate", async (t) => {
  const page = await openReport(t, "--paper --players 2,4,8 --seconds 10");
  assert.match(await page.locator(".warning").innerText(), /measured on hardware/);
  assert.equal(await page.locator(".chart polyline").count(), 2 * (4 + 4));
});
