import { create } from "../../shared/dom.js";
import { percent as inPercent } from "../../shared/words.js";

/** Text in which `**x**` is bold and backticks mark code. Nothing else in it is markup. */
export function prose(text: string): (Node | string)[] {
  return text.split(/(\*\*.+?\*\*|`.+?`)/).flatMap((part, index) => {
    if (index % 2 === 0) return unbroken(part);
    return part.startsWith("`")
      ? create("code", {}, part.slice(1, -1))
      : create("b", {}, ...unbroken(part.slice(2, -2)));
  });
}

/** Keeps each number on the same line as its unit. */
function unbroken(text: string): (Node | string)[] {
  return text
    .split(/(\d[\d.,]* (?:m\/s|ms|s|m|cm|mm|kB|MB|fps)\b|Wi-Fi)/)
    .map((part, index) => (index % 2 ? create("span", { className: "unbroken" }, part) : part));
}

/** A time as people say it: "250 ms", "1.5 s". */
export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

/** A lesson's shares are whole, unless it asks for more. */
export const percent = (share: number, decimals = 0): string => inPercent(share, decimals);
