// Counts what this tab really receives and draws, with hexnap on and off.

import { modelledEnergyMj } from "hexnap";

import { TICK_MS } from "../shared/rules.js";
import { element, make } from "./dom.js";

const WINDOW_MS = 10_000;
const SHORTEST_WINDOW_MS = 2000;
const STRIP_MS = 6000;
const SLOT_MS = 2 * TICK_MS;

// The rates leave out what the page sends: slow frames hold up its timer, and so make it send less.
const ROWS = {
  packets: "Packets in/s",
  bytes: "Bytes in/s",
  models: "Models, kB",
  triangles: "Triangles",
  frames: "Frames/s",
  energy: "Modelled mW",
};

export class Panel {
  /** The column that is being filled, if any. */
  #column?: number;
  #startMs = 0;
  #sentMs: number[] = [];
  #received: { atMs: number; bytes: number }[] = [];
  #frames: { atMs: number; triangles: number; modelBytes: number }[] = [];

  constructor() {
    // On a phone the table would hide the game, so it waits to be asked for.
    const details = element<HTMLDetailsElement>("#panel details");
    details.open = innerWidth > 640 && innerHeight > 440;
    element("#switch").addEventListener("change", () => (details.open = true));
    for (const [key, title] of Object.entries(ROWS)) {
      const row = make("tr", make("th", title), make("td", "–"), make("td", "–"));
      element("#figures").append(Object.assign(row, { id: key }));
    }
  }

  /** Counts afresh in one column. The other keeps its last figures. */
  start(isOn: boolean): void {
    this.#column = isOn ? 1 : 2;
    this.#startMs = performance.now();
  }

  stop(): void {
    this.#column = undefined;
  }

  countPacket(isSent: boolean, bytes: number): void {
    let atMs = performance.now();
    if (isSent) return void this.#sentMs.push(atMs);
    // Packets that came during a slow frame are told of together. The server sent them a tick apart.
    for (const earlier of this.#received.toReversed()) {
      atMs -= TICK_MS;
      if (earlier.atMs < atMs + TICK_MS / 2) break;
      earlier.atMs = atMs;
    }
    this.#received.push({ atMs: performance.now(), bytes });
  }

  countFrame(triangles: number, modelBytes: number): void {
    this.#frames.push({ atMs: performance.now(), triangles, modelBytes });
  }

  /** A download wakes the radio too. */
  readonly fetch = (url: string, init?: RequestInit): Promise<Response> => {
    this.#sentMs.push(performance.now());
    return fetch(url, init);
  };

  show(link: "down" | "awake" | "quiet"): void {
    element("#link").textContent = `Link ${link}`;
    element("#link").className = link;

    const nowMs = performance.now();
    const isRecent = ({ atMs }: { atMs: number }): boolean => atMs > nowMs - 2 * WINDOW_MS;
    this.#sentMs = this.#sentMs.filter((atMs) => isRecent({ atMs }));
    this.#received = this.#received.filter(isRecent);
    this.#frames = this.#frames.filter(isRecent);
    this.#drawStrip(nowMs);
    // A link that is down costs nothing, which is no saving.
    if (link === "down") this.#startMs = nowMs;
    // The window ends at the latest packet, as more may be waiting behind a slow frame.
    const toMs = this.#received.at(-1)?.atMs ?? 0;
    const fromMs = Math.max(this.#startMs, toMs - WINDOW_MS);
    if (this.#column && toMs - fromMs >= SHORTEST_WINDOW_MS) this.#fill(this.#column, fromMs, toMs);
  }

  #fill(column: number, fromMs: number, toMs: number): void {
    const isInside = (atMs: number): boolean => atMs > fromMs && atMs <= toMs;
    const received = this.#received.filter(({ atMs }) => isInside(atMs));
    const frames = this.#frames.filter(({ atMs }) => isInside(atMs));
    const latest = frames.at(-1);
    if (!latest) return;
    // Power goes by when the radio is in use, in either direction, and not by how much is sent.
    const usedMs = [...this.#sentMs, ...received.map(({ atMs }) => atMs)].filter(isInside);
    const slots = new Set(usedMs.map((atMs) => SLOT_MS * Math.floor((atMs - fromMs) / SLOT_MS)));
    const traffic = {
      sentMs: [],
      receivedMs: [...slots].sort((a, b) => a - b),
      durationMs: toMs - fromMs,
    };
    const seconds = traffic.durationMs / 1000;
    const figures: Record<keyof typeof ROWS, number> = {
      packets: received.length / seconds,
      bytes: received.reduce((sum, { bytes }) => sum + bytes, 0) / seconds,
      models: latest.modelBytes / 1000,
      triangles: latest.triangles,
      frames: frames.length / seconds,
      energy: modelledEnergyMj("wifi", traffic) / seconds,
    };
    for (const [key, value] of Object.entries(figures)) {
      const text = value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
      element(`#${key}`).children[column].textContent = text;
    }
  }

  /** A mark for each packet: sent above, received below. */
  #drawStrip(nowMs: number): void {
    const strip = element<HTMLCanvasElement>("#strip");
    const pen = strip.getContext("2d", { willReadFrequently: true })!;
    const mark = (atMs: number, top: number): void =>
      pen.fillRect(strip.width * (1 - (nowMs - atMs) / STRIP_MS) - 2, top, 1.5, 8);
    pen.clearRect(0, 0, strip.width, strip.height);
    pen.fillStyle = "#ffb35c";
    for (const atMs of this.#sentMs) mark(atMs, 1);
    for (const { atMs } of this.#received) mark(atMs, 11);
  }
}
