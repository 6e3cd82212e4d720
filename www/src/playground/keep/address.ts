// Keeps the page's address and the playground in step. The address names a scenario only while
// that is the one showing; after an edit the tab holds the work.

import { runJob } from "../../shared/jobs.js";
import { clearProblems, showProblem } from "../../shared/messages.js";
import { isEmbedded } from "../../shared/site.js";
import type { Playground } from "../map/playground.js";
import { namesScenario, scenarioIn } from "../scenario/link.js";
import type { Scenario } from "../scenario/scenario.js";
import { keepInTab, keptInTab } from "./tab.js";

/** A large scenario is stored less often, so that storing takes at most a fifth of the time. */
const REST_FACTOR = 4;

let linkedAtStart: Scenario | undefined;

/** The scenario that the address names, or else the work that this tab was left with. */
export async function scenarioInAddress(): Promise<Scenario | undefined> {
  linkedAtStart = await scenarioIn(location.hash);
  return linkedAtStart ?? earlierWork();
}

/** Frames in one course page would share their storage, so each starts from its address. */
async function earlierWork(): Promise<Scenario | undefined> {
  try {
    return isEmbedded ? undefined : await keptInTab();
  } catch (cause) {
    showProblem("Could not bring back this tab's work", cause);
    return undefined;
  }
}

export class Address {
  readonly #playground: Playground;
  readonly #onChange: () => void;
  #linked: { scenario: Scenario; fragment: string } | undefined;
  #opening = new AbortController();
  #kept: Scenario | undefined;
  #keeping = false;
  #warned = false;

  /** `onChange` is called when `fragment` or `isKept` may have changed. */
  constructor(playground: Playground, onChange: () => void) {
    this.#playground = playground;
    this.#onChange = onChange;
    const { scenario } = playground;
    if (scenario.map === linkedAtStart?.map) {
      this.#linked = { scenario, fragment: location.hash };
      void this.#keep();
    } else {
      this.#kept = scenario;
      if (namesScenario(location.hash)) void this.#resume();
    }
    playground.onChange(() => void this.#keep());
    addEventListener("hashchange", () => {
      if (namesScenario(location.hash)) void this.follow(location.hash, "Opening the link");
    });
  }

  /** The fragment that the scenario came by; empty once it is edited. */
  get fragment(): string {
    return this.#linked?.scenario === this.#playground.scenario ? this.#linked.fragment : "";
  }

  /** Whether a reload would bring back what is showing. */
  get isKept(): boolean {
    return this.#kept === this.#playground.scenario;
  }

  /** Opens what a fragment names, cancelling any earlier call. If it fails, nothing changes. */
  async follow(fragment: string, label: string): Promise<void> {
    this.#opening.abort();
    const opening = (this.#opening = new AbortController());
    clearProblems();
    await runJob(label, async (job) => {
      job.signal.addEventListener("abort", () => opening.abort());
      const scenario = await scenarioIn(fragment);
      opening.signal.throwIfAborted();
      if (!scenario) return;
      await this.#playground.open(scenario, { ...job, signal: opening.signal });
      this.#linked = { scenario: this.#playground.scenario, fragment };
    });
    if (opening === this.#opening) this.#show();
  }

  /**
   * Call this when the page was loaded with a link that failed, and shows its first scenario
   * instead.
   */
  async #resume(): Promise<void> {
    const work = await earlierWork();
    if (work) await runJob("Bringing back your work", (job) => this.#playground.open(work, job));
  }

  async #keep(): Promise<void> {
    if (this.#keeping || isEmbedded) return;
    this.#keeping = true;
    for (let tried; tried !== this.#playground.scenario;) {
      tried = this.#playground.scenario;
      const startMs = performance.now();
      try {
        await keepInTab(tried);
        [this.#kept, this.#warned] = [tried, false];
      } catch (cause) {
        if (!this.#warned) showProblem("A reload would lose this work", cause, { lasting: true });
        this.#warned = true;
      }
      this.#show();
      const restMs = REST_FACTOR * (performance.now() - startMs);
      await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(restMs, 100), 5000)));
    }
    this.#keeping = false;
  }

  #show(): void {
    const { pathname, search, hash } = location;
    const { fragment } = this;
    if (hash !== fragment && (fragment || namesScenario(hash)))
      history.replaceState(history.state, "", pathname + search + fragment);
    this.#onChange();
  }
}
