/** A share above 0 never shows as 0, since "no misses" must mean none. */
export function percent(share: number, decimals = 1): string {
  const text = (share * 100).toFixed(decimals);
  if (Number(text) !== 0) return `${text}%`;
  return share > 1e-9 ? `<${10 ** -decimals}%` : `${(0).toFixed(decimals)}%`;
}

/** With thousands marked, and no more decimals than it needs. */
export function quantity(value: number): string {
  const digits =
    Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return value.toLocaleString("en-US", digits);
}

export function counted(count: number, noun: string): string {
  return `${quantity(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}
