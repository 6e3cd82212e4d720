import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";
import { World, init } from "hexnap";
import { generateDungeon, init as initSim, simulate } from "hexnap/sim";
import { PNG } from "pngjs";

import { makeMission } from "../../workloads/mission/level.js";
import { play } from "../../workloads/mission/play.js";
import { launchBrowser, serveDemo } from "../support/browser.js";
import { countColor } from "../support/demo.js";
import { downloadFrom } from "../support/download.js";
import { fitted, openCoursePage } from "../support/lessons.js";

let server, browser;
before(async () => {
  await Promise.all([init(), initSim()]);
  server = await serveDemo();
  browser = await launchBrowser({ webgpu: false });
});
after(async () => {
  await browser?.close();
  await server?.close();
});

/** One experiment alone on a phone, as in a course page. */
async function visit(t, id, settings = "", prepare) {
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const errors = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await prepare?.(page);
  await page.goto(`${server.url}experiments.html?embed&${settings}#${id}`);
  return { page, section: page.locator(`#${id}`) };
}

/** Waits for the run, and gives its CSV as an object for each row. */
async function resultsOf(section) {
  await section
    .and(section.page().locator('[data-state="done"], [data-state="stopped"]'))
    .waitFor();
  assert.equal(await section.page().getByRole("alert", { includeHidden: true }).textContent(), "");
  const { bytes } = await downloadFrom(section.getByRole("button", { name: "Save CSV" }));
  const [header, ...rows] = String(bytes)
    .trim()
    .split("\r\n")
    .map((line) => line.match(/(?<=^|,)("[^"]*"|[^,]*)/g));
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

test("the radio experiment gives the library's figures, and a plot saves", async (t) => {
  const { page, section } = await visit(t, "arivu", "vision=10&seconds=30&seed=5");
  const rows = await resultsOf(section);
  assert.equal(rows.length, 5 * 8);
  const grid = generateDungeon({ width: 128, height: 128, seed: 5 });
  const { outcomes } = simulate({
    world: World.fromGrid(grid, { visionRadius: 10, tileRadius: 1 }).toBytes(),
    bots: { players: 16, seed: 5, durationMs: 30_000 },
    scheduler: { maxSpeed: 6, roundTripMs: 0 },
    policies: ["paper-fps", "guaranteed"],
  });
  for (const { name, score, energy } of outcomes.slice(1)) {
    const row = rows.find(({ players, policy }) => players === "16" && policy === name);
    assert.equal(Number(row.missed_share), score.missedShare);
    assert.equal(Number(row.modelled_energy_saved_share), energy["paper-card"].saving);
  }

  const { name, bytes } = await downloadFrom(section.getByRole("button", { name: "PNG" }).first());
  assert.equal(name, "arivu-energy-saved-modelled-by-policy.png");
  const picture = PNG.sync.read(bytes);
  // Far more than the legend's swatch.
  for (const colour of ["--accent", "--warn"]) {
    assert.ok((await countColor(page, picture, colour)) > 2000);
  }

  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  assert.deepEqual(
    violations.filter(({ impact }) => /serious|critical/.test(impact)),
    [],
  );
});

test("the streaming experiment gives what the benchmark's mission gives", async (t) => {
  const { section } = await visit(t, "streaming", "levels=1&budget=0.1&link=5");
  const options = { policy: "paper", kbitPerSecond: [5000], budget: 0.1 };
  const { presentShare, deliveredBytes } = await play(makeMission(1), options);
  const rows = (await resultsOf(section)).filter(({ policy }) => policy === "paper");
  const last = (name) => Number(rows.findLast(({ measure }) => measure === name).mean);
  assert.equal(last("share of importance present"), presentShare);
  assert.equal(last("megabytes by second"), deliveredBytes / 1e6);
});

test("a run can be cancelled and started again, and too much gain swings", async (t) => {
  const { page, section } = await visit(t, "ajme", "low=0.1", (page) =>
    page.route(/experiment\.worker/, () => {}, { times: 1 }),
  );
  await page.getByRole("progressbar").waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();
  await section.getByText("Stopped.").waitFor();

  await section.getByRole("slider", { name: "Gain B" }).fill("0.5");
  const rows = await resultsOf(section);
  const lateSpread = (name) => {
    const levels = rows
      .filter(({ controller }) => controller.includes(name))
      .map(({ level }) => level);
    return Math.max(...levels.slice(-10)) - Math.min(...levels.slice(-10));
  };
  assert.equal(lateSpread("Gain A (0.1)"), 0);
  assert.ok(lateSpread("Gain B (0.5)") > 10);
  assert.match(page.url(), /high=0\.5/);
});

test("the HTML under Embed shows one experiment as it is set, in a frame that fits", async (t) => {
  const { page, section } = await visit(t, "ajme");
  await page.goto(`${server.url}experiments.html?seconds=30#ajme`);
  await section.getByLabel("Display").selectOption("phone");
  await section.getByText("Embed", { exact: true }).click();
  const html = await section.getByLabel("HTML to embed").inputValue();
  assert.match(html, /experiments\.html\?embed&amp;display=phone#ajme" title="Can a game/);
  await section.getByLabel("All the experiments").check();
  const whole = await section.getByLabel("HTML to embed").inputValue();
  assert.match(whole, /\?embed&amp;seconds=30&amp;display=phone"/);

  await openCoursePage(t, page, html);
  const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
  await frame.getByRole("status").getByText("never shows more than 60 fps").waitFor();
  assert.equal(await frame.locator("section:visible").count(), 1);
  await fitted(frame);
});

test("a refused seed does not stay in its box", async (t) => {
  const { page, section } = await visit(t, "arivu", "seed=7", (page) =>
    page.route(/experiment\.worker/, () => {}),
  );
  const [seed, alert] = [section.getByLabel("Seed"), page.locator("#problem [role=alert]")];
  await seed.fill("-1");
  await seed.blur();
  assert.equal(await seed.inputValue(), "7");
  assert.match(await alert.textContent(), /seed was not changed.*whole number/);
  await seed.fill("8");
  await seed.blur();
  assert.equal(await alert.textContent(), "");
});
