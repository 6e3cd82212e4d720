// Builds the package and the demo. `--only core,sim` leaves the other wasm builds as they are.

import { parseArgs } from "node:util";

import { buildDemo, buildPackage } from "./lib/build.js";
import { prepareToolchain } from "./lib/prerequisites.js";

const { values } = parseArgs({
  options: { only: { type: "string" }, "no-demo": { type: "boolean" } },
});

prepareToolchain();
buildPackage(values.only?.split(",").filter(Boolean));
if (!values["no-demo"]) buildDemo();
