// Builds and serves the example game. Arguments go to its server: `npm run arena -- --port 8080`.

import { pathToFileURL } from "node:url";

import { buildArena } from "../examples/arena/build.js";
import { buildPackage } from "./lib/build.js";
import { prepareToolchain } from "./lib/prerequisites.js";

prepareToolchain();
buildPackage();

// The server runs in this process, so that stopping this process stops it.
await import(pathToFileURL(await buildArena()).href);
