// A channel in virtual time, and a simulated game on it.

import { serveGovernor, WorkerGovernor } from "hexnap/worker";

/**
 * Two ports. Messages to the Worker arrive at once, and replies after `lagFrames` calls of `step`
 * beyond the first. Until `hold` is called they arrive at once too, so that a start can be awaited.
 */
export function laggedChannel() {
  const [game, worker] = [new EventTarget(), new EventTarget()];
  const deliver = (port, data) => port.dispatchEvent(Object.assign(new Event("message"), { data }));
  const channel = { game, worker, sent: [], isHung: false };
  let [frame, lag] = [0, undefined];
  const replies = [];
  game.postMessage = (data) => {
    channel.sent.push(data);
    if (!channel.isHung) deliver(worker, data);
  };
  worker.postMessage = (data) => {
    if (lag === undefined) deliver(game, data);
    else replies.push({ data: structuredClone(data), dueFrame: frame + lag });
  };
  channel.hold = (lagFrames) => (lag = lagFrames);
  channel.step = () => {
    while (replies[0]?.dueFrame <= frame) deliver(game, replies.shift().data);
    frame++;
  };
  return channel;
}

/** A governor whose answer to a message is in force `lateFrames` (1 or more) frames after it. */
export async function laggedGovernor(lateFrames, options = {}) {
  const channel = laggedChannel();
  serveGovernor(channel.worker);
  const governor = await WorkerGovernor.start({ targetFps: 60, port: channel.game, ...options });
  channel.hold(lateFrames - 1);
  return { governor, channel };
}

/** Plays for a while, and returns the share of late frames and the mean quality. */
export function play({ governor, channel }, device, seconds, workKnown) {
  const totals = { frames: 0, late: 0, quality: 0, ms: 0 };
  while (totals.ms < 1000 * seconds) {
    const frame = device.frame(governor.quality);
    totals.frames++;
    totals.late += frame.intervalMs > 17.5;
    totals.quality += governor.quality;
    totals.ms += frame.intervalMs;
    governor.frame(frame.nowMs, workKnown ? frame : undefined);
    channel?.step();
  }
  return { late: totals.late / totals.frames, quality: totals.quality / totals.frames };
}

const BUDGET_MS = 1000 / 60;

/** The 80 devices of `benches/govern.js`: two to three times too slow, on five displays. */
export const slowDevices = Array.from({ length: 80 }, (_, index) => {
  const variant = index % 16;
  const fixedMs = (variant * 5) % 7;
  return {
    refreshHz: [Infinity, 60, 90, 120, 144][index >> 4],
    fixedMs,
    detailMs: BUDGET_MS * (2 + ((variant * 7) % 16) / 15) - fixedMs,
    queued: index % 2 === 1,
    exponent: index & 2 ? 2 : 1,
    seed: 1000 + index,
  };
});

function overload(rig, device, afterSeconds, workKnown) {
  play(rig, device, afterSeconds, workKnown);
  const { late, quality } = play(rig, device, 20, workKnown);
  return { late, quality: quality / device.bestQuality(BUDGET_MS) };
}

function interrupted(rig, device, pauseMs) {
  device.set({ load: 0.06 });
  const rounds = Array.from({ length: 4 }, () => {
    device.pause(pauseMs);
    return play(rig, device, 5).quality;
  });
  return { quality: rounds.reduce((sum, quality) => sum + quality) / rounds.length };
}

/** Each scene has its targets: the most late frames, and the least quality. */
export const scenes = {
  "too slow, work known": {
    late: 0.01,
    quality: 0.8,
    run: (rig, device) => overload(rig, device, 1.5, true),
  },
  "too slow, frame times only": {
    late: 0.03,
    quality: 0.75,
    run: (rig, device) => overload(rig, device, 5, false),
  },
  "a 30 Hz cap": {
    quality: 0.9,
    run(rig, device) {
      device.set({ load: 0.2, capFps: 30 });
      play(rig, device, 10);
      return { quality: play(rig, device, 50).quality };
    },
  },
  "the load lifts": {
    quality: 0.95,
    run(rig, device) {
      play(rig, device, 20);
      device.set({ load: 0.06 });
      play(rig, device, 15);
      return { quality: rig.governor.quality };
    },
  },
  "a hidden tab": { quality: 0.99, run: (rig, device) => interrupted(rig, device, 30_000) },
  "a 90 ms spike": {
    quality: 0.97,
    run: (rig, device) => interrupted(rig, device, 90 - BUDGET_MS),
  },
};
