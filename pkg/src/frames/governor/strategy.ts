import { checkData, checkOptions, describe, invalid, type Shape } from "../../runtime/check.js";
import type { RawManager } from "../../wasm/core.js";
import type { Knowledge, Symptom } from "./knowledge.js";

/** Wanted values by effector name. Each is then fitted to its effector's range and steps. */
export type EffectorValues = Record<string, number>;

export interface StrategyBase {
  /** Where two strategies ask for one effector, the higher has it, then the older. Default 0. */
  priority?: number;
}

export interface ControllerBase extends StrategyBase {
  sensor: string;
  effector: string;
  /**
   * True if raising the effector raises the sensor, as detail does frame time. Default false, as
   * detail lowers the frame rate.
   */
  raises?: boolean;
}

/** One step in each iteration with a symptom. */
export interface FixedStepStrategy extends ControllerBase {
  type: "fixed-step";
  /** Default: the effector's own step, or else a twentieth of its range. */
  step?: number;
}

/**
 * Adds `kp * e + ki * ∫e dt + kd * de/dt` in each iteration with a symptom. `e` is measured from
 * the middle of the desired range (or its one finite end), and time is in seconds. The integral
 * stands still while a limit holds the effector back, and is cleared when the reading enters or
 * crosses the range. Moves smaller than a step add up.
 */
export interface PidStrategy extends ControllerBase {
  type: "pid";
  kp: number;
  ki?: number;
  kd?: number;
  /** In the effector's units. Default: no limit. */
  maxRatePerSecond?: number;
}

/** An event-condition-action policy, tried in each iteration in which the symptom shows. */
export interface RuleStrategy extends StrategyBase {
  type: "rule";
  on: { sensor: string; symptom: Symptom };
  when?: (knowledge: Knowledge) => boolean;
  action: (knowledge: Knowledge) => EffectorValues | undefined;
}

/** Called in every iteration. */
export interface CustomStrategy extends StrategyBase {
  type: "custom";
  plan: (knowledge: Knowledge) => EffectorValues | undefined;
}

export type Strategy = FixedStepStrategy | PidStrategy | RuleStrategy | CustomStrategy;

const ranked: Shape = { type: "string", priority: "number?" };
const controller: Shape = { sensor: "string", effector: "string", raises: "boolean?" };
const tuning: Shape = { kp: "number", ki: "number?", kd: "number?", maxRatePerSecond: "number?" };

/**
 * Checks a strategy and adds it. `planner` makes a user's function safe for the wasm to call.
 * @internal
 */
export function addStrategyTo(
  raw: RawManager,
  name: string,
  strategy: Strategy,
  planner: (plan: CustomStrategy["plan"]) => object,
): number {
  const what = `strategy ${describe(name)}`;
  checkData(what, strategy, ranked);
  const { priority = 0 } = strategy;
  switch (strategy.type) {
    case "fixed-step": {
      checkOptions(what, strategy, { ...ranked, ...controller, step: "number?" });
      const { sensor, effector, raises = false, step } = strategy;
      return raw.add_fixed_step(name, priority, sensor, effector, raises, step);
    }
    case "pid": {
      checkOptions(what, strategy, { ...ranked, ...controller, ...tuning });
      const { sensor, effector, raises = false, kp, ki = 0, kd = 0 } = strategy;
      const gains = Float64Array.of(kp, ki, kd, strategy.maxRatePerSecond ?? Infinity);
      return raw.add_pid(name, priority, sensor, effector, raises, gains);
    }
    case "rule": {
      const parts: Shape = { on: "object", when: "function?", action: "function" };
      checkOptions(what, strategy, { ...ranked, ...parts });
      checkOptions(`${what}: on`, strategy.on, { sensor: "string", symptom: "string" });
      const { sensor, symptom } = strategy.on;
      if (!["low", "high"].includes(symptom)) {
        throw invalid(`${what}: symptom must be "low" or "high", got ${describe(symptom)}`);
      }
      const action = planner((knowledge) =>
        !strategy.when || strategy.when(knowledge) ? strategy.action(knowledge) : undefined,
      );
      return raw.add_rule(name, priority, sensor, symptom === "high", action);
    }
    case "custom": {
      // Other keys are let through: they are the state of the user's own object.
      checkData(what, strategy, { plan: "function" });
      const custom = planner((knowledge) => strategy.plan(knowledge));
      return raw.add_custom(name, priority, custom);
    }
    default: {
      const got = describe((strategy as { type: string }).type);
      throw invalid(`${what}: type must be "fixed-step", "pid", "rule" or "custom", got ${got}`);
    }
  }
}

/** Turns what a strategy returned into pairs of effector index and value. */
export function packValues(values: unknown, effectors: readonly string[]): Float64Array {
  if (values === undefined) return new Float64Array();
  // The type is tested by its tag, so that a promise or a Map is not mistaken for an empty plan.
  if (Object.prototype.toString.call(values) !== "[object Object]") {
    throw invalid(`it must return values by effector name or undefined, got ${describe(values)}`);
  }
  const pairs = Object.entries(values as Record<string, unknown>).flatMap(([name, value]) => {
    const index = effectors.indexOf(name);
    if (index < 0) throw invalid(`there is no effector ${describe(name)}; add it first`);
    if (typeof value === "number" && !Number.isNaN(value)) return [index, value];
    throw invalid(`the value for ${describe(name)} must be a number, got ${describe(value)}`);
  });
  return Float64Array.from(pairs);
}
