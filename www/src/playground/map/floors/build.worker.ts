// Builds a 3D level's world and the plans of its floors, away from the page.

import { World, init } from "hexnap";
import type { Trace } from "hexnap/import";
import { findFloors, init as initSim } from "hexnap/sim";

import { answerPage } from "../../../shared/worker.js";
import type { Level3d } from "../../scenario/scenario.js";
import type { Floors } from "./floors.js";
import { planFloors } from "./plan.js";
import { walkingEyes } from "./walking.js";

export interface FloorsRequest {
  level: Level3d;
  visionRadius: number;
  /** A recording's players may reach floors that bots cannot, by lift or by teleport. */
  trace: Trace | undefined;
}

export interface FloorsReply {
  baked: Uint8Array;
  floors: Floors;
}

answerPage<FloorsRequest, FloorsReply>(async ({ level, visionRadius, trace }, onProgress) => {
  await Promise.all([init(), initSim()]);
  const { positions, doors, smallestGap, eyeHeight } = level;
  const options = { up: "z", smallestGap, visionRadius, onProgress } as const;
  const baked = World.fromTriangles({ positions, doors }, options).toBytes();
  const places = findFloors({ world: baked, eyeHeight, from: trace && walkingEyes(trace) });
  if (places.eyes.length === 0) throw new Error("no recorded player stands on a floor");
  return { baked, floors: planFloors(positions, places) };
});
