// Puts a map, a trace and a catalogue together as a scenario. Each step adds to `notes` what the
// viewer should know.

import type { AreaMap, Grid } from "hexnap";
import type { CatalogueObject, Trace } from "hexnap/import";

import type { Point } from "../../shared/geometry.js";
import { counted, listed, roughPercent, quantity } from "../../shared/words.js";
import { setVisionRadius } from "../map/edit/edits.js";
import { gridOf } from "../map/level.js";
import { lengthsOn, scenarioOn } from "../scenario/defaults.js";
import type { MapFiles, PlacedObject, Scenario } from "../scenario/scenario.js";
import { checkFit, unitOf } from "./fit.js";
import { movePositions, toCells } from "./units.js";

/**
 * The importance of a kind that the scenario's activities do not know, on their scale of 0 to 1.
 */
const OWN_KIND_WEIGHT = 0.5;
/** The size of an object whose file did not come with the catalogue. */
const ASSUMED_BYTES = 100_000;
/**
 * Objects are limited because four planners look at them every second, on the page's own thread.
 */
const MAX_OBJECTS = 20_000;
/** A few positions in walls are rounding, or a door; more deserve a word. */
const IN_WALLS_TO_MENTION = 0.05;

/** The defaults of `hexnap simulate`, with lengths in the units of the map's file. */
const COMMAND = { visionRadius: 30, tileRadius: 1, roundTripMs: 100 };

export interface PlacedGrid {
  grid: Grid;
  origin?: [x: number, y: number];
  mapFiles?: MapFiles;
}

export function onMap(name: string, map: PlacedGrid | { areas: AreaMap }): Scenario {
  if ("areas" in map) return scenarioOn(name, { areas: map.areas });
  const { cellSize = 1, ...grid } = map.grid;
  const [x, y] = map.origin ?? [0, 0];
  return {
    ...scenarioOn(name, { grid }),
    ...lengthsOn(grid, 1 / cellSize),
    ...(cellSize !== 1 && { cellsPerUnit: 1 / cellSize }),
    ...((x || y) && { origin: { x, y } }),
    // A zone changes who sees whom, so none is made up for the viewer's own map.
    zones: [],
    mapFiles: map.mapFiles,
  };
}

export function withTrace(scenario: Scenario, recorded: Trace, notes: string[]): Scenario {
  const given = recorded.positions;
  const unit = unitOf(scenario, given.length / 3, notes, (index) => ({
    x: given[3 * index],
    y: given[3 * index + 1],
  }));
  const inUnits = given.map((value, index) => value / (index % 3 === 1 ? unit.y : unit.x));
  const positions = movePositions(inUnits, {}, scenario);
  const at = (index: number): Point => ({ x: positions[3 * index], y: positions[3 * index + 1] });
  const { outside, inWalls } = checkFit(scenario, positions.length / 3, at);
  const seconds = ((positions.length / 3 / recorded.names.length) * recorded.tickMs) / 1000;
  notes.push(`${counted(recorded.names.length, "recorded player")}, for ${quantity(seconds)} s.`);
  if (outside + inWalls > IN_WALLS_TO_MENTION) {
    notes.push(
      `${roughPercent(outside + inWalls)} of their positions lie in walls or off the map. ` +
        "Is this the trace's own map, and does its y run the same way?",
    );
  }
  const players = { trace: { ...recorded, positions } };
  return { ...asTheCommand(scenario, notes), players, selected: 0 };
}

/** Gives a recording the settings of `hexnap simulate`, apart from any that the viewer chose. */
function asTheCommand(scenario: Scenario, notes: string[]): Scenario {
  const { cellsPerUnit = 1, roundTripMs = COMMAND.roundTripMs, policies } = scenario;
  const grid = gridOf(scenario);
  const usual = grid && "bots" in scenario.players ? lengthsOn(grid, cellsPerUnit) : undefined;
  const visionRadius = grid ? COMMAND.visionRadius * cellsPerUnit : Infinity;
  const tileRadius = grid ? COMMAND.tileRadius * cellsPerUnit : scenario.tileRadius;
  const played: Scenario = {
    ...scenario,
    ...(scenario.visionRadius === usual?.visionRadius && setVisionRadius(scenario, visionRadius)),
    ...(scenario.tileRadius === usual?.tileRadius && { tileRadius }),
    // The page's first policy is a mix of the paper's rules, which the command does not run.
    policies: policies.join() === "rings-pvs" ? ["guaranteed"] : policies,
    roundTripMs,
  };
  const own = Object.entries({
    "vision radius": played.visionRadius !== visionRadius,
    "tile radius": played.tileRadius !== tileRadius,
    "round trip": roundTripMs !== COMMAND.roundTripMs,
    zones: played.zones.length > 0,
    doors: played.doors?.some((door) => !door.isOpen),
    camera: played.view,
    battery: played.battery < 1,
  }).flatMap(([name, differs]) => (differs ? name : []));
  const but = own.length ? `, apart from this scenario's ${listed(own, own.length)}` : "";
  notes.push(`They play with the settings of “hexnap simulate”${but}.`);
  return played;
}

/** `sizeOf` gives the bytes of an asset that came with the catalogue. */
export function withCatalogue(
  scenario: Scenario,
  catalogue: CatalogueObject[],
  sizeOf: (asset: string) => number | undefined,
  notes: string[],
): Scenario {
  if (catalogue.length > MAX_OBJECTS) {
    const most = quantity(MAX_OBJECTS);
    throw new Error(`it has ${quantity(catalogue.length)} objects, and the demo shows ${most}`);
  }
  const unit = unitOf(scenario, catalogue.length, notes, (index) => catalogue[index]);
  let unsized = 0;
  const objects = catalogue.map(({ id, x, y, asset = "", kind, bytes, required }): PlacedObject => {
    bytes ??= sizeOf(asset);
    if (bytes === undefined) unsized++;
    kind ??= asset.split("/").at(-2) || "object";
    const place = toCells(scenario, { x: x / unit.x, y: y / unit.y });
    return { id, kind, ...place, bytes: bytes ?? ASSUMED_BYTES, required };
  });
  const { outside } = checkFit(scenario, objects.length, (index) => objects[index]);
  const kinds = [...new Set(objects.map(({ kind }) => kind))];
  notes.push(`${counted(objects.length, "object")} of ${counted(kinds.length, "kind")}.`);
  if (outside > 0) notes.push(`${roughPercent(outside)} of them lie off the map.`);
  if (unsized > 0) {
    const size = `${ASSUMED_BYTES / 1000} kB`;
    notes.push(`With no bytes column and no file, ${size} is assumed for ${quantity(unsized)}.`);
  }
  return { ...scenario, objects, importance: weigh(scenario.importance, kinds, notes) };
}

/** A known kind keeps its weights in any letter case. */
function weigh(
  importance: Scenario["importance"],
  kinds: string[],
  notes: string[],
): Scenario["importance"] {
  const own = new Set<string>();
  const rows = Object.entries(importance).map(([activity, row]) => {
    const weights = new Map(Object.entries(row));
    for (const kind of kinds) {
      const known = weights.get(kind) ?? weights.get(kind.toLowerCase());
      if (known === undefined) own.add(kind);
      weights.set(kind, known ?? OWN_KIND_WEIGHT);
    }
    return [activity, Object.fromEntries(weights)] as const;
  });
  if (own.size) {
    notes.push(`Every activity gives ${listed([...own])} a weight of ${OWN_KIND_WEIGHT}.`);
  }
  return Object.fromEntries(rows);
}
