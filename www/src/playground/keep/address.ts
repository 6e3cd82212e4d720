// Keeps the page's address and the playground in step. The address names a scenario only while
// that is the one showing; after an edit the tab holds the work, and its history entry names it.

import { runJob } from "../../shared/jobs.js";
import { clearProblems, showProblem } from "../../shared/messages.js";
import type { Playground } from "../map/playground.js";
import { namesScenario, scenarioIn } from "../scenario/link.js";
import type { Scenario } from "../scenario/scenario.js";
import { type Work, markEntry, shownInEntry } from "./tab.js";
import { Works, earlierWorks } from "./works.js";

/** The fragment that each linked scenario came by. */
const fragments = new WeakMap<Scenario, string>();
let worksAtStart: Work[] = [];

/**
 * The scenario that the address names. Without one, or if the link fails, it is the work that this
 * entry of the tab's history showed, and in a new entry the tab's latest.
 */
export async function scenarioInAddress(): Promise<Scenario | undefined> {
  worksAtStart = await earlierWorks();
  const linked = await linkedBy(location.hash).catch(
    (cause: unknown) => void showProblem("Opening the link failed", cause),
  );
  const id = shownInEntry();
  return linked ?? worksAtStart.findLast((work) => !id || work.id === id)?.scenario;
}

async function linkedBy(fragment: string): Promise<Scenario | undefined> {
  const scenario = await scenarioIn(fragment);
  if (scenario) fragments.set(scenario, fragment);
  return scenario;
}

export class Address {
  readonly works: Works;
  readonly #playground: Playground;
  readonly #onChange: () => void;
  #opening: AbortController | undefined;

  /** `onChange` is called when `fragment` or the state of `works` may have changed. */
  constructor(playground: Playground, onChange: () => void) {
    this.#playground = playground;
    this.#onChange = onChange;
    this.works = new Works(playground, worksAtStart, () => this.#show());
    if (this.fragment || worksAtStart.length > 0) this.works.keepShown();
    markEntry(this.works.shown.id);
    worksAtStart = [];
    addEventListener("popstate", () => void this.#followEntry());
  }

  /** The fragment that the scenario came by; empty once it is edited. */
  get fragment(): string {
    return fragments.get(this.#playground.scenario) ?? "";
  }

  /** Opens what a fragment names. */
  follow(fragment: string, label: string): Promise<void> {
    return this.#open(label, () => this.#beginLink(fragment));
  }

  /** A pasted link, Back or Forward. However many links pass, the work stays one undo away. */
  #followEntry(): Promise<void> {
    const [{ hash }, id, { works }] = [location, shownInEntry(), this];
    const replaced = works.displaced && works.shown.scenario;
    if (namesScenario(hash)) {
      return this.#open("Opening the link", () => this.#beginLink(hash), replaced);
    }
    const find = async (): Promise<Scenario | undefined> =>
      id && id !== works.shown.id ? works.find(id) : undefined;
    return this.#open("Bringing back your work", find);
  }

  async #beginLink(fragment: string): Promise<Scenario | undefined> {
    const scenario = await linkedBy(fragment);
    return scenario && this.works.begin(scenario, false).scenario;
  }

  /** Cancels any earlier call. If it fails, nothing changes. */
  async #open(
    label: string,
    find: () => Promise<Scenario | undefined>,
    replaced?: Scenario,
  ): Promise<void> {
    this.#opening?.abort();
    const opening = (this.#opening = new AbortController());
    clearProblems();
    await runJob(label, async (job) => {
      job.signal.addEventListener("abort", () => opening.abort());
      const scenario = await find();
      opening.signal.throwIfAborted();
      if (!scenario) return;
      await this.#playground.open(scenario, { ...job, signal: opening.signal }, replaced);
    });
    if (opening !== this.#opening) return;
    this.#opening = undefined;
    this.#show();
  }

  #show(): void {
    const { pathname, search, hash } = location;
    const { fragment } = this;
    // While something opens, the address and the entry are already about it.
    if (!this.#opening) {
      if (hash !== fragment && (fragment || namesScenario(hash))) {
        history.replaceState(history.state, "", pathname + search + fragment);
      }
      markEntry(this.works.shown.id);
    }
    this.#onChange();
  }
}
