// Estimates how the player moves, from positions that may come at any rate.

import { straightDistance, type Point } from "./distances.js";

/** The velocity is averaged over this long, which hides a game's steps and still follows a turn. */
const RECENT_MS = 300;
/** The recent velocity is compared with an average over this long, to tell a course from a dodge. */
const LASTING_MS = 1200;
/** A game that misses this many of its updates, and for at least a second, has paused. */
const PAUSE_UPDATES = 3;
const MIN_PAUSE_MS = 1000;

type Vector = [number, number, number];

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

function offset(from: Point, to: Point): Vector {
  const rise = from.z === undefined || to.z === undefined ? 0 : to.z - from.z;
  return [to.x - from.x, to.y - from.y, rise];
}

/** The player's place and movement at one moment. */
export interface Course {
  /** The lasting speed, in units a second, whatever the direction. */
  speed: number;
  /** The chance that the player keeps the heading. It is 0 for one who stands or has just turned. */
  steadiness: number;
  /** How far a point lies along the heading. It is negative behind the player. */
  along(point: Point): number;
}

const STANDING: Course = { speed: 0, steadiness: 0, along: () => 0 };

export class Motion {
  readonly #jumpDistance: number;
  #last: { at: Point; timeMs: number } | undefined;
  #intervalMs = 0;
  #recent: Vector = [0, 0, 0];
  #lasting: Vector = [0, 0, 0];
  #speed = 0;

  /** A step longer than `jumpDistance` is a teleport, and says nothing of speed. */
  constructor(jumpDistance: number) {
    this.#jumpDistance = jumpDistance;
  }

  track(at: Point, timeMs: number, jumped = false): void {
    const last = this.#last;
    const elapsedMs = last ? timeMs - last.timeMs : 0;
    if (!last || jumped || elapsedMs < 0 || straightDistance(last.at, at) > this.#jumpDistance) {
      this.#recent = [0, 0, 0];
      this.#lasting = [0, 0, 0];
      this.#speed = 0;
    } else if (elapsedMs === 0) {
      // The step counts with the next one, since browsers round their clocks.
      return;
    } else {
      const velocity = offset(last.at, at).map((step) => (1000 * step) / elapsedMs);
      const blend = (old: number, latest: number, spanMs: number): number =>
        latest + (old - latest) * Math.exp(-elapsedMs / spanMs);
      velocity.forEach((latest, axis) => {
        this.#recent[axis] = blend(this.#recent[axis], latest, RECENT_MS);
        this.#lasting[axis] = blend(this.#lasting[axis], latest, LASTING_MS);
      });
      this.#speed = blend(this.#speed, Math.hypot(...velocity), LASTING_MS);
      this.#intervalMs = elapsedMs;
    }
    this.#last = { at, timeMs };
  }

  course(timeMs: number): Course {
    const last = this.#last;
    const recentSpeed = Math.hypot(...this.#recent);
    const pauseMs = Math.max(MIN_PAUSE_MS, PAUSE_UPDATES * this.#intervalMs);
    if (!last || timeMs - last.timeMs > pauseMs) return STANDING;
    const agreement = dot(this.#recent, this.#lasting) / Math.max(recentSpeed, this.#speed) ** 2;
    // The ratio is not a number if the speeds are 0, or past the range of floats.
    if (Number.isNaN(agreement) || recentSpeed === 0) return STANDING;
    const heading = this.#recent.map((part) => part / recentSpeed) as Vector;
    return {
      speed: this.#speed,
      steadiness: Math.min(1, Math.max(0, agreement)),
      along: (point) => dot(heading, offset(last.at, point)),
    };
  }
}
