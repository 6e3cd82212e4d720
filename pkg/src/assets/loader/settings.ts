import {
  checkData,
  checkOptions,
  checkRange,
  describe,
  invalid,
  MAX_TIMER_MS,
} from "../../runtime/check.js";
import { PLANNING_OPTIONS } from "../planner/planner.js";
import { MIN_SLICE_BYTES } from "./http/slice-sizer.js";
import { browserSavesData } from "./planning/detail.js";
import type { AssetLoaderOptions } from "./types.js";

/** The default cache holds several large levels, and is a small part of a phone's storage. */
const DEFAULT_CACHE_BYTES = 250_000_000;

export interface Settings extends Required<
  Pick<
    AssetLoaderOptions,
    "concurrency" | "retries" | "retryDelayMs" | "stallMs" | "link" | "sliceBytes" | "fetch"
  >
> {
  cacheName: string | undefined;
  cacheBytes: number;
  verify: boolean;
  memoryBytes: number | undefined;
  memoryCost: AssetLoaderOptions["memoryCost"];
  /** Downloads are planned against the clock, which only the default policy does. */
  isTimed: boolean;
  savesData: boolean;
}

function atLeast(least: number, name: string, value: number): number {
  return checkRange(`AssetLoader: ${name}`, value, { min: least, whole: true });
}

export function readSettings(options: AssetLoaderOptions): Settings {
  checkOptions("AssetLoader", options, {
    ...PLANNING_OPTIONS,
    objects: "array?",
    world: "any?",
    baseUrl: "any?",
    concurrency: "number?",
    retries: "number?",
    retryDelayMs: "number?",
    stallMs: "number?",
    cache: "any?",
    cacheBytes: "number?",
    memoryBytes: "number?",
    memoryCost: "function?",
    maxErrorPx: "number?",
    saveData: "boolean?",
    verify: "boolean?",
    link: "object?",
    sliceBytes: "number?",
    fetch: "function?",
  });
  const { link, cache = true, verify = true, memoryBytes, memoryCost, fetch: given } = options;
  checkRange("AssetLoader: maxErrorPx", options.maxErrorPx ?? 0, { min: 0, below: Infinity });
  if (link) checkData("AssetLoader: link", link, { isQuiet: "boolean" });
  if (typeof cache !== "string" && typeof cache !== "boolean") {
    throw invalid(`AssetLoader: cache must be a name or a boolean, got ${describe(cache)}`);
  }
  return {
    concurrency: atLeast(1, "concurrency", options.concurrency ?? 4),
    retries: atLeast(0, "retries", options.retries ?? 4),
    retryDelayMs: atLeast(0, "retryDelayMs", options.retryDelayMs ?? 500),
    stallMs: Math.min(atLeast(1, "stallMs", options.stallMs ?? 15_000), MAX_TIMER_MS),
    sliceBytes: atLeast(1, "sliceBytes", options.sliceBytes ?? (link ? MIN_SLICE_BYTES : Infinity)),
    link: link ?? { isQuiet: false },
    // A browser's `fetch` refuses to be called as another object's method.
    fetch: (url, init) => (given ?? fetch)(url, init),
    cacheName: cache === true ? "hexnap" : cache || undefined,
    cacheBytes: atLeast(0, "cacheBytes", options.cacheBytes ?? DEFAULT_CACHE_BYTES),
    verify,
    memoryBytes: memoryBytes === undefined ? undefined : atLeast(0, "memoryBytes", memoryBytes),
    memoryCost,
    savesData: options.saveData ?? browserSavesData(),
    isTimed: (options.policy ?? "optimal") === "optimal",
  };
}
