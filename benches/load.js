// What many real clients cost a `hexnap/ws` server, beside plain `ws`, and what a million would.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { Scheduler } from "hexnap";

import { runLoad } from "../tests/support/socket-load.js";
import { MAX_SPEED, TICK_MS, scriptMatch } from "../tests/support/socket-match.js";
import {
  aside,
  atMost,
  duration,
  excerpt,
  isQuick,
  percent,
  region,
  rounded,
  table,
  targets,
  whole,
} from "./lib/report.js";
import { median, timeMs } from "../tests/support/timing.js";

const [CLIENTS, SAMPLE_MS, WARM_UP_MS] = isQuick ? [30, 200, 200] : [500, 10_000, 3000];
/** Samples of memory, and so the length. The last two only give costs to compare with. */
const MODES = [
  { name: "On", mode: "on", samples: 12 },
  { name: "`allowQuiet: false`", mode: "awake", samples: 1 },
  { name: "Off", mode: "off", samples: 1 },
];
const ROOM_PLAYERS = 16;
const HEADER_BYTES = 52;
const MILLION = 1e6;

/** What a scheduler for each room costs, without sockets. The rooms share one world. */
function measureRooms() {
  const [rooms, players, ticks] = [isQuick ? 20 : 500, ROOM_PLAYERS, 60];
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
  const bytes = (liveBytes() - beforeBytes) / rooms;
  for (const scheduler of schedulers) scheduler.free();
  return { rooms, bytes, tickMs: tickMs / rooms };
}

const runs = [];
for (const { name, mode, samples } of MODES) {
  const times = {
    cutEveryTicks: 30_000 / TICK_MS,
    warmUpMs: WARM_UP_MS,
    durationMs: samples * SAMPLE_MS,
  };
  runs.push({ name, ...(await runLoad({ mode, samples, clients: CLIENTS, ...times })) });
}
const [on, , off] = runs;

const rowsOf = (columns, figures) =>
  Object.entries(figures).map(([figure, show]) => ({
    Figure: figure,
    ...Object.fromEntries(columns.map((run) => [run.name, show(run)])),
  }));
/** For one client in one second. */
const rate = (run, key) => run[key] / CLIENTS / (run.elapsedMs / 1000);
const grownBytes = (run, key) => (run.memory.at(-1)[key] - run.idle[key]) / CLIENTS;
const lost = ({ lost, sent }) => `${whole(lost)} of ${whole(sent)}`;
const live = on.memory.map(({ liveBytes }) => liveBytes);
const [early, late] = [live.slice(0, live.length / 2), live.slice(-live.length / 2)].map(median);
const faults = on.up.lost + on.down.lost + on.up.repeated + on.down.repeated;

region(
  "load",
  excerpt(
    rowsOf(runs, {
      "Length, disconnects": (run) => `${whole(run.elapsedMs / 1000)} s, ${whole(run.cuts)}`,
      "Inputs and messages lost": (run) => lost(run.up),
      "Events lost": (run) => lost(run.down),
      "Ticks in a window": (run) => percent(run.quietTicks / run.clientTicks, 0),
      "Tick with its sends: median, 99th percentile": (run) =>
        `${run.medianTickMs.toFixed(1)}, ${run.slowTickMs.toFixed(1)} ms`,
      "Server CPU for a client, each second": (run) => `${rate(run, "cpuMs").toFixed(2)} ms`,
      "Messages a second for a client: up, down": (run) =>
        `${rate(run, "packetsUp").toFixed(1)}, ${rate(run, "packetsDown").toFixed(1)}`,
      "Bytes a second for a client: up, down": (run) =>
        `${whole(rate(run, "bytesUp"))}, ${whole(rate(run, "bytesDown"))}`,
      "Live memory for a client": (run) => `${whole(grownBytes(run, "liveBytes") / 1000)} kB`,
    }),
    { rows: /Length|Inputs|window|CPU|Bytes/, without: ["`allowQuiet: false`"] },
  ),
  targets([
    atMost("Events and messages lost or repeated", faults, 0),
    atMost("Seats lost", on.leaves + Math.abs(on.joins - CLIENTS), 0),
    atMost(
      "Growth of live memory from the first half to the second, %",
      100 * (late / early - 1),
      5,
    ),
  ]),
);

const playersPerCore = (run) => 500 / rate(run, "cpuMs");
const processes = (run) => MILLION / playersPerCore(run);
const gigabitsOut = (run) => {
  const bytes = rate(run, "bytesDown");
  const rates = [bytes, bytes + HEADER_BYTES * rate(run, "packetsDown")];
  return `${rates.map((each) => ((8 * each * MILLION) / 1e9).toFixed(1)).join(", ")} Gbit/s`;
};
const room = measureRooms();
const roomCount = MILLION / ROOM_PLAYERS;

region(
  "load/million",
  table(
    rowsOf([on, off], {
      "Processes, each on a core that is kept half idle": (run) =>
        `${rounded(processes(run), 2)}, of ${rounded(playersPerCore(run), 2)} players`,
      "Resident memory": (run) => {
        const bytes =
          processes(run) * run.idle.residentBytes + MILLION * grownBytes(run, "residentBytes");
        return `${rounded(bytes / 1e9, 2)} GB`;
      },
      [`Out, and with ${HEADER_BYTES} bytes of TCP and IP for each message`]: gigabitsOut,
    }),
  ),
);
aside(
  `That is ${Math.ceil(processes(on) / 64)} machines of 64 cores. A room of ${ROOM_PLAYERS} takes
  ${whole(room.bytes / 1000)} kB and ${duration(room.tickMs)} a tick without its sockets, measured on
  ${room.rooms} rooms. So ${whole(roomCount)} rooms need about ${rounded((roomCount * room.bytes) / 1e9, 1)} GB
  and ${whole((roomCount * room.tickMs) / TICK_MS)} cores for scheduling.`,
);
