export { Governor } from "./governor.js";
export type { FrameSample, GovernorOptions, GovernorReason, Knob } from "./governor.js";
export type { Knowledge, KnowledgeRecord, Symptom } from "./knowledge.js";
export { Manager } from "./manager.js";
export type { EffectorChange, ManagerOptions } from "./manager.js";
export type {
  CustomStrategy,
  EffectorValues,
  FixedStepStrategy,
  PidStrategy,
  RuleStrategy,
  Strategy,
} from "./strategy.js";
export type { Effector, Sensor } from "./touchpoints.js";
