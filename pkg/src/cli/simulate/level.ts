// A match on a 3D level: the level as a map, and how its players are fitted to it.

import { basename } from "node:path";

import { World } from "../../index.js";
import { unitsFrom } from "../../links/level/units.js";
import { invalid } from "../../runtime/check.js";
import { sum } from "../../runtime/sum.js";
import { type Trace, fitTrace } from "../../sim/index.js";
import { checkOutput, explained, readInput } from "../files.js";
import { refuseFlags } from "../flags.js";
import { counted, percent, quantity } from "../report/format.js";
import { readLevelFile } from "../world/level-file.js";
import { LEVEL_FLAGS } from "../world/usage.js";
import { EDITOR_FLAGS } from "./map-file.js";
import type { BuiltMap } from "./maps.js";
import type { Options } from "./usage.js";

const BUILD_FLAGS = Object.keys(LEVEL_FLAGS) as (keyof typeof LEVEL_FLAGS)[];
const GRID_FLAGS = [...EDITOR_FLAGS, "invert", "tile-radius"] as const;

export interface BuiltLevel extends BuiltMap {
  smallestGap: number;
}

/** How the players' positions became eyes in the level. */
export interface Placement {
  /** Above the floor for bots, and above its recorded position for a player of a trace. */
  eyeHeight: number;
  eyeHeightFrom: "flag" | "level";
  trace?: {
    up: "y" | "z";
    upFrom: "flag" | "level";
    standingShare: number;
    standingHeight: number;
  };
}

interface Placed {
  placement: Placement;
  trace?: Trace;
  botSpeed?: number;
}

function isModel(path: string, bytes: Buffer): boolean {
  const hasMagic = /^(glTF|ply\s)/.test(bytes.toString("latin1", 0, 4));
  return hasMagic || /\.(glb|gltf|obj|ply|stl)(\.gz)?$/i.test(path);
}

function finish(world: World, name: string, about: string, notes: string[]): BuiltLevel {
  const { visionRadius, smallestGap = NaN, up } = world;
  const description = `${about}, ${up} up, smallest gap ${quantity(smallestGap)}`;
  const settings = { name, description, visionRadius, notes };
  const built = { settings, smallestGap, world: world.toBytes() };
  world.free();
  return built;
}

function bakedLevel(path: string, bytes: Buffer, options: Options): BuiltLevel | undefined {
  if (bytes.toString("latin1", 0, 4) !== "HXNW") return undefined;
  const world = explained(`cannot read the map ${path}`, () => World.fromBytes(bytes));
  if (world.smallestGap === undefined) return void world.free();
  refuseFlags(
    options,
    ["vision", ...BUILD_FLAGS, ...GRID_FLAGS],
    "to a world that is already baked",
  );
  return finish(world, basename(path), "a baked level", []);
}

async function modelLevel(path: string, bytes: Buffer, options: Options): Promise<BuiltLevel> {
  refuseFlags(options, [...GRID_FLAGS], "to a 3D level");
  const { world, summary, sources } = await readLevelFile(path, bytes, options);
  if (options.html !== undefined) checkOutput(options.html, sources.paths);
  const { triangles, doors, leftOut, smallestGapReason } = summary;
  const omitted = sum(leftOut, (each) => each.triangles);
  const notes = [
    smallestGapReason && `That gap was chosen because ${smallestGapReason}.`,
    doors.length > 0 && "Doors stay open.",
    omitted > 0 && `Left out: ${counted(omitted, "triangle")}, which "hexnap world" lists.`,
  ];
  const about = `${counted(triangles, "triangle")}, ${counted(doors.length, "door")}`;
  return finish(
    world,
    basename(path),
    about,
    notes.filter((note) => typeof note === "string"),
  );
}

/** Reads the map if it is a 3D level, baked or not. */
export async function readLevel(options: Options): Promise<BuiltLevel | undefined> {
  const { map: path } = options;
  let level: BuiltLevel | undefined;
  if (path !== undefined) {
    const bytes = readInput("map", path, (contents) => contents);
    level = bakedLevel(path, bytes, options);
    if (!level && isModel(path, bytes)) level = await modelLevel(path, bytes, options);
  }
  if (!level) refuseFlags(options, [...BUILD_FLAGS, "trace-up"], "without a 3D level");
  else if (options.paper) throw invalid("--paper plays on grids, not on a 3D level");
  return level;
}

function givenEyeHeight({ "eye-height": heights }: Options): number | undefined {
  if (heights?.[0] === heights?.[1]) return heights?.[0];
  throw invalid("--eye-height takes one height on a 3D level");
}

/** The bots' size and speed, which follow the level's units. */
export function placeBots(level: BuiltLevel, options: Options): Placed {
  refuseFlags(options, ["trace-up"], "to bots");
  const given = givenEyeHeight(options);
  const { eyeHeight, speed } =
    given === undefined || given <= 0
      ? unitsFrom("smallestGap", level.smallestGap)
      : unitsFrom("eyeHeight", given);
  const eyeHeightFrom = given === undefined ? "level" : "flag";
  return { placement: { eyeHeight: given ?? eyeHeight, eyeHeightFrom }, botSpeed: speed };
}

export function placeTrace(level: BuiltLevel, recorded: Trace, options: Options): Placed {
  const given = { up: options["trace-up"], eyeHeight: givenEyeHeight(options) };
  const { trace, eyeHeight, ...fit } = fitTrace({ world: level.world, trace: recorded, ...given });
  const placement: Placement = {
    eyeHeight,
    eyeHeightFrom: given.eyeHeight === undefined ? "level" : "flag",
    trace: { ...fit, upFrom: given.up ? "flag" : "level" },
  };
  return { placement, trace };
}

export function placementFacts({ eyeHeight, eyeHeightFrom, trace }: Placement): string[][] {
  const guess =
    eyeHeightFrom === "level" ? ", for a person in the level's units (see --eye-height)" : "";
  if (!trace) return [["Eyes", `${quantity(eyeHeight)} above the floor${guess}`]];
  const { up, upFrom, standingShare, standingHeight } = trace;
  const standing = `${percent(standingShare, 0)} of its samples then stand on a floor`;
  const height = quantity(Math.max(0, Number(standingHeight.toFixed(2))));
  return [
    [
      "Trace",
      `${up} up: ${standing}, ${height} above it${upFrom === "level" ? " (see --trace-up)" : ""}`,
    ],
    ["Eyes", `${quantity(eyeHeight)} above each recorded position${guess}`],
  ];
}
