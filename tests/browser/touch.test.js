// Fingers on the map of a phone. One page serves every test, to keep them quick.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { importFromDemo } from "../support/demo-modules.js";
import {
  RENDERER_WASM,
  dataOf,
  dragOnMap,
  dropFile,
  onPage,
  openTab,
  settled,
  startDemo,
  touchPath,
  until,
} from "../support/demo.js";

const { readScenario, writeScenario } = await importFromDemo("playground/scenario/format.ts");

const FIELD = {
  name: "Field",
  map: { grid: { width: 40, height: 40, blocked: new Uint8Array(1600) } },
  visionRadius: 12,
  tileRadius: 1,
  maxSpeed: 6,
  zones: [{ kind: "hostile", x: 10, y: 30, radius: 6, visionRadius: 16 }],
  objects: [{ id: 0, kind: "enemy", x: 12, y: 8 }],
  importance: { fighting: { enemy: 1 } },
  players: {
    bots: {
      count: 2,
      movement: "still",
      seed: 1,
      starts: [
        { player: 0, x: 4, y: 4 },
        { player: 1, x: 32, y: 20 },
      ],
    },
  },
  policies: ["guaranteed"],
  battery: 1,
  selected: 0,
  activity: "fighting",
  budgetShare: 1,
  linkBytesPerSecond: 1_000_000,
  planner: "distance",
};

const cleanups = [];
let demo, page, errors;
before(async () => {
  demo = await startDemo({ webgpu: false });
  ({ page, errors } = await demo.visit(
    { after: (cleanup) => cleanups.push(cleanup) },
    {
      viewport: { width: 360, height: 740 },
      hasTouch: true,
      isMobile: true,
      reducedMotion: "reduce",
      prepare: (page) => page.route(RENDERER_WASM, () => {}),
    },
  ));
  await dropFile(page, "field", await writeScenario(FIELD));
  await page.locator("canvas#map[data-map=Field]").waitFor();
});
after(async () => {
  for (const cleanup of cleanups) await cleanup();
  await demo?.close();
});

const pickTool = (name) => page.getByRole("radio", { name }).check();
const shifted = ({ x, y }, dx, dy) => ({ x: x + dx, y: y + dy });

async function savedScenario() {
  await settled(page);
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save file" }).click();
  return readScenario(readFileSync(await (await saving).path()));
}

test("a tap near a player selects it, drops the last tip and keeps the downloads", async () => {
  const received = async () => Number((await dataOf(page.locator("#received"))).receivedBytes);
  await openTab(page, "Downloads");
  await page.locator("#pause").click();
  await until("a model has come", received);
  await page.locator("#pause").click();
  const [object, player] = await onPage(page, FIELD.objects[0], { x: 32, y: 20 });
  await touchPath(page, [object]);
  await page.locator("#object-tip").getByText("Enemy").waitFor();
  await touchPath(page, [shifted(player, 18, 0)]);
  await settled(page);
  assert.equal(await page.locator("#object-tip").textContent(), "");
  assert.equal((await savedScenario()).selected, 1);
  assert.ok((await received()) > 0);
});

test("a tap that slides still places a player", async () => {
  await pickTool("Player");
  for (const [dx, dy] of [
    [8, 0],
    [0, -8],
  ]) {
    const [place] = await onPage(page, { x: 20 + dx, y: 32 });
    await touchPath(page, [place], [shifted(place, dx / 2, dy / 2)], [shifted(place, dx, dy)]);
    await settled(page);
  }
  assert.equal((await savedScenario()).players.bots.count, 4);
});

test("the Safe tool draws its own zone from a hostile one's rim", async () => {
  await pickTool("Safe");
  await dragOnMap(page, { x: 10, y: 24 }, { x: 10, y: 19 }, { touch: true });
  const [hostile, safe] = (await savedScenario()).zones;
  assert.deepEqual([hostile, safe.kind], [FIELD.zones[0], "safe"]);
});

test("two fingers pan in any direction, even at the greatest zoom", async () => {
  await pickTool("Move");
  const [middle] = await onPage(page, { x: 20, y: 20 });
  const fingers = (halfPx, dx = 0, dy = 0) =>
    [-halfPx, halfPx].map((side) => shifted(middle, side + dx, dy));
  const view = async () => {
    await settled(page);
    const { cellPx, originX, originY } = await dataOf(page.locator("canvas#map"));
    return [Number(cellPx), Number(originX), Number(originY)];
  };
  await touchPath(page, fingers(10), fingers(60), fingers(150));
  for (const [dx, dy] of [
    [40, 0],
    [-40, 0],
    [0, 40],
    [-30, -30],
  ]) {
    const [cellPx, x, y] = await view();
    const steps = [0.25, 0.5, 0.75, 1].map((share) => fingers(40, share * dx, share * dy));
    await touchPath(page, fingers(40), ...steps);
    const gaps = (await view()).map((value, at) => value - [cellPx, x + dx, y + dy][at]);
    assert.ok(
      gaps.every((gap) => Math.abs(gap) < 1),
      `${[dx, dy]} is off by ${gaps}`,
    );
  }
  assert.deepEqual(errors, []);
});
