// Scores a Scheduler through its public API. It shares no code with hexnap/sim, so each checks the
// other.

const TICK_MS = 50;
const MIN_TICKS = 2;
const MAX_TICKS = 20;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, (a.z ?? 0) - (b.z ?? 0));

/** In single precision, as the simulator's clients are: a bot can land exactly on its leash. */
function isInside({ from, leash }, { x, y, z = 0 }) {
  const squares = [x - from.x, y - from.y, z - from.z].map((d) => Math.fround(Math.fround(d) ** 2));
  return (
    Math.fround(Math.sqrt(squares.reduce((sum, square) => Math.fround(sum + square)))) <= leash
  );
}

/** The largest step that is not marked as a jump, in units a second. */
export function topSpeed(frames) {
  let longest = 0;
  for (let tick = 1; tick < frames.length; tick++) {
    frames[tick].forEach((sample, id) => {
      if (!sample.jumped) longest = Math.max(longest, distance(sample, frames[tick - 1][id]));
    });
  }
  return (longest * 1000) / TICK_MS;
}

/** For each tick and player, the others in contact. */
export function findContacts(frames, inContact) {
  return frames.map((frame) => {
    const seen = frame.map(() => []);
    for (let a = 0; a < frame.length; a++) {
      for (let b = 0; b < a; b++) {
        if (!inContact(frame[a], frame[b])) continue;
        seen[a].push(b);
        seen[b].push(a);
      }
    }
    return seen;
  });
}

/** `isQuiet(tick, id)` is asked once for each, in order. */
function score(contacts, isQuiet) {
  const runs = contacts[0].map(() => 0);
  const delays = contacts[0].map(() => 0);
  const total = { quiet: 0, dozeMs: 0, contacts: 0, missed: 0, delay: 0 };
  const endRun = (id) => {
    if (runs[id] >= MIN_TICKS) {
      total.quiet += runs[id];
      total.dozeMs += Math.max(0, (runs[id] + 1) * TICK_MS - 200);
    }
    runs[id] = 0;
  };
  contacts.forEach((frame, tick) =>
    frame.forEach((seen, id) => {
      const quiet = isQuiet(tick, id);
      total.contacts += seen.length;
      if (quiet) total.missed += seen.length;
      delays[id] = quiet && seen.length > 0 ? delays[id] + 1 : 0;
      total.delay = Math.max(total.delay, delays[id]);
      if (quiet && seen.length === 0) runs[id]++;
      else endRun(id);
    }),
  );
  runs.forEach((_, id) => endRun(id));
  const clientTicks = contacts.length * runs.length;
  return {
    quietShare: total.quiet / clientTicks,
    dozeShare: total.dozeMs / (clientTicks * TICK_MS),
    missedShare: total.missed / Math.max(1, total.contacts),
    worstDelayMs: total.delay * TICK_MS,
  };
}

/** Sleeps whenever it may, and ends a window a tick early to leave room for one more. */
export function oracle(frames, contacts) {
  const isFree = (tick, id) =>
    tick > 0 && contacts[tick]?.[id].length === 0 && !frames[tick][id].jumped;
  const slept = frames[0].map(() => 0);
  return score(contacts, (tick, id) => {
    const leavesOneTick = isFree(tick + 1, id) && isFree(tick + 2, id) && !isFree(tick + 3, id);
    const limit = leavesOneTick ? MAX_TICKS - 1 : MAX_TICKS;
    slept[id] = isFree(tick, id) && slept[id] < limit ? slept[id] + 1 : 0;
    return slept[id] > 0;
  });
}

/**
 * Plays a match with no round trip.
 * Also counts awake clients' contacts with awake players that `relevant` left out.
 */
export function play(scheduler, frames, contacts, { wakeLatencyMs = 100, afterTick }) {
  const ids = frames[0].map((_, id) => id);
  const windows = ids.map(() => undefined);
  const jumpedAt = ids.map(() => -Infinity);
  const excuseTicks = Math.min(MAX_TICKS, Math.max(1, Math.ceil(wakeLatencyMs / TICK_MS)));
  const faults = { unexcusedMisses: 0, unlisted: 0 };
  ids.forEach((id) => scheduler.add(id));

  const quiet = frames.map((frame, tick) => {
    const row = frame.map((sample, id) => {
      const { jumped } = sample;
      if (jumped) jumpedAt[id] = tick;
      const open = windows[id];
      if (!jumped && tick < open?.back && isInside(open, sample)) return true;
      windows[id] = undefined;
      scheduler.update(id, sample, tick * TICK_MS);
      return false;
    });
    for (const id of ids.filter((id) => row[id])) {
      const excuses = (other) =>
        jumpedAt[other] > windows[id].granted && tick - jumpedAt[other] < excuseTicks;
      faults.unexcusedMisses += contacts[tick][id].filter((other) => !excuses(other)).length;
    }

    const result = scheduler.tick(tick * TICK_MS);
    afterTick?.();
    result.ids.forEach((id, i) => {
      const [x, y, z] = result.from.subarray(3 * i, 3 * i + 3);
      const back = tick + result.durationMs[i] / TICK_MS + 1;
      windows[id] = { granted: tick, back, leash: result.leash[i], from: { x, y, z } };
    });
    for (const id of result.wake) {
      const back = tick + Math.ceil(wakeLatencyMs / TICK_MS);
      windows[id].back = Math.min(windows[id].back, back);
    }
    for (const id of ids.filter((id) => !row[id] && contacts[tick][id].length > 0)) {
      const relevant = scheduler.relevant(id);
      const isKnown = (other) => !row[other] && frame[other].area !== -1 && frame[id].area !== -1;
      faults.unlisted += contacts[tick][id].filter(
        (o) => isKnown(o) && !relevant.includes(o),
      ).length;
    }
    return row;
  });
  return { ...score(contacts, (tick, id) => quiet[tick][id]), ...faults };
}

/** Several matches' share as a part of the oracle's. */
export function pooled(results, share) {
  const sum = (key) => results.reduce((total, result) => total + result[key][share], 0);
  return sum("ours") / sum("oracle");
}
