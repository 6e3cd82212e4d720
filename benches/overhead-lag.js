// What late decisions cost a governor in a Worker, on simulated devices in virtual time.

import { Device, init } from "hexnap/sim";

import { laggedGovernor, scenes, slowDevices } from "../tests/support/lagged-port.js";

await init();

const table = {};
for (const [name, scene] of Object.entries(scenes)) {
  for (const lateFrames of [1, 2, 3, 6]) {
    const results = [];
    for (const options of slowDevices) {
      const [rig, device] = [await laggedGovernor(lateFrames), new Device(options)];
      results.push(scene.run(rig, device));
      rig.governor.free();
      device.free();
    }
    for (const figure of Object.keys(results[0])) {
      const [scale, worstOf] = figure === "late" ? [100, Math.max] : [1, Math.min];
      const values = results.map((result) => scale * result[figure]);
      const mean = values.reduce((sum, value) => sum + value) / values.length;
      const row = (table[`${name}: ${figure}`] ??= { target: scale * scene[figure] });
      row[`${lateFrames} late`] = `${mean.toFixed(2)} (${worstOf(...values).toFixed(2)})`;
    }
  }
}
console.log(`Mean (worst) of ${slowDevices.length} devices; late frames are in %`);
console.table(table);
