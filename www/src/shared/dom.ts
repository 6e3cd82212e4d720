/** The page's element that matches, checked to be of the expected kind. */
export function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} at "${selector}"`);
}

/** A new element. Strings among the children stay text. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Writes only on a change, so that a redraw neither forces layout nor clears selected text. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets `data-` attributes, and writes only those that have changed. */
export function setData(element: HTMLElement, values: Record<string, string | number>): void {
  for (const [name, value] of Object.entries(values)) {
    if (element.dataset[name] !== String(value)) element.dataset[name] = String(value);
  }
}

/** Matches while the viewer has asked that nothing move by itself. */
export function reducedMotionQuery(): MediaQueryList {
  return matchMedia("(prefers-reduced-motion: reduce)");
}
