export type { RadioFigures, RadioModel, RadioName, SleepStage } from "./radio-model.js";
export { Scheduler } from "./scheduler.js";
export type * from "./types.js";
