#!/usr/bin/env node
// The usual stack's command: gltfpack-webp FOLDER FILE... It stands for gltfpack and an image tool.

import { packInto } from "../baking.js";

/** With its default precision, gltfpack shifts a large level's walls and tiled textures. */
const FLAGS = ["-vp", "16", "-vtf"];

const [folder, ...inputs] = process.argv.slice(2);
await packInto(inputs, folder, FLAGS);
