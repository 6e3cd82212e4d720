// Plays a script on one stack, through a proxy that delays each byte and counts it. Time is virtual.
//
// A stack has the `port` of its server, and `join`, `tick`, `set`, `shoot`,
// `positionOf`, `close` and perhaps `quietMs`.
// What `join` gives can `act` once a tick, and `see` another player.

import assert from "node:assert/strict";

import { Scheduler } from "hexnap";

import { TcpProxy } from "../../../tests/support/tcp-proxy.js";
import { sum } from "../stats.js";
import { FIRE, TICK_MS, buttonsOf, distance, shotOf } from "./game.js";

export const ROUND_TRIP_MS = 80;
/** Joining, and the first measures of the round trip, fall in these ticks and are not counted. */
const WARM_TICKS = 40;
/** Whatever a window holds at the end arrives in these ticks, and is counted. */
const DRAIN_TICKS = 30;
/** The server ticks just after the inputs have come. */
const SERVER_PHASE_MS = ROUND_TRIP_MS / 2 + 1;

function trafficOf(proxy, direction) {
  // What one end writes at one instant is one packet, however the kernel cuts it.
  const packets = proxy.connections.flatMap(({ log }) => {
    const byTime = new Map();
    for (const { inMs, size } of log.filter((chunk) => chunk.direction === direction)) {
      byTime.set(inMs, (byTime.get(inMs) ?? 0) + size);
    }
    return [...byTime.values()];
  });
  return { bytes: sum(packets), packets };
}

/** A stack that lost an input, or sends too little, must not pass for a cheap one. */
function checkEnd(stack, players, { turns, contacts }) {
  turns.at(-1).forEach(({ pose, fields }, player) => {
    assert.equal(distance(stack.positionOf(player), pose), 0, "the server left the recording");
    for (const other of contacts.at(-1)[player]) {
      const seen = players[other].see(player);
      assert.deepEqual([distance(seen, pose), seen.health], [0, fields.health]);
    }
  });
}

export async function play(openStack, script, { world, port }) {
  const { turns, maxSpeed } = script;
  const scheduler = new Scheduler(world, { maxSpeed });
  let proxy;
  const now = () => proxy?.now() ?? 0;
  const onInput = (player, input) => {
    const at = stack.positionOf(player);
    if (buttonsOf(input) & FIRE) stack.shoot(shotOf(player, at), at);
  };
  const stack = await openStack({ script, scheduler, port, now, onInput });
  proxy = await TcpProxy.open(stack.port, { isVirtual: true });

  let shots = 0;
  const players = [];
  for (const [player, { pose }] of turns[0].entries()) {
    const { x, y, z, heading } = pose;
    players.push(await stack.join(player, { x, y, z, heading }, proxy.port, () => shots++));
    await proxy.settle();
  }
  proxy.delayMs = ROUND_TRIP_MS / 2;

  let ticks = 0;
  const tick = async (turn, isActing) => {
    const startMs = TICK_MS * ++ticks;
    await proxy.advanceTo(startMs);
    players.forEach(({ act }, player) => act(isActing ? turn[player] : {}));
    await proxy.advanceTo(startMs + SERVER_PHASE_MS);
    turn.forEach(({ fields }, player) => stack.set(player, fields));
    stack.tick(now());
  };
  for (let count = 0; count < WARM_TICKS; count++) await tick(turns[0], false);
  await proxy.settle();
  for (const { log } of proxy.connections) log.length = 0;
  const quietBeforeMs = stack.quietMs?.();
  for (const turn of turns) await tick(turn, true);
  const quietShare =
    (stack.quietMs?.() - quietBeforeMs) / (players.length * turns.length * TICK_MS);
  for (let count = 0; count < DRAIN_TICKS; count++) await tick(turns.at(-1), false);
  await proxy.settle();

  const [up, down] = ["up", "down"].map((direction) => trafficOf(proxy, direction));
  checkEnd(stack, players, script);
  proxy.delayMs = 0;
  await proxy.advanceTo(now() + ROUND_TRIP_MS);
  await stack.close();
  await proxy.close();
  const playerSeconds = (players.length * (turns.length + DRAIN_TICKS) * TICK_MS) / 1000;
  return { up, down, shots, playerSeconds, quietShare };
}
