import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

import { init } from "../../index.js";
import { invalid } from "../../runtime/check.js";
import { sum } from "../../runtime/sum.js";
import { checkOutput, makeFolder, namesFolder, readInput, writeOutput } from "../files.js";
import { parseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { printable, terminalText } from "../report/terminal.js";
import { type BakeSettings, bake } from "./bake.js";
import { readGltf } from "./gltf/read.js";
import type { Model } from "./gltf/types.js";
import { type SharedFile, SharedImages } from "./images/shared.js";
import { readMeshFile } from "./mesh-file.js";
import { isGltfFile, modelFailure } from "./model-file.js";
import { type BakeResult, bakeReport, totalReport } from "./report.js";
import { Sources } from "./sources.js";
import { USAGE, settingsOf } from "./usage.js";

function outputsFor(inputs: string[], out: string | undefined): string[] {
  if (out !== undefined && !namesFolder(out)) {
    if (inputs.length === 1) return [out];
    if (out.endsWith(".hexnap")) {
      throw invalid(`each of the ${inputs.length} inputs makes a file, so -o must name a folder`);
    }
  }
  const outputs = inputs.map((input) =>
    join(out ?? dirname(input), `${basename(input).replace(/\.\w+(\.gz)?$/i, "")}.hexnap`),
  );
  const owners = new Map<string, string>();
  outputs.forEach((output, place) => {
    const owner = owners.get(resolve(output));
    if (owner) throw invalid(`${owner} and ${inputs[place]} would both be baked to ${output}`);
    owners.set(resolve(output), inputs[place]);
  });
  if (out !== undefined) makeFolder(out);
  return outputs;
}

function readModel(input: string, bytes: Uint8Array, sources: Sources): Promise<Model> {
  return (isGltfFile(input, bytes) ? readGltf : readMeshFile)(input, bytes, sources);
}

/** What must be known of all the inputs before the first is baked. */
interface Survey {
  /** Every file that any input names, none of which may be overwritten. */
  paths: string[];
  /** The images of the inputs, by the folder that their outputs go to. */
  images: Map<string, SharedImages>;
}

/** Reads each input and lets it go again, so that only one model is in memory at a time. */
async function survey(
  inputs: string[],
  outputs: string[],
  onProgress: (share: number) => void,
): Promise<Survey> {
  const paths = new Set(inputs);
  const images = new Map<string, SharedImages>();
  for (const [place, input] of (inputs.length > 1 ? inputs : []).entries()) {
    const folder = resolve(dirname(outputs[place]));
    if (!images.has(folder)) images.set(folder, new SharedImages());
    const sources = new Sources();
    try {
      const bytes = readInput("model", input, (contents) => contents);
      images.get(folder)!.add(await readModel(input, bytes, sources));
    } catch {
      // A bad file is reported when its turn comes to be baked.
    }
    for (const path of sources.paths) paths.add(path);
    onProgress((place + 1) / inputs.length);
  }
  return { paths: [...paths], images };
}

/** Writes a shared texture unless it is there, and returns its path. */
function writeShared(folder: string, { name, bytes }: SharedFile, inputs: string[]): string {
  const path = join(folder, name);
  if (existsSync(path) && readInput("texture", path, (old) => old.equals(bytes))) return path;
  checkOutput(path, inputs);
  writeOutput(path, bytes);
  return path;
}

async function bakeFile(
  input: string,
  output: string,
  settings: BakeSettings,
  otherInputs: string[],
): Promise<BakeResult> {
  const bytes = readInput("model", input, (contents) => contents);
  const sources = new Sources();
  let baked: Awaited<ReturnType<typeof bake>>;
  try {
    baked = await withProgress(printable(`Baking ${basename(input)}`), async (report) =>
      bake(await readModel(input, bytes, sources), settings, report, sources.warnings),
    );
  } catch (cause) {
    throw modelFailure("bake", input, cause);
  }
  const inputs = [...otherInputs, ...sources.paths];
  checkOutput(output, inputs);
  // A scene is written last, so that none is ever there without its needs.
  const needs = baked.needs.map((need) => ({
    path: writeShared(dirname(output), need, inputs),
    bytes: need.bytes.length,
  }));
  writeOutput(output, baked.file);
  const inputBytes = bytes.length + sum([...new Set(sources.paths)], (path) => statSync(path).size);
  return { input, output, inputBytes, ...baked.summary, needs, warnings: sources.warnings };
}

export async function run(args: string[]): Promise<void> {
  const parsed = parseFlags(args, USAGE);
  if (!parsed) return;
  const { values, positionals: inputs } = parsed;
  if (inputs.length === 0) throw invalid(`name a model to bake: ${USAGE.synopsis}`);
  const url = inputs.find((input) => /^[a-z]+:\/\//i.test(input));
  if (url) throw invalid(`${url} is a URL, which is never fetched; download it first`);
  const outputs = outputsFor(inputs, values.out);
  for (const output of outputs) checkOutput(output, inputs);

  await init();
  const { paths, images } = await withProgress("Reading the inputs", (report) =>
    survey(inputs, outputs, report),
  );
  const results: BakeResult[] = [];
  for (const [place, input] of inputs.entries()) {
    try {
      const output = outputs[place];
      const shared = values.standalone ? undefined : images.get(resolve(dirname(output)));
      const result = await bakeFile(input, output, { ...settingsOf(values), shared }, paths);
      for (const warning of result.warnings) {
        console.error(printable(`hexnap: warning: ${input}: ${warning}`));
      }
      const gap = results.push(result) > 1 ? "\n" : "";
      if (!values.json) console.log(gap + terminalText(bakeReport(result)));
    } catch (error) {
      // One bad file does not stop the others.
      if (inputs.length === 1 || process.env.HEXNAP_DEBUG) throw error;
      console.error(printable(`hexnap: ${(error as Error).message}`));
      process.exitCode = 1;
    }
  }
  if (values.json) console.log(JSON.stringify({ files: results }, null, 2));
  else if (results.length > 1) console.log(`\n${terminalText(totalReport(results))}`);
}
