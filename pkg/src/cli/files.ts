import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

import { invalid } from "../runtime/check.js";
import { HexnapError } from "../runtime/errors.js";

const REASONS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "part of the path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

export function badData(message: string): HexnapError {
  return new HexnapError("bad-data", message);
}

/** Refuses the stub that a clone without Git LFS has in a file's place, given the file's start. */
export function refuseLfsPointer(start: string): void {
  if (start.startsWith("version https://git-lfs")) {
    throw badData('it is a Git LFS pointer; run "git lfs pull"');
  }
}

/** Puts `context` before the message of anything that `action` throws. */
export function explained<T>(context: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw invalid(`${context}: ${REASONS[code] ?? message}`);
  }
}

/** Reads and decodes a file. Any failure names it, as in `cannot read the map a.map: ...`. */
export function readInput<T>(role: string, path: string, decode: (bytes: Buffer) => T): T {
  return explained(`cannot read the ${role} ${path}`, () => decode(fs.readFileSync(path)));
}

/**
 * Checks that an output can be written and is no input under any name or link. It creates nothing,
 * so call it before long work.
 */
export function checkOutput(path: string, inputs: string[]): void {
  explained(`cannot write ${path}`, () => {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[/\\]$/.test(path)) throw invalid(REASONS.EISDIR);
    if (!existing && !fs.statSync(dirname(path)).isDirectory()) throw invalid(REASONS.ENOTDIR);
    fs.accessSync(existing ? path : dirname(path), fs.constants.W_OK);
    if (existing && inputs.some((input) => isSameFile(input, path))) {
      throw invalid("it is one of the inputs; choose another name");
    }
  });
}

/** Whether `-o` means a folder: it ends with a slash, or is one already. */
export function namesFolder(path: string): boolean {
  const stat = (): fs.Stats | undefined => fs.statSync(path, { throwIfNoEntry: false });
  return /[/\\]$/.test(path) || explained(`cannot write ${path}`, stat)?.isDirectory() === true;
}

export function makeFolder(path: string): void {
  explained(`cannot write ${path}`, () => fs.mkdirSync(path, { recursive: true }));
}

export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    fs.statSync(path, { bigint: true, throwIfNoEntry: false }),
  );
  return first?.dev === second?.dev && first?.ino === second?.ino;
}

/** A file is replaced in one step, so that a failure leaves the old one and no half of the new. */
export function writeOutput(path: string, contents: string | Uint8Array): void {
  explained(`cannot write ${path}`, () => {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    // A pipe or a device is written in place, since renaming would replace it with a file.
    if (existing && !existing.isFile()) return fs.writeFileSync(path, contents);
    const target = existing ? fs.realpathSync(path) : path;
    const draft = join(dirname(target), `.hexnap-${randomUUID()}`);
    try {
      fs.writeFileSync(draft, contents, { mode: existing?.mode });
      fs.renameSync(draft, target);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  });
}
