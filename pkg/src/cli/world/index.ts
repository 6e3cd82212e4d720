import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";

import { invalid } from "../../runtime/check.js";
import { checkOutput, makeFolder, namesFolder, readInput, writeOutput } from "../files.js";
import { parseFlags } from "../flags.js";
import { terminalText } from "../report/terminal.js";
import { readLevelFile } from "./level-file.js";
import { type WorldResult, worldReport } from "./report.js";
import { USAGE } from "./usage.js";

function outputFor(input: string, out: string | undefined): string {
  const beside = `${input.replace(/\.\w+(\.gz)?$/i, "")}.world`;
  if (out === undefined || !namesFolder(out)) return out ?? beside;
  makeFolder(out);
  return join(out, basename(beside));
}

export async function run(args: string[]): Promise<void> {
  const parsed = parseFlags(args, USAGE);
  if (!parsed) return;
  const { values, positionals } = parsed;
  if (positionals.length !== 1) throw invalid(`name one level: ${USAGE.synopsis}`);
  const [input] = positionals;
  const contents = readInput("level", input, (bytes) => bytes);
  const output = outputFor(input, values.out);
  checkOutput(output, [input]);

  const { world, summary, sources } = await readLevelFile(input, contents, values);
  const baked = world.toBytes();
  checkOutput(output, sources.paths);
  writeOutput(output, baked);
  const result: WorldResult = {
    input,
    output,
    bytes: baked.length,
    gzippedBytes: gzipSync(baked).length,
    bounds: world.bounds,
    visionRadius: world.visionRadius,
    ...summary,
    warnings: sources.warnings,
  };
  console.log(values.json ? JSON.stringify(result, null, 2) : terminalText(worldReport(result)));
}
