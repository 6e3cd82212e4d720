import { init as initCore } from "hexnap";
import { init as initImport } from "hexnap/import";
import { init as initSim } from "hexnap/sim";

import { find } from "./page/dom.js";
import { acceptFiles } from "./page/files.js";
import { showProblem } from "./page/messages.js";

interface Frames {
  mountFrames: (root: HTMLElement) => Promise<{ loadPly(file: File): Promise<void> }>;
}

const ready = Promise.all([initCore(), initSim(), initImport()]);
const frames = ready.then(async () => {
  const [load] = Object.values(import.meta.glob<Frames>("./frames/index.ts"));
  return (await load()).mountFrames(find("#frames", HTMLElement));
});
frames.catch((cause: unknown) => showProblem("The mesh could not start", cause));

acceptFiles(new Map([[".ply", async (file) => (await frames).loadPly(file)]]));
