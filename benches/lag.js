// What late decisions cost a governor in a Worker, on simulated devices in virtual time.

import { Device, init } from "hexnap/sim";

import { laggedGovernor, scenes, slowDevices } from "../tests/support/lagged-port.js";
import { excerpt, isQuick, region, verdict } from "./lib/report.js";
import { mean } from "./lib/stats.js";

await init();

const LAGS = [1, 2, 6];
const devices = isQuick ? slowDevices.slice(0, 4) : slowDevices;

async function play(scene, lateFrames) {
  const results = [];
  for (const options of devices) {
    const [rig, device] = [await laggedGovernor(lateFrames), new Device(options)];
    results.push(scene.run(rig, device));
    rig.governor.free();
    device.free();
  }
  return results;
}

const rows = [];
for (const [name, scene] of Object.entries(scenes).filter(([, each]) => "late" in each)) {
  const byLag = [];
  for (const lateFrames of LAGS) byLag.push(await play(scene, lateFrames));
  for (const figure of Object.keys(byLag[0][0])) {
    const isLate = figure === "late";
    const show = (value) => (isLate ? 100 * value : value).toFixed(2);
    const label = isLate ? "late %" : "share of best";
    const row = {
      "Device and figure": `${name[0].toUpperCase()}${name.slice(1)}: ${label}`,
      Target: `${isLate ? "≤" : "≥"} ${show(scene[figure])}`,
    };
    byLag.forEach((results, index) => {
      const values = results.map((result) => result[figure]);
      const worst = (isLate ? Math.max : Math.min)(...values);
      const isMet = isLate ? worst <= scene[figure] : worst >= scene[figure];
      row[`${LAGS[index]} late`] = `${show(mean(values))} (${show(worst)}), ${verdict(isMet)}`;
    });
    rows.push(row);
  }
}
region("lag", excerpt(rows, { rows: /late %/ }));
