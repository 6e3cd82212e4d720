// Turns a recorded match into the game's level file, and a list of commands for each player.

import { rayTest, readLevel, readMatch } from "../levels.js";
import { FIRE, buttonsOf, distance, scriptOf } from "../stacks/game.js";
import { PROPS } from "./art.js";

/** The rules have this too, but they load only beside a level's file. */
const DEAD = 2;
const PROP_SPACING = 200;
const STILL = { dx: 0, dy: 0, dz: 0, buttons: 0, spawn: -1 };

const placeOf = ({ x, y, z }) => ({ x, y, z });

/** Props stand where players walked on level ground, in the whole recording. */
function propsOf(frames) {
  const places = [];
  frames.slice(2).forEach((frame, tick) => {
    frame.forEach((pose, seat) => {
      const isOnGround = [tick, tick + 1].every((before) => frames[before][seat].y === pose.y);
      const isApart = () => places.every((place) => distance(place, pose) > PROP_SPACING);
      if (pose.isAlive && isOnGround && isApart()) places.push(pose);
    });
  });
  const rows = places.map(({ x, y, z }) => [x, y, z].map(Math.round));
  const share = (kind) => rows.filter((_, at) => at % PROPS.length === kind);
  return Object.fromEntries(PROPS.map((name, kind) => [name, share(kind)]));
}

/**
 * `moves[seat][tick]` has the `pose` reached, and its `command` unless the player goes on doing
 * nothing. A still is one moment of the match, with a move that takes each player there.
 * @param {string} level
 * @param {{ ticks: number, stills: number }} counts
 */
export async function matchOn(level, counts) {
  const isClear = rayTest(await readLevel(level));
  const { frames } = readMatch(`${level}.bots08`);
  const { turns, radius, maxSpeed } = scriptOf(frames.slice(0, counts.ticks), isClear);
  const spawns = turns[0].map(({ pose }) => placeOf(pose));
  const spawnAt = (pose) => {
    const known = spawns.findIndex((spawn) => distance(spawn, pose) === 0);
    return known >= 0 ? known : spawns.push(placeOf(pose)) - 1;
  };
  const jumpTo = (pose) => ({ ...STILL, heading: pose.heading, spawn: spawnAt(pose) });

  const movesOf = (seat) => {
    let wasMoving = true;
    return turns.map((turn) => {
      const { pose, input } = turn[seat];
      const [dx, dy, dz] = input ? Int8Array.from(input) : [0, 0, 0];
      const buttons = (input ? buttonsOf(input) & FIRE : 0) | (pose.isAlive ? 0 : DEAD);
      const walked = { ...STILL, dx, dy, dz, heading: pose.heading, buttons };
      // A player that stops says so once, which ends its running clip.
      const isNews = input || wasMoving;
      wasMoving = !!input;
      return { pose, command: isNews && (pose.jumped ? jumpTo(pose) : walked) };
    });
  };
  const moves = turns[0].map((_, seat) => movesOf(seat));
  const stills = Array.from({ length: counts.stills }, (_, still) => {
    const turn = turns[Math.floor(((still + 0.5) / counts.stills) * turns.length)];
    return turn.map(({ pose }) => ({ pose, command: jumpTo(pose) }));
  });
  const settings = { spawns, props: propsOf(frames), maxSpeed, sightRadius: Math.ceil(radius) };
  return { settings, moves, stills, isClear };
}
