// Every way to get one part of a call's arguments wrong.

const opaques = new WeakSet();

/** Marks a stand-in for a platform's object, whose insides are not the caller's to get wrong. */
export function opaque(object) {
  opaques.add(object);
  return object;
}

export const isOpaque = (value) => opaques.has(value);

const isPlain = (value) => value?.constructor === Object && !isOpaque(value);

function transferred(array) {
  const copy = array.slice();
  const buffer = copy.buffer ?? copy;
  structuredClone(buffer, { transfer: [buffer] });
  return copy;
}

function wrongArrays(array) {
  const wrong = { null: null, number: 7, transferred: transferred(array) };
  if (array instanceof ArrayBuffer) return { ...wrong, short: array.slice(0, -1) };
  if (array instanceof Float32Array) wrong["holding NaN"] = array.with(0, NaN);
  if (array instanceof Float32Array) wrong["holding Infinity"] = array.with(0, Infinity);
  return { ...wrong, short: array.slice(0, -1), bigints: new BigInt64Array(array.length) };
}

/** What must be refused in place of `value`, unless its row allows it. */
function wrongValues(key, value) {
  if (typeof value === "number") {
    const wrong = { NaN, Infinity, "-Infinity": -Infinity, text: "1", null: null, bigint: 1n };
    if (key === "id") wrong.unknown = 987;
    if (key === "nowMs") wrong.earlier = value - 1e4;
    return wrong;
  }
  if (typeof value === "string") return { number: 7, null: null, symbol: Symbol(), unknown: "zz" };
  if (typeof value === "boolean") return { text: "no", number: 1, null: null };
  if (typeof value === "function") return { text: "f", null: null, object: {} };
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return wrongArrays(value);
  const wrong = { null: null, number: 7, symbol: Symbol() };
  if (isPlain(value)) return { ...wrong, misspelt: { ...value, mispelt: 1 }, list: [1] };
  return { ...wrong, object: {} };
}

/** What may be refused or taken, but must break nothing. */
function oddValues(value) {
  if (typeof value === "number") {
    return { missing: undefined, 0: 0, "-1": -1, fraction: value + 0.5, huge: 1e300 };
  }
  if (Array.isArray(value)) return { missing: undefined, empty: [], holed: new Array(2) };
  return { missing: undefined };
}

/** Each part of `value`, as `[path, part]`. Of a list, only the first item. */
export function* partsOf(value, path = []) {
  if (path.length > 0) yield [path, value];
  const keys = Array.isArray(value) ? [0] : isPlain(value) ? Object.keys(value) : [];
  for (const key of keys) if (key in value) yield* partsOf(value[key], [...path, key]);
}

export function replaced(value, [key, ...rest], part) {
  const next = rest.length > 0 ? replaced(value[key], rest, part) : part;
  return Array.isArray(value) ? value.with(key, next) : { ...value, [key]: next };
}

/** For arguments by name: each has a `label` such as "options.tickMs: NaN". */
export function* mistakesIn(args) {
  for (const [path, part] of partsOf(args)) {
    const kinds = [wrongValues(path.at(-1), part), oddValues(part)];
    for (const values of kinds) {
      for (const [name, value] of Object.entries(values)) {
        const label = `${path.join(".")}: ${name}`;
        yield { label, path, name, value, isWrong: values === kinds[0] };
      }
    }
  }
}
