import { init as initCore } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { find } from "../shared/dom.js";
import { showProblem } from "../shared/messages.js";
import { mountSite } from "../shared/site.js";
import { mountFiles } from "./files/index.js";
import { mountFrames } from "./frames/index.js";
import { mountKeep, scenarioInAddress } from "./keep/index.js";
import { mountMap } from "./map/index.js";
import { mountTabs } from "./tabs.js";

mountSite();
mountTabs();

// Each half starts and fails by itself, and a file dropped early waits for its half.
const ready = Promise.all([initCore(), initSim()]);
const playground = ready.then(scenarioInAddress).then(mountMap);
const frames = ready.then(() => mountFrames(find("#frames", HTMLElement)));
mountFiles(find("#files", HTMLElement), { playground, frames });
playground
  .then((started) => mountKeep(find("#keep", HTMLElement), started))
  .catch((cause: unknown) => showProblem("The map could not start", cause, { lasting: true }));
frames.catch((cause: unknown) => showProblem("The mesh could not start", cause, { lasting: true }));
