import type { StreamPlanner } from "../planner/planner.js";
import type { AssetIndex } from "./asset-index.js";
import type { Budget } from "./budget.js";
import type { AssetCache } from "./cache.js";
import type { Events } from "./delivery.js";
import type { Standings } from "./memory/standings.js";
import type { Proximity } from "./planning/proximity.js";
import type { Walks } from "./planning/walks.js";
import type { Settings } from "./settings.js";

/** What the parts of one loader share. */
export interface LoaderContext {
  planner: StreamPlanner;
  budget: Budget;
  assetIndex: AssetIndex;
  proximity: Proximity;
  standings: Standings;
  walks: Walks;
  cache: AssetCache;
  events: Events;
  settings: Settings;
}
