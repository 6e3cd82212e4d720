import { describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { type EffectorChange, Manager, type ManagerOptions } from "../governor/manager.js";
import type { Effector, Sensor } from "../governor/touchpoints.js";
import { isFiniteNumber, type Message, type Port } from "./port.js";
import { type Reply, serve, type Session } from "./serve.js";

/** What the game sends to open a session. */
export interface ManagerSettings {
  options: ManagerOptions;
  sensors: [name: string, desired: Sensor["desired"]][];
  effectors: [name: string, effector: Omit<Effector, "write">][];
}

class ManagerSession implements Session {
  readonly manager: Manager;
  readonly #reply: Reply;
  #readings: unknown[] = [];
  #written: Pick<EffectorChange, "effector" | "to">[] = [];

  constructor(options: ManagerOptions, reply: Reply) {
    this.manager = new Manager(options);
    this.#reply = reply;
  }

  /** Adds stand-ins for the game's sensors and effectors. */
  connect({ sensors, effectors }: ManagerSettings): void {
    for (const [index, [name, desired]] of sensors.entries()) {
      const read = (): number | undefined => {
        const reading = this.#readings[index];
        return isFiniteNumber(reading) ? reading : undefined;
      };
      this.manager.addSensor(name, { read, desired });
    }
    for (const [effector, settings] of effectors) {
      const write = (to: number): void => void this.#written.push({ effector, to });
      this.manager.addEffector(effector, { ...settings, write });
    }
  }

  receive({ kind, name, value, nowMs, readings }: Message): void {
    if (kind === "desired") this.manager.setDesired(name as string, value as Sensor["desired"]);
    else if (kind === "value") this.manager.setValue(name as string, value as number);
    else if (kind === "tick" && isFiniteNumber(nowMs) && Array.isArray(readings)) {
      this.#tick(nowMs, readings);
    }
  }

  free(): void {
    this.manager.free();
  }

  #tick(nowMs: number, readings: unknown[]): void {
    this.#readings = readings;
    this.#written = [];
    let changes = this.#written;
    try {
      changes = this.manager.tick(nowMs);
    } catch (error) {
      if (!(error instanceof HexnapError && error.code !== "freed")) throw error;
      // An iteration finishes though a strategy fails, so what it wrote still goes to the game.
      this.#reply({ kind: "callback-failed", message: error.message });
    }
    this.#reply({ kind: "changes", changes });
  }
}

/**
 * Call in a Worker. For each `WorkerManager` that starts on the port's other end, `setUp` is given
 * a `Manager` with the game's sensors and effectors, to add strategies to. The wasm is loaded for
 * you. Returns a function that stops serving.
 */
export function serveManager(
  port: Port,
  setUp: (manager: Manager) => void | Promise<void>,
): () => void {
  if (typeof setUp !== "function") {
    throw invalid(`setUp must be a function, got ${describe(setUp)}`);
  }
  return serve(port, "manager", async (sent, reply) => {
    const settings = sent as unknown as ManagerSettings;
    const session = new ManagerSession(settings.options, reply);
    try {
      session.connect(settings);
      await setUp(session.manager);
      return session;
    } catch (error) {
      session.free();
      throw error;
    }
  });
}
