// The three tabs beside the map, which show one part at a time.

import { find } from "../shared/dom.js";

/** The ids of the parts' sections, in the order of their tabs. */
const PARTS = ["radio", "stream", "frames"] as const;
export type Part = (typeof PARTS)[number];

const tabOf = (part: Part): HTMLElement => find(`#tab-${part}`, HTMLElement);
const sectionOf = (part: Part): HTMLElement => find(`#${part}`, HTMLElement);

export function showPart(shown: Part): void {
  for (const part of PARTS) {
    tabOf(part).ariaSelected = String(part === shown);
    tabOf(part).tabIndex = part === shown ? 0 : -1;
    sectionOf(part).hidden = part !== shown;
  }
}

export function mountTabs(): void {
  PARTS.forEach((part, at) => {
    tabOf(part).addEventListener("click", () => choose(part));
    // The tabs are one stop for Tab, and the arrow keys go round them.
    tabOf(part).addEventListener("keydown", (event) => {
      const places = { ArrowLeft: at - 1, ArrowRight: (at + 1) % PARTS.length, Home: 0, End: -1 };
      const place = new Map(Object.entries(places)).get(event.key);
      const next = place === undefined || event.altKey ? undefined : PARTS.at(place);
      if (!next) return;
      event.preventDefault();
      choose(next);
      tabOf(next).focus();
    });
  });
  showPart("radio");
}

/** A part opens at its main effect. In one column, that takes a scroll of the whole page. */
function choose(part: Part): void {
  showPart(part);
  const section = sectionOf(part);
  section.scrollTop = 0;
  const coveredPx = parseFloat(getComputedStyle(section).scrollMarginTop);
  // `scrollIntoView` would also move a course page that holds this one in a frame.
  if (coveredPx > 0) scrollBy(0, section.getBoundingClientRect().top - coveredPx);
}
