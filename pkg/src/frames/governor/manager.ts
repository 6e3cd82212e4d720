import { callbackFailed } from "../../runtime/callbacks.js";
import { checkIndex, checkNumber, checkOptions, describe, invalid } from "../../runtime/check.js";
import type { HexnapError } from "../../runtime/errors.js";
import { bindingsFor } from "../../runtime/wasm.js";
import { Owned } from "../../runtime/owned.js";
import type { RawManager } from "../../wasm/core.js";
import { type Knowledge, unpackKnowledge } from "./knowledge.js";
import { addStrategyTo, type CustomStrategy, packValues, type Strategy } from "./strategy.js";
import {
  checkEffector,
  checkName,
  checkPair,
  checkSensor,
  type Effector,
  readSensor,
  type Sensor,
  writeInitial,
} from "./touchpoints.js";

export interface ManagerOptions {
  /** The least time between iterations. Default 0: every tick is one. */
  intervalMs?: number;
  /** How many iterations `knowledge.history` keeps, from 1 to 4,096. Default 32. */
  historyLength?: number;
}

export interface EffectorChange {
  effector: string;
  from: number;
  to: number;
  /** The name of the strategy that asked. */
  strategy: string;
}

type Ask = (knowledge: Float64Array) => Float64Array;

/**
 * The collector cannot see through the wasm, so a strong reference would keep a manager for ever.
 */
function weakPlanner(ask: WeakRef<Ask>): { plan: Ask } {
  return { plan: (knowledge) => ask.deref()!(knowledge) };
}

/** A MAPE-K autonomic manager: it keeps sensors in their desired ranges by moving effectors. */
export class Manager {
  readonly #raw: Owned<RawManager>;
  readonly #sensorNames: string[] = [];
  readonly #sensors: Sensor[] = [];
  readonly #effectorNames: string[] = [];
  readonly #effectors: Effector[] = [];
  /** Each strategy's `ask` is kept alive here, since the wasm holds it only weakly. */
  readonly #strategies = new Map<number, { name: string; ask?: Ask }>();
  #ticking = false;
  /** The packed knowledge, while the wasm is calling a strategy and so cannot be entered again. */
  #planningWith: Float64Array | undefined;
  #freed = false;
  #firstFailure: HexnapError | undefined;

  constructor(options: ManagerOptions = {}) {
    const { RawManager } = bindingsFor("governor");
    checkOptions("Manager", options, { intervalMs: "number?", historyLength: "number?" });
    const { intervalMs, historyLength } = options;
    if (historyLength !== undefined) checkIndex("historyLength", historyLength);
    this.#raw = new Owned("Manager", new RawManager(intervalMs, historyLength));
  }

  addSensor(name: string, sensor: Sensor): void {
    const what = checkSensor(name, sensor);
    this.#enter("addSensor").add_sensor(name, ...checkPair(`${what}: desired`, sensor.desired));
    this.#sensorNames.push(name);
    this.#sensors.push(sensor);
  }

  /** Adds an effector, and writes its initial value. */
  addEffector(name: string, effector: Effector): void {
    const what = checkEffector(name, effector);
    const [min, max] = checkPair(`${what}: range`, effector.range);
    const { step, initial = max } = effector;
    const add = (commit: boolean): number =>
      this.#enter("addEffector").add_effector(name, min, max, step, initial, commit);
    writeInitial(what, effector, add(false));
    add(true);
    this.#effectorNames.push(name);
    this.#effectors.push(effector);
  }

  addStrategy(name: string, strategy: Strategy): void {
    checkName("strategy", name);
    let ask: Ask | undefined;
    const id = addStrategyTo(this.#enter("addStrategy"), name, strategy, (plan) => {
      ask = (packed) => this.#askStrategy(name, plan, packed);
      return weakPlanner(new WeakRef(ask));
    });
    this.#strategies.set(id, { name, ask });
  }

  /** Removes a strategy. Its effectors keep their values. */
  removeStrategy(name: string): void {
    const id = this.#enter("removeStrategy").remove_strategy(checkName("strategy", name));
    this.#strategies.delete(id);
  }

  setDesired(sensor: string, desired: Sensor["desired"]): void {
    const [low, high] = checkPair("desired", desired);
    this.#enter("setDesired").set_desired(checkName("sensor", sensor), low, high);
  }

  /** Tells the manager that the game moved an effector itself. `write` is not called. */
  setValue(effector: string, value: number): void {
    this.#enter("setValue").set_value(checkName("effector", effector), checkNumber("value", value));
  }

  /**
   * Runs one iteration if `intervalMs` has passed, and returns the changes that it wrote.
   *
   * A callback that fails is passed over. The rest of the iteration runs, and then the first
   * failure is thrown with the code `callback-failed`.
   */
  tick(nowMs: number): EffectorChange[] {
    if (this.#ticking) throw invalid("tick was called from inside a tick; let the first return");
    const due = this.#raw.get().is_due(checkNumber("nowMs", nowMs));
    this.#ticking = true;
    try {
      const readings = due ? this.#readSensors() : [];
      const planned = this.#freed
        ? undefined
        : this.#raw.get().tick(nowMs, new Float64Array(readings));
      const changes = planned ? this.#writeEffectors(planned) : [];
      if (this.#firstFailure) throw this.#firstFailure;
      return changes;
    } finally {
      this.#ticking = false;
      this.#firstFailure = undefined;
      if (this.#freed) this.#raw.free();
    }
  }

  /** Readings, symptoms, effector values and recent history, as a copy. */
  get knowledge(): Knowledge {
    const packed = this.#planningWith ?? this.#raw.get().knowledge();
    return unpackKnowledge(packed, this.#sensorNames, this.#effectorNames);
  }

  /** Releases the wasm memory. Called from a callback, it also ends the tick. */
  free(): void {
    this.#freed = true;
    if (!this.#planningWith) this.#raw.free();
  }

  #enter(method: string): RawManager {
    if (!this.#planningWith) return this.#raw.get();
    throw invalid(`${method} cannot be called while a strategy plans; call it after the tick`);
  }

  #attempt<T>(kind: string, name: string, callback: () => T): T | undefined {
    if (this.#freed) return undefined;
    try {
      return callback();
    } catch (cause) {
      this.#firstFailure ??= callbackFailed(`${kind} ${describe(name)}`, cause);
      return undefined;
    }
  }

  #readSensors(): number[] {
    const readings: number[] = [];
    // The iterator also reaches a sensor that is added meanwhile.
    for (const [index, sensor] of this.#sensors.entries()) {
      readings.push(
        this.#attempt("sensor", this.#sensorNames[index], () => readSensor(sensor)) ?? NaN,
      );
    }
    return readings;
  }

  #askStrategy(name: string, plan: CustomStrategy["plan"], packed: Float64Array): Float64Array {
    this.#planningWith = packed;
    const ask = (): Float64Array => packValues(plan(this.knowledge), this.#effectorNames);
    const wanted = this.#attempt("strategy", name, ask);
    this.#planningWith = undefined;
    return wanted ?? new Float64Array();
  }

  #writeEffectors(planned: Float64Array): EffectorChange[] {
    // The changes get their names first, since a write may remove a strategy.
    const pending: [Effector, EffectorChange][] = [];
    for (let at = 0; at < planned.length; at += 4) {
      const [index, from, to, id] = planned.subarray(at, at + 4);
      const strategy = this.#strategies.get(id)?.name ?? "";
      pending.push([
        this.#effectors[index],
        { effector: this.#effectorNames[index], from, to, strategy },
      ]);
    }
    const changes: EffectorChange[] = [];
    for (const [effector, change] of pending) {
      const written = this.#attempt("effector", change.effector, () => {
        effector.write(change.to);
        return true;
      });
      if (written) changes.push(change);
      else if (!this.#freed) this.#raw.get().set_value(change.effector, change.from);
    }
    return changes;
  }
}
