// The lessons' answers and the experiments' summaries, held against the figures that they describe.

import assert from "node:assert/strict";
import { before, test } from "node:test";

import { World, init } from "hexnap";
import { generateDungeon, init as initSim, simulate } from "hexnap/sim";

import { seeded } from "../../workloads/random.js";
import { importFromDemo } from "../support/demo-modules.js";

before(() => Promise.all([init(), initSim()]));

const numbersIn = (text) => text.match(/\d+(\.\d+)?/g).map(Number);

test("the knapsack's answer agrees with trying every bag, wherever the player stands", async () => {
  const { answer } = await importFromDemo("lessons/knapsack/answer.ts");
  const { IMPORTANCE, VISION_RADIUS, startingLevel } = await importFromDemo(
    "lessons/knapsack/level.ts",
  );
  const random = seeded(1);
  const kindsOfAnswer = new Set();
  for (let round = 0; round < 200; round++) {
    const player = { x: 12 + 86 * random(), y: 12 + 76 * random() };
    const [activity, budgetMb] = [round % 2 ? "fighting" : "exploring", 2 + (round % 15)];
    const level = { ...startingLevel(), player, activity, budgetMb };
    const inView = level.things.filter(
      ({ x, y }) => Math.hypot(x - player.x, y - player.y) <= VISION_RADIUS,
    );
    const worth = ({ kind }) => IMPORTANCE[activity][kind];
    const sum = (bag, measure) => bag.reduce((total, thing) => total + measure(thing), 0);
    const bags = inView
      .reduce((bags, thing) => bags.flatMap((bag) => [bag, [...bag, thing]]), [[]])
      .filter((bag) => sum(bag, ({ megabytes }) => megabytes) <= budgetMb);

    const text = answer(level);
    const star = inView.find(({ kind }) => text.includes(kind));
    assert.equal(worth(star), Math.max(...inView.map(worth)), text);
    const [withStar, without] = [true, false].map((holds) =>
      Math.max(
        ...bags
          .filter((bag) => bag.some(({ kind }) => kind === star.kind) === holds)
          .map((bag) => sum(bag, worth)),
      ),
    );
    const [kindOfAnswer] = /not here|do not fit|use better|use as well/.exec(text);
    kindsOfAnswer.add(kindOfAnswer);
    const [isTrue, figures] = {
      "not here": [withStar >= without, [star.megabytes, withStar, without]],
      "do not fit": [star.megabytes > budgetMb, [star.megabytes]],
      "use better": [withStar < without, [withStar, without, star.megabytes]],
      "use as well": [withStar === without, [withStar, without, star.megabytes]],
    }[kindOfAnswer];
    assert.ok(isTrue, text);
    assert.deepEqual(numbersIn(text).slice(0, figures.length), figures, text);
  }
  assert.ok(kindsOfAnswer.size >= 3);
});

test("the frame-rate experiment says that a controller swings only if it does", async () => {
  const { ajme } = await importFromDemo("experiments/ajme.ts");
  const run = (choices) => ajme({ low: "0.1", load: "1", ...choices }, () => {});
  for (const display of ["paper", "phone"]) {
    for (const high of ["0.01", "0.1", "0.2", "0.5"]) {
      for (const load of ["1", "2", "0.5"]) {
        const { summary, charts } = run({ display, high, load });
        const levels = charts[0].series[2].points.slice(-4).map(([, level]) => level);
        const zigzags = [1, 2].every(
          (at) => (levels[at] - levels[at - 1]) * (levels[at + 1] - levels[at]) < 0,
        );
        const ending = summary[2].split("After the change").at(-1);
        assert.equal(ending.includes("swings"), zigzags, `${display}: ${summary[2]}`);
        if (!zigzags) assert.match(ending, new RegExp(`at level ${levels.at(-1)}\\. In all`));
      }
    }
  }
  // 30 fps is 29 too few, so the gain takes off 15 or 16 levels at once, and none comes back.
  assert.match(
    run({ display: "phone", high: "0.5" }).summary.at(-1),
    /Gain B \(0\.5\) leave detail unused/,
  );
});

test("the radio experiment explains a curve that rises, and a missed respawn", async () => {
  const { arivu } = await importFromDemo("experiments/arivu.ts");
  const choices = { map: "dungeon", movement: "erratic", vision: "10", seconds: "120", seed: "1" };
  const { summary, charts } = arivu(choices, () => {});
  assert.match(summary[2], /^Guaranteed.* misses up to .*respawns/);
  const [more, fewer] = numbersIn(summary.at(-1));
  const oracle = new Map(charts[0].series.at(-1).points);
  assert.ok(more > fewer && oracle.get(more) > oracle.get(fewer));

  const grid = generateDungeon({ width: 128, height: 128, seed: 1 });
  const { outcomes } = simulate({
    world: World.fromGrid(grid, { visionRadius: 10, tileRadius: 1 }).toBytes(),
    bots: { players: 32, movement: "erratic", seed: 1, durationMs: 120_000 },
    scheduler: { maxSpeed: 6, roundTripMs: 0 },
    policies: ["guaranteed"],
  });
  const { score } = outcomes.find(({ name }) => name === "guaranteed");
  assert.ok(score.missedShare > 0);
  assert.equal(score.unexcusedMisses, 0, "every miss follows a jump");
});

test("a rare miss is not rounded to nothing", async () => {
  const { summarize } = await importFromDemo("experiments/arivu-summary.ts");
  const curve = (name, missedShare) => ({
    name,
    trials: [{ players: 2, saving: 0.5, missedShare }],
  });
  const [rule] = summarize([curve("A rule", 0.0002), curve("Oracle", 0)], "walkers");
  assert.match(rule, /misses up to <0\.1% of contacts/);
});
