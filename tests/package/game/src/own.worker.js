import { init } from "hexnap";

import { schedule } from "./schedule.js";

self.onmessage = async ({ data }) => {
  await init();
  self.postMessage({ asked: data, ...schedule() });
};
