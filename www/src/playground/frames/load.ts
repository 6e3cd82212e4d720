import type { FrameCost } from "hexnap/render";

/** This many copies of the default model make 400 million triangles a frame. */
const MOST_COPIES = 4096;
/** Longer frames freeze the page, and after a few seconds the system resets the GPU. */
const LONGEST_FRAME_MS = 250;
/** A frame may have cost this much more than was measured, so a tiny time is not scaled up. */
const DOUBT_MS = 17;
/** The renderer lets this many frames through before it waits for one to finish. */
const UNFINISHED_FRAMES = 2;
/** The load is judged by the dearest of this many finished frames, as any one reading may be false. */
const JUDGED_FRAMES = 2;
/** A frame has at most this many times the load of a finished one, however quick that seemed. */
const MOST_GROWTH = 2;

/** The copies that the slider asks for, at 0 to 1. Exponential, to span phones and desktops. */
export function copiesWanted(load: number): number {
  return Math.ceil((MOST_COPIES + 1) ** load) - 1;
}

interface Frame {
  /** The model and its copies. */
  models: number;
  /** The triangles of all the models. */
  triangles: number;
  /** The time since the frame before, which shows a slow device even when its own clock is wrong. */
  waitedMs: number;
}

/** Holds the copies back to what the device can draw without freezing. */
export class LoadLimit {
  /** The latest frames that were drawn, and the latest that were timed, each newest first. */
  #drawn: Frame[] = [];
  #timed: { models: number; cost: FrameCost }[] = [];

  /** Whether the device has shown no limit yet, so that further frames would allow more copies. */
  get isRising(): boolean {
    const dearestMs = Math.max(this.#waitedMs(), ...this.#timed.map(({ cost }) => cost.workMs));
    return MOST_GROWTH * (dearestMs + DOUBT_MS) <= LONGEST_FRAME_MS;
  }

  /** As many of the wanted copies as are safe, for a model of this many triangles. */
  copies(wanted: number, triangles: number): number {
    if (this.#timed.length < JUDGED_FRAMES) return 0;
    const room = LONGEST_FRAME_MS / this.#waitedMs();
    const limits = this.#timed.flatMap(({ models: drawn, cost }) => {
      // A copy costs its triangles on one device and its draw on another, so both are limited.
      const models = Math.min(drawn, cost.triangles / triangles);
      const byWork = models * Math.min(MOST_GROWTH, LONGEST_FRAME_MS / (cost.workMs + DOUBT_MS));
      // The rest of the page may be most of the wait, so with any room one more copy is tried.
      return [byWork, room > 1 ? Math.max(models * room, models + 1) : models * room];
    });
    return Math.max(0, Math.min(wanted, Math.floor(Math.min(...limits)) - 1));
  }

  /** Call after each drawn frame, with the cost of the newest finished one. */
  drew(copies: number, triangles: number, waitedMs: number, cost?: FrameCost): void {
    const finished = this.#drawn.find((frame) => frame.triangles === cost?.triangles);
    if (cost && finished && cost !== this.#timed.at(0)?.cost) {
      this.#timed = [{ models: finished.models, cost }, ...this.#timed].slice(0, JUDGED_FRAMES);
    }
    const frame = { models: copies + 1, triangles: (copies + 1) * triangles, waitedMs };
    this.#drawn = [frame, ...this.#drawn].slice(0, UNFINISHED_FRAMES);
  }

  /** Frames are let through in pairs, so only the mean of two waits is the time that one takes. */
  #waitedMs(): number {
    return this.#drawn.reduce((sum, { waitedMs }) => sum + waitedMs, 0) / UNFINISHED_FRAMES;
  }
}
