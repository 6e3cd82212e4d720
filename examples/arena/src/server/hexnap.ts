// All that hexnap adds to the server: interest sets and quiet windows.

import { Scheduler, World, init, shortestUsefulSleepMs } from "hexnap";
import { type Peer, QuietServer } from "hexnap/ws";
import type { WebSocketServer } from "ws";

import { SIZE, blocked, stride } from "../shared/level.js";
import { RUN_SPEED, TICK_MS, VISION_RADIUS } from "../shared/rules.js";
import type { News, Point, Sighting, State } from "../shared/rules.js";
import { Game, type Imp } from "./game.js";
import { readAction, readWay } from "./messages.js";

interface Player {
  peer: Peer;
  imp: Imp;
  usesHexnap: boolean;
  /** The crowns that its interest set has brought, and those that it has been told of. */
  seenCrowns: Set<number>;
  toldCrowns: Set<number>;
}

function sighting(id: number, { x, y }: Point): Sighting {
  return [id, Math.round(100 * x) / 100, Math.round(100 * y) / 100];
}

export async function hostGame(sockets: WebSocketServer, bots: number): Promise<void> {
  await init();
  // A timer is never exact, so a player at full speed needs a little room.
  const limits = { maxSpeed: 1.1 * RUN_SPEED, tickMs: TICK_MS };
  const grid = { width: SIZE, height: SIZE, blocked };
  const world = World.fromGrid(grid, { visionRadius: VISION_RADIUS, tileRadius: 1 });
  const scheduler = new Scheduler(world, { ...limits, minSleepMs: shortestUsefulSleepMs("wifi") });

  // The hub replays what a quiet player did through the game's own movement.
  const hub = new QuietServer(scheduler, {
    step: (position, { data }) => stride(position, readWay(data), RUN_SPEED),
    maxPeers: 32,
    maxMessageBytes: 256,
  });
  const players = new Map<number, Player>();
  let nowMs = performance.now();

  const game = new Game(bots, {
    added(id, kind, { x, y }) {
      // A crown is sent from afar, at a window's end, so that coming upon it wakes nobody.
      const options = kind === "crown" ? { still: true, range: 2 * VISION_RADIUS } : {};
      scheduler.add(id, { client: false, ...options });
      scheduler.update(id, { x, y }, nowMs);
    },
    removed: (id) => scheduler.remove(id),
    lineIsClear: (from, to) => world.lineIsClear(from.x, from.y, to.x, to.y),
    told(news) {
      // News waits for the end of a player's window.
      for (const player of players.values()) {
        const isHidden = news.type === "stomp" && !impsKnownTo(player).includes(news.id);
        if (!isHidden || news.id === player.imp.id) player.peer.send(news);
      }
    },
  });

  sockets.on("connection", (socket, request) => hub.accept(socket, request));
  hub.on("join", (peer) => {
    const imp = game.join(peer.id);
    const [seenCrowns, toldCrowns] = [new Set<number>(), new Set<number>()];
    players.set(peer.id, { peer, imp, usesHexnap: true, seenCrowns, toldCrowns });
    peer.moveTo({ x: imp.x, y: imp.y });
  });
  hub.on("leave", ({ id }) => {
    players.delete(id);
    game.leave(id);
  });
  hub.on("message", (peer, data) => {
    const [player, action] = [players.get(peer.id)!, readAction(data)];
    follow(player);
    if (action?.type === "hexnap") player.usesHexnap = action.isOn;
    else if (action) game.act(player.imp, action, nowMs);
  });

  function follow({ imp, peer }: Player): void {
    [imp.x, imp.y] = [peer.position.x, peer.position.y];
  }

  /** The interest set, or else everybody. */
  function impsKnownTo({ imp, usesHexnap }: Player): number[] {
    const ids = usesHexnap ? scheduler.relevant(imp.id) : game.imps.keys();
    return [...ids].filter((id) => id !== imp.id && game.imps.has(id));
  }

  /** A crown is `still`: it enters a set once, and is removed when its place is next in sight. */
  function tellOfCrowns(player: Player): void {
    const { peer, seenCrowns, toldCrowns } = player;
    const changes = scheduler.changes(peer.id);
    for (const id of changes.removed) seenCrowns.delete(id);
    for (const id of changes.entered) if (game.crowns.has(id)) seenCrowns.add(id);

    const due = player.usesHexnap ? seenCrowns : game.crowns;
    const removed = [...toldCrowns].filter((id) => !due.has(id));
    const added = [...game.crowns]
      .filter(([id]) => due.has(id) && !toldCrowns.has(id))
      .map(([id, at]) => sighting(id, at));
    for (const id of removed) toldCrowns.delete(id);
    for (const [id] of added) toldCrowns.add(id);
    if (added.length + removed.length > 0) {
      peer.send({ type: "crowns", added, removed } satisfies News);
    }
  }

  setInterval(() => {
    nowMs = performance.now();
    for (const player of players.values()) {
      follow(player);
      if (!player.usesHexnap) player.peer.wake(); // grants it no window
    }
    game.tick(nowMs);
    for (const { id, x, y, route } of game.imps.values()) {
      if (route) scheduler.update(id, { x, y }, nowMs); // a bot; the hub reports the players
    }

    // Asked only for the players whose links are awake.
    hub.tick(nowMs, ({ id }): State => {
      const player = players.get(id)!;
      tellOfCrowns(player);
      return impsKnownTo(player).map((id) => sighting(id, game.imps.get(id)!));
    });
    // One that is reconnecting is not asked, and must not miss its changes.
    for (const player of players.values()) if (!player.peer.isQuiet) tellOfCrowns(player);
  }, TICK_MS);
}
