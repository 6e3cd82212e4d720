import { checkData, checkIndex, describe, invalid } from "../../runtime/check.js";
import { Owned } from "../../runtime/owned.js";
import { RawReplicator, type RawScheduler } from "../../wasm/core.js";
import type { Field, Fields, FieldValues, Quaternion } from "../replica/types.js";
import { rawSchedulerOf, type Scheduler } from "../scheduler/scheduler.js";
import { checkBudget, type Names, type ReplicatorOptions, replicatorOptions } from "./options.js";

const QUATERNION = { x: "number", y: "number", z: "number", w: "number" } as const;

function indexIn(names: string[], what: string, name: string): number {
  if (names.includes(name)) return names.indexOf(name);
  throw invalid(
    `unknown ${what} ${describe(name)}; the options named ${names.join(", ") || "none"}`,
  );
}

/** Turns interest sets into bytes, for one reliable, ordered connection to each client. */
export class Replicator<const F extends Fields = Record<never, Field>> {
  readonly #owned: Owned<RawReplicator>;
  readonly #scheduler: Scheduler;
  readonly #names: Names;

  /** Positions and headings are those that the scheduler is given. */
  constructor(scheduler: Scheduler, options: ReplicatorOptions<F>) {
    rawSchedulerOf(scheduler);
    const [record, names] = replicatorOptions(options);
    this.#owned = new Owned("Replicator", new RawReplicator(record));
    this.#scheduler = scheduler;
    this.#names = names;
  }

  /** Sets some of an entity's fields: all of those given, or none. They go when it is removed. */
  set(id: number, values: Partial<FieldValues<F>>): void {
    checkData("values", values, {});
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    const indices = Uint32Array.from(given, ([name]) => indexIn(this.#names.fields, "field", name));
    const plain = given.map(([name, value]: [string, unknown]) => {
      if (["number", "boolean", "string"].includes(typeof value)) return value;
      if (typeof value !== "object") throw invalid(`${name} cannot be ${describe(value)}`);
      checkData(name, value, QUATERNION);
      const { x, y, z, w } = value as Quaternion;
      return Float64Array.of(x, y, z, w);
    });
    this.#owned.get().set(this.#raw, checkIndex("id", id), indices, plain);
  }

  /**
   * Says which client, beside the entity itself, is sent its fields for owners. A client whose share
   * of an entity's fields changes sees it leave and enter again.
   */
  setOwner(id: number, owner: number | undefined): void {
    if (owner !== undefined) checkIndex("owner", owner);
    this.#owned.get().set_owner(this.#raw, checkIndex("id", id), owner);
  }

  /** Gives an entity one of the kinds that `importance` names. */
  setKind(id: number, kind: string): void {
    this.#owned
      .get()
      .set_kind(this.#raw, checkIndex("id", id), indexIn(this.#names.kinds, "kind", kind));
  }

  /** Says which of the activities in `importance` a client is at. It starts at the first. */
  setActivity(client: number, activity: string): void {
    const row = indexIn(this.#names.activities, "activity", activity);
    this.#owned.get().set_activity(this.#raw, checkIndex("client", client), row);
  }

  /** Gives one client a budget of its own. `Infinity` lifts it. */
  setBudget(client: number, bytesPerSecond: number): void {
    checkData("setBudget", { bytesPerSecond }, { bytesPerSecond: "number" });
    this.#owned
      .get()
      .set_budget(this.#raw, checkIndex("client", client), checkBudget(bytesPerSecond));
  }

  /**
   * After a tick: what this client lacks, or nothing if it is quiet or its copy is good enough.
   * Send all that this gives. For a slow reader, skip the call, and the next one catches up.
   */
  write(client: number): Uint8Array<ArrayBuffer> | undefined {
    return this.#owned.get().write(this.#raw, checkIndex("client", client)) as
      Uint8Array<ArrayBuffer> | undefined;
  }

  /**
   * Starts a client's stream again, for a new connection or after bytes were lost. The new stream
   * leaves out `still` entities whose fields have changed unseen, until they are back in sight.
   */
  reset(client: number): void {
    this.#owned.get().reset(this.#raw, checkIndex("client", client));
  }

  /** Releases the replicator's memory. Safe to call twice. */
  free(): void {
    this.#owned.free();
  }

  get #raw(): RawScheduler {
    return rawSchedulerOf(this.#scheduler);
  }
}
