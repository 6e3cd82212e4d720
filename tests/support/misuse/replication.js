// The sweep's subjects that replicate state.

import * as hexnap from "hexnap";

import { opaque } from "./mistakes.js";
import { times, world } from "./samples.js";
import { row } from "./sweep.js";

const OPTIONS = {
  precision: 0.1,
  fields: { mana: { type: "fixed", step: 0.5, audience: "owner" }, name: "text" },
  bytesPerSecond: 900,
  overheadBytes: 2,
  importance: { fighting: { boss: 4 } },
  ownPosition: true,
};

function game() {
  const scheduler = new hexnap.Scheduler(world, { maxSpeed: 6 });
  for (const id of [1, 2]) scheduler.add(id);
  return { scheduler, nowMs: 20_000 };
}

function tick(kit, replicator) {
  kit.nowMs += 50;
  for (const id of [1, 2]) {
    kit.scheduler.update(id, { x: 2 + (kit.nowMs % 1000) / 250, y: id }, kit.nowMs);
  }
  kit.scheduler.tick(kit.nowMs);
  return replicator.write(1);
}

export const Replicator = {
  kit: game,
  open: "new",
  end: "free",
  prepare: (kit) => tick(kit, kit.it),
  play: (kit) => times(3, () => tick(kit, kit.it)),
  calls: {
    new: row(
      ({ scheduler }) => ({ scheduler: opaque(scheduler), options: OPTIONS }),
      /bytesPerSecond: Infinity|fighting: misspelt/,
    ),
    set: row(() => ({ id: 2, values: { mana: 3, name: "Ada" } }), /name: unknown/),
    setOwner: row(() => ({ id: 2, owner: 1 })),
    setKind: row(() => ({ id: 2, kind: "boss" })),
    setActivity: row(() => ({ client: 1, activity: "fighting" })),
    setBudget: row(() => ({ client: 1, bytesPerSecond: 500 }), /bytesPerSecond: Infinity/),
    write: row(() => ({ client: 1 })),
    reset: row(() => ({ client: 1 })),
  },
};

export const replica = {
  Replica: {
    kit() {
      const kit = game();
      const replicator = new hexnap.Replicator(kit.scheduler, OPTIONS);
      const packets = times(2, () => tick(kit, replicator));
      return { packets, first: packets[0] };
    },
    open: "new",
    prepare: ({ it, packets }) => it.read(packets.shift(), 20_000),
    play({ it, first }) {
      const seen = [[...it.latest()], [...it.at(20_100)], it.own];
      // A new stream may come at any time, and changes what is known.
      it.read(first, 20_100);
      return seen;
    },
    calls: {
      new: row(),
      // A frame's time may be earlier than that of a packet which came while it waited.
      read: row(({ packets }) => ({ bytes: packets[0], nowMs: 20_050 }), /nowMs: earlier/),
      at: row(() => ({ nowMs: 20_060 }), /nowMs: earlier/),
      latest: row(),
      on: row(() => ({ type: "change", listener: () => {} })),
    },
  },
};
