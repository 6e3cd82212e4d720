// Loaded with `--import` into a forked server, whose one interval is its tick. A message from the
// parent runs `playMs` of ticks at once, or lets `pauseMs` pass with none.

import { seeded } from "./random.js";

Math.random = seeded(1);

const [realNow, realInterval] = [performance.now.bind(performance), setInterval];
let aheadMs = 0;
performance.now = () => realNow() + aheadMs;

globalThis.setInterval = (tick, tickMs) => {
  globalThis.setInterval = realInterval;
  process.on("message", ({ playMs = 0, pauseMs = 0 }) => {
    for (let playedMs = 0; playedMs < playMs; playedMs += tickMs) {
      aheadMs += tickMs;
      tick();
    }
    aheadMs += pauseMs;
    process.send("done");
  });
  return realInterval(tick, tickMs);
};
