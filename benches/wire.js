// A match over `hexnap/ws` on real loopback sockets, in real time, judged from a TCP proxy's log.

import { TICK_MS, scriptMatch, simulatedScore } from "../tests/support/socket-match.js";
import { playOverWs } from "../tests/support/socket-play.js";
import { aside, atMost, isQuick, percent, region, table, targets, whole } from "./lib/report.js";
import { sum } from "./lib/stats.js";

const [PLAYERS, SECONDS] = [8, isQuick ? 3 : 20];
const delayed = { link: { delayMs: 50, jitterMs: 20 }, roundTripMs: 140 };
const SETUPS = [
  { name: "No added delay", link: {}, roundTripMs: 1 },
  { name: "100 to 140 ms", ...delayed },
  { name: "The same, `paper-fps`", ...delayed, policy: "paper-fps" },
];

const match = scriptMatch({
  seed: 11,
  players: PLAYERS,
  side: 90,
  ticks: (1000 * SECONDS) / TICK_MS,
});
const played = await Promise.all(
  SETUPS.map(({ link, policy }) => playOverWs(match, { link, scheduler: { policy } })),
);
const runs = SETUPS.map(({ name, roundTripMs, policy }, index) => ({
  name,
  simulatedShare: simulatedScore(match, { roundTripMs, policy }).quietShare,
  ...played[index],
}));

const row = (figure, show) => ({
  Figure: figure,
  ...Object.fromEntries(runs.map((run) => [run.name, show(run)])),
});
/** A target is for `guaranteed`, so it leaves out the last run. */
const worst = (read) => Math.max(...runs.slice(0, -1).map(read));
const none = (what, count) => atMost(what, worst(count), 0);

aside(
  `Simulated with no round trip, the match is ${percent(simulatedScore(match).quietShare)} quiet.`,
);
region(
  "wire",
  table([
    row("Windows", ({ ended, strays }) => sum(Object.values(ended)) + strays.length),
    row("Windows with a stray byte", ({ strays }) => strays.length),
    row("Quiet share", (run) => percent(run.quietShare)),
    row("The same by `simulate`", (run) => percent(run.simulatedShare)),
    row(
      `Unexcused misses, in ${whole(runs[0].misses.contacts)} contact pair-ticks`,
      (run) => run.misses.unexcused,
    ),
  ]),
  targets([
    none("Windows with a stray byte", ({ strays }) => strays.length),
    atMost(
      "Points of quiet share from what `simulate` gives",
      100 * worst((run) => Math.abs(run.quietShare - run.simulatedShare)),
      5,
    ),
    none("Unexcused misses", (run) => run.misses.unexcused),
    none("Unexcused contacts not told within a round trip", (run) => run.misses.untold),
    none("Clients that end without the server's state", (run) => run.outOfStep),
  ]),
);
