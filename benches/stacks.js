// The bytes of a whole game on real sockets: the usual stack, beside each of hexnap's adapters.
// Colyseus runs one server in a process, so each match has a process of its own.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";

import { World, init } from "hexnap";

import { needsData } from "../tests/support/data.js";
import { median } from "../tests/support/timing.js";
import { rayTest, readLevel, readMatch } from "./lib/levels.js";
import {
  atMost,
  excerpt,
  isQuick,
  percent,
  region,
  rounded,
  skipWithout,
  target,
  targets,
  whole,
} from "./lib/report.js";
import {
  colyseusWithReplicator,
  colyseusWithSchema,
  startColyseus,
  usualStack,
} from "./lib/stacks/colyseus.js";
import { scriptOf, standingScript } from "./lib/stacks/game.js";
import { play } from "./lib/stacks/play.js";
import { wsWithReplicator } from "./lib/stacks/ws.js";
import { mean, sum } from "./lib/stats.js";

skipWithout(needsData);

const [TICKS, STANDING_TICKS] = isQuick ? [200, 100] : [1800, 400];
const MATCHES = ["oa_dm1.bots08", "oa_dm1.bots16", "czest3ctf.bots08", "czest3ctf.bots16"];
const STANDING_MATCH = "oa_dm1.bots16";
const STACKS = [
  { name: "The usual stack", open: usualStack },
  { name: "`hexnap/ws`, replicator", open: wsWithReplicator, replicates: true },
  { name: "`hexnap/colyseus`, replicator", open: colyseusWithReplicator, replicates: true },
  { name: "`hexnap/colyseus`, schema", open: colyseusWithSchema },
];

/** Gives a run of each stack on the match, and maybe one of each with its players standing. */
async function playMatch(name) {
  await init();
  const corners = await readLevel(name.split(".")[0]);
  const positions = Float32Array.from(corners.flatMap((corner) => corner.toArray()));
  const world = World.fromTriangles({ positions }, { smallestGap: 16 });
  const script = scriptOf(readMatch(name).frames.slice(0, TICKS), rayTest(corners));
  const port = await startColyseus();
  const playAll = async (script) => {
    const runs = [];
    for (const { open } of STACKS) runs.push(await play(open, script, { world, port }));
    // Stacks differ a little in where they take a hearer to be.
    for (const { shots } of runs) assert.ok(shots >= 0.99 * runs[0].shots, "shots were lost");
    return runs;
  };
  const runs = await playAll(script);
  const standing =
    name === STANDING_MATCH && (await playAll(standingScript(script, STANDING_TICKS)));
  return { name, runs, standing };
}

async function inProcess(name) {
  const child = fork(new URL(import.meta.url), ["--match", name, ...process.argv.slice(2)]);
  const failure = once(child, "exit").then(([code]) => {
    throw new Error(`the match ${name} ended with status ${code}`);
  });
  const [result] = await Promise.race([once(child, "message"), failure]);
  child.disconnect();
  return result;
}

const bytesOf = ({ up, down }) => up.bytes + down.bytes;

function report(matches) {
  const { standing } = matches.find((match) => match.standing);
  const pooled = (stack, measure) => sum(matches.map(({ runs }) => measure(runs[stack])));
  const rows = STACKS.map(({ name, replicates }, stack) => {
    const { up, down, playerSeconds } = standing[stack];
    return {
      name,
      replicates,
      rates: matches.map(({ runs }) => bytesOf(runs[stack]) / runs[stack].playerSeconds),
      upShare: pooled(stack, (run) => run.up.bytes) / pooled(stack, bytesOf),
      share: pooled(stack, bytesOf) / pooled(0, bytesOf),
      worst: Math.max(...matches.map(({ runs }) => bytesOf(runs[stack]) / bytesOf(runs[0]))),
      packets: matches.flatMap(({ runs }) => runs[stack].up.packets),
      shots: pooled(stack, (run) => run.shots),
      standing: [up, down].map(({ packets }) => packets.length / playerSeconds),
    };
  });
  const ours = rows.slice(1);
  const worstOf = (measure) => Math.max(...ours.map(measure));
  const quiet = matches.map(({ name, runs }) => `${percent(runs[1].quietShare)} of \`${name}\``);
  region(
    "stacks",
    excerpt(
      rows.map((row) => ({
        "Bytes a second for a player": row.name,
        ...Object.fromEntries(MATCHES.map((name, at) => [`\`${name}\``, whole(row.rates[at])])),
        Pooled: percent(row.share),
        "Of it, uplink": percent(row.upShare, 0),
        "Shots heard": whole(row.shots),
        "A client's packet: median, mean": `${median(row.packets)}, ${rounded(mean(row.packets))}`,
        "Standing: packets a second up, down": row.standing.map((it) => rounded(it, 2)).join(", "),
      })),
      {
        without: [
          "`oa_dm1.bots16`",
          "`czest3ctf.bots08`",
          "Shots heard",
          "A client's packet: median, mean",
          "Standing: packets a second up, down",
        ],
      },
    ),
    `With \`hexnap/ws\`, links are quiet for ${quiet.join(", ")}.`,
    targets([
      ...ours
        .filter(({ replicates }) => replicates)
        .map(({ name, share }) => target(`${name}: at most 40%`, percent(share), share <= 0.4)),
      atMost(
        "Any adapter over the usual stack, on its worst match",
        worstOf(({ worst }) => worst),
        1,
      ),
      atMost(
        "Bytes of an awake client's packet",
        worstOf(({ packets }) => median(packets)),
        20,
      ),
      atMost(
        "Packets a second either way, 16 standing",
        worstOf((row) => Math.max(...row.standing)),
        2,
      ),
    ]),
  );
}

if (process.argv[2] === "--match") {
  process.on("disconnect", () => process.exit());
  process.send(await playMatch(process.argv[3]));
} else {
  report(await Promise.all(MATCHES.map(inProcess)));
}
