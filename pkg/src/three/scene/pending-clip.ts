// A clip that can be played before its keys have come.
//
// An `AnimationAction` takes its clip's tracks once, as it is made, and an interpolant from each.
// So a clip has all its tracks from the start. They hold the rest pose, and their interpolants
// hand over to the real ones when the keys come.

import type { AnimationClip, Interpolant, KeyframeTrack } from "three";

/** three.js's types leave out the method by which a track makes its interpolant. */
export type Track = KeyframeTrack & { createInterpolant(result?: unknown): Interpolant };

function waitingInterpolant(this: Track, result?: unknown): Interpolant {
  const waiting = this.InterpolantFactoryMethodDiscrete(result as Float32Array);
  const hold = waiting.evaluate.bind(waiting);
  let real: Interpolant | undefined;
  waiting.evaluate = (time) => {
    if (this.createInterpolant === waitingInterpolant) return hold(time);
    real ??= this.createInterpolant(waiting.resultBuffer);
    real.resultBuffer = waiting.resultBuffer;
    return real.evaluate(time);
  };
  return waiting;
}

/** three.js has no event for a clone, so the object gets a `clone` method that lists each copy. */
function withCopies<T extends { clone(): T }>(original: T, copies: T[] = []): T[] {
  const clone = original.clone.bind(original);
  const value = (): T => withCopies(clone(), copies).at(-1)!;
  copies.push(Object.defineProperty(original, "clone", { value, configurable: true }));
  return copies;
}

function setTracks(clip: AnimationClip, value: KeyframeTrack[]): void {
  Object.defineProperty(clip, "tracks", { value, writable: true });
}

export class PendingClip {
  readonly #clip: AnimationClip;
  readonly #copies: AnimationClip[];
  /** The tracks that came in the base. */
  readonly #baseTracks: KeyframeTrack[];
  /** For each track that was given out, its keys as they were then, and it and its copies. */
  #standIns: { keys: string; copies: Track[] }[] | undefined;
  #isReplaced = false;

  /** `restTracks` is called only if the game looks, as a character may have thousands. */
  constructor(clip: AnimationClip, restTracks: () => Track[]) {
    this.#clip = clip;
    this.#copies = withCopies(clip);
    this.#baseTracks = clip.tracks;
    const set = (tracks: KeyframeTrack[]): void => {
      this.#isReplaced = true;
      setTracks(clip, tracks);
    };
    const get = (): KeyframeTrack[] => {
      const tracks = restTracks();
      this.#standIns = tracks.map((track) => {
        track.createInterpolant = waitingInterpolant;
        return { keys: keysOf(track), copies: withCopies(track) };
      });
      set([...tracks, ...this.#baseTracks]);
      return clip.tracks;
    };
    Object.defineProperty(clip, "tracks", { get, set });
  }

  /**
   * Gives the real keys to the clip and to its copies. Returns false if the game has computed
   * something from the rest pose in the meantime, as `AnimationUtils.subclip` does.
   */
  fill(tracks: Track[]): boolean {
    if (!this.#isReplaced) setTracks(this.#clip, [...tracks, ...this.#baseTracks]);
    let isIntact = this.#copies.slice(1).every((copy) => copy.tracks.length > 0);
    for (const copy of this.#copies) Reflect.deleteProperty(copy, "clone");
    this.#standIns?.forEach(({ keys, copies }, at) => {
      for (const copy of copies) {
        Reflect.deleteProperty(copy, "clone");
        if (copy.createInterpolant !== waitingInterpolant || keysOf(copy) !== keys) {
          isIntact = false;
        } else {
          const real = copy === copies[0] ? tracks[at] : tracks[at].clone();
          Object.assign(copy, { ...real, name: copy.name });
        }
      }
    });
    return isIntact;
  }
}

function keysOf({ times, values }: KeyframeTrack): string {
  return `${times.join()} ${values.join()}`;
}
