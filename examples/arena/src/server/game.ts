// The rules and the bots. Nothing here knows of hexnap or of sockets.

import { CENTER, SIZE, blocked, cellOf, middleOf, stride } from "../shared/level.js";
import * as rules from "../shared/rules.js";
import { type Action, type News, type Point, type Score, distance } from "../shared/rules.js";

const CROWNS = 45;
const BOT_SPEED = 3;
const BOT_NAMES = ["Bramble", "Fidget", "Nettle", "Pip", "Thistle", "Wick", "Burr", "Sloe"];

export interface Imp extends Point, Score {
  stompedMs: number;
  /** A bot's cells still to walk, last first. */
  route?: number[];
}

export interface Watcher {
  added(id: number, kind: "bot" | "crown", at: Point): void;
  removed(id: number): void;
  told(news: News): void;
  lineIsClear(from: Point, to: Point): boolean;
}

function freePlace(): Point {
  for (;;) {
    const cell = Math.floor(Math.random() * blocked.length);
    if (!blocked[cell] && distance(middleOf(cell), CENTER) > 3) return middleOf(cell);
  }
}

export class Game {
  readonly imps = new Map<number, Imp>();
  readonly crowns = new Map<number, Point>();
  readonly #watcher: Watcher;
  /** Players' ids count up from 1, far below these. */
  #nextId = 1_000_000;
  #scoresChanged = false;

  constructor(bots: number, watcher: Watcher) {
    this.#watcher = watcher;
    for (let crown = 0; crown < CROWNS; crown++) this.#dropCrown();
    for (let bot = 0; bot < bots; bot++) {
      const imp = this.#addImp(this.#nextId++, `${BOT_NAMES[bot % 8]} (bot)`, freePlace());
      imp.route = [];
      watcher.added(imp.id, "bot", imp);
    }
  }

  /** Players start side by side, so that a second tab sees the first. */
  join(id: number): Imp {
    return this.#addImp(id, `Player ${id}`, { x: CENTER.x + ((id * 3) % 7) - 3, y: CENTER.y });
  }

  leave(id: number): void {
    this.imps.delete(id);
    this.#scoresChanged = true;
  }

  act(imp: Imp, action: Action, nowMs: number): void {
    if (action.type === "stomp") this.#stomp(imp, nowMs);
    if (action.type === "grab") this.#grab(imp, action.id);
    if (action.type === "name") this.#rename(imp, action.name);
  }

  #rename(imp: Imp, name: string): void {
    const printable = name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "").trim();
    imp.name = [...printable].slice(0, rules.MAX_NAME_LENGTH).join("") || `Player ${imp.id}`;
    this.#scoresChanged = true;
  }

  #grab(imp: Imp, id: number): void {
    const crown = this.crowns.get(id);
    if (!crown || distance(imp, crown) > 2 * rules.GRAB_RADIUS) return;
    this.crowns.delete(id);
    this.#watcher.removed(id);
    this.#dropCrown();
    imp.crowns++;
    this.#scoresChanged = true;
  }

  /** Takes a crown from every rival in reach. */
  #stomp(imp: Imp, nowMs: number): void {
    // Two stomps that were sent a cooldown apart can arrive closer together.
    if (nowMs - imp.stompedMs < 0.8 * rules.STOMP_COOLDOWN_MS) return;
    imp.stompedMs = nowMs;
    const victims = this.#victimsOf(imp);
    for (const victim of victims) victim.crowns--;
    imp.crowns += victims.length;
    this.#scoresChanged ||= victims.length > 0;
    const robbed = victims.map(({ id }) => id);
    this.#watcher.told({ type: "stomp", id: imp.id, at: { x: imp.x, y: imp.y }, robbed });
  }

  tick(nowMs: number): void {
    for (const imp of this.imps.values()) if (imp.route) this.#steer(imp, imp.route, nowMs);
    if (!this.#scoresChanged) return;
    this.#scoresChanged = false;
    const scores = [...this.imps.values()].map(({ id, name, crowns }) => ({ id, name, crowns }));
    this.#watcher.told({ type: "scores", scores });
  }

  #addImp(id: number, name: string, at: Point): Imp {
    const imp = { id, name, ...at, crowns: 0, stompedMs: -Infinity };
    this.imps.set(id, imp);
    this.#scoresChanged = true;
    return imp;
  }

  #dropCrown(): void {
    const [id, at] = [this.#nextId++, freePlace()];
    this.crowns.set(id, at);
    this.#watcher.added(id, "crown", at);
  }

  #victimsOf(imp: Imp): Imp[] {
    return [...this.imps.values()].filter(
      (rival) =>
        rival !== imp &&
        rival.crowns > 0 &&
        distance(imp, rival) <= rules.STOMP_RADIUS &&
        this.#watcher.lineIsClear(imp, rival),
    );
  }

  #steer(bot: Imp, route: number[], nowMs: number): void {
    if (Math.random() < 0.04 && this.#victimsOf(bot).length > 0) this.#stomp(bot, nowMs);
    for (const [id, crown] of this.crowns) {
      if (distance(bot, crown) < rules.GRAB_RADIUS) this.#grab(bot, id);
    }
    if (route.length === 0) {
      const [nearest] = [...this.crowns.values()].sort(
        (a, b) => distance(bot, a) - distance(bot, b),
      );
      route.push(...routeBetween(cellOf(bot), cellOf(nearest)));
    }
    if (route.length === 0) return;
    const next = middleOf(route[route.length - 1]);
    const [gap, step] = [distance(bot, next), (BOT_SPEED * rules.TICK_MS) / 1000];
    if (gap <= step) route.pop();
    const reach = Math.max(gap, step);
    const way = { x: (next.x - bot.x) / reach, y: (next.y - bot.y) / reach };
    Object.assign(bot, stride(bot, way, BOT_SPEED));
  }
}

/** A shortest walk, last cell first. */
function routeBetween(start: number, goal: number): number[] {
  const cameFrom = new Map([[start, start]]);
  for (const cell of cameFrom.keys()) {
    if (cell === goal) break;
    for (const next of [cell - 1, cell + 1, cell - SIZE, cell + SIZE]) {
      if (blocked[next] === 0 && !cameFrom.has(next)) cameFrom.set(next, cell);
    }
  }
  const route = [];
  for (let cell = goal; cell !== start; cell = cameFrom.get(cell) ?? start) route.push(cell);
  return route;
}
