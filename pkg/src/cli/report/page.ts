import type { Block, Report, Table } from "./document.js";
import { type Markup, html } from "./markup.js";
import { STYLE } from "./style.js";

function tableMarkup({ header, rows }: Table): Markup {
  const body = rows.map(
    ([name, ...cells]) =>
      html`<tr>
        <th scope="row">${name}</th>
        ${cells.map((cell) => html`<td>${cell}</td>`)}
      </tr>`,
  );
  return html`<div class="scrolls" tabindex="0">
    <table>
      <thead>
        <tr>
          ${header.map((cell) => html`<th scope="col">${cell}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>
  </div>`;
}

function blockMarkup(block: Block): Markup {
  if ("heading" in block) return html`<h2>${block.heading}</h2>`;
  if ("text" in block) return html`<p class="${block.tone ?? ""}">${block.text}</p>`;
  if ("facts" in block) {
    const facts = block.facts.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd>${value}</dd>`,
    );
    return html`<dl>${facts}</dl>`;
  }
  return "table" in block ? tableMarkup(block.table) : block.markup;
}

/** One file with no script, which asks for nothing else. */
export function htmlPage({ title, blocks, style = "" }: Report): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${html`<title>${title}</title>`.source}
<style>${STYLE}${style}</style>
</head>
<body>
${
  html`<main>
    <h1>${title}</h1>
    ${blocks.map(blockMarkup)}
  </main>`.source
}
</body>
</html>
`;
}
