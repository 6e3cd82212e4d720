import { create } from "../../page/dom.js";

/** Text in which `**x**` is bold and backticks mark code. Nothing else in it is markup. */
export function prose(text: string): (Node | string)[] {
  return text.split(/(\*\*.+?\*\*|`.+?`)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith("`")
      ? create("code", {}, part.slice(1, -1))
      : create("b", {}, part.slice(2, -2));
  });
}

/** A time as people say it: "250 ms", "1.5 s". */
export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

export function percent(share: number, digits = 0): string {
  return `${Number((100 * share).toFixed(digits))}%`;
}
