/** HTML or SVG that is safe to put in a page. Only `html` makes it. */
class Markup {
  constructor(readonly source: string) {}
}
export type { Markup };

type Part = Markup | string | number | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(render).join("");
  // Coordinates need no more than this, and reports hold thousands of them.
  if (typeof part === "number") return String(Math.round(part * 100) / 100);
  return part.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every string put into it, so that users' text stays text. */
export function html(template: TemplateStringsArray, ...parts: Part[]): Markup {
  const text = template.map((each) => each.replace(/\s+/g, " "));
  return new Markup(text[0] + parts.map((part, index) => render(part) + text[index + 1]).join(""));
}
