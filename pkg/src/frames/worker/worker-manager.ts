import { callbackFailed } from "../../runtime/callbacks.js";
import {
  checkIndex,
  checkOptions,
  checkRange,
  checkTime,
  describe,
  invalid,
} from "../../runtime/check.js";
import type { HexnapError } from "../../runtime/errors.js";
import type { EffectorChange, ManagerOptions } from "../governor/manager.js";
import {
  checkEffector,
  checkName,
  checkSensor,
  type Effector,
  readSensor,
  type Sensor,
  writeInitial,
} from "../governor/touchpoints.js";
import { checkFactory, FROM_FACTORY, Owned } from "../../runtime/owned.js";
import * as limits from "./limits.js";
import { Connection, type WorkerLinkOptions, workerShape } from "./connection.js";
import { checkPort, isFiniteNumber, type Message, type Port, recordsOf } from "./port.js";
import type { ManagerSettings } from "./serve-manager.js";

export interface WorkerManagerOptions extends ManagerOptions, WorkerLinkOptions {
  /** A Worker that calls `serveManager`, or a port that leads to one. */
  port: Port;
  sensors: Record<string, Sensor>;
  /** Each is written its initial value before `start` returns. */
  effectors: Record<string, Effector>;
}

interface EffectorEntry {
  effector: Effector;
  scale: limits.Scale;
  value: number;
  /** The game has set the value since the readings were sent, so the reply must not change it. */
  overruled: boolean;
}

/** The game's end of a `Manager` that runs in a Worker. It needs no wasm. */
export class WorkerManager {
  readonly #connection: Connection;
  readonly #owned: Owned<{ free(): void }>;
  readonly #intervalMs: number;
  readonly #sensors = new Map<string, Sensor>();
  readonly #effectors = new Map<string, EffectorEntry>();
  readonly #receiver = (message: Message): void => this.#receive(message);
  #lastTickMs: number | undefined;
  #lastReadMs = -Infinity;
  #awaitsAnswer = false;
  #answer: Message[] = [];
  #ticking = false;
  #failure: HexnapError | undefined;

  /** Rejects only for bad options. If the Worker does not start, `isAlive` is false. */
  static async start(options: WorkerManagerOptions): Promise<WorkerManager> {
    checkOptions("WorkerManager", options, {
      port: "any",
      sensors: "object",
      effectors: "object",
      intervalMs: "number?",
      historyLength: "number?",
      ...workerShape,
    });
    const { intervalMs, historyLength = 32 } = options;
    const port = checkPort(options.port);
    checkRange("historyLength", checkIndex("historyLength", historyLength), { min: 1, max: 4096 });
    const manager = new WorkerManager(FROM_FACTORY, options);
    const settings: ManagerSettings = {
      options: { intervalMs, historyLength },
      sensors: Object.entries(options.sensors).map((entry) => manager.#addSensor(...entry)),
      effectors: Object.entries(options.effectors).map((entry) => manager.#addEffector(...entry)),
    };
    for (const [name, { effector, value }] of manager.#effectors) {
      writeInitial(`effector ${describe(name)}`, effector, value);
    }
    await manager.#connection.open(port, settings, manager.#receiver);
    return manager;
  }

  private constructor(key: symbol, options: WorkerManagerOptions) {
    checkFactory(key, "await WorkerManager.start(options)");
    this.#intervalMs = options.intervalMs ?? 0;
    checkRange("intervalMs", this.#intervalMs, { min: 0, below: Infinity });
    this.#connection = new Connection("manager", options);
    this.#owned = new Owned("WorkerManager", { free: () => this.#connection.close() });
  }

  /** False once the Worker has been given up. The effectors then keep their values. */
  get isAlive(): boolean {
    return this.#connection.isAlive;
  }

  /**
   * Call once a frame. It writes the changes that have come from the Worker, and returns them. If
   * there are none and an iteration is due, it sends the sensors' readings. A `read` or `write`
   * that fails is passed over, and then thrown with the code `callback-failed`.
   */
  tick(nowMs: number): EffectorChange[] {
    this.#owned.get();
    if (this.#ticking) throw invalid("tick was called from inside a tick; let the first return");
    this.#lastTickMs = checkTime(nowMs, this.#lastTickMs);
    this.#ticking = true;
    const changes = this.#answer.splice(0).flatMap((change) => this.#write(change));
    // A reading taken now would not show the changes yet, and they would be made twice.
    if (changes.length === 0 && this.#isDue(nowMs)) this.#read(nowMs);
    const failure = this.#failure;
    this.#ticking = false;
    this.#failure = undefined;
    if (failure) throw failure;
    return changes;
  }

  setDesired(sensor: string, desired: Sensor["desired"]): void {
    this.#owned.get();
    limits.find("sensor", checkName("sensor", sensor), this.#sensors);
    const value = limits.checkDesired("desired", desired);
    this.#connection.send({ kind: "desired", name: sensor, value });
  }

  /** Tells the manager that the game moved an effector itself. `write` is not called. */
  setValue(effector: string, value: number): void {
    this.#owned.get();
    const entry = limits.find("effector", checkName("effector", effector), this.#effectors);
    const [min, max] = entry.scale.range;
    entry.value = limits.fit(entry.scale, checkRange("value", value, { min, max }));
    entry.overruled = true;
    this.#connection.send({ kind: "value", name: effector, value });
  }

  /** Frees the Worker's `Manager` too. The Worker and the port are yours to end. */
  free(): void {
    this.#owned.free();
  }

  #addSensor(name: string, sensor: Sensor): ManagerSettings["sensors"][number] {
    const what = checkSensor(name, sensor);
    limits.checkRoom(what, this.#sensors.size);
    this.#sensors.set(name, sensor);
    return [name, limits.checkDesired(`${what}: desired`, sensor.desired)];
  }

  #addEffector(name: string, effector: Effector): ManagerSettings["effectors"][number] {
    const what = checkEffector(name, effector);
    limits.checkRoom(what, this.#effectors.size);
    const scale = limits.checkScale(what, effector.range, effector.step);
    const { initial = scale.range[1] } = effector;
    const value = limits.fit(
      scale,
      checkRange(`${what}: initial`, initial, { min: scale.range[0], max: scale.range[1] }),
    );
    this.#effectors.set(name, { effector, scale, value, overruled: false });
    return [name, { ...scale, initial }];
  }

  #receive({ kind, changes }: Message): void {
    if (kind !== "changes" || !Array.isArray(changes) || !this.#awaitsAnswer) return;
    [this.#answer, this.#awaitsAnswer] = [recordsOf(changes), false];
  }

  #isDue(nowMs: number): boolean {
    // As in the core, a nanosecond is allowed for rounding in the clock.
    if (nowMs - this.#lastReadMs < this.#intervalMs - 1e-6) return false;
    if (this.#awaitsAnswer) this.#connection.ping();
    return !this.#awaitsAnswer && this.isAlive;
  }

  #read(nowMs: number): void {
    const readings = Array.from(this.#sensors, ([name, sensor]) =>
      this.#attempt("sensor", name, () => readSensor(sensor)),
    );
    for (const entry of this.#effectors.values()) entry.overruled = false;
    this.#lastReadMs = nowMs;
    this.#awaitsAnswer = true;
    this.#connection.send({ kind: "tick", nowMs, readings });
  }

  #write({ effector, to: wanted, strategy }: Message): EffectorChange[] {
    const name = effector as string;
    const entry = this.#effectors.get(name);
    if (!entry || entry.overruled || !isFiniteNumber(wanted)) return [];
    const [from, to] = [entry.value, limits.fit(entry.scale, wanted)];
    const written = this.#attempt("effector", name, () => {
      entry.value = to;
      entry.effector.write(to);
      return true;
    });
    const asker = typeof strategy === "string" ? strategy : "";
    if (written) return [{ effector: name, from, to, strategy: asker }];
    entry.value = from;
    this.#connection.send({ kind: "value", name, value: from });
    return [];
  }

  #attempt<T>(kind: string, name: string, callback: () => T): T | undefined {
    try {
      return this.isAlive ? callback() : undefined;
    } catch (cause) {
      this.#failure ??= callbackFailed(`${kind} ${describe(name)}`, cause);
    }
  }
}
