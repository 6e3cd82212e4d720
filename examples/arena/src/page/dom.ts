export function element<Kind extends HTMLElement = HTMLElement>(selector: string): Kind {
  return document.querySelector<Kind>(selector)!;
}

/** Strings become text nodes, so a player's name can never be markup. */
export function make(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A message over the picture, which stays until this is called with none. */
export function showNotice(text = ""): void {
  element("#notice").textContent = text;
}
