// Reads files away from the page, which keeps moving meanwhile.

import { type Trace, init, readCatalogue, readTrace } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import { answerPage } from "../../shared/worker.js";
import { readScenario } from "../scenario/format.js";
import type { Level3d } from "../scenario/scenario.js";
import type { GltfSource } from "./gltf.js";
import { type Kind, kindOf } from "./kinds.js";
import { bytesOf, readSource } from "./source.js";

const READERS = {
  async kinds(files: Given[], onProgress: (share: number) => void): Promise<Kind[]> {
    const kinds: Kind[] = [];
    for (const given of files) onProgress(kinds.push(await kindOf(given)) / files.length);
    return kinds;
  },
  scenario: async (file: File) => readScenario(await bytesOf(file)),
  trace: async (file: File) => readTrace(await bytesOf(file)),
  catalogue: async (file: File) => readCatalogue(await bytesOf(file)),
  map: readSource,
  // three.js and the simulator are fetched only for those who open a level.
  level: async (source: GltfSource, onProgress: (share: number) => void) =>
    (await import("./level-reader.js")).readLevel(source, onProgress),
  traceOnLevel: async (both: { level: Level3d; trace: Trace }) =>
    (await import("./level-reader.js")).fitToLevel(both),
};

export type Readers = typeof READERS;

answerPage<{ reader: keyof Readers; input: never }, unknown>(
  async ({ reader, input }, onProgress) => {
    await init();
    return READERS[reader](input, onProgress);
  },
);
