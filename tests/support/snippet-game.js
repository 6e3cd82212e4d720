// Stands for the game that the manual's snippets assume. `until` is also used in a page.

const PATIENCE_MS = 120_000;

/** Resolves to the first truthy result of `find`. */
export async function until(find) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = find();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`this never held: ${find}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

/** A display on virtual time, whose frames are `intervalMs` apart. */
export function display(intervalMs) {
  let nowMs = 0;
  const requestAnimationFrame = (draw) => setTimeout(() => draw((nowMs += intervalMs)));
  const loop = (draw) => requestAnimationFrame((frameMs) => (draw(frameMs), loop(draw)));
  return { requestAnimationFrame, loop };
}

export function drainBattery(level) {
  const battery = Object.assign(new EventTarget(), { level, charging: false });
  const value = { getBattery: async () => battery };
  Object.defineProperty(globalThis, "navigator", { value });
}

export async function governor() {
  const { Governor, init } = await import("hexnap");
  await init();
  return new Governor({ targetFps: 60 });
}

export async function openField() {
  const { Scheduler, World, init } = await import("hexnap");
  await init();
  const map = { width: 100, height: 100, blocked: new Uint8Array(100 * 100) };
  return new Scheduler(World.fromGrid(map, { visionRadius: 20, tileRadius: 4 }), { maxSpeed: 6 });
}

/** Runs a `QuietServer` with one player, and resolves once that player stands at `start`. */
export async function joinOnLoopback(hub, start) {
  const { WebSocket, WebSocketServer } = await import("ws");
  const { QuietSocket } = await import("hexnap/ws");
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket, request) => hub.accept(socket, request));
  hub.on("join", (peer) => peer.moveTo(start));
  const { port } = await until(() => sockets.address());

  const link = new QuietSocket(`ws://127.0.0.1:${port}`, { WebSocket });
  let player = { x: 0, y: 0 };
  link.on("move", (position) => (player = position));
  setInterval(() => (link.tick(player), hub.tick(performance.now(), () => null)), 50);
  await until(() => player.x === start.x);
  return { link, peer: hub.peers.get(link.id) };
}
