import {
  BUDGET_MB,
  importanceOf,
  type Level,
  packBest,
  pick,
  type Thing,
  totalImportance,
} from "./level.js";

/** Weighs the knapsack's choice about `star` against the best bag that makes the other choice. */
function judge(star: Thing, level: Level, inView: Thing[], best: Thing[]): string {
  const { kind, megabytes } = star;
  const bestTotal = totalImportance(best, level);
  if (megabytes > level.budgetMb) {
    return `**Yes.** Here that is the ${kind}, whose ${megabytes} MB do not fit at all.`;
  }
  if (best.includes(star)) {
    const others = inView.filter((thing) => thing.kind !== kind);
    return (
      `**It can be, but not here.** The ${kind} earns its ${megabytes} MB: the knapsack holds ` +
      `${bestTotal}, and the best bag with no ${kind} ${totalImportance(packBest(others, level), level)}.`
    );
  }
  const rest = packBest(
    inView.filter((thing) => thing !== star),
    { ...level, budgetMb: level.budgetMb - megabytes },
  );
  const withStar = totalImportance([star, ...rest], level);
  return (
    `**Yes.** The best bag with the ${kind} holds ${withStar}, and the knapsack's holds ` +
    `${bestTotal}: the ${kind} takes ${megabytes} MB that other objects use ` +
    `${withStar < bestTotal ? "better" : "as well"}.`
  );
}

/** Whether it is right to leave out the most important object in view, and when it is taken. */
export function answer(level: Level): string {
  const { inView, best } = pick(level);
  if (inView.length === 0) return "Nothing is in view. Drag **P** back among the objects.";
  const most = Math.max(...inView.map((thing) => importanceOf(thing, level)));
  const stars = inView.filter((thing) => importanceOf(thing, level) === most);
  const star = stars.find((thing) => best.includes(thing)) ?? stars[0];

  const { min, max } = BUDGET_MB;
  const budgets = Array.from({ length: max - min + 1 }, (_, index) => min + index);
  const firstMb = budgets.find((budgetMb) =>
    packBest(inView, { ...level, budgetMb }).some(({ kind }) => kind === star.kind),
  );
  const when = firstMb
    ? `The smallest budget on the slider that takes it is **${firstMb} MB**.`
    : "No budget on the slider takes it.";
  return `${judge(star, level, inView, best)} ${when}`;
}
