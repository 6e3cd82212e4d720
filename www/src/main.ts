import { init as initCore } from "hexnap";
import { init as initImport } from "hexnap/import";
import { init as initSim } from "hexnap/sim";

import { mountFrames } from "./frames/index.js";
import { mountMap } from "./map/index.js";
import { find } from "./page/dom.js";
import { showProblem } from "./page/messages.js";
import { mountSite } from "./page/site.js";

mountSite();

// Each half starts and fails by itself, and a file dropped early waits for its half.
const ready = Promise.all([initCore(), initSim(), initImport()]);
const map = ready.then(() => mountMap());
const frames = ready.then(() => mountFrames(find("#frames", HTMLElement)));
map.catch((cause: unknown) => showProblem("The map could not start", cause));
frames.catch((cause: unknown) => showProblem("The mesh could not start", cause));
