import { type Conditions, type Gains, P_GAIN, respond } from "./run.js";

/** The delay that the lesson's question asks about. */
export const ASKED_DELAY_S = 1;

/** The lowest of the slider's P gains that is back in the band soonest, if any comes back. */
function quickest(gains: Gains, conditions: Conditions): { kp: number; waitS: number } | undefined {
  const steps = Math.round(P_GAIN.max / P_GAIN.step);
  const tries = Array.from({ length: steps + 1 }, (_, index) => {
    const kp = Number((index * P_GAIN.step).toFixed(2));
    return { kp, waitS: respond({ ...gains, kp }, conditions).settledS ?? Infinity };
  });
  const best = tries.reduce((best, other) => (other.waitS < best.waitS ? other : best));
  return Number.isFinite(best.waitS) ? best : undefined;
}

/** Compares the quickest P gains for fresh and late readings, with all else as in the figure. */
export function answer(gains: Gains, conditions: Conditions): string {
  const [fresh, late] = [0, ASKED_DELAY_S].map((delayS) =>
    quickest(gains, { ...conditions, delayS }),
  );
  const others = gains.ki > 0 || gains.kd > 0 ? " and these I and D gains" : "";
  const setting = `At this load of ${conditions.load}${others}`;
  if (fresh?.waitS === 0) {
    return `**It does not matter here.** ${setting}, the frame rate never leaves the band. Raise the load.`;
  }
  const [withFresh, withLate] = [fresh, late].map((best) =>
    best ? `the quickest P gain is **${best.kp}**, back in ${best.waitS} s` : "no P gain settles",
  );
  const figures = `${setting}, with fresh readings ${withFresh}. With late ones ${withLate}.`;
  const why = "A late reading makes a controller correct an error that it has already mended.";
  if (!fresh || !late) return `**Here neither is the cure.** ${figures} ${why}`;
  if (late.kp < fresh.kp) return `**A lower one.** ${figures} ${why}`;
  return `**Here, ${late.kp > fresh.kp ? "a higher one" : "the same one"}.** ${figures}`;
}
