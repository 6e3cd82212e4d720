// Which reader a file is for. The readers decide whether it is sound. Runs in the worker.

import { mapFormat } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import { isScenario } from "../scenario/format.js";
import { isFromFolder } from "./roles.js";
import { isGzip } from "./source.js";

export type Kind =
  | "scenario"
  | "map"
  /** An LDtk level's own file, which is taken for a map unless it came with one. */
  | "level"
  /** A PNG, which is taken for a map unless it came with one. */
  | "picture"
  | "trace"
  | "catalogue"
  /** A table of places with neither times nor assets, such as a list of spawns. */
  | "places"
  | "mesh"
  /** glTF, or what `hexnap bake` makes of it. */
  | "scene"
  /** A Tiled tileset or template. */
  | "part"
  | "unknown";

const START_BYTES = 65_536;
/** A larger file is not read just to see whether it is a map. */
const MAX_MAP_BYTES = 2 ** 28;
const STL_HEADER_BYTES = 84;
const STL_TRIANGLE_BYTES = 50;

const MARKS: [RegExp, Kind][] = [
  [/^(HXPM|ply\s|solid\b[^]*\bfacet\s)/i, "mesh"],
  [/^(glTF\p{Cc}|HXSC)/u, "scene"],
];
/** These signs are tried once a file is known not to be a map. */
const SIGNS: [RegExp, Kind][] = [
  [/^\{[^]*"asset"\s*:\s*\{/, "scene"],
  [/^<[^]*<(tileset|template)\b|^<(tileset|template)\b/, "part"],
  [/^\{[^]*"(tilecount|type"\s*:\s*"(tileset|template))"/, "part"],
  [/^[[{](?=[^]*"(x|y)"\s*:)[^]*"(asset|bytes)"\s*:/i, "catalogue"],
  [/^[ \t]*v[ \t]+[-+.\d]/m, "mesh"],
];
/** Much else in a project has these signs, such as a sprite sheet or a stored level of its own. */
const WEAK_SIGNS: [RegExp, Kind][] = [
  [/^\{[^]*"layers"\s*:\s*\[|^(<[^]*)?<map\s/, "map"],
  [/^[[{](?=[^]*"(x|y)"\s*:)[^]*"id"\s*:/i, "places"],
];
/** Programs and their manuals quote the very words that mark the other files. */
const SOURCE_ENDING =
  /\.([cm]?[jt]s|jsx|js\.map|vue|svelte|html?|css|md|py|rs|go|cs|gd|lua|java|c|cpp|h|sh)$/i;
/** Where the content does not tell, the reader for the ending can best say what is wrong. */
const ENDINGS: [RegExp, Kind][] = [
  [/\.(ply|obj|stl|fbx)(\.gz)?$/i, "mesh"],
  [/\.(map|tmx|tmj|ldtkl?|areas\.json)(\.gz)?$/i, "map"],
  [/\.(csv|tsv|xlsx?|ods)(\.gz)?$/i, "trace"],
  [/\.hexnap-scenario$/i, "scenario"],
];

/** Columns that only a catalogue has, and those that it shares with a trace. */
const CATALOGUE_COLUMNS = ["asset", "bytes", "kind"];
const SHARED_COLUMNS = ["id", "x", "y"];
/** A trace's reader knows only some of these, and says which. */
const TIME_COLUMN = /\bt(ime)?[\s_.-]*[([]?ms\b/;
const OTHER_TIME_COLUMNS = ["t", "time", "timestamp", "tick", "frame", "ms", "seconds"];
/** A row with these marks is a line of a program. */
const CODE_MARKS = /[={}]/;
const HEADER_LINES = 100;
const JSON_START = /^(\{\s*"|\[\s*\{)/;

/**
 * Tells a file's kind. A folder holds files of every sort, so there an ending or a weak sign
 * counts for nothing.
 */
export async function kindOf(given: Given): Promise<Kind> {
  const { file } = given;
  if (SOURCE_ENDING.test(file.name)) return "unknown";
  const bytes = new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer());
  if (isScenario(bytes)) return "scenario";
  if (isBinaryStl(bytes, file.size)) return "mesh";
  const start = asciiOf(await unpackedStart(file, bytes));
  const guess = firstMatch(WEAK_SIGNS, start) ?? firstMatch(ENDINGS, file.name);
  return (
    firstMatch(MARKS, start) ??
    tableKind(start) ??
    (await mapKind(file)) ??
    firstMatch(SIGNS, start) ??
    (isFromFolder(given) ? undefined : guess) ??
    "unknown"
  );
}

function firstMatch(patterns: [RegExp, Kind][], text: string): Kind | undefined {
  return patterns.find(([pattern]) => pattern.test(text))?.[1];
}

function isBinaryStl(start: Uint8Array, size: number): boolean {
  if (start.length < STL_HEADER_BYTES) return false;
  const triangles = new DataView(start.buffer).getUint32(STL_HEADER_BYTES - 4, true);
  return size === STL_HEADER_BYTES + triangles * STL_TRIANGLE_BYTES;
}

async function mapKind(file: File): Promise<Kind | undefined> {
  if (file.size > MAX_MAP_BYTES) return undefined;
  const format = mapFormat(await file.arrayBuffer());
  if (format === "ldtk" && /\.ldtkl(\.gz)?$/i.test(file.name)) return "level";
  return format && (format === "png" ? "picture" : "map");
}

/**
 * Tells a table's kind by the row that names most columns. The reader reports any that are missing.
 */
function tableKind(start: string): Kind | undefined {
  if (JSON_START.test(start)) return undefined;
  let [kind, most]: [Kind | undefined, number] = [undefined, SHARED_COLUMNS.length - 1];
  for (const row of start.toLowerCase().split(/[\r\n]+/, HEADER_LINES)) {
    if (CODE_MARKS.test(row)) continue;
    const words = row.split(/[\s,;|"]+/);
    const count = (names: string[]): number => names.filter((name) => words.includes(name)).length;
    const hasTime = TIME_COLUMN.test(row);
    const named = count(SHARED_COLUMNS) + (hasTime ? 1 : count(CATALOGUE_COLUMNS));
    if (named <= most) continue;
    most = named;
    if (hasTime) kind = "trace";
    else if (count(["asset", "bytes"]) > 0) kind = "catalogue";
    else kind = count(OTHER_TIME_COLUMNS) > 0 ? "trace" : "places";
  }
  return kind;
}

async function unpackedStart(file: File, start: Uint8Array): Promise<Uint8Array> {
  if (!isGzip(start)) return start;
  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  try {
    return (await reader.read()).value ?? start;
  } catch {
    return start;
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** Every sign is ASCII, so this serves for UTF-8 and UTF-16, with or without a byte-order mark. */
function asciiOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes.filter((byte) => byte > 0 && byte < 128)).trimStart();
}
