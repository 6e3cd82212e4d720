// The files that a model names. Only local files are read, and never a URL.

import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";

import { readInput } from "../files.js";
import { badData } from "./gltf/accessors.js";
import { mimeTypeOf } from "./images/formats.js";

/** A drive letter is not a scheme. */
export function isUrl(name: string): boolean {
  return /^([a-z][a-z\d+.-]+:|[/\\]{2})/i.test(name);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export class Sources {
  /** Every file that was read, none of which may be overwritten. */
  readonly paths: string[] = [];
  readonly warnings: string[] = [];
  /** A model may name one file any number of times. */
  readonly #contents = new Map<string, Uint8Array>();

  /** Where the file that `owner` calls `name` lies. Exporters write paths of other machines. */
  locate(role: string, owner: string, name: string): string {
    if (isUrl(name)) {
      throw badData(
        `the ${role} ${name} is a URL, which is never fetched; save it beside the model`,
      );
    }
    const slashed = name.replaceAll("\\", "/");
    const spellings = [unescaped(slashed), slashed];
    const path = [...spellings, ...spellings.map((each) => basename(each))]
      .map((each) => resolve(dirname(owner), each))
      .find(isFile);
    if (path === undefined) throw badData(`the ${role} ${name} is missing`);
    return path;
  }

  read(role: string, owner: string, name: string): Uint8Array {
    if (name.startsWith("data:")) return Buffer.from(name.slice(name.indexOf(",") + 1), "base64");
    const path = this.locate(role, owner, name);
    this.paths.push(path);
    const contents = this.#contents.get(path) ?? readInput(role, path, (bytes) => bytes);
    this.#contents.set(path, contents);
    return contents;
  }

  /** Nothing, and a warning, if it is not there or not a picture that a browser could show. */
  readImage(owner: string, name: string): Uint8Array | undefined {
    return this.optional(() => {
      const bytes = this.read("texture", owner, name);
      if (mimeTypeOf(bytes)) return bytes;
      throw badData(`the texture ${name.slice(0, 200)} is not PNG, JPEG, WebP, AVIF or KTX2`);
    });
  }

  /** Turns a failure into a warning. */
  optional<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.warnings.push(`${(error as Error).message}; baked without it`);
      return undefined;
    }
  }
}

export function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
