// Puts models in a folder, as hexnap ships them or as the usual stack does.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { CLI } from "../../tests/support/cli.js";
import { usualModel } from "./usual-model.js";

/** @type {(path: string) => string} */
export const stemOf = (path) => basename(path, ".glb");

/**
 * Runs a command of hexnap's, and gives what it prints with `--json`.
 * @param {string[]} args
 */
export function hexnap(...args) {
  const command = [CLI, ...args, "--json"];
  return JSON.parse(execFileSync(process.execPath, command, { maxBuffer: Infinity }));
}

/** @type {(inputs: string[], folder: string) => object[]} Gives the report on each file. */
export const bakeInto = (inputs, folder) => hexnap("bake", ...inputs, "-o", `${folder}/`).files;

/**
 * @param {string[]} inputs
 * @param {string} folder
 * @param {string[]} [flags] More flags for gltfpack.
 */
export async function packInto(inputs, folder, flags) {
  mkdirSync(folder, { recursive: true });
  const models = [];
  for (const input of inputs) {
    const { glb, images } = await usualModel(input, flags);
    writeFileSync(join(folder, `${stemOf(input)}.glb`), glb);
    for (const [name, bytes] of images) writeFileSync(join(folder, name), bytes);
    models.push({ glb, images });
  }
  return models;
}
