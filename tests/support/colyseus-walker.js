// A player of the game in colyseus-game.js, on the SDK and hexnap's client side.

import { QuietClient } from "hexnap/colyseus";

export class Walker {
  events = [];
  corrections = [];
  ticks = 0;
  quietTicks = 0;
  hasLeft = false;
  nowMs = 0;

  /** Without `usesAdapter` it only listens. Its clock is far from the server's on purpose. */
  constructor(room, { x, y }, { usesAdapter = true, clock, step } = {}) {
    Object.assign(this, { room, x, y });
    room.onMessage("event", (number) => this.events.push(number));
    room.onLeave(() => (this.hasLeft = true));
    if (!usesAdapter) return;
    this.link = new QuietClient(room, { step, now: () => 7e6 + (clock?.() ?? this.nowMs) });
    this.link.on("move", (at, reason) => {
      if (reason !== "moved") this.corrections.push(reason);
      this.x = at.x;
      this.y = at.y;
    });
  }

  step({ dx = 0, dy = 0 }, nowMs = this.nowMs) {
    this.moveTo({ x: this.x + dx, y: this.y + dy }, nowMs);
  }

  moveTo({ x, y, jumped }, nowMs = this.nowMs) {
    Object.assign(this, { x, y, nowMs });
    this.link.input({ tick: this.ticks++ });
    this.link.tick({ x, y, jumped });
    if (this.link.isQuiet) this.quietTicks++;
  }
}
