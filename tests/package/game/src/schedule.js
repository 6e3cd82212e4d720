import { Scheduler, World } from "hexnap";

/** Two players see each other, and the third is alone. */
export function schedule() {
  const map = { width: 100, height: 100, blocked: new Uint8Array(100 * 100) };
  const scheduler = new Scheduler(World.fromGrid(map, { visionRadius: 20 }), { maxSpeed: 6 });
  for (const x of [10, 20, 90]) {
    scheduler.add(x);
    scheduler.update(x, { x, y: 50 }, 0);
  }
  return { quiet: [...scheduler.tick(0).ids], seenByFirst: [...scheduler.relevant(10)] };
}
