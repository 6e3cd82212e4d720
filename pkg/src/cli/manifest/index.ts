import { statSync } from "node:fs";
import { join } from "node:path";

import { invalid } from "../../runtime/check.js";
import {
  MANIFEST_FORMAT,
  MANIFEST_VERSION,
  type Manifest,
  type ManifestAsset,
  readManifest,
} from "../../assets/loader/manifest.js";
import { init as initImport } from "../../import/index.js";
import { HexnapError, init } from "../../index.js";
import { checkOutput, explained, isSameFile, writeOutput } from "../files.js";
import { anyText, oneOf, option, parseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { counted } from "../report/format.js";
import { OUTPUT_FLAGS } from "../report/publish.js";
import { printable, terminalText } from "../report/terminal.js";
import { addMeasures, readAsset, startOf } from "./asset.js";
import { Needs } from "./needs.js";
import { readObjects } from "./objects.js";
import { AssetPaths } from "./paths.js";
import { manifestReport, summarise } from "./report.js";
import { listFiles } from "./walk.js";

const USAGE = {
  synopsis: "hexnap manifest FOLDER [-o FILE] [--objects FILE] [--up AXIS] [--json]",
  about:
    "Lists a folder's files with their sizes, hashes, levels of detail and the files that they " +
    'need. Each sub-folder is a kind. AssetLoader, in "hexnap/loader", streams from the list.',
  flags: {
    out: {
      ...option("FILE", anyText, "The file to write; by default, manifest.json in the folder"),
      short: "o",
    },
    objects: option(
      "FILE",
      anyText,
      "Where the assets stand: CSV or JSON with id, asset, x, y, and perhaps z, scale, rotation, " +
        "kind and required",
    ),
    up: option("AXIS", oneOf(["y", "z"] as const), "The objects' column that is their height (z)"),
    json: OUTPUT_FLAGS.json,
  },
  examples: ["hexnap manifest public/assets", "hexnap manifest assets --objects level1.csv"],
};

function isManifest(path: string): boolean {
  const start = explained(`cannot read ${path}`, () => startOf(path));
  return /"format"\s*:\s*"hexnap-manifest"/.test(start);
}

/**
 * Returns whether the output exists, and refuses to replace another kind of file, such as a web
 * app's own manifest.json.
 */
function checkReplaceable(output: string): boolean {
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isFile() && existing.size > 0 && !isManifest(output)) {
    throw invalid(`cannot write ${output}: it is not a hexnap manifest; choose another with -o`);
  }
  return existing !== undefined;
}

/** Reads every asset, and names all the damaged files before it gives up. */
async function readAssets(folder: string, paths: string[], needs: Needs): Promise<ManifestAsset[]> {
  const faults: string[] = [];
  const assets: ManifestAsset[] = [];
  await withProgress("Reading assets", async (report) => {
    for (const [index, path] of paths.entries()) {
      report(index / paths.length);
      try {
        const what = `cannot use ${join(folder, path)}`;
        const entry = explained(what, () => readAsset(folder, path, needs));
        // A model that cannot be measured may still suit the game, and sharp may be absent.
        await addMeasures(folder, entry).catch(() => {});
        assets.push(entry);
      } catch (error) {
        faults.push((error as Error).message);
      }
    }
  });
  if (faults.length === 0) return assets;
  for (const fault of faults) console.error(printable(`hexnap: ${fault}`));
  throw new HexnapError(
    "bad-data",
    `nothing written; mend or move ${counted(faults.length, "file")}`,
  );
}

/**
 * Warns of kinds that are spelt almost alike, since the table of importance would give only one of
 * them a weight.
 */
function kindClashes({ assets, objects = [] }: Manifest): string[] {
  const spellings = new Map<string, string>();
  const kinds = new Set([...assets, ...objects].flatMap(({ kind }) => kind ?? []));
  return [...kinds].flatMap((kind) => {
    const letters = kind.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const first = spellings.get(letters);
    if (first !== undefined) return `"${first}" and "${kind}" count as two kinds`;
    spellings.set(letters, kind);
    return [];
  });
}

/** Writes one entry on each line, so that a change to one asset is one line of a diff. */
function manifestText({ format, version, up, ...lists }: Manifest): string {
  const members = Object.entries(lists).map(([name, list]) => {
    const lines = list.map((entry) => `    ${JSON.stringify(entry)}`);
    return `"${name}": [\n${lines.join(",\n")}\n  ]`;
  });
  if (up) members.unshift(`"up": "${up}"`);
  return `{\n  ${[`"format": "${format}"`, `"version": ${version}`, ...members].join(",\n  ")}\n}\n`;
}

export async function run(args: string[]): Promise<void> {
  const parsed = parseFlags(args, USAGE);
  if (!parsed) return;
  const { values, positionals } = parsed;
  if (positionals.length !== 1) throw invalid(`name one folder of assets: ${USAGE.synopsis}`);
  const [folder] = positionals;
  const warnings: string[] = [];
  const files = listFiles(folder, warnings);

  const output = values.out ?? join(folder, "manifest.json");
  const ownFiles = values.objects === undefined ? [] : [values.objects];
  checkOutput(output, ownFiles);
  if (checkReplaceable(output)) ownFiles.push(output);
  const paths = files.filter((path) => {
    const file = join(folder, path);
    // Another level's manifest is no asset either.
    return (
      !ownFiles.some((own) => isSameFile(own, file)) && !(/\.json$/i.test(path) && isManifest(file))
    );
  });

  await Promise.all([init(), initImport()]);
  const known = new AssetPaths(paths);
  const manifest: Manifest = {
    format: MANIFEST_FORMAT,
    version: MANIFEST_VERSION,
    up: values.up,
    assets: [],
  };
  try {
    if (paths.length === 0) throw invalid(`the folder ${folder} has no assets`);
    if (values.objects !== undefined) {
      manifest.objects = readObjects(values.objects, known, values.up);
    }
    manifest.assets = await readAssets(folder, paths, new Needs(folder, known, warnings));
    warnings.push(...kindClashes(manifest));
  } finally {
    // A file that was left out may be the cause of the failure.
    for (const warning of warnings) console.error(printable(`hexnap: warning: ${warning}`));
  }
  // The manifest passes the loader's own check first, so that nothing is written that it would
  // refuse.
  writeOutput(output, manifestText(readManifest(manifest)));
  const summary = summarise(manifest, output, warnings);
  console.log(
    values.json ? JSON.stringify(summary, null, 2) : terminalText(manifestReport(summary)),
  );
}
