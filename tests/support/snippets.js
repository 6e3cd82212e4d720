/** The fenced `js` blocks of a page that are whole programs: those that begin with an import. */
export function snippetsIn(markdown) {
  return [...markdown.matchAll(/^```js\n(import [^]*?)^```/gm)].map(([, code]) => code);
}

/** What a snippet says that it prints: the text after each `// prints: `. */
export function printedBy(snippet) {
  return [...snippet.matchAll(/\/\/ prints: (.*)/g)].map(([, line]) => line).join("\n");
}
