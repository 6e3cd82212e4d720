// Chooses the files that leave memory to make room for another.

import type { Asset } from "../asset.js";
import type { Standing } from "./standings.js";

/** A file yields to one in the same class only if that is worth this many times as much. */
const HYSTERESIS = 2;

/** A file in memory that could be unloaded. */
export interface Resident {
  asset: Asset;
  standing: Standing;
  bytes: number;
  /** What it would take at its first level alone, if it holds more than that. */
  coarseBytes: number | undefined;
}

/** What room is wanted for. */
export interface Claim {
  standing: Standing;
  /** The file could be shown with less. */
  isRefinement: boolean;
}

/** Orders residents as they leave: those out of view first, and a file after those that need it. */
export function inLeavingOrder(residents: Resident[]): Resident[] {
  const keyed = residents.map((it) => ({ it, users: it.asset.reachable("neededBy").size }));
  keyed.sort(
    (a, b) =>
      Number(a.it.standing.isInView) - Number(b.it.standing.isInView) ||
      a.it.standing.value - b.it.standing.value ||
      a.users - b.users,
  );
  return keyed.map(({ it }) => it);
}

/** The bytes that a claim gains by a resident's leaving, or 0 if it has no right to them. */
function gainOf({ standing, bytes, coarseBytes }: Resident, claim: Claim): number {
  const { isEntering, isDue, value } = claim.standing;
  const isWorse = HYSTERESIS * standing.value < value;
  if (!standing.isInView) return isEntering || isWorse || standing.value === 0 ? bytes : 0;
  if (!isEntering) return 0;
  // A refined file in view gives up its detail, and comes back at its first level.
  const detailBytes = Math.max(0, bytes - (coarseBytes ?? bytes));
  if (claim.isRefinement) return isWorse ? detailBytes : 0;
  return detailBytes || (isDue || isWorse ? bytes : 0);
}

/**
 * Picks residents, which are in leaving order, until they free `bytes` or none is left.
 * `isResident` knows also the files that cannot leave, which keep the files that they need.
 */
export function chooseVictims(
  residents: Resident[],
  claim: Claim,
  bytes: number,
  isResident: (asset: Asset) => boolean,
): { victims: Set<Asset>; isEnough: boolean } {
  const victims = new Set<Asset>();
  let shortBytes = bytes;
  // An object in view vanishes only when all detail that can go has gone.
  for (const mayVanish of [false, true]) {
    for (const resident of residents) {
      if (shortBytes <= 0) break;
      const { asset, standing, coarseBytes } = resident;
      const vanishes = standing.isInView && (coarseBytes ?? Infinity) >= resident.bytes;
      const gain = victims.has(asset) || (vanishes && !mayVanish) ? 0 : gainOf(resident, claim);
      if (gain === 0 || asset.neededBy.some((it) => isResident(it) && !victims.has(it))) continue;
      victims.add(asset);
      shortBytes -= gain;
    }
  }
  return { victims, isEnough: shortBytes <= 0 };
}
