export type { Grid } from "./types.js";
