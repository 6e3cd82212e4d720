// The sweep's subjects that carry a game over a socket, on stand-ins in virtual time.

import { Scheduler } from "hexnap";
import { QuietClient, QuietRoom } from "hexnap/colyseus";
import { QuietServer, QuietSocket } from "hexnap/ws";

import { called } from "./core.js";
import { opaque } from "./mistakes.js";
import { anyOf, times, world } from "./samples.js";
import { row } from "./sweep.js";

const HERE = { x: 3, y: 4, z: 0, heading: 1 };
const GRANT = { window: 1, durationMs: 300, leash: 2, from: [3, 4, 0], heard: 1 };
const ANY_PAYLOAD = /^data: (number|null|unknown)/;
const NO_LIMIT = /(tolerance|timeoutMs|resumeMs|max(?!Round)\w+): Infinity/;
const payload = row(() => ({ data: "hello", options: { urgent: true } }), ANY_PAYLOAD);
const listening = (type) => row(() => ({ type, listener: () => {} }));
const allowQuiet = row(() => ({ allowQuiet: false }));

export const client = {
  grantAt: called(
    () => ({
      result: opaque({ window: [1], durationMs: [300], leash: [2], from: [3, 4, 0] }),
      index: 0,
      lastUpdate: { sequence: 1 },
    }),
    // A client wrote it, and must not be able to make a server throw.
    /lastUpdate.sequence|lastUpdate: (misspelt|list)/,
  ),
  QuietLink: {
    kit: () => ({ nowMs: 20_000, sent: [] }),
    open: "new",
    prepare: ({ it, nowMs }) => it.tick(HERE, nowMs),
    play: (kit) => [times(3, () => kit.it.tick(HERE, (kit.nowMs += 50))), kit.sent],
    calls: {
      new: row(({ sent }) => ({
        options: { send: (update) => sent.push(update), tickMs: 50, maxHeld: 9 },
      })),
      input: row(({ nowMs }) => ({ data: "left", nowMs }), /^data/),
      tick: row(
        ({ nowMs }) => ({ player: { ...HERE, area: 2, jumped: false }, nowMs }),
        /player: misspelt|(heading|area): null/,
      ),
      urgent: row(
        ({ nowMs }) => ({ data: "fire", player: HERE, nowMs }),
        /^data|player: misspelt|heading: null/,
      ),
      receive: row(
        ({ nowMs }) => ({ grant: GRANT, sentMs: 500, nowMs }),
        /grant: (misspelt|null)|leash: (null|Infinity)/,
      ),
    },
  },
  RoundTripMeter: {
    kit() {
      const scheduler = new Scheduler(world, { maxSpeed: 6 });
      scheduler.add(1);
      return { scheduler };
    },
    open: "new",
    prepare: ({ it }) => it.measure({}, 20_000),
    play: ({ it }) => times(3, () => [it.measure({ echoMs: 19_920 }, 20_000), it.roundTripMs]),
    calls: {
      new: row(({ scheduler }) => ({ scheduler: opaque(scheduler), id: 1 })),
      // A client wrote the update, and must not be able to make a server throw.
      measure: row(
        () => ({ update: { echoMs: 19_920 }, nowMs: 20_000 }),
        /update.echoMs|update: (misspelt|list)/,
      ),
    },
  },
};

/** A scheduler, a clock, and packets that wait for `deliver`. */
function table() {
  const kit = { nowMs: 20_000, flying: [], heard: [] };
  const scheduler = new Scheduler(world, { maxSpeed: 6 });
  const deliver = () => {
    while (kit.flying.length > 0) kit.flying.shift()();
  };
  return Object.assign(kit, { scheduler, deliver, now: () => kit.nowMs });
}

function socketPair({ flying }) {
  const ends = [new EventTarget(), new EventTarget()];
  ends.forEach((end, side) => {
    const post = (type, fields) =>
      flying.push(() => ends[1 - side].dispatchEvent(Object.assign(new Event(type), fields)));
    end.bufferedAmount = 0;
    end.send = (data) => post("message", { data });
    end.close = (code) => post("close", { code });
    if (side === 1) post("open");
  });
  return ends;
}

/** A `WebSocket` class whose connections come to the kit's server. */
function socketsOf(kit) {
  return function WebSocket(url) {
    const [near, far] = socketPair(kit);
    kit.hub.accept(far, { url });
    return near;
  };
}

function connect(kit, link = new QuietSocket("/", { WebSocket: socketsOf(kit), now: kit.now })) {
  kit.link = link;
  link.on("message", (message) => kit.heard.push(message));
  kit.deliver();
}

function playTicks(kit, tickServer) {
  times(6, (tick) => {
    kit.nowMs += 50;
    kit.link.input("step");
    kit.link.tick({ ...HERE, jumped: tick === 2 });
    kit.deliver();
    tickServer();
    kit.deliver();
  });
  return [kit.heard, kit.link.stats, kit.scheduler.stats];
}

function playWs(kit) {
  return [playTicks(kit, () => kit.hub.tick(kit.nowMs, () => "state")), kit.hub.stats];
}

function hosted() {
  const kit = table();
  kit.hub = new QuietServer(kit.scheduler, { now: kit.now });
  return kit;
}

const sessionOptions = ({ now }) => ({
  ...{ allowQuiet: true, step: (position) => position, allowJump: () => true, now },
  ...{ tolerance: 1, maxRoundTripMs: 300, timeoutMs: 5000, maxMessageBytes: 999 },
  ...{ maxPacketsPerSecond: 99, maxBytesPerSecond: 9999, maxQueuedBytes: 9999 },
});

const playerCalls = {
  on: listening("packet"),
  input: payload,
  send: payload,
  tick: row(() => ({ player: { ...HERE, jumped: false } }), /player: misspelt/),
  positionAt: row(() => ({ nowMs: 1000 }), /nowMs: (earlier|negative|-1)/),
  setBattery: row(() => ({ level: 0.5 })),
};

const sendNear = row(
  () => ({
    place: HERE,
    data: "bang",
    earshot: { radius: 9, throughWalls: true, except: 7 },
  }),
  anyOf(ANY_PAYLOAD, /place: misspelt|place.heading|radius: Infinity/),
);

export const ws = {
  QuietServer: {
    kit: table,
    open: "new",
    end: "close",
    outlives: /./,
    prepare(kit) {
      connect(Object.assign(kit, { hub: kit.it }));
      kit.hub.tick(kit.nowMs);
    },
    play: playWs,
    calls: {
      new: row(
        (kit) => ({
          scheduler: kit.scheduler,
          options: {
            ...sessionOptions(kit),
            ...{ resumeMs: 900, firstId: 5, maxPeers: 9, maxPeersPerAddress: 9 },
            ...{ entity: () => ({ team: 1 }), addressOf: () => "home" },
          },
        }),
        NO_LIMIT,
      ),
      on: listening("input"),
      accept: row(
        (kit) => ({ socket: socketPair(kit)[1], request: { url: "/" } }),
        /request: misspelt|url: unknown/,
      ),
      broadcast: payload,
      sendNear,
      tick: row(({ nowMs }) => ({ nowMs, stateOf: () => "state" })),
      "set allowQuiet": allowQuiet,
    },
  },
  QuietSocket: {
    kit: hosted,
    open: "new",
    end: "close",
    outlives: /./,
    prepare: (kit) => connect(kit, kit.it),
    play: playWs,
    calls: {
      new: row(
        (kit) => ({
          url: "/",
          options: { WebSocket: socketsOf(kit), tickMs: 50, timeoutMs: 5000, now: kit.now },
        }),
        anyOf(NO_LIMIT, /url: unknown/),
      ),
      ...playerCalls,
    },
  },
};

const place = row(() => ({ place: HERE }), /place: misspelt/);

/** One with no adapter, since only that can `walkTo`. */
export const Peer = {
  kit: hosted,
  open(kit) {
    kit.hub.accept(socketPair(kit)[1], { url: "/" });
    connect(kit);
    kit.hub.peers.get(1).moveTo(HERE);
    return kit.hub.peers.get(1);
  },
  end: "close",
  outlives: /./,
  play: (kit) => [playWs(kit), kit.it.position],
  calls: {
    send: payload,
    moveTo: place,
    moveBy: place,
    walkTo: place,
    wake: row(() => ({ holdMs: 100 }), /holdMs: Infinity/),
    "set allowQuiet": allowQuiet,
  },
};

/** What the adapters use of a room at each end of one connection. */
function rooms() {
  const kit = table();
  const nothing = () => {};
  const up = (frame) => kit.flying.push(() => kit.room._onMessage(kit.client, frame));
  const events = {};
  const down = (frame) => kit.flying.push(() => events.onmessage({ data: frame }));
  kit.client = opaque({
    ...{ sessionId: "a", state: 1, readyState: 1, ref: {}, raw: down, leave: nothing },
  });
  kit.room = opaque({
    ...{ patchRate: 50, onMessage: nothing, defineInput: nothing, broadcastPatch: () => true },
    _onMessage: nothing,
  });
  kit.sdkRoom = opaque({
    ...{ onDrop: nothing, onReconnect: nothing, onLeave: nothing, input: nothing },
    connection: { isOpen: true, events, send: up, sendUnreliable: nothing, close: nothing },
    onMessage: nothing,
    sendBytes: nothing,
    // A frame of bytes is code 17, the type as a short MessagePack string, and the bytes.
    request: async (type, bytes) =>
      up(Uint8Array.of(17, 0xa0 + type.length, ...Buffer.from(type), ...bytes)),
  });
  return Object.assign(kit, { monster: opaque({ x: 20, y: 4 }) });
}

function seat(kit, hub, link) {
  hub.join(kit.client, { x: 3, y: 4 });
  hub.add(kit.monster);
  connect(kit, link);
  kit.room.broadcastPatch();
  kit.deliver();
}

const playRoom = (kit) => playTicks(kit, () => kit.room.broadcastPatch());
const ENTITY = /(entity|player): misspelt|range: Infinity/;
const theClient = row(({ client }) => ({ client }));
const theMonster = row(({ monster }) => ({ entity: monster }));

export const colyseus = {
  QuietRoom: {
    kit: rooms,
    open: "new",
    prepare: (kit) => seat(kit, kit.it, new QuietClient(kit.sdkRoom, { now: kit.now })),
    play: playRoom,
    calls: {
      new: row(
        (kit) => ({ room: kit.room, scheduler: kit.scheduler, options: sessionOptions(kit) }),
        NO_LIMIT,
      ),
      on: listening("input"),
      join: row(
        ({ client }) => ({
          client: opaque({ ...client, sessionId: "b" }),
          player: { x: 9, y: 4, z: 0 },
          options: { team: 1, range: 5, alwaysRelevant: false },
        }),
        ENTITY,
      ),
      add: row(() => ({ entity: { x: 9, y: 4, z: 0 }, options: { still: true } }), ENTITY),
      wake: row(({ client }) => ({ client, holdMs: 100 }), /holdMs: Infinity/),
      sendNear,
      ...{ peerOf: theClient, markJump: theMonster, remove: theMonster, leave: theClient },
      "set allowQuiet": allowQuiet,
    },
  },
  QuietClient: {
    kit: rooms,
    open: "new",
    prepare: (kit) => seat(kit, new QuietRoom(kit.room, kit.scheduler, { now: kit.now }), kit.it),
    play: playRoom,
    calls: {
      new: row(({ sdkRoom, now }) => ({ room: sdkRoom, options: { tickMs: 50, now } })),
      ...playerCalls,
    },
  },
};
