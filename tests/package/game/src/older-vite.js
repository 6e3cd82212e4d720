import { init } from "hexnap/sim";

import { useWorkers } from "./workers.js";

globalThis.played = init().then(useWorkers);
