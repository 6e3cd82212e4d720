// Judges a scripted match from the proxy's log, the true positions, and what clients were told.
// It reads no adapter's messages, so it serves any adapter.
//
// A `run` holds, all on the proxy's clock:
//   tickTimes[tick]      when the clients began that tick
//   logs[player]         the proxy's log of that player's connection
//   orders[player]       from `watchOrders`: what the scheduler decided for that player
//   told[player]         `{ atMs, other, tick }` each time it learns where `other` was in `tick`
//   urgentTicks[player]  optional: the ticks in which it sent an urgent action
//   isRealTime           optional: the proxy may then read a tick's update a little after that tick

import { TICK_MS, distance } from "./socket-match.js";

const MIN_RUN_TICKS = 2;
const WAKE_TICKS = 2;

/** Notes each grant and wake call of a scheduler (or of `Scheduler.prototype`), by entity id. */
export function watchOrders(scheduler, now) {
  const orders = new Map();
  const of = (id) => orders.get(id) ?? orders.set(id, []).get(id);
  const { tick } = scheduler;
  scheduler.tick = function (nowMs) {
    const [atMs, result] = [now(), tick.call(this, nowMs)];
    for (const id of result.wake) of(id).push({ atMs, isWake: true });
    result.ids.forEach((id, i) => {
      const from = { x: result.from[3 * i], y: result.from[3 * i + 1] };
      of(id).push({ atMs, durationMs: result.durationMs[i], leash: result.leash[i], from });
    });
    return result;
  };
  return { of, stop: () => void (scheduler.tick = tick) };
}

/** When a chunk left or reached the client, which is when its radio works. */
const clientMs = ({ direction, inMs, outMs }) => (direction === "up" ? inMs : (outMs ?? Infinity));

/** The last tick to have begun, or -1. */
function tickAt({ tickTimes }, timeMs) {
  let [begun, later] = [-1, tickTimes.length];
  while (later - begun > 1) {
    const middle = (begun + later) >> 1;
    if (tickTimes[middle] <= timeMs) begun = middle;
    else later = middle;
  }
  return begun;
}

/** For each player, the ticks that had a byte in one of `directions`. */
function busyTicks(run, directions) {
  const isCounted = ({ direction }) => directions.includes(direction);
  const ticksOf = (log) => log.filter(isCounted).map((chunk) => tickAt(run, clientMs(chunk)));
  return run.logs.map((log) => new Set(ticksOf(log)));
}

/** The share of client-ticks with no contact and no byte in `directions`, in long enough runs. */
export function quietShare({ contacts }, run, directions = ["up", "down"]) {
  let quiet = 0;
  busyTicks(run, directions).forEach((busy, player) => {
    for (let tick = 0, length = 0; tick <= contacts.length; tick++) {
      if (contacts[tick]?.[player].length === 0 && !busy.has(tick)) length++;
      else [quiet, length] = [quiet + (length >= MIN_RUN_TICKS ? length : 0), 0];
    }
  });
  return quiet / (contacts.length * run.logs.length);
}

/**
 * A window opens when its grant reaches the client. The next byte, either way, must have a reason.
 * Returns how many windows ended for each reason, and the `strays` that had none.
 */
export function judgeWindows({ frames }, run) {
  const ended = { time: 0, leash: 0, jump: 0, urgent: 0, wake: 0, crossed: 0, slowTick: 0 };
  const strays = [];
  const madeMs = (inMs) => (run.isRealTime ? (run.tickTimes[tickAt(run, inMs)] ?? inMs) : inMs);
  run.logs.forEach((log, player) => {
    const orders = run.orders[player];
    const hasJumped = (tick) => frames[tick]?.[player].jumped;
    const isUrgent = (tick) => run.urgentTicks?.[player].includes(tick);
    for (const grant of orders.filter(({ isWake }) => !isWake)) {
      const sent = log.filter(({ direction, inMs }) => direction === "down" && inMs >= grant.atMs);
      const carrier = sent.findLast(({ inMs }) => inMs < grant.atMs + TICK_MS / 2) ?? sent[0];
      const openMs = carrier?.outMs ?? Infinity;
      const up = log.find(({ direction, inMs }) => direction === "up" && madeMs(inMs) > openMs);
      const down = sent[sent.indexOf(carrier) + 1];
      const next = up && clientMs(up) < (down ? clientMs(down) : Infinity) ? up : down;
      if (!next || clientMs(next) > run.tickTimes.at(-1)) continue;

      const [openTick, tick] = [tickAt(run, openMs), tickAt(run, clientMs(next))];
      const isUp = next === up;
      const crossing = log.filter(
        ({ direction, inMs, outMs }) =>
          direction === "up" && madeMs(inMs) <= openMs && (outMs ?? Infinity) >= grant.atMs,
      );
      const isNews = (newsTick) => hasJumped(newsTick) || isUrgent(newsTick);
      const isCall = ({ isWake, atMs }) => isWake && atMs > grant.atMs && atMs <= next.inMs;
      const reasons = {
        crossed: crossing.some(({ inMs }) => isNews(tickAt(run, inMs))),
        time: isUp
          ? next.inMs - run.tickTimes[openTick] >= grant.durationMs + TICK_MS / 2
          : next.inMs - grant.atMs > grant.durationMs + TICK_MS / 2,
        jump: isUp && hasJumped(tick),
        urgent: isUp && isUrgent(tick),
        leash: isUp && distance(frames[tick][player], grant.from) > grant.leash - 1e-4,
        wake: !isUp && orders.some(isCall),
        // A client whose timer stalls expects the same again, and comes back early.
        slowTick: isUp && run.tickTimes[tick] - run.tickTimes[tick - 1] > 2 * TICK_MS,
      };
      const reason = Object.keys(reasons).find((key) => reasons[key]);
      if (reason) ended[reason]++;
      else strays.push({ player, openTick, tick, direction: next.direction, size: next.size });
    }
  });
  return { ended, strays };
}

/**
 * Two counts over all contact pair-ticks, unless a recent jump excuses them. In an `unexcused` one
 * the client sent nothing. In an `untold` one it had not learnt where the other was a round trip
 * later. `legTicks` is the longest one-way delay, rounded up.
 */
export function judgeMisses({ frames, contacts }, run, { legTicks = 0, slackTicks = 0 } = {}) {
  const sent = busyTicks(run, ["up"]);
  const excuseTicks = WAKE_TICKS + 2 * legTicks;
  const jumpTicks = frames[0].map(() => 0);
  const total = { contacts: 0, missed: 0, unexcused: 0, untold: 0 };
  contacts.forEach((frame, tick) => {
    frames[tick].forEach(({ jumped }, player) => jumped && (jumpTicks[player] = tick));
    const excuses = (player) => tick - jumpTicks[player] < excuseTicks;
    const dueMs = run.tickTimes[tick + 2 * legTicks + slackTicks + 1];
    frame.forEach((seen, player) => {
      for (const other of seen) {
        total.contacts++;
        if (!sent[player].has(tick)) total.missed++;
        if (!sent[player].has(tick) && !excuses(other)) total.unexcused++;
        if (dueMs === undefined || excuses(other) || excuses(player)) continue;
        const tells = (news) => news.other === other && news.tick >= tick && news.atMs < dueMs;
        if (!run.told[player].some(tells)) total.untold++;
      }
    });
  });
  return total;
}
