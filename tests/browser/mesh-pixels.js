import assert from "node:assert/strict";

/** The share of pixels in which some channel differs by more than `tolerance`. */
export function shareChanged({ data: first }, { data: second }, tolerance = 12) {
  assert.equal(first.length, second.length);
  let changed = 0;
  for (let at = 0; at < first.length; at += 4) {
    const differs = (channel) => Math.abs(first[at + channel] - second[at + channel]) > tolerance;
    if (differs(0) || differs(1) || differs(2)) changed++;
  }
  return changed / (first.length / 4);
}

/** Collects a page's errors. Browsers report a misused GPU only as a warning. */
export function watchErrors(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    const isMisuse = /INVALID_|\[Invalid |While (calling|validating|encoding)/.test(message.text());
    if (message.type() === "error" || isMisuse) errors.push(message.text());
  });
  return errors;
}
