// A scenario as the fragment of an address, which no browser sends to a server.

import { quoted } from "./fields.js";
import { readScenario, writeScenario } from "./format.js";
import { READY, readyScenario } from "./ready.js";
import type { Scenario } from "./scenario.js";

const FRAGMENT = /^#(scenario|ready)=(.*)$/s;
/** How many arguments a call can safely take. */
const CHUNK_BYTES = 0x4000;

export const namesScenario = (fragment: string): boolean => FRAGMENT.test(fragment);

export const readyFragment = (id: string): string => `#ready=${id}`;

/** A ready scenario that nobody has changed goes by its short name. */
export async function fragmentOf(scenario: Scenario): Promise<string> {
  const text = toBase64Url(await writeScenario({ ...scenario, mapFiles: undefined }));
  const ready = READY.find(({ name }) => name === scenario.name);
  const unchanged = ready && toBase64Url(await writeScenario(readyScenario(ready))) === text;
  return unchanged ? readyFragment(ready.id) : `#scenario=${text}`;
}

/** The scenario that a fragment holds or names, or nothing if it is about something else. */
export async function scenarioIn(fragment: string): Promise<Scenario | undefined> {
  const [, kind, value] = FRAGMENT.exec(fragment) ?? [];
  if (kind === undefined) return undefined;
  // Mail programs break long lines, and take the sentence's last mark for part of the link.
  const text = value.replace(/%(20|0a|0d|09)|\s/gi, "").replace(/[.,;:!?)]+$/, "");
  if (kind === "scenario") return readScenario(fromBase64Url(text));
  const ready = READY.find(({ id }) => id === text.toLowerCase());
  if (ready) return readyScenario(ready);
  const known = READY.map(({ id }) => id).join(", ");
  throw new Error(`there is no ready scenario called ${quoted(text)}; there are ${known}`);
}

export function toBase64Url(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    binary += String.fromCharCode(...bytes.subarray(at, at + CHUNK_BYTES));
  }
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function fromBase64Url(text: string): Uint8Array {
  const stray = /[^\w-]/.exec(text);
  if (stray) throw new Error(`the link is damaged: ${quoted(stray[0])} has no place in it`);
  // A lone last letter is less than a byte. The scenario's header will tell that it was cut.
  const whole = text.length % 4 === 1 ? text.slice(0, -1) : text;
  const binary = atob(whole.replaceAll("-", "+").replaceAll("_", "/"));
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}
