// Turns the viewer's files into what the page shows. Nothing changes until a whole scenario is
// read.

import type { MapFile } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import type { MeshPanel } from "../frames/index.js";
import type { Playground } from "../map/playground.js";
import type { Scenario } from "../scenario/scenario.js";
import { onMap, withCatalogue, withTrace } from "./compose.js";
import { chooseFile } from "./dialog.js";
import type { Kind } from "./kinds.js";
import { askForMissing } from "./missing.js";
import { findFile } from "./paths.js";
import { read, step } from "./read.js";
import type { MapSource } from "./read.worker.js";
import { askForWalls } from "./walls.js";
import { counted, listed } from "./words.js";

/** The two halves of the page. A file that comes early waits for its half. */
export interface Targets {
  playground: Promise<Playground>;
  frames: Promise<MeshPanel>;
}

export interface ReadMap {
  source: MapSource;
  map: Extract<MapFile, { kind: "grid" | "areas" }>;
}

export interface Opened {
  /** What was made of the files, in sentences. */
  notes: string[];
  /** The map that was opened, if there was one. */
  base?: { name: string; from?: ReadMap };
}

const WHAT_OPENS =
  "the demo opens saved scenarios, maps (Tiled, LDtk, Moving AI, PNG and an engine's areas), " +
  "recorded matches, object catalogues, and PLY, OBJ and STL meshes";
const BAKE_ADVICE =
  "the demo shows single meshes, not scenes. Export one as PLY, OBJ or STL; " +
  "for a game, `npx hexnap bake` turns glTF into a scene that streams";

/** Rejects with an `AbortError` after a failure that has been shown, or a cancel. */
export async function openFiles(
  files: Given[],
  targets: Targets,
  onOpened: (opened: Opened) => void,
): Promise<void> {
  const label = files.length === 1 ? files[0].file.name : counted(files.length, "file");
  const kinds = await step(label, async (job) => refuseUseless(await read("kinds", files, job)));
  const of = (...wanted: Kind[]): Given[] => files.filter((_, at) => wanted.includes(kinds[at]));

  // Pictures beside a Tiled map or a mesh are its tiles or textures.
  const pictures = of("map", "level", "scenario", "mesh").length ? [] : of("picture");
  const levels = of("map").length ? [] : of("level");
  const base = await chooseFile("map", [...of("map", "scenario"), ...levels, ...pictures]);
  const trace = await chooseFile("recorded match", belongingTo(base, of("trace"), of("map")));
  const catalogue = await chooseFile("catalogue", belongingTo(base, of("catalogue"), of("map")));
  const first = base ?? trace ?? catalogue;
  if (first) {
    const playground = await step(first.file.name, () => targets.playground);
    const opened: Opened = { notes: [] };
    let scenario = playground.scenario;
    if (base) {
      const isSaved = of("scenario").includes(base);
      scenario = await openBase(base, isSaved ? undefined : files, opened);
    }
    scenario = await furnish(scenario, { trace, catalogue, files }, opened.notes);
    const names = [base, trace, catalogue].flatMap((given) => given?.file.name ?? []);
    await step(listed(names), (job) => playground.open(scenario, job));
    opened.notes.unshift(`Opened ${listed(names)}.`);
    const unused = of("unknown", "scene").map(({ file }) => file.name);
    if (unused.length) opened.notes.push(`Not opened: ${listed(unused)}.`);
    onOpened(opened);
  }

  // Several meshes beside a catalogue are its assets.
  const meshes = catalogue && of("mesh").length > 1 ? [] : of("mesh");
  await showModel(meshes, files, targets);
}

/** Opens files that were given to the mesh panel, where a glTF scene is a model and not a level. */
export async function openModel(files: Given[], targets: Targets): Promise<boolean> {
  const kinds = await step(files[0].file.name, (job) => read("kinds", files, job));
  const models = files.filter((_, at) => kinds[at] === "mesh" || kinds[at] === "scene");
  await showModel(models, files, targets);
  return models.length > 0;
}

async function showModel(models: Given[], others: Given[], targets: Targets): Promise<void> {
  const main = await chooseFile("mesh", models);
  if (!main) return;
  await step(main.file.name, async (job) => (await targets.frames).loadMesh({ main, others }, job));
}

function refuseUseless(kinds: Kind[]): Kind[] {
  if (kinds.some((kind) => !["unknown", "scene", "part"].includes(kind))) return kinds;
  if (kinds.includes("scene")) throw new Error(BAKE_ADVICE);
  if (kinds.includes("part")) throw new Error("a tileset or a template opens with its Tiled map");
  throw new Error(WHAT_OPENS);
}

/** In a folder of several maps, `dm2.match.csv` goes with `dm2.areas.json` and with no other. */
function belongingTo(base: Given | undefined, files: Given[], maps: Given[]): Given[] {
  const stem = ({ file }: Given): string => file.name.split(".")[0].toLowerCase();
  const taken = new Set(maps.map(stem));
  return files.filter((given) => !base || stem(given) === stem(base) || !taken.has(stem(given)));
}

/** Opens a map, which may need the files that came with it, or a saved scenario. */
async function openBase(base: Given, others: Given[] | undefined, to: Opened): Promise<Scenario> {
  const { name } = base.file;
  if (!others) {
    const saved = await step(name, (job) => read("scenario", base.file, job));
    to.base = { name: saved.name };
    return saved;
  }
  const from = await readWholeMap({ map: base, others });
  to.base = { name, from };
  if (from.map.kind === "grid") to.notes.push(...from.map.notes);
  return step(name, () => Promise.resolve(onMap(name, from.map)));
}

/** Reads a map, and asks the viewer for whatever its file leaves open. */
async function readWholeMap(source: MapSource): Promise<ReadMap> {
  const { name } = source.map.file;
  const map = await step(name, (job) => read("map", source, job));
  if (map.kind === "unclear") return askForWalls(source, map.layers, []);
  if (map.kind !== "incomplete") {
    const isSolid = map.kind === "grid" && !map.grid.blocked.includes(0) && map.layers.length > 0;
    return isSolid ? askForWalls(source, map.layers, map.walls) : { source, map };
  }
  const more = await askForMissing(name, map.missing);
  if (more === "none") return readWholeMap({ ...source, ignoreMissing: true });
  return readWholeMap({ ...source, others: [...source.others, ...more] });
}

async function furnish(
  scenario: Scenario,
  { trace, catalogue, files }: { trace?: Given; catalogue?: Given; files: Given[] },
  notes: string[],
): Promise<Scenario> {
  if (trace) {
    scenario = await step(trace.file.name, async (job) =>
      withTrace(scenario, await read("trace", trace.file, job), notes),
    );
  }
  if (!catalogue) return scenario;
  const sizes = new Map<string, number | undefined>();
  const sizeOf = (asset: string): number | undefined => {
    if (!sizes.has(asset)) sizes.set(asset, findFile(files, asset, catalogue)?.file.size);
    return sizes.get(asset);
  };
  return step(catalogue.file.name, async (job) =>
    withCatalogue(scenario, await read("catalogue", catalogue.file, job), sizeOf, notes),
  );
}
