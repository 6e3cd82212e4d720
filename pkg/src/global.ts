// What a classic script tag gets, as `hexnap`: the core, and each entry point that needs no other file.

export * from "./index.js";
export * as client from "./client/index.js";
export * as colyseus from "./colyseus/index.js";
export * as loader from "./download/index.js";
export * as overlay from "./overlay/index.js";
export * as ws from "./ws/index.js";
