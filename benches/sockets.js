// `hexnap/ws` on real loopback sockets, in real time. docs/scale.md has the method and the figures.
// Run `npm run build`, then `node benches/sockets.js [match|load|rooms|all] [SECONDS] [CLIENTS]`.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { Scheduler } from "hexnap";

import { runLoad } from "../tests/support/socket-load.js";
import { MAX_SPEED, TICK_MS, scriptMatch, simulatedScore } from "../tests/support/socket-match.js";
import { playOverWs } from "../tests/support/socket-play.js";
import { median, timeMs } from "./lib/timing.js";

const [part = "all", seconds = 120, clients = 500] = process.argv.slice(2);
const durationMs = 1000 * Number(seconds);
/** Live memory may grow by this share from the first half of a run to the second. */
const FLAT_SHARE = 0.05;

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

function target(name, isMet) {
  console.log(`  ${isMet ? "met" : "MISSED"}: ${name}`);
  if (!isMet) process.exitCode = 1;
}

async function benchMatch() {
  const match = scriptMatch({ seed: 11, players: 8, side: 90, ticks: durationMs / 2 / TICK_MS });
  const delayed = { delayMs: 50, jitterMs: 20 };
  const setups = [
    { name: "No added delay", link: {}, roundTripMs: 1 },
    { name: "100 to 140 ms", link: delayed, roundTripMs: 140 },
    { name: "100 to 140 ms", link: delayed, roundTripMs: 140, policy: "paper-fps" },
  ];
  const results = await Promise.all(
    setups.map(({ link, policy }) => playOverWs(match, { link, scheduler: { policy } })),
  );
  console.log(`Simulated with no round trip: ${percent(simulatedScore(match).quietShare)} quiet`);
  setups.forEach(({ name, roundTripMs, policy }, index) => {
    const { ended, strays, quietShare, silentShare, misses, outOfStep, worstLateMs } =
      results[index];
    const simulated = simulatedScore(match, { roundTripMs, policy }).quietShare;
    console.log(
      `${name}, ${policy ?? "guaranteed"}; ticks up to ${worstLateMs.toFixed(0)} ms late`,
    );
    console.log(`  windows ended by ${JSON.stringify(ended)}; strays ${JSON.stringify(strays)}`);
    console.log(
      `  ${percent(quietShare)} quiet, ${percent(silentShare)} with no byte at all,`,
      `${percent(simulated)} simulated; ${JSON.stringify(misses)}`,
    );
    target("every client ends with the server's state", outOfStep === 0);
    if (policy) return target("this policy is caught missing", misses.unexcused > 0);
    target("no stray byte", strays.length === 0);
    target("within 5 points of the simulator", Math.abs(quietShare - simulated) <= 0.05);
    target("no unexcused miss", misses.unexcused + misses.untold === 0);
  });
}

async function benchLoad() {
  const load = { clients: Number(clients), cutEveryTicks: 30_000 / TICK_MS, warmUpMs: 5000 };
  // The other two only give costs to compare with.
  for (const [mode, samples] of Object.entries({ on: 12, awake: 2, off: 2 })) {
    const run = await runLoad({ ...load, mode, samples, durationMs: (durationMs * samples) / 12 });
    const { up, down, memory, idle } = run;
    const each = (amount) => (amount / load.clients / (run.elapsedMs / 1000)).toFixed(1);
    const series = (key) => [idle, ...memory].map((sample) => megabytes(sample[key])).join(" ");
    console.log(`hexnap ${mode}: ${load.clients} clients, ${run.ticks} ticks in ${(run.elapsedMs / 1000).toFixed(1)} s
  tick: median ${run.medianTickMs.toFixed(2)} ms, 99th percentile ${run.slowTickMs.toFixed(2)} ms
  server CPU: ${percent(run.cpuMs / run.elapsedMs)} of a core, ${each(1000 * run.cpuMs)} µs a second for each client
  each client, a second: ${each(run.packetsUp)} messages up, ${each(run.packetsDown)} down; ${each(run.bytesUp)} bytes up, ${each(run.bytesDown)} down
  ${percent(run.quietTicks / run.clientTicks)} of ticks in a window, ${run.cuts} cuts, ${run.corrections} moves refused
  events up ${JSON.stringify(up)}, down ${JSON.stringify(down)}
  live MB, from before anybody joined: ${series("liveBytes")}
  resident MB: ${series("residentBytes")}`);
    if (mode !== "on") continue;
    const live = memory.map(({ liveBytes }) => liveBytes);
    const [early, late] = [live.slice(0, samples / 2), live.slice(-samples / 2)].map(median);
    target(
      "no event lost or repeated",
      [up, down].every((way) => !way.lost && !way.repeated),
    );
    target("nobody loses their seat", run.leaves === 0 && run.joins === load.clients);
    target("memory is flat", late <= early * (1 + FLAT_SHARE));
  }
}

/** What a scheduler for each room costs, without sockets. The rooms share one world. */
function benchRooms() {
  const [rooms, players, ticks] = [500, 16, 60];
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const liveBytes = () => {
    collect();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  const { world, frames } = scriptMatch({ players, side: 126, ticks });
  const beforeBytes = liveBytes();
  const schedulers = Array.from({ length: rooms }, () => {
    const scheduler = new Scheduler(world, { maxSpeed: MAX_SPEED, roundTripMs: 100 });
    for (let id = 0; id < players; id++) scheduler.add(id);
    return scheduler;
  });
  const playTick = (frame, tick) => {
    for (const scheduler of schedulers) {
      frame.forEach((sample, id) => scheduler.update(id, sample, tick * TICK_MS));
      scheduler.tick(tick * TICK_MS);
    }
  };
  const tickMs = median(frames.map((frame, tick) => timeMs(() => playTick(frame, tick))));
  const kilobytes = (liveBytes() - beforeBytes) / rooms / 1000;
  const microseconds = (1000 * tickMs) / rooms;
  console.log(
    `${rooms} rooms of ${players}: ${kilobytes.toFixed(0)} kB each, and ${microseconds.toFixed(0)} µs a tick`,
  );
  for (const scheduler of schedulers) scheduler.free();
}

const PARTS = { rooms: benchRooms, match: benchMatch, load: benchLoad };
if (!(part === "all" || part in PARTS) || !(durationMs >= 1000 && Number(clients) >= 1)) {
  throw new Error("usage: node benches/sockets.js [match|load|rooms|all] [SECONDS] [CLIENTS]");
}
for (const [name, bench] of Object.entries(PARTS)) if ([name, "all"].includes(part)) await bench();
