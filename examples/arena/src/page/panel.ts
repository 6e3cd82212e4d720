// Counts what this tab really sends, receives and draws, with hexnap on and off.

import { modelledEnergyMj } from "hexnap";

import { element, make } from "./dom.js";

const WINDOW_MS = 10_000;
const STRIP_MS = 6000;

interface Packet {
  atMs: number;
  isSent: boolean;
  /** The socket's payload. Downloads are counted apart, and have 0 here. */
  bytes: number;
}

const ROWS = {
  packets: "Packets/s",
  bytes: "Socket bytes/s",
  models: "Models, kB",
  triangles: "Triangles",
  frames: "Frames/s",
  energy: "Modelled mW",
};

export class Panel {
  modelBytes = 0;
  #isOn = true;
  #startMs = performance.now();
  #packets: Packet[] = [];
  #frames: { atMs: number; triangles: number }[] = [];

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
    [this.#isOn, this.#startMs, this.modelBytes] = [isOn, performance.now(), 0];
    [this.#packets, this.#frames] = [[], []];
  }

  countPacket(isSent: boolean, bytes: number): void {
    this.#packets.push({ atMs: performance.now(), isSent, bytes });
  }

  countFrame(triangles: number): void {
    this.#frames.push({ atMs: performance.now(), triangles });
  }

  /** A download wakes the radio too: its request and its reply count as a packet each. */
  readonly fetch = async (url: string, init?: RequestInit): Promise<Response> => {
    this.countPacket(true, 0);
    const response = await fetch(url, init);
    this.countPacket(false, 0);
    return response;
  };

  show(link: "down" | "awake" | "quiet"): void {
    element("#link").textContent = `Link ${link}`;
    element("#link").className = link;

    const nowMs = performance.now();
    const fromMs = Math.max(this.#startMs, nowMs - WINDOW_MS);
    const packets = (this.#packets = this.#packets.filter(({ atMs }) => atMs >= fromMs));
    const frames = (this.#frames = this.#frames.filter(({ atMs }) => atMs >= fromMs));
    this.#drawStrip(nowMs);
    const durationMs = nowMs - fromMs;
    if (durationMs < 1000) return;

    const seconds = durationMs / 1000;
    const timesOf = (isSent: boolean): number[] =>
      packets.filter((packet) => packet.isSent === isSent).map(({ atMs }) => atMs - fromMs);
    const traffic = { sentMs: timesOf(true), receivedMs: timesOf(false), durationMs };
    const figures: Record<keyof typeof ROWS, number> = {
      packets: packets.length / seconds,
      bytes: packets.reduce((sum, { bytes }) => sum + bytes, 0) / seconds,
      models: this.modelBytes / 1000,
      triangles: frames.reduce((sum, { triangles }) => sum + triangles / frames.length, 0),
      frames: frames.length / seconds,
      energy: modelledEnergyMj("wifi", traffic) / seconds,
    };
    for (const [key, value] of Object.entries(figures)) {
      const cell = element(`#${key}`).children[this.#isOn ? 1 : 2];
      cell.textContent = Math.round(value).toLocaleString("en");
    }
  }

  /** A mark for each packet: sent above, received below. */
  #drawStrip(nowMs: number): void {
    const strip = element<HTMLCanvasElement>("#strip");
    const pen = strip.getContext("2d", { willReadFrequently: true })!;
    pen.clearRect(0, 0, strip.width, strip.height);
    pen.fillStyle = "#ffb35c";
    for (const { atMs, isSent } of this.#packets) {
      pen.fillRect(strip.width * (1 - (nowMs - atMs) / STRIP_MS) - 2, isSent ? 1 : 11, 1.5, 8);
    }
  }
}
