// One side's server in a process of its own, seven bots in another, and its page in Chromium.

import { fork } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { TcpProxy } from "../../../tests/support/tcp-proxy.js";
import { serveSlowly } from "../slow-host.js";
import { sum } from "../stats.js";
import { wallMs } from "./player.js";

export const LINK = { kbitPerSecond: 1500, roundTripMs: 80 };
export const PHONE = { viewport: { width: 740, height: 360 }, deviceScaleFactor: 2 };
/** The bots join first, so the page has the seat after theirs. */
export const PAGE_SEAT = 7;
const HOST = "127.0.0.1";
/** The downloads are over when nothing has been sent for this long. */
const CALM_MS = 1500;

/** Sessions take turns, so these belong to one. */
const running = new Set();
process.on("exit", stopProcesses);

function stopProcesses() {
  for (const child of running) child.removeAllListeners("exit").kill("SIGKILL");
  running.clear();
}

async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function listening(port) {
  for (;;) {
    const socket = connect(port, HOST);
    if (await once(socket, "connect").catch(() => undefined)) return void socket.destroy();
    await sleep(50);
  }
}

export class Session {
  #bots;
  #host;
  #startMs;

  /** Resolves at the page's first frame, which the probe keeps if `query` is `&picture`. */
  static async open(browser, folder, query = "") {
    const session = new Session();
    await session.#start(browser, folder, query);
    return session;
  }

  get sentBytes() {
    return sum([...this.#host.sent.values()]);
  }

  /** Waits for the last download, and gives its time since the page was asked for. */
  async downloaded() {
    for (let bytes = -1, atMs; ; await sleep(20)) {
      if (bytes < this.sentBytes) [bytes, atMs] = [this.sentBytes, wallMs()];
      else if (wallMs() - atMs > CALM_MS) return atMs - this.#startMs;
    }
  }

  /** Every player makes its moves, after `leadMs`. Resolves `restMs` after the last. */
  async play(moves, { leadMs, restMs }) {
    const startMs = wallMs() + leadMs;
    const playInPage = (args) => globalThis.probe.player.play(...args);
    await Promise.all([
      this.#askBots({ moves, startMs }),
      this.page.evaluate(playInPage, [moves[PAGE_SEAT], startMs]),
    ]);
    await sleep(restMs);
  }

  /** What each player has noted since the last `play` began. */
  async notes() {
    return [...(await this.#askBots({})), await this.page.evaluate("probe.player.notes")];
  }

  async close() {
    await this.page.close();
    stopProcesses();
    await Promise.all([this.#host.close(), this.proxy.close()]);
  }

  async #askBots(message) {
    this.#bots.send(message);
    const [answer] = await once(this.#bots, "message");
    return answer;
  }

  #fork(script, args, options) {
    const child = fork(script, args, { stdio: ["ignore", "ignore", "inherit", "ipc"], ...options });
    child.on("exit", (status) => {
      throw new Error(`${script} ended with status ${status}`);
    });
    running.add(child);
    return child;
  }

  async #start(browser, folder, query) {
    const port = await freePort();
    this.#fork("server.js", [], { cwd: folder, env: { ...process.env, PORT: `${port}` } });
    await listening(port);
    this.proxy = await TcpProxy.open(port);
    const url = `ws://${HOST}:${this.proxy.port}`;
    const args = [join(folder, "client.js"), url, `${PAGE_SEAT}`];
    this.#bots = this.#fork(new URL("bots.js", import.meta.url), args);
    await once(this.#bots, "message");
    this.proxy.delayMs = LINK.roundTripMs / 2;

    this.#host = await serveSlowly(join(folder, "dist"), LINK);
    this.page = await browser.newPage(PHONE);
    this.page.on("pageerror", (error) => {
      throw error;
    });
    this.page.on("console", (message) => {
      if (message.type() === "error") throw new Error(message.text());
    });
    await this.page.goto(`${this.#host.url}?server=${url}${query}`);
    await this.page.waitForFunction("globalThis.probe?.playableMs", null, { polling: 20 });
    this.#startMs = await this.page.evaluate("performance.timeOrigin");
  }
}
