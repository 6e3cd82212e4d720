// Turns the viewer's files into what the page shows. Nothing changes until a whole scenario is
// read.

import type { Given } from "../../shared/files.js";
import type { Job } from "../../shared/job.js";
import { isCancel } from "../../shared/jobs.js";
import { causeInWords } from "../../shared/messages.js";
import { counted, listed } from "../../shared/words.js";
import type { MeshPanel } from "../frames/index.js";
import type { Playground } from "../map/playground.js";
import type { Scenario } from "../scenario/scenario.js";
import { onMap, withCatalogue, withTrace } from "./compose.js";
import { chooseFile } from "./dialog.js";
import type { Kind } from "./kinds.js";
import { openLevel, traceOnLevel } from "./level.js";
import { askForMissing } from "./missing.js";
import { findFile } from "./paths.js";
import { read, step } from "./read.js";
import { sameWalls, withWalls } from "./rewall.js";
import { isFromFolder, rolesOf } from "./roles.js";
import { type MapSource, type ReadMap, sourceOf } from "./source.js";
import { askForWalls } from "./walls.js";

/** The two halves of the page. A file that comes early waits for its half. */
export interface Targets {
  playground: Promise<Playground>;
  frames: Promise<MeshPanel>;
}

/** Is told what was made of the files, in sentences. */
type Report = (notes: string[]) => void;

/** The files that came together, and what has been made of them so far. */
interface Opening {
  files: Given[];
  kinds: Kind[];
  opened: Given[];
  notes: string[];
}

const WHAT_OPENS =
  "the demo opens saved scenarios, maps (Tiled, LDtk, Moving AI, PNG and an engine's areas), " +
  "GLB and glTF levels, recorded matches, object catalogues, and PLY, OBJ and STL meshes";
const TEXTURE_ADVICE = "a texture opens with its model, and a picture of a map on the map";

/** Rejects with an `AbortError` after a failure that has been shown, or a cancel. */
export async function openFiles(files: Given[], targets: Targets, report: Report): Promise<void> {
  const kinds = await step(labelOf(files), async (job) => {
    return refuseUseless(files, await read("kinds", files, job));
  });
  const of = (...wanted: Kind[]): Given[] => files.filter((_, at) => wanted.includes(kinds[at]));
  const { bases, traces, catalogues, meshes } = rolesOf(files, kinds);
  const base = await chooseFile("map", bases);
  const trace = await chooseFile("recorded match", belongingTo(base, traces, of("map", "scene")));
  const catalogue = await chooseFile(
    "catalogue",
    belongingTo(base, catalogues, of("map", "scene")),
  );
  const first = base ?? trace ?? catalogue;
  if (first) {
    const playground = await step(first.file.name, () => targets.playground);
    const opening: Opening = { files, kinds, opened: base ? [base] : [], notes: [] };
    const { opened, notes } = opening;
    let scenario = playground.scenario;
    if (base) scenario = await openBase(base, opening);
    scenario = await furnish(scenario, { trace, catalogue }, opening);
    const names = listed(opened.map(({ file }) => file.name));
    if (opened.length) {
      await step(names, (job) => playground.open(scenario, job));
      notes.unshift(`Opened ${names}.`);
    }
    const isBuffer = ({ path }: Given): boolean => "level" in scenario.map && /\.bin$/i.test(path);
    const unused = of("unknown", "scene", "places").filter(
      (given) => given !== catalogue && given !== base && !isBuffer(given),
    );
    if (unused.length) notes.push(`Not opened: ${listed(unused.map(({ file }) => file.name))}.`);
    report(notes);
  }
  await showModel(meshes, files, targets);
}

/**
 * Opens files that were given to the mesh panel, where a glTF scene is a model and not a level,
 * and a picture is a texture. Other files are opened as they would be anywhere else.
 */
export async function openModel(files: Given[], targets: Targets, report: Report): Promise<void> {
  const kinds = await step(labelOf(files), async (job) => {
    const found = await read("kinds", files, job);
    if (found.every((kind) => kind === "picture")) throw new Error(TEXTURE_ADVICE);
    return found;
  });
  const models = files.filter((_, at) => kinds[at] === "mesh" || kinds[at] === "scene");
  await (models.length ? showModel(models, files, targets) : openFiles(files, targets, report));
}

/** Asks for the walls of the map on show again, and keeps the viewer's work on it. */
export async function changeWalls(targets: Targets, report: Report): Promise<void> {
  const playground = await targets.playground;
  const { name, mapFiles } = playground.scenario;
  if (!mapFiles) return;
  const source = sourceOf(mapFiles);
  const before = await step(name, async (job) => {
    const map = await read("map", source, job);
    if (map.kind !== "grid") throw new Error("the files that it has kept hold no walls");
    return map;
  });
  const after = await askForWalls(source, before.layers, before.walls);
  if (sameWalls(before.grid, after.grid)) return report(["The walls are as they were."]);
  const notes = [...after.notes];
  await step(name, (job) =>
    playground.open(withWalls(playground.scenario, before.grid, after, notes), job),
  );
  report(notes);
}

const labelOf = (files: Given[]): string =>
  files.length === 1 ? files[0].file.name : counted(files.length, "file");

async function showModel(models: Given[], others: Given[], targets: Targets): Promise<void> {
  const main = await chooseFile("mesh", models);
  if (!main) return;
  await step(main.file.name, async (job) => (await targets.frames).loadMesh({ main, others }, job));
}

function refuseUseless(files: Given[], kinds: Kind[]): Kind[] {
  if (Object.values(rolesOf(files, kinds)).some((role: Given[]) => role.length > 0)) return kinds;
  if (kinds.includes("part")) throw new Error("a tileset or a template opens with its Tiled map");
  throw new Error(kinds.includes("picture") ? TEXTURE_ADVICE : WHAT_OPENS);
}

/** In a folder of several maps, `dm2.match.csv` goes with `dm2.areas.json` and with no other. */
function belongingTo(base: Given | undefined, files: Given[], maps: Given[]): Given[] {
  const stem = ({ file }: Given): string => file.name.split(".")[0].toLowerCase();
  const taken = new Set(maps.map(stem));
  return files.filter((given) => !base || stem(given) === stem(base) || !taken.has(stem(given)));
}

/** Opens a map, which may need the files that came with it, or a saved scenario. */
async function openBase(base: Given, { files, kinds, notes }: Opening): Promise<Scenario> {
  const { name } = base.file;
  if (kinds[files.indexOf(base)] === "scenario") {
    return step(name, (job) => read("scenario", base.file, job));
  }
  if (kinds[files.indexOf(base)] === "scene") return openLevel(base, files, notes);
  // Recorded players go where they went, so the margin is closed only for bots.
  const map = await readWholeMap({
    map: base,
    others: files,
    opensMargin: kinds.includes("trace"),
  });
  if (map.kind === "grid") notes.push(...map.notes);
  return step(name, () => Promise.resolve(onMap(name, map)));
}

/** Reads a map, and asks the viewer for whatever its file leaves open. */
async function readWholeMap(
  source: MapSource,
): Promise<Extract<ReadMap, { kind: "grid" | "areas" }>> {
  const { name } = source.map.file;
  const map = await step(name, (job) => read("map", source, job));
  if (map.kind === "unclear") return askForWalls(source, map.layers);
  if (map.kind !== "incomplete") {
    const isSolid = map.kind === "grid" && !map.grid.blocked.includes(0) && map.layers.length > 0;
    return isSolid ? askForWalls(source, map.layers, map.walls) : map;
  }
  const more = await askForMissing(name, map.missing);
  if (more === "none") return readWholeMap({ ...source, ignoreMissing: true });
  return readWholeMap({ ...source, others: [...source.others, ...more] });
}

async function furnish(
  scenario: Scenario,
  { trace, catalogue }: { trace?: Given; catalogue?: Given },
  opening: Opening,
): Promise<Scenario> {
  if (trace) {
    const played = await addTable(trace, opening, async (job, notes) => {
      const { map } = scenario;
      const recorded = await read("trace", trace.file, job);
      const placed =
        "level" in map ? await traceOnLevel(map.level, recorded, job, notes) : recorded;
      return withTrace(scenario, placed, notes);
    });
    scenario = played ?? scenario;
  }
  if (!catalogue) return scenario;
  const sizes = new Map<string, number | undefined>();
  const sizeOf = (asset: string): number | undefined => {
    if (!sizes.has(asset)) sizes.set(asset, findFile(opening.files, asset, catalogue)?.file.size);
    return sizes.get(asset);
  };
  const furnished = await addTable(catalogue, opening, async (job, notes) =>
    withCatalogue(scenario, await read("catalogue", catalogue.file, job), sizeOf, notes),
  );
  return furnished ?? scenario;
}

/**
 * A project holds tables for many other uses. So one that only came along with something else is
 * left out with its cause, where one that the viewer picked fails the whole opening.
 */
function addTable(
  table: Given,
  { files, kinds, opened, notes }: Opening,
  add: (job: Job, notes: string[]) => Promise<Scenario>,
): Promise<Scenario | undefined> {
  const hasCompany = opened.length > 0 || kinds.includes("mesh");
  const cameAlong = hasCompany && (isFromFolder(table) || kinds[files.indexOf(table)] === "places");
  return step(table.file.name, async (job) => {
    try {
      const own: string[] = [];
      const scenario = await add(job, own);
      opened.push(table);
      notes.push(...own);
      return scenario;
    } catch (cause) {
      if (!cameAlong || isCancel(cause)) throw cause;
      notes.push(`${table.file.name} is left out: ${causeInWords(cause)}.`);
      return undefined;
    }
  });
}
