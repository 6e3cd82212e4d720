// The list of files that `hexnap manifest` writes and `AssetLoader` reads.

import {
  checkData,
  checkFinite,
  checkIndex,
  checkRange,
  describe,
  invalid,
  type Shape,
} from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { checkCount } from "../planner/limits.js";
import type { Point } from "./planning/distances.js";

export const MANIFEST_FORMAT = "hexnap-manifest";
export const MANIFEST_VERSION = 1;

/** A prefix of a file that can be shown without the rest. */
export interface ManifestLevel {
  bytes: number;
  /** The share of an object's importance that it earns: above 0, and at most 1. */
  quality: number;
  /**
   * How far it is from the whole file, in the model's units, or in sides of a shared texture. A
   * level without one, such as one that lacks clips, is never enough.
   */
  error?: number;
  /** About what it takes in memory once it is decoded. */
  decodedBytes?: number;
  /** The first 16 or more hex digits of the prefix's SHA-256. It is checked before it is shown. */
  hash?: string;
}

export interface ManifestAsset {
  /** The file's path from the manifest's folder, with `/` between names and no URL escapes. */
  path: string;
  kind: string;
  bytes: number;
  /** The file's SHA-256, in lower-case hex. */
  hash: string;
  /** Up to 64 levels, rising in size and quality. The whole file has quality 1. */
  levels?: ManifestLevel[];
  /** The paths of the assets that this one cannot be shown without. */
  needs?: string[];
  /** For a need that is a shared texture, the length that its side covers on this model. */
  spans?: Record<string, number>;
  /** How far the model reaches from its origin. */
  radius?: number;
  /** About what the whole file takes in memory once it is decoded. */
  decodedBytes?: number;
}

/** One use of an asset in the level. */
export interface Placement {
  /** A whole number from 0 to 4294967295, unique in the level. */
  id: number;
  /** The asset's path. */
  asset: string;
  x: number;
  y: number;
  /** It counts in the distance from a view that has one too. */
  z?: number;
  /** Multiplies the model's size. Default 1. */
  scale?: number;
  /** The angle about the up axis, in radians. */
  rotation?: number;
  /** The placement's kind, which by default is the asset's. */
  kind?: string;
  /**
   * A required object's first level is fetched on sight, and those bytes are reserved from the
   * start.
   */
  required?: boolean;
}

export interface Manifest {
  format: typeof MANIFEST_FORMAT;
  version: typeof MANIFEST_VERSION;
  /** The axis of the objects' height. By default it is z. */
  up?: "y" | "z";
  assets: ManifestAsset[];
  objects?: Placement[];
}

const MAX_ENTRIES = 1_000_000;
export const MAX_ASSET_BYTES = 2 ** 31 - 1;
const MAX_LEVELS = 64;
const MAX_NEEDS_DEPTH = 16;
const ASSET: Shape = {
  path: "string",
  kind: "string",
  bytes: "number",
  hash: "string",
  levels: "array?",
  needs: "array?",
  spans: "object?",
  radius: "number?",
  decodedBytes: "number?",
};
const LEVEL: Shape = {
  bytes: "number",
  quality: "number",
  error: "number?",
  decodedBytes: "number?",
  hash: "string?",
};
const PLACEMENT: Shape = {
  id: "number",
  asset: "string",
  x: "number",
  y: "number",
  z: "number?",
  scale: "number?",
  rotation: "number?",
  kind: "string?",
  required: "boolean?",
};

/** Checks a manifest, given as JSON text or parsed, and returns a copy with only known fields. */
export function readManifest(source: unknown): Manifest {
  try {
    return copyManifest(typeof source === "string" ? parse(source) : source);
  } catch (error) {
    if (!(error instanceof HexnapError) || error.code !== "invalid-argument") throw error;
    throw new HexnapError("bad-data", `bad manifest: ${error.message}`);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    // The usual cause is a server's HTML page in place of the file, so the message quotes the
    // start.
    const [place = `it starts ${describe(text)}`] = /at position \d+/.exec(String(error)) ?? [];
    throw invalid(`it is not JSON (${place})`);
  }
}

function copyManifest(source: unknown): Manifest {
  const { format, version } = (source ?? {}) as Record<string, unknown>;
  if (format !== MANIFEST_FORMAT) {
    throw invalid(`format must be "${MANIFEST_FORMAT}", got ${describe(format)}`);
  }
  if (version !== MANIFEST_VERSION) {
    const message = `this hexnap reads manifests of version 1, got ${describe(version)}`;
    throw new HexnapError("unsupported", message);
  }
  checkData("the manifest", source, { assets: "array", objects: "array?" });
  const given = source as Manifest;
  checkCount("assets", given.assets.length, MAX_ENTRIES);
  const assets = Array.from(given.assets, (asset, at) => copyAsset(`assets[${at}]`, asset));
  checkNeeds(assets);
  const manifest: Manifest = { format, version, assets };
  if (given.up === "y" || given.up === "z") manifest.up = given.up;
  else if (given.up !== undefined) {
    throw invalid(`up must be "y" or "z", got ${describe(given.up)}`);
  }
  if (given.objects) manifest.objects = readPlacements(given.objects, assets);
  return manifest;
}

function copyAsset(what: string, asset: ManifestAsset): ManifestAsset {
  checkData(what, asset, ASSET);
  const { path, kind, bytes, hash, levels, needs, spans, radius, decodedBytes } = asset;
  // Half of a surrogate pair has no URL.
  if (/\p{Cs}/u.test(path) || path.split("/").some((name) => /^\.{0,2}$/.test(name))) {
    throw invalid(`${what}.path must be a file under the manifest's folder, got ${describe(path)}`);
  }
  checkRange(`${what}.bytes`, bytes, { min: 0, below: Infinity, whole: true });
  checkCount(`bytes in ${what}`, bytes, MAX_ASSET_BYTES);
  if (!/^[0-9a-f]{64}$/.test(hash)) {
    throw invalid(`${what}.hash must be 64 lower-case hex digits, got ${describe(hash)}`);
  }
  const copy: ManifestAsset = { path, kind, bytes, hash };
  if (levels) copy.levels = copyLevels(`${what}.levels`, levels, bytes);
  if (needs) copy.needs = [...new Set(needs)];
  if (spans) {
    const check = ([need, span]: [string, number]): [string, number] => [
      need,
      checkLength(`each of ${what}.spans`, span),
    ];
    copy.spans = Object.fromEntries(Object.entries(spans).map(check));
  }
  if (decodedBytes !== undefined) {
    copy.decodedBytes = checkLength(`${what}.decodedBytes`, decodedBytes);
  }
  if (radius !== undefined) copy.radius = checkLength(`${what}.radius`, radius);
  return copy;
}

function checkLength(what: string, length: number): number {
  return checkRange(what, length, { min: 0, below: Infinity });
}

function copyLevels(what: string, levels: ManifestLevel[], fileBytes: number): ManifestLevel[] {
  checkCount(`levels in ${what}`, levels.length, MAX_LEVELS);
  let below = { bytes: 0, quality: 0 };
  return Array.from(levels, (level, at) => {
    checkData(`${what}[${at}]`, level, LEVEL);
    const { bytes, quality, error, decodedBytes, hash } = level;
    const rises = bytes > below.bytes && quality > below.quality;
    if (!(rises && Number.isInteger(bytes) && bytes <= fileBytes && quality <= 1)) {
      const rule = `must rise from above 0 to at most ${fileBytes} whole bytes and quality 1`;
      throw invalid(`${what} ${rule}; level ${at} does not`);
    }
    below = level;
    const copy: ManifestLevel = { bytes, quality };
    if (error !== undefined) copy.error = checkLength(`${what}[${at}].error`, error);
    if (decodedBytes !== undefined) {
      copy.decodedBytes = checkLength(`${what}[${at}].decodedBytes`, decodedBytes);
    }
    if (hash === undefined) return copy;
    if (/^[0-9a-f]{16,64}$/.test(hash)) return { ...copy, hash };
    throw invalid(`${what}[${at}].hash must be 16 to 64 hex digits, got ${describe(hash)}`);
  });
}

function checkNeeds(assets: ManifestAsset[]): void {
  const needsOf = new Map<string, string[]>();
  for (const { path, needs = [] } of assets) {
    if (needsOf.has(path)) throw invalid(`two assets have the path ${describe(path)}`);
    needsOf.set(path, needs);
  }
  const heights = new Map<string, number>();
  const heightOf = (path: string, depth: number): number => {
    let height = heights.get(path) ?? 0;
    if (depth + height > MAX_NEEDS_DEPTH) {
      const flaw = `go round in a circle, or over ${MAX_NEEDS_DEPTH} deep`;
      throw invalid(`the needs at ${describe(path)} ${flaw}`);
    }
    if (heights.has(path)) return height;
    for (const need of needsOf.get(path)!) {
      if (!needsOf.has(need)) {
        throw invalid(`${describe(path)} needs ${describe(need)}, which is not an asset`);
      }
      height = Math.max(height, heightOf(need, depth + 1) + 1);
    }
    heights.set(path, height);
    return height;
  };
  for (const { path } of assets) heightOf(path, 0);
}

/** Checks placements of these assets, and returns copies. */
export function readPlacements(objects: Placement[], assets: ManifestAsset[]): Placement[] {
  checkCount("objects", objects.length, MAX_ENTRIES);
  const paths = new Set(assets.map(({ path }) => path));
  const ids = new Set<number>();
  return Array.from(objects, (object, at) => {
    const what = `objects[${at}]`;
    const copy = readPlacement(what, object);
    const { id, asset } = copy;
    if (ids.has(id)) throw invalid(`two objects have the id ${id}`);
    ids.add(id);
    if (!paths.has(asset)) throw invalid(`${what}: ${describe(asset)} is not in the manifest`);
    return copy;
  });
}

/** Checks a placement's own fields, and returns a copy. */
export function readPlacement(what: string, object: Placement): Placement {
  checkData(what, object, PLACEMENT);
  const { id, asset, x, y, z, scale, rotation, kind, required } = object;
  checkIndex(`${what}.id`, id);
  checkPosition(what, object);
  const copy: Placement = { id, asset, x, y };
  if (z !== undefined) copy.z = z;
  if (scale !== undefined) {
    copy.scale = checkRange(`${what}.scale`, scale, { above: 0, below: Infinity });
  }
  if (rotation !== undefined) copy.rotation = checkFinite(`${what}.rotation`, rotation);
  if (kind !== undefined) copy.kind = kind;
  if (required !== undefined) copy.required = required;
  return copy;
}

export function checkPosition(what: string, { x, y, z = 0 }: Point): void {
  if (!Number.isFinite(x) || !Number.isFinite(y)) {
    throw invalid(`${what}: x and y must be finite, got ${x} and ${y}`);
  }
  checkFinite(`${what}: z`, z);
}
