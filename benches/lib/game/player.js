// Stands for the person at the controls, in the page and in Node, and notes what a client shows.

/** A clock that all the processes share. */
export const wallMs = () => performance.timeOrigin + performance.now();

export class RecordedPlayer {
  heading = 0;
  shotsHeard = 0;
  /** When each move was made. */
  movedMs = [];
  /** The time and the other players of each frame. */
  frames = [];
  #moves = [];
  #startMs = Infinity;

  hear = () => void this.shotsHeard++;

  /** The game asks once a tick. */
  read() {
    const move = wallMs() >= this.#startMs && this.#moves[this.movedMs.length];
    if (!move) return undefined;
    this.movedMs.push(wallMs());
    this.heading = move.pose.heading;
    return move.command || undefined;
  }

  see({ others }) {
    const places = others.map(({ seat, x, y, z }) => [seat, { x, y, z }]);
    this.frames.push({ atMs: wallMs(), others: Object.fromEntries(places) });
  }

  /** Makes the moves from `startMs` on, and resolves after the last. */
  async play(moves, startMs) {
    [this.#moves, this.#startMs] = [moves, startMs];
    Object.assign(this, { movedMs: [], frames: [], shotsHeard: 0 });
    while (this.movedMs.length < moves.length) await new Promise((wake) => setTimeout(wake, 20));
  }

  /** What has been noted since `play` was called. */
  get notes() {
    return { movedMs: this.movedMs, frames: this.frames, shotsHeard: this.shotsHeard };
  }
}
