// Needs no wasm and no `init`. A test keeps it under 3 kB.

export { HexnapError } from "../errors.js";
export { grantAt } from "./grant.js";
export { QuietLink } from "./quiet-link.js";
export type * from "./types.js";
