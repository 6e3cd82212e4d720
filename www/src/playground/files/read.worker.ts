// Reads files away from the page, which keeps moving meanwhile.

import { init, readCatalogue, readTrace } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import { answerPage } from "../../shared/worker.js";
import { readScenario } from "../scenario/format.js";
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
};

export type Readers = typeof READERS;

answerPage<{ reader: keyof Readers; input: never }, unknown>(
  async ({ reader, input }, onProgress) => {
    await init();
    return READERS[reader](input, onProgress);
  },
);
