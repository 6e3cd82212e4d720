import { Governor } from "../governor/governor.js";
import type {
  GovernorOptions,
  GovernorProfile,
  GovernorReason,
  Knob,
} from "../governor/options.js";
import { isFiniteNumber, type Message, type Port } from "./port.js";
import { type Reply, serve, type Session } from "./serve.js";

/** The core reads no longer interval, and the bound keeps the clock exact. */
const LONGEST_INTERVAL_MS = 1e6;

class GovernorSession implements Session {
  readonly #governor: Governor;
  readonly #reply: Reply;
  /** The game numbers its knobs, as a name may be removed and added again while a reply travels. */
  readonly #knobs = new Map<string, { id: unknown; value: number }>();
  /**
   * The number of changes to the settings. Each frame carries the version that it was drawn with.
   */
  #version = 0;
  #clockMs = 0;
  #knobMoved = false;
  #sent: { quality: number; reason: GovernorReason; capFps?: number } = {
    quality: 1,
    reason: "start",
  };

  constructor(options: GovernorOptions, reply: Reply) {
    this.#governor = new Governor(options);
    this.#reply = reply;
  }

  receive(message: Message): void {
    const { kind, value, frames } = message;
    if (kind === "frames" && Array.isArray(frames)) this.#readFrames(frames);
    else if (kind === "saver") this.#governor.saverFps = value as number | undefined;
    else if (kind === "profile") this.#governor.profile = value as GovernorProfile;
    else if (kind === "add") this.#addKnob(message);
    else if (kind === "remove") this.#removeKnob(message.name as string);
    this.#sendChanges();
  }

  free(): void {
    this.#governor.free();
  }

  /**
   * Frames drawn before the last change arrived say nothing of it. They are left out, and their
   * time with them, so the governor sees a game that obeys at once and does not correct twice.
   */
  #readFrames(frames: unknown[]): void {
    for (let at = 0; at < frames.length; at += 3) {
      const [version, intervalMs, workMs] = frames.slice(at, at + 3);
      if (version !== this.#version || !isFiniteNumber(intervalMs) || intervalMs < 0) continue;
      this.#clockMs += Math.min(intervalMs, LONGEST_INTERVAL_MS);
      this.#governor.frame(this.#clockMs, isFiniteNumber(workMs) ? { workMs } : undefined);
      this.#sendChanges();
    }
  }

  #addKnob({ name, id, knob }: Message): void {
    const state = { id, value: NaN };
    const write = (value: number): void => {
      // The game has written the first value itself.
      this.#knobMoved ||= !Number.isNaN(state.value);
      state.value = value;
    };
    this.#governor.addKnob(name as string, { ...(knob as Knob), write });
    this.#knobs.set(name as string, state);
  }

  #removeKnob(name: string): void {
    this.#governor.removeKnob(name);
    this.#knobs.delete(name);
  }

  #sendChanges(): void {
    const { quality, reason, capFps } = this.#governor;
    if (this.#knobMoved || quality !== this.#sent.quality) this.#version++;
    else if (reason === this.#sent.reason && capFps === this.#sent.capFps) return;
    this.#sent = { quality, reason, capFps };
    this.#knobMoved = false;
    const knobs = [...this.#knobs.values()];
    this.#reply({ kind: "settings", version: this.#version, ...this.#sent, knobs });
  }
}

/**
 * Call in a Worker. It runs a `Governor` for each `WorkerGovernor` that starts on the port's other
 * end. The wasm is loaded for you. Returns a function that stops serving.
 */
export function serveGovernor(port: Port): () => void {
  return serve(
    port,
    "governor",
    (options, reply) => new GovernorSession(options as unknown as GovernorOptions, reply),
  );
}
