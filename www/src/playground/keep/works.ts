// Tells which work each scenario on show belongs to, and stores every work as it changes.

import { clearProblem, showProblem } from "../../shared/messages.js";
import { isEmbedded } from "../../shared/site.js";
import type { Playground } from "../map/playground.js";
import type { Scenario } from "../scenario/scenario.js";
import { type Work, keepInTab, keptInTab } from "./tab.js";

/** A large scenario is stored less often, so that storing takes at most a fifth of the time. */
const REST_FACTOR = 4;
const REST_MS = { least: 100, most: 5000 };
const NOT_KEPT = "A reload would lose this work";

/** Frames in one course page would share their storage, so they keep nothing. */
export async function earlierWorks(): Promise<Work[]> {
  if (isEmbedded) return [];
  return keptInTab((cause) => showProblem("Could not bring back this tab's work", cause));
}

export class Works {
  /** The work on show. */
  shown: Work;
  readonly #playground: Playground;
  readonly #onChange: () => void;
  /** Every scenario that an undo or a redo may lead to. */
  readonly #known = new WeakMap<Scenario, Work>();
  /** The latest state of each work that is not stored yet, by its id. */
  readonly #waiting = new Map<string, Work>();
  /** The ids of the viewer's own works whose latest state is not stored. */
  readonly #atRisk = new Set<string>();
  #isStoring = false;
  #hasWarned = false;

  /** The viewer's own works among `earlier` become steps to undo. */
  constructor(playground: Playground, earlier: Work[], onChange: () => void) {
    this.#playground = playground;
    this.#onChange = onChange;
    for (const work of earlier) this.#known.set(work.scenario, work);
    const { scenario } = playground;
    this.shown = this.#known.get(scenario) ?? this.begin(scenario, false);
    const others = earlier.filter((work) => work.isOwn && work !== this.shown);
    playground.recall(others.map((work) => work.scenario));

    playground.onChange((isOpened) => this.#follow(isOpened));
    addEventListener("pageshow", (event) => event.persisted && this.keepShown());
    addEventListener("beforeunload", (event) => this.#atRisk.size > 0 && event.preventDefault());
  }

  /** Whether a reload would bring back what is showing. */
  get isKept(): boolean {
    return !isEmbedded && this.#waiting.size === 0 && !this.#atRisk.has(this.shown.id);
  }

  /** The viewer's own work, if a link has taken its place and one undo brings it back. */
  get displaced(): Scenario | undefined {
    const { previous } = this.#playground;
    return !this.shown.isOwn && previous && this.#known.get(previous)?.isOwn ? previous : undefined;
  }

  begin(scenario: Scenario, isOwn: boolean): Work {
    const work = { id: Math.random().toString(36).slice(2), isOwn, scenario };
    this.#known.set(scenario, work);
    return work;
  }

  /** The latest scenario of a work, if the tab still has it. */
  async find(id: string): Promise<Scenario | undefined> {
    const work = this.#waiting.get(id) ?? (await earlierWorks()).find((each) => each.id === id);
    if (work) this.#known.set(work.scenario, work);
    return work?.scenario;
  }

  keepShown(): void {
    if (isEmbedded) return;
    const { id, isOwn } = this.shown;
    // The work on show is stored last, which makes it the latest.
    this.#waiting.delete(id);
    this.#waiting.set(id, this.shown);
    if (isOwn) this.#atRisk.add(id);
    if (!this.#isStoring) void this.#storeAll();
  }

  #follow(isOpened: boolean): void {
    const { scenario } = this.#playground;
    if (scenario === this.shown.scenario) return;
    const isEdited = this.shown.isOwn && !isOpened;
    this.shown =
      this.#known.get(scenario) ??
      (isEdited ? { ...this.shown, scenario } : this.begin(scenario, true));
    this.#known.set(scenario, this.shown);
    this.keepShown();
  }

  async #storeAll(): Promise<void> {
    this.#isStoring = true;
    // A work that changes meanwhile is put at the end of the map, so the loop comes to it again.
    for (const work of this.#waiting.values()) {
      const startMs = performance.now();
      await this.#store(work);
      const restMs = Math.max(REST_FACTOR * (performance.now() - startMs), REST_MS.least);
      await new Promise((resolve) => setTimeout(resolve, Math.min(restMs, REST_MS.most)));
    }
    this.#isStoring = false;
  }

  async #store(work: Work): Promise<void> {
    const isLatest = (): boolean => this.#waiting.get(work.id) === work;
    try {
      await keepInTab(work);
      if (isLatest()) this.#atRisk.delete(work.id);
      clearProblem(NOT_KEPT);
      this.#hasWarned = false;
    } catch (cause) {
      if (!this.#hasWarned) showProblem(NOT_KEPT, cause, { lasting: true });
      this.#hasWarned = true;
    }
    if (isLatest()) this.#waiting.delete(work.id);
    this.#onChange();
  }
}
