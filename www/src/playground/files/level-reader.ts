// Reads a GLB or glTF as a 3D level, and fits a recording to one. Runs in the worker.

import { HexnapError, World, init } from "hexnap";
import type { Trace } from "hexnap/import";
import { type FittedTrace, findFloors, fitTrace, init as initSim } from "hexnap/sim";
import { type LeftOut, buildWorld } from "hexnap/three";

import { mirroredLevel, mirroredPoints, mirroredTrace } from "../map/floors/axes.js";
import type { Level3d } from "../scenario/scenario.js";
import { type GltfSource, openGltf } from "./gltf.js";

const BAKED_MAGIC = "HXSC";
/** The top of a crate or a car has fewer places than this, and a small room has more. */
const LEAST_PLACES = 40;
/** More places would stall the page at every edit, so a vast level gets larger players. */
const MOST_PLACES = 100_000;
const MODEL_ADVICE = "To see it as a model, open it in the Frames tab";

export interface ReadLevel {
  level: Level3d;
  speed: number;
  /** Whether the players are larger than the level's units suggest. */
  isEnlarged: boolean;
  /** x, y and z of an eye at each place to stand. */
  eyes: Float32Array;
  leftOut: LeftOut[];
}

export async function readLevel(
  source: GltfSource,
  onProgress: (share: number) => void,
): Promise<ReadLevel> {
  if ((await source.main.file.slice(0, BAKED_MAGIC.length).text()) === BAKED_MAGIC) {
    throw new Error("it is a baked scene; open the GLB or glTF that it was made from");
  }
  const [{ gltf }] = await Promise.all([openGltf(source), initSim()]);
  const noFloor = new Error(`it has no floor that players could walk on. ${MODEL_ADVICE}`);
  try {
    const { world, level, up, smallestGap, leftOut } = await buildWorld(gltf, { onProgress });
    const baked = world.toBytes();
    const usual = findFloors({ world: baked });
    let floors = usual;
    while (floors.eyes.length / 3 > MOST_PLACES) {
      const growth = Math.ceil(Math.sqrt(floors.eyes.length / 3 / MOST_PLACES));
      floors = findFloors({ world: baked, eyeHeight: growth * floors.eyeHeight });
    }
    const { eyes, eyeHeight } = floors;
    if (eyes.length / 3 < LEAST_PLACES) throw noFloor;
    return {
      level: { ...mirroredLevel(level, up), smallestGap, eyeHeight },
      eyes: mirroredPoints(eyes, up),
      speed: (usual.speed * eyeHeight) / usual.eyeHeight,
      isEnlarged: floors !== usual,
      leftOut,
    };
  } catch (cause) {
    if (!(cause instanceof HexnapError)) throw cause;
    // The library's advice names options that the page does not have.
    if (cause.message.includes("has no floor")) throw noFloor;
    throw new Error(`${cause.message}. ${MODEL_ADVICE}`, { cause });
  }
}

/** A recording is in a game's own axes, so it is fitted before the level is mirrored for the map. */
export async function fitToLevel({
  level,
  trace,
}: {
  level: Level3d;
  trace: Trace;
}): Promise<FittedTrace> {
  await Promise.all([init(), initSim()]);
  const world = World.fromTriangles(mirroredLevel(level, "y"), { smallestGap: level.smallestGap });
  try {
    const fitted = fitTrace({ world: world.toBytes(), trace });
    return { ...fitted, trace: mirroredTrace(fitted.trace) };
  } catch (cause) {
    // The library's last sentence names options that the page does not have.
    throw new Error((cause as Error).message.replace(/ If players fly.*/, ""), { cause });
  }
}
