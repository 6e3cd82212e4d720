// Doors and the players' screens, as a visitor meets them.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { pixelsOf } from "../support/browser.js";
import { importFromDemo } from "../support/demo-modules.js";
import {
  countColor,
  dragOnMap,
  onPage,
  placeOf,
  RENDERER_WASM,
  settled,
  startDemo,
  until,
} from "../support/demo.js";
import { gridScenario } from "../support/scenarios.js";

const { fragmentOf } = await importFromDemo("playground/scenario/link.ts");

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

/** Two players face each other through a gap of rows 8 to 11, in a wall at column 15. */
const GAP = { x: 15.5, y: 10 };
const blocked = new Uint8Array(31 * 20).map(
  (_, cell) => cell % 31 === 15 && Math.abs(cell / 31 - 10) > 2,
);
const starts = [12, 19].map((x, player) => ({ player, x, y: 10 }));
const HALLS = {
  ...gridScenario(),
  map: { grid: { width: 31, height: 20, blocked } },
  ...{ zones: [], objects: [], policies: ["guaranteed"], battery: 1, selected: 0 },
  players: { bots: { count: 2, movement: "still", seed: 1, starts } },
};

async function visit(t, scenario, options) {
  const url = demo.url + (await fragmentOf(scenario));
  const prepare = (page) => page.route(RENDERER_WASM, () => {});
  const { page, errors } = await demo.visit(t, {
    url,
    prepare,
    reducedMotion: "reduce",
    ...options,
  });
  t.after(() => assert.deepEqual(errors, []));
  return page;
}

const says = (page, words) => page.locator("#verdict").filter({ hasText: words }).waitFor();
const pick = (page, name) => page.getByRole("radio", { name, exact: true }).check();
const doorPixels = async (page) =>
  countColor(page, await pixelsOf(page.locator("canvas#map")), "--door");

test("a door is placed, opened, undone, kept through a reload and erased", async (t) => {
  const page = await visit(t, HALLS);
  const click = async (place) => {
    const [{ x, y }] = await onPage(page, place);
    await page.mouse.click(x, y);
    await settled(page);
  };
  await says(page, "player 2 is in sight");
  await page.getByRole("checkbox", { name: "Field of view" }).uncheck();
  await pick(page, "Door");
  await click(GAP);
  await says(page, "Player 1 sleeps");
  const shutPixels = await doorPixels(page);

  await pick(page, "Move");
  await click(GAP);
  await says(page, "player 2 is in sight");
  assert.match(await page.locator("#misses").innerText(), /A door opened unannounced/);
  assert.ok((await doorPixels(page)) < shutPixels / 3);
  await page.getByRole("button", { name: "Undo" }).click();
  await until("the door is shut", async () => (await doorPixels(page)) > shutPixels / 2);

  await page.reload();
  await says(page, "Player 1 sleeps");
  await dragOnMap(page, starts[0], GAP);
  await settled(page);
  assert.ok((await placeOf(page, 1)).x < 15, "nobody is put in a shut door");
  await pick(page, "Erase");
  await click({ x: GAP.x, y: 11 });
  await says(page, "player 2 is in sight");
});

test("on a phone, a tap works a door beside a player, and a camera sees over it", async (t) => {
  const doors = [{ cells: { x: 15, y: 8, width: 1, height: 4 }, isOpen: true }];
  const near = starts.map((start) => ({ ...start, x: [13.8, 19][start.player] }));
  const scenario = { ...HALLS, doors, players: { bots: { ...HALLS.players.bots, starts: near } } };
  const page = await visit(t, scenario, { viewport: { width: 360, height: 740 }, hasTouch: true });
  const [{ x, y }] = await onPage(page, GAP);
  await page.touchscreen.tap(x, y);
  await until("player 2 is hidden", async () => {
    return !(await page.locator("#verdict").innerText()).includes("is in sight");
  });
  const sight = page.getByLabel("Players see");
  await sight.selectOption({ label: "Screen, over walls" });
  await says(page, "player 2 is in sight");
  await sight.selectOption({ label: "Screen, walls hide" });
  await says(page, "Player 1 sleeps");
});
