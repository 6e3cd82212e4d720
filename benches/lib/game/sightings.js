// Judges each client's frames against where the players really were, with an independent ray test.

import assert from "node:assert/strict";

import { TICK_MS, distance } from "../stacks/game.js";
import { mean } from "../stats.js";

/** A jump excuses a miss for a wake call's 100 ms and a round trip, rounded up to ticks. */
const EXCUSE_MS = 200;

/**
 * A sighting is a run of ticks in which two players have a clear line. It is late if, in any of them,
 * the viewer's next frame lacks the other. Players are where their own controls have taken them.
 * @param {object[][]} moves
 * @param {{ movedMs: number[], frames: object[] }[]} notes
 * @param {(a: object, b: object) => boolean} isClear
 */
export function judgeSightings(moves, notes, isClear) {
  const tickAt = (seat, atMs) => notes[seat].movedMs.findLastIndex((ms) => ms <= atMs);
  const poseAt = (seat, atMs) => moves[seat][Math.max(tickAt(seat, atMs), 0)].pose;
  const jumpsMs = notes.map(({ movedMs }, seat) =>
    movedMs.filter((_, tick) => moves[seat][tick].pose.jumped),
  );
  const hasJumped = (seat, atMs) => jumpsMs[seat].some((ms) => ms <= atMs && atMs < ms + EXCUSE_MS);

  const [sightings, gaps] = [[], []];
  notes.forEach(({ movedMs, frames }, viewer) => {
    const open = new Map();
    for (let timeMs = movedMs[0]; timeMs <= movedMs.at(-1); timeMs += TICK_MS) {
      const { atMs, others } = frames.find((frame) => frame.atMs >= timeMs);
      for (const other of notes.keys()) {
        const truth = poseAt(other, atMs);
        if (other === viewer || !isClear(poseAt(viewer, atMs), truth)) {
          open.delete(other);
          continue;
        }
        if (!open.has(other)) open.set(other, sightings[sightings.push({}) - 1]);
        const isExcused = hasJumped(viewer, atMs) || hasJumped(other, atMs);
        if (!others[other]) open.get(other)[isExcused ? "isExcused" : "isLate"] = true;
        else if (!isExcused) gaps.push(distance(others[other], truth));
      }
    }
  });
  return {
    sightings: sightings.length,
    late: sightings.filter(({ isLate }) => isLate).length,
    excused: sightings.filter(({ isLate, isExcused }) => isExcused && !isLate).length,
    trail: mean(gaps),
  };
}

/** A side that lost an input, or sends too little, must not pass for a cheap one. */
export function checkEnd(moves, notes, isClear) {
  const poses = moves.map((own) => own.at(-1).pose);
  notes.forEach(({ frames }, viewer) => {
    poses.forEach((pose, other) => {
      if (other === viewer || !isClear(poses[viewer], pose)) return;
      const drawn = frames.at(-1).others[other];
      assert.ok(drawn && distance(drawn, pose) < 1, `${viewer} has ${other} in the wrong place`);
    });
  });
}
