// A region is a marked part of the benchmarks page. A benchmark prints its regions in the same form.

const REGION = /^<!-- bench (\S+) -->\r?\n([^]*?)^<!-- end -->/gm;
const MARK = /<!-- (?:bench \S+|end) -->/g;

/** @type {(name: string, body: string) => string} */
export const marked = (name, body) => `<!-- bench ${name} -->\n\n${body}\n\n<!-- end -->`;

/** @type {(region: string) => string} */
export const benchmarkOf = (region) => region.split("/")[0];

/**
 * @param {string} text
 * @returns {Map<string, string>} Each region's body, by name.
 */
export function regionsIn(text) {
  const regions = new Map();
  for (const [, name, body] of text.matchAll(REGION)) {
    if (regions.has(name)) throw new Error(`the region "${name}" stands twice`);
    regions.set(name, body.trim());
  }
  // A lost mark would otherwise make a rewrite swallow the prose between two regions.
  if ((text.match(MARK) ?? []).length !== 2 * regions.size) {
    throw new Error(
      'each "<!-- bench NAME -->" needs its own "<!-- end -->", on lines of their own',
    );
  }
  return regions;
}

/**
 * Replaces all of a benchmark's regions with those that it printed, or throws.
 * @param {string} page
 * @param {string} benchmark
 * @param {string} output
 * @returns {string}
 */
export function rewrite(page, benchmark, output) {
  const printed = regionsIn(output);
  const owned = [...regionsIn(page).keys()].filter((name) => benchmarkOf(name) === benchmark);
  const missing = owned.find((name) => !printed.get(name));
  if (missing) throw new Error(`it printed nothing for the region "${missing}"`);
  const stray = [...printed.keys()].find((name) => !owned.includes(name));
  if (stray) throw new Error(`it printed "${stray}", which is not one of its regions on the page`);
  return copyRegions(page, output);
}

/**
 * Gives each of a page's regions the body that it has in `source`, if it is there.
 * @param {string} page
 * @param {string} source
 * @returns {string}
 */
export function copyRegions(page, source) {
  const bodies = regionsIn(source);
  return page.replace(REGION, (whole, name) => {
    const body = bodies.get(name);
    return body === undefined ? whole : marked(name, body);
  });
}
