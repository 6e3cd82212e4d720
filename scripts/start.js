// Builds and serves the demo. Arguments go to Vite: `npm start -- --host --port 8080`.

import { buildDemo, buildPackage } from "./lib/build.js";
import { prepareToolchain } from "./lib/prerequisites.js";
import { root } from "./lib/shell.js";

prepareToolchain();
buildPackage();
buildDemo();

// Vite runs in this process, so that stopping this process stops the server.
process.chdir(root);
process.argv.splice(2, 0, "preview", "www");
await import(new URL("../node_modules/vite/bin/vite.js", import.meta.url).href);
