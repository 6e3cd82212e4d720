// The viewer's works, kept with the browser's tab so that they survive a reload and other pages.

import { readScenario, writeScenario } from "../scenario/format.js";
import { fromBase64Url, toBase64Url } from "../scenario/link.js";
import type { Scenario } from "../scenario/scenario.js";

/** A scenario through all its edits. Opening a file or a link begins another work. */
export interface Work {
  id: string;
  /** False for a link or the page's first scenario, until it is edited. */
  isOwn: boolean;
  scenario: Scenario;
}

interface Stored extends Omit<Work, "scenario"> {
  savedAt: number;
  /** The scenario's bytes, in base64url. */
  text: string;
}

/** What an entry of the tab's history holds. */
interface Entry {
  /** The id of the work that it showed. */
  shown?: string;
  /** Session storage is small and may be forbidden, so the entry takes the works that it refuses. */
  large: Stored[];
}

/** Copies of the demo under other paths of one site keep their own work. */
const PREFIX = `hexnap-work:${new URL(".", location.href).pathname}#`;
/** How many works are kept. The large ones are the one on show and the one before it. */
const MOST = { own: 20, others: 1, large: 2 };

const entry = (): Entry => ({ large: [], ...(history.state as Partial<Entry> | null) });

let { large } = entry();

export const shownInEntry = (): string | undefined => entry().shown;

/** Has the present entry of the tab's history name a work, and hold the large ones. */
export function markEntry(shown: string | undefined, works = large): void {
  const next = { shown, large: works };
  const summary = (of: Entry): string => [of.shown, ...of.large.map((it) => it.savedAt)].join();
  // Safari limits how often an entry may be replaced.
  if (summary(next) !== summary(entry())) history.replaceState(next, "");
  large = works;
}

export async function keepInTab({ id, isOwn, scenario }: Work): Promise<void> {
  const text = toBase64Url(await writeScenario(scenario));
  const work: Stored = { id, isOwn, savedAt: Date.now(), text };
  const others = large.filter((each) => each.id !== id);
  const fits = withStorage((storage) => {
    storage.setItem(PREFIX + id, JSON.stringify(work));
    return true;
  });
  if (fits) large = others;
  else markEntry(shownInEntry(), [...others, work].slice(-MOST.large));
  withStorage((storage) => {
    if (!fits) storage.removeItem(PREFIX + id);
    for (const old of tooOld(inStorage())) storage.removeItem(PREFIX + old.id);
  });
}

/** The latest is last. One that cannot be read is reported, and does not cost the others. */
export async function keptInTab(onFailure: (cause: unknown) => void): Promise<Work[]> {
  const newest = new Map(byAge([...inStorage(), ...entry().large]).map((it) => [it.id, it]));
  const works: Work[] = [];
  for (const { id, isOwn, text } of byAge([...newest.values()])) {
    try {
      works.push({ id, isOwn, scenario: await readScenario(fromBase64Url(text)) });
    } catch (cause) {
      onFailure(cause);
    }
  }
  return works;
}

const byAge = (works: Stored[]): Stored[] => works.sort((a, b) => a.savedAt - b.savedAt);

function tooOld(works: Stored[]): Stored[] {
  const own = byAge(works.filter(({ isOwn }) => isOwn));
  const others = byAge(works.filter(({ isOwn }) => !isOwn));
  return [...own.slice(0, -MOST.own), ...others.slice(0, -MOST.others)];
}

function inStorage(): Stored[] {
  const read = (storage: Storage): Stored[] =>
    Object.entries<string>(storage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([, value]) => JSON.parse(value) as Stored);
  return withStorage(read) ?? [];
}

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
