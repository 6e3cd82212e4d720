// Numbers and lists in words.

// The pages write shares as the package's reports do, so that a rare miss never shows as "0.0%".
export { counted, percent } from "../../../pkg/src/cli/report/format.js";

/** With thousands marked, and at most one decimal. */
export const quantity = (value: number): string =>
  value.toLocaleString("en", { maximumFractionDigits: 1 });

export const wholeNumber = (value: number): string => quantity(Math.round(value));

/** A share with a decimal only if it needs one, as suits a sentence. */
export const roughPercent = (share: number): string => `${quantity(100 * share)}%`;

export function bytesInWords(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  if (bytes > 0 && bytes < 1e3) return `${Math.round(bytes)} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The first few, as in "a, b, c and 4 more". */
export function listed(names: string[], most = 3): string {
  const shown = names.length > most + 1 ? names.slice(0, most) : names;
  const rest = shown.length < names.length ? [`${names.length - most} more`] : [];
  return new Intl.ListFormat("en-GB").format([...shown, ...rest]);
}
